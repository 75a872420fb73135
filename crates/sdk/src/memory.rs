//! Stable memory, which outlives upgrades. The heap does not.

use ic_stable_structures::{
    DefaultMemoryImpl,
    memory_manager::{MemoryId, MemoryManager},
};
pub use ic_stable_structures::{StableBTreeMap, StableBTreeSet, StableCell};
pub use neutron_protocol::stored::{Memory, Stored};

const APP_MEMORIES: u8 = 200;

/// The SDK's own memories, which hold idempotency keys. A number is never given out again.
pub(crate) enum Reserved {
    Records = 200,
    Expiries = 201,
    Bytes = 202,
}

thread_local! {
    static MANAGER: MemoryManager<DefaultMemoryImpl> = neutron_protocol::stored::memory_manager();
}

/// One of the app's memories, for one stable structure. Its number must never change.
///
/// # Panics
/// From 200 up: those numbers are the SDK's.
pub fn open(number: u8) -> Memory {
    assert!(number < APP_MEMORIES, "an app's memories are numbered below {APP_MEMORIES}");
    MANAGER.with(|manager| manager.get(MemoryId::new(number)))
}

pub(crate) fn reserved(memory: Reserved) -> Memory {
    MANAGER.with(|manager| manager.get(MemoryId::new(memory as u8)))
}
