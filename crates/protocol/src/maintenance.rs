//! Between the kernel and a controller who backs it up, upgrades it or restores it.

use candid::{CandidType, Principal};
use serde::{Deserialize, Serialize};

use crate::word::words;

/// In brackets, since an app could be called `runner`.
pub const RUNNER: &str = "(runner)";

words! {
    /// Each is also the name of its command.
    pub enum Job {
        Backup = "backup",
        Restore = "restore",
        Upgrade = "upgrade",
    }
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct JobRequest {
    pub job: Job,
    /// How many bytes each named canister is about to be sent, and must pay for.
    pub uploads: Vec<(String, u64)>,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Member {
    /// As `neutron status` shows it.
    pub name: String,
    pub canister: Principal,
}

/// The argument of the upgrade that wakes a kernel from a backup: what stood just before.
#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct Restored {
    /// They replace the backup's, some of whom may have been removed for a reason.
    pub people: Option<Vec<crate::people::PersonInfo>>,
    /// Each is an owner afterwards, even if `people` does not have it.
    pub owners: Vec<Principal>,
    /// The runner's and the apps'. Those that the backup does not know are deleted.
    pub canisters: Vec<Principal>,
    /// The providers' keys and the notification targets, of which a backup has none.
    pub keys: Option<ProviderKeys>,
}

/// In the kernel's own format.
pub type ProviderKeys = crate::connection::Secret;

/// Whether a reject says that the canister was snapshotted, filled or given code too fast. Nothing was
/// done, and it passes. The words decide, since a refused chunk has the code of a lasting failure.
pub fn is_rate_limit(reject_message: &str) -> bool {
    reject_message.contains(" rate limited")
}
