//! The folder of a local instance.
//!
//! ```text
//! instance.json  where the instance listens, and its canisters
//! owner.pem      the owner's key
//! token          the bearer that `neutron dev` prints
//! replica/       the replica's state
//! ```

use std::{
    collections::BTreeSet,
    fs::{self, DirBuilder, Permissions},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use candid::Principal;
use neutron_protocol::AppId;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;

pub const OWNER_KEY: &str = "owner.pem";
pub const REPLICA: &str = "replica";
pub const TOKEN: &str = "token";
const RECORD: &str = "instance.json";
const FORMAT: u32 = 1;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Record {
    pub port: u16,
    pub kernel: Option<Principal>,
    pub proxy: Option<Principal>,
    pub repository: Option<Principal>,
    /// The bundled apps that were installed once, so that one that was removed stays removed.
    pub provisioned: BTreeSet<AppId>,
    /// The token whose bearer the folder holds.
    pub token_id: Option<u64>,
    /// A repair has taken the replica back in time, and the kernel has yet to hear of it.
    pub is_rewound: bool,
}

pub struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Creates the folder. It holds secrets, so it is this user's alone, and stays out of git.
    pub fn create(&self) -> Result<()> {
        let is_new = !self.0.exists();
        fs::create_dir_all(self.0)
            .and_then(|()| fs::set_permissions(self.0, Permissions::from_mode(0o700)))
            .with_context(|| format!("cannot make {} a private folder", self.0.display()))?;
        if is_new {
            self.write(".gitignore", "*\n")?;
        }
        Ok(())
    }

    /// Refuses a folder that has lost a part, rather than start another instance over the rest.
    pub fn check_whole(&self) -> Result<()> {
        let journal = format!("{REPLICA}/journal");
        let has = |name: &str| self.path(name).exists();
        let was_deployed =
            self.record()?.kernel.is_some() || (has(OWNER_KEY) && has(&journal) && !has(RECORD));
        match [RECORD, OWNER_KEY, &journal].into_iter().find(|name| was_deployed && !has(name)) {
            None => Ok(()),
            Some(lost) => bail!(
                "{} is missing: put it back. Or move the instance's folder away, start `neutron dev`, \
                 and run `neutron restore` with a backup",
                self.path(lost).display()
            ),
        }
    }

    pub fn read(&self, name: &str) -> Result<Option<String>> {
        match fs::read_to_string(self.path(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => {
                read.map(Some).with_context(|| format!("cannot read {}", self.path(name).display()))
            }
        }
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        replace(&self.path(name), text, None)
    }

    pub fn record(&self) -> Result<Record> {
        let Some(json) = self.read(RECORD)? else { return Ok(Record::default()) };
        check_format(json.as_bytes(), FORMAT, &self.path(RECORD))?;
        serde_json::from_str(&json)
            .with_context(|| format!("{} is damaged", self.path(RECORD).display()))
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        let mut json = serde_json::to_value(record)?;
        json["format"] = FORMAT.into();
        self.write(RECORD, &format!("{json:#}"))
    }
}

/// Refuses a JSON file that a later release wrote, before its members can be misread.
pub fn check_format(json: &[u8], own: u32, path: &Path) -> Result<()> {
    let format = serde_json::from_slice::<Value>(json).ok().and_then(|it| it["format"].as_u64());
    let is_known = format.is_none_or(|format| format <= u64::from(own));
    ensure!(is_known, "a newer Neutron wrote {}: use that one", path.display());
    Ok(())
}

/// Replaces a file whole or not at all. Without `permissions`, only this user may read it.
pub fn replace(path: &Path, text: &str, permissions: Option<Permissions>) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        permissions.map(|mode| file.as_file().set_permissions(mode)).transpose()?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
