//! Reading from other people's canisters: anonymously, and believing only what is certified.

pub mod repository;
pub mod setup;
pub mod updates;

use anyhow::Result;
use candid::Principal;
use ic_agent::Agent;
use neutron_certified::Trust;
use neutron_package::{Limits, Package};
use neutron_protocol::{Code, Digest, repository::Release};

use crate::{connection::Gateway, units};

pub struct Remote {
    agent: Agent,
    pub canister: Principal,
}

impl Remote {
    pub fn new(gateway: &Gateway, canister: Principal) -> Result<Self> {
        Ok(Self { agent: gateway.anonymous()?, canister })
    }

    fn trust(&self) -> Trust {
        Trust {
            canister: self.canister,
            root_key: self.agent.read_root_key(),
            now_ms: units::now(),
        }
    }
}

/// Holds an archive to what a setup manifest or a release says of it.
fn open_listed(listed: &Release, archive: &[u8]) -> Result<Package> {
    let Release { ref id, version, sha256, size } = *listed;
    if (archive.len() as u64, Digest::of(archive)) != (size, sha256) {
        Err(Code::HashMismatch.because(format!("the package of {id} is not the listed one")))?;
    }
    let package = Package::open(archive.to_vec(), Limits::REMOTE)?;
    let inside = package.manifest();
    if (&inside.id, inside.version) != (id, version) {
        Err(Code::InvalidPackage.because(format!(
            "the package listed as {id} {version} holds {} {}",
            inside.id, inside.version
        )))?;
    }
    Ok(package)
}
