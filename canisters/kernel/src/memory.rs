//! The one register of stable memories. A retired number is never given out again.

use ic_stable_structures::{
    DefaultMemoryImpl, StableBTreeMap,
    memory_manager::{MemoryId, MemoryManager},
};
use neutron_protocol::AppId;
pub use neutron_protocol::stored::{Memory, Stored};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Copy)]
pub enum Region {
    Settings = 0,
    Owners = 1,
    Tokens = 2,
    Spending = 3,
    Apps = 4,
    Registrations = 5,
    AuditLaps = 6,
    AuditEvenIndex = 7,
    AuditEvenData = 8,
    AuditOddIndex = 9,
    AuditOddData = 10,
    AuditLinks = 11,
    AuditOpenRows = 12,
    AuditRefusals = 13,
    Releases = 14,
    ReleaseContents = 15,
    Files = 16,
    Discarded = 17,
    AuditTrails = 18,
    Approvals = 19,
    ApprovalBodies = 20,
    BalanceHistory = 21,
    Resources = 22,
    Credentials = 23,
    Reservations = 24,
    KeySlots = 25,
    Facts = 26,
    ExpectedTokens = 27,
    AuditArchive = 28,
    AuditArchiveHashes = 29,
    DecidedApprovals = 30,
}

pub type Table<K, V> = StableBTreeMap<K, Stored<V>, Memory>;

/// The records of a table whose keys begin `<app>/`.
pub fn of_app<V: Serialize + DeserializeOwned>(table: &Table<String, V>, app: &AppId) -> Vec<V> {
    // `0` is the character after `/`.
    table.values_range(format!("{app}/")..format!("{app}0")).map(|Stored(value)| value).collect()
}

thread_local! {
    static MANAGER: MemoryManager<DefaultMemoryImpl> = neutron_protocol::stored::memory_manager();
}

impl Region {
    pub fn open(self) -> Memory {
        MANAGER.with(|manager| manager.get(MemoryId::new(self as u8)))
    }
}
