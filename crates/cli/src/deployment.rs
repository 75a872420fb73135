//! What `neutron deploy` has done so far on each network, in a file in the current directory.

use std::{collections::BTreeMap, fs, io, os::unix::fs::PermissionsExt, path::Path};

use anyhow::{Context, Result};
use candid::Principal;
use serde::{Deserialize, Serialize};

use crate::folder::replace;

pub const FILE: &str = "neutron.ids.json";

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Deployment {
    pub kernel: Option<Principal>,
    pub mcp: Option<Principal>,
    /// Noted before the ledger is asked for a canister, so that asking again makes no second one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Pending>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Pending {
    pub payer: Principal,
    pub subnet: Principal,
    pub cycles: u64,
    pub made_at_ms: u64,
}

impl Deployment {
    pub fn on(network: &str) -> Result<Self> {
        Ok(read()?.remove(network).unwrap_or_default())
    }

    pub fn save(&self, network: &str) -> Result<()> {
        let mut all = read()?;
        all.insert(network.into(), self.clone());
        let json = serde_json::to_string_pretty(&all)? + "\n";
        replace(&Path::new(".").join(FILE), &json, Some(PermissionsExt::from_mode(0o644)))
    }
}

fn read() -> Result<BTreeMap<String, Deployment>> {
    match fs::read(FILE) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(BTreeMap::new()),
        json => serde_json::from_slice(&json.with_context(|| format!("cannot read {FILE}"))?)
            .with_context(|| format!("{FILE} is damaged: mend it, since it names your canisters")),
    }
}
