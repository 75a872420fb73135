//! The one register of stable memories. A retired number is never given out again.

use std::{cell::RefCell, ops::RangeBounds};

use ic_stable_structures::{
    DefaultMemoryImpl, StableBTreeMap, StableBTreeSet, Storable,
    memory_manager::{MemoryId, MemoryManager},
};
pub use neutron_protocol::stored::{Memory, Stored};
use neutron_protocol::{
    AppId,
    layout::{LAYOUT_MEMORY, Layout},
};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Copy)]
pub enum Region {
    Settings = 0,
    /// Only format 1 has any.
    UnnamedOwners = 1,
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
    People = 31,
    Devices = 32,
    PairingLinks = 33,
    SignIns = 34,
    NotifyTargets = 35,
    Rules = 36,
    Layout = LAYOUT_MEMORY as isize,
}

pub type Set<K> = RefCell<StableBTreeSet<K, Memory>>;
pub type Map<K, V> = RefCell<StableBTreeMap<K, V, Memory>>;

pub struct Memories(pub MemoryManager<DefaultMemoryImpl>);

impl Memories {
    pub fn open(&self, region: Region) -> Memory {
        self.0.get(MemoryId::new(region as u8))
    }

    /// Keeps keys and targets' URLs out of a backup, and what has been blanked in requests for approval.
    pub fn write_layout(&self) {
        let numbers = |regions: &[Region]| regions.iter().map(|region| *region as u8).collect();
        let layout = Layout {
            maps_by_number: numbers(&[
                Region::Approvals,
                Region::ApprovalBodies,
                Region::DecidedApprovals,
            ]),
            left_out: numbers(&[Region::Credentials, Region::Facts, Region::NotifyTargets]),
            ..Layout::default()
        };
        layout.write(self.open(Region::Layout));
    }

    pub fn set<K: Key>(&self, region: Region) -> Set<K> {
        StableBTreeSet::init(self.open(region)).into()
    }

    pub fn map<K: Key, V: Storable>(&self, region: Region) -> Map<K, V> {
        StableBTreeMap::init(self.open(region)).into()
    }

    pub fn table<K: Key, V: Record>(&self, region: Region) -> Table<K, V> {
        Table(self.map(region))
    }
}

pub trait Key: Storable + Ord + Clone {}
impl<K: Storable + Ord + Clone> Key for K {}

pub trait Record: Serialize + DeserializeOwned {}
impl<V: Serialize + DeserializeOwned> Record for V {}

/// JSON records. It gives out only copies, so no borrow of it can last across an await.
pub struct Table<K: Key, V: Record>(Map<K, Stored<V>>);

impl<K: Key, V: Record> Table<K, V> {
    pub fn count(&self) -> u64 {
        self.0.borrow().len()
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key).map(|Stored(record)| record)
    }

    pub fn find(&self, is_wanted: impl FnMut(&V) -> bool) -> Option<V> {
        self.0.borrow().values().map(|Stored(record)| record).find(is_wanted)
    }

    pub fn keys(&self, range: impl RangeBounds<K>) -> Vec<K> {
        self.0.borrow().keys_range(range).collect()
    }

    pub fn last_key(&self, range: impl RangeBounds<K>) -> Option<K> {
        self.0.borrow().keys_range(range).next_back()
    }

    pub fn values(&self, range: impl RangeBounds<K>) -> Vec<V> {
        self.0.borrow().values_range(range).map(|Stored(record)| record).collect()
    }

    pub fn insert(&self, key: K, record: V) {
        self.0.borrow_mut().insert(key, Stored(record));
    }

    pub fn remove(&self, key: &K) -> Option<V> {
        self.0.borrow_mut().remove(key).map(|Stored(record)| record)
    }

    pub fn pop_first(&self) -> Option<K> {
        self.0.borrow_mut().pop_first().map(|(key, _)| key)
    }

    pub fn clear(&self) {
        self.0.borrow_mut().clear_new();
    }
}

impl<V: Record> Table<String, V> {
    /// The records whose keys begin `<app>/`.
    pub fn of_app(&self, app: &AppId) -> Vec<V> {
        // `0` is the character after `/`.
        self.values(format!("{app}/")..format!("{app}0"))
    }
}
