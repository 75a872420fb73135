//! What `neutron connect` remembers of an instance, in the user's own configuration folder.
//!
//! ```text
//! NAME.json   where the instance is, and how to prove a token to it
//! NAME.token  the bearer, unless a secret store has it
//! NAME.marks  the instance's tools, for the hooks
//! NAME.pem    the key, for a token that is bound to a principal
//! ```

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use candid::Principal;
use neutron_protocol::connection::Secret;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{folder::replace, secret};

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    /// Through the proxy.
    Bearer { url: Url, store: Store },
    /// Straight to the kernel.
    Signed { gateway: Url, kernel: Principal, key: PathBuf },
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Store {
    File(PathBuf),
    /// Shell commands. The bearer goes in on standard input, and comes out on standard output.
    Commands {
        store: String,
        read: String,
    },
}

impl Profile {
    pub fn path(name: &str) -> Result<PathBuf> {
        let folder =
            neutron_hooks::profiles().context("there is no home folder to keep a token in")?;
        Ok(folder.join(format!("{name}.json")))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let json = std::fs::read(path)
            .with_context(|| format!("cannot read {name}, which `neutron connect` writes"))?;
        serde_json::from_slice(&json).with_context(|| format!("{name} is damaged"))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        replace(path, &serde_json::to_string_pretty(self)?, None)
    }

    pub fn instance(&self) -> String {
        match self {
            Self::Bearer { url, .. } => url.to_string(),
            Self::Signed { gateway, kernel, .. } => format!("the kernel {kernel} at {gateway}"),
        }
    }
}

impl Store {
    pub fn get(&self) -> Result<Secret> {
        secret::tidy(&self.saved()?, &self.to_string(), "the token")
    }

    pub fn get_password(&self) -> Result<Secret> {
        secret::tidy_line(&self.saved()?, &self.to_string(), "the secret")
    }

    fn saved(&self) -> Result<Vec<u8>> {
        Ok(match self {
            Self::File(path) => {
                std::fs::read(path).with_context(|| format!("cannot read {self}"))?
            }
            Self::Commands { read, .. } => {
                let read = shell(read).stdin(Stdio::null()).stdout(Stdio::piped()).output()?;
                ensure!(read.status.success(), "the secret store's read command failed");
                read.stdout
            }
        })
    }

    pub fn put(&self, bearer: &Secret) -> Result<()> {
        let store = match self {
            Self::File(path) => return replace(path, bearer.expose(), None),
            Self::Commands { store, .. } => store,
        };
        let mut storing = shell(store).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
        let fed = storing.stdin.take().map(|mut input| input.write_all(bearer.expose().as_bytes()));
        ensure!(storing.wait()?.success(), "the secret store's store command failed");
        fed.transpose().context("the secret store's store command did not read the token")?;
        let kept = self.get_password()?.expose() == bearer.expose();
        ensure!(kept, "the secret store's read command gives back something other than the token");
        Ok(())
    }
}

impl std::fmt::Display for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Commands { .. } => f.write_str("your secret store"),
        }
    }
}

fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]).stderr(Stdio::inherit());
    command
}
