//! What the relay of one instance keeps, in the user's own configuration folder.
//!
//! ```text
//! relay.pem        the key of its token
//! ADDRESS.json     a mailbox's account
//! ADDRESS.secret   its password or refresh token, unless a secret store has it
//! ADDRESS.journal  how far its folders have been read, and what the app has yet to hear
//! ADDRESS.lock     held by the one process that may use that journal
//! ```

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::PathBuf,
};

use anyhow::{Context, Result};
use neutron_protocol::{Digest, time::Millis};
use revenue_formats::{Address, relay::Attempt};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::Account;
use crate::{connection::Location, folder::replace};

pub struct Home(PathBuf);

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Journal {
    /// Of the app's data, when the cursors began.
    pub rewound_at_ms: Millis,
    /// By folder.
    pub cursors: BTreeMap<String, Cursor>,
    pub attempts: Vec<Attempt>,
    /// Letters that have left, and have no copy under Sent yet.
    pub unfiled: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Cursor {
    pub uid_validity: u32,
    pub next_uid: u32,
}

impl Home {
    /// All local instances have the same ids, so one is known by its folder. A copy of it sends nothing.
    pub fn of(location: &Location) -> Result<Self> {
        let kernel = location.kernel()?;
        let name = match location.network {
            Some(_) => kernel.to_text(),
            None => {
                let folder = fs::canonicalize(location.folder().0)?;
                format!(
                    "local-{:.12}",
                    Digest::of(folder.as_os_str().as_encoded_bytes()).to_string()
                )
            }
        };
        let config = dirs::config_dir().context("there is no home folder to keep a password in")?;
        Ok(Self(config.join("neutron/mail").join(name)))
    }

    pub fn key(&self) -> PathBuf {
        self.0.join("relay.pem")
    }

    pub fn secret(&self, address: &Address) -> PathBuf {
        self.file(address, "secret")
    }

    fn file(&self, address: &Address, extension: &str) -> PathBuf {
        self.0.join(format!("{}.{extension}", address.as_str().replace('/', ":")))
    }

    pub fn addresses(&self) -> Vec<Address> {
        let address = |entry: fs::DirEntry| {
            entry.file_name().to_str()?.strip_suffix(".json")?.replace(':', "/").parse().ok()
        };
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut addresses = Vec::from_iter(entries.filter_map(address));
        addresses.sort();
        addresses
    }

    pub fn account(&self, address: &Address) -> Result<Option<Account>> {
        read(self.file(address, "json"))
    }

    pub fn save_account(&self, account: &Account) -> Result<()> {
        replace(&self.file(&account.address, "json"), &serde_json::to_string_pretty(account)?, None)
    }

    /// Without one, recent mail is read again, and a letter that was under way goes to a person.
    pub fn journal(&self, address: &Address) -> Journal {
        read(self.file(address, "journal")).ok().flatten().unwrap_or_default()
    }

    pub fn save_journal(&self, address: &Address, journal: &Journal) -> Result<()> {
        replace(&self.file(address, "journal"), &serde_json::to_string(journal)?, None)?;
        // After a power cut, an earlier journal would say that a letter had not left.
        Ok(File::open(&self.0)?.sync_all()?)
    }

    /// None while another process has it.
    pub fn lock(&self, address: &Address) -> Result<Option<File>> {
        let file = File::create(self.file(address, "lock"))?;
        Ok(file.try_lock().is_ok().then_some(file))
    }

    /// The lock stays, since a worker may still hold it.
    pub fn remove(&self, address: &Address) -> Result<()> {
        for path in ["json", "secret", "journal"].map(|it| self.file(address, it)) {
            if path.exists() {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(())
    }
}

fn read<T: DeserializeOwned>(path: PathBuf) -> Result<Option<T>> {
    match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        json => {
            serde_json::from_slice(&json?).with_context(|| format!("{} is damaged", path.display()))
        }
    }
}
