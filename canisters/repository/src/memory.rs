//! The one register of stable memories. A retired number is never given out again.

use ic_stable_structures::{
    DefaultMemoryImpl,
    memory_manager::{MemoryId, MemoryManager},
};
pub use neutron_protocol::stored::{Memory, Stored};

#[derive(Clone, Copy)]
pub enum Region {
    Format = 0,
    Documents = 1,
    Archives = 2,
    ArchiveBytes = 3,
    ArchiveBytesUsed = 4,
}

thread_local! {
    static MANAGER: MemoryManager<DefaultMemoryImpl> = neutron_protocol::stored::memory_manager();
}

impl Region {
    pub fn open(self) -> Memory {
        MANAGER.with(|manager| manager.get(MemoryId::new(self as u8)))
    }
}
