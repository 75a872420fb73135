//! Stable memory, which outlives upgrades. The heap does not.

use std::cell::Cell;

use ic_stable_structures::{
    DefaultMemoryImpl,
    memory_manager::{MemoryId, MemoryManager},
};
pub use ic_stable_structures::{StableBTreeMap, StableBTreeSet, StableCell};
use neutron_protocol::stored;
pub use neutron_protocol::stored::Stored;

pub(crate) const APP_MEMORIES: u8 = 200;

/// The SDK's own memories. A number is never given out again.
pub(crate) enum Reserved {
    Records = 200,
    Expiries = 201,
    Bytes = 202,
    Format = 203,
    // 204 has the layout.
    Counts = 205,
    Lists = 206,
    Words = 207,
    Entries = 208,
    Changes = 209,
}

thread_local! {
    static MANAGER: MemoryManager<DefaultMemoryImpl> = neutron_protocol::stored::memory_manager();
    static FORMAT_BEFORE: Cell<Option<u32>> = const { Cell::new(None) };
    static FORMAT: Cell<u32> = const { Cell::new(1) };
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Memory that the app lays out itself. What it writes there has no history.
#[derive(Clone)]
pub struct Memory(stored::Memory);

impl ic_stable_structures::Memory for Memory {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn grow(&self, pages: u64) -> i64 {
        self.0.grow(pages)
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) {
        self.0.read(offset, bytes);
    }

    fn write(&self, offset: u64, bytes: &[u8]) {
        assert!(
            !IS_GUARDED.get(),
            "an undoable tool writes only to tables: use one, or mark the tool `unguarded`"
        );
        self.0.write(offset, bytes);
    }
}

/// Holds a tool to what its app's owner was told of it.
pub(crate) fn guarded<T>(is_undoable: bool, work: impl FnOnce() -> T) -> T {
    IS_GUARDED.set(is_undoable);
    let outcome = work();
    IS_GUARDED.set(false);
    outcome
}

/// One of the app's memories, for one stable structure. Its number must never change.
///
/// # Panics
/// From 200 up: those numbers are the SDK's.
pub fn open(number: u8) -> Memory {
    assert!(number < APP_MEMORIES, "an app's memories are numbered below {APP_MEMORIES}");
    Memory(numbered(number))
}

pub(crate) fn numbered(number: u8) -> stored::Memory {
    MANAGER.with(|manager| manager.get(MemoryId::new(number)))
}

pub(crate) fn format() -> u32 {
    FORMAT.get()
}

/// The format that the data had before this upgrade, for `start` to migrate from. `None` after an install.
pub fn format_before() -> Option<u32> {
    FORMAT_BEFORE.get()
}

pub(crate) fn enter_format(own: u32, is_new: bool) {
    FORMAT.set(own);
    let mut stored = StableCell::init(numbered(Reserved::Format as u8), 1);
    neutron_protocol::stored::check_format(*stored.get(), own);
    FORMAT_BEFORE.set((!is_new).then_some(stored.set(own)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "this code reads format 2, and the stored data has format 3")]
    fn an_upgrade_learns_the_earlier_format_and_older_code_refuses_a_later_one() {
        enter_format(2, true);
        assert_eq!(format_before(), None);
        enter_format(3, false);
        assert_eq!(format_before(), Some(2));
        enter_format(2, false);
    }
}
