//! How Neutron's canisters lay records into stable memory.

use std::borrow::Cow;

use ic_stable_structures::{
    DefaultMemoryImpl, Storable,
    memory_manager::{MemoryManager, VirtualMemory},
    storable::Bound,
};
use serde::{Serialize, de::DeserializeOwned};

use crate::AppId;

pub(crate) const PAGES_IN_A_STEP: u16 = 16;

pub type Memory = VirtualMemory<DefaultMemoryImpl>;

/// Divides stable memory in 1 MiB steps, up to 32 GiB. With the default of 8 MiB, a new canister
/// would pay more rent for its empty structures than for existing.
pub fn memory_manager() -> MemoryManager<DefaultMemoryImpl> {
    MemoryManager::init_with_bucket_size(DefaultMemoryImpl::default(), PAGES_IN_A_STEP)
}

/// Traps, and so fails an upgrade, if the memory is of a later format than this code reads.
pub fn check_format(stored: u32, own: u32) {
    assert!(stored <= own, "this code reads format {own}, and the stored data has format {stored}");
}

/// Stores a record as JSON. Old records keep opening as long as new fields have defaults.
#[derive(Clone, Debug, Default)]
pub struct Stored<T>(pub T);

impl<T: Serialize + DeserializeOwned> Storable for Stored<T> {
    const BOUND: Bound = Bound::Unbounded;

    fn to_bytes(&self) -> Cow<'_, [u8]> {
        serde_json::to_vec(&self.0).expect("stored records have text keys").into()
    }

    fn into_bytes(self) -> Vec<u8> {
        self.to_bytes().into_owned()
    }

    fn from_bytes(bytes: Cow<'_, [u8]>) -> Self {
        Self(serde_json::from_slice(&bytes).expect("a stored record no longer fits its type"))
    }
}

impl Storable for AppId {
    const BOUND: Bound = Bound::Bounded { max_size: 30, is_fixed_size: false };

    fn to_bytes(&self) -> Cow<'_, [u8]> {
        self.as_str().as_bytes().into()
    }

    fn into_bytes(self) -> Vec<u8> {
        self.to_bytes().into_owned()
    }

    fn from_bytes(bytes: Cow<'_, [u8]>) -> Self {
        String::from_bytes(bytes).parse().expect("only app ids are stored as app ids")
    }
}

#[cfg(test)]
mod tests {
    use ic_stable_structures::{FileMemory, Memory as _, memory_manager::MemoryId};

    use super::*;

    #[test]
    fn stable_memory_ends_at_32_gib() {
        // A sparse file, which takes no room.
        let file = FileMemory::new(tempfile::tempfile().unwrap());
        let manager = MemoryManager::init_with_bucket_size(file, PAGES_IN_A_STEP);
        let memory = manager.get(MemoryId::new(0));
        assert_eq!([(32 << 30) / 65_536, 1].map(|pages| memory.grow(pages)), [0, -1]);
    }
}
