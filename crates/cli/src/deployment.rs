//! What `neutron deploy` has done on each network, in a file in this directory or one above it.

use std::{collections::BTreeMap, env, fs, os::unix::fs::PermissionsExt, path::PathBuf};

use anyhow::{Context, Result, ensure};
use candid::Principal;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{folder::replace, ledger::Order, transport::is_loopback};

pub const FILE: &str = "neutron.ids.json";

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Deployment {
    pub kernel: Option<Principal>,
    pub mcp: Option<Principal>,
    /// Noted before the ledger is asked for a canister, so that asking again makes no second one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Order>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unfinished: bool,
}

impl Deployment {
    pub fn on(network: &Url) -> Result<Self> {
        Ok(read()?.remove(&name(network)).unwrap_or_default())
    }

    pub fn check_finished(&self, kernel: Principal) -> Result<()> {
        let is_unfinished = self.is_unfinished && self.kernel == Some(kernel);
        ensure!(!is_unfinished, "the instance is unfinished: run `neutron deploy` again");
        Ok(())
    }

    pub fn save(&self, network: &Url) -> Result<()> {
        let mut all = read()?;
        all.insert(name(network), self.clone());
        let json = serde_json::to_string_pretty(&all)? + "\n";
        replace(&path()?, &json, Some(PermissionsExt::from_mode(0o644)))
    }
}

/// The same however the network was spelt. All but a local one prove themselves to be the Internet Computer.
fn name(network: &Url) -> String {
    match network.port_or_known_default().filter(|_| is_loopback(network)) {
        Some(port) => format!("local:{port}"),
        None => "ic".into(),
    }
}

pub fn path() -> Result<PathBuf> {
    let here = env::current_dir()?;
    let found = here.ancestors().map(|folder| folder.join(FILE)).find(|file| file.exists());
    Ok(found.unwrap_or_else(|| here.join(FILE)))
}

fn read() -> Result<BTreeMap<String, Deployment>> {
    let path = path()?;
    if !path.exists() {
        return Ok(BTreeMap::new());
    }
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).with_context(|| {
        format!("{} is damaged: mend it, since it names your canisters", path.display())
    })
}
