//! What a canister's stable memories hold, so that a backup can leave out what has been deleted.
//!
//! A map leaves old bytes in its spare room. A canister that stores a [`Layout`] is backed up with its
//! maps written afresh and without its heap, and is woken by an upgrade.

use candid::Principal;
use ic_stable_structures::{
    Memory, StableBTreeMap, StableCell, Storable, VectorMemory,
    memory_manager::{MemoryId, MemoryManager, VirtualMemory},
};
use serde::{Deserialize, Serialize};

use crate::stored::{PAGES_IN_A_STEP, Stored};

pub const LAYOUT_MEMORY: u8 = 204;
const PAGE_BYTES: usize = 1 << 16;

/// A table and the start of a word, and then a record's id.
pub type WordEntry = ([u8; 16], u64);

/// Each list has the numbers of memories. Any other is copied as it is.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Layout {
    pub maps_by_text: Vec<u8>,
    pub maps_by_number: Vec<u8>,
    pub sets_of_text: Vec<u8>,
    pub sets_of_words: Vec<u8>,
    pub left_out: Vec<u8>,
    /// An app's. It is not the kernel that wakes a restored one.
    pub kernel: Option<Principal>,
    /// What each of an app's tables was last indexed by.
    pub indexes: Vec<(u8, String)>,
}

impl Layout {
    /// The kernel of 0.1.0 stores none. It has providers' keys in one memory, and wakes without its heap.
    pub fn of_first_kernel() -> Self {
        Self { left_out: vec![23], ..Self::default() }
    }

    pub fn read(memory: impl Memory) -> Option<Self> {
        (memory.size() > 0)
            .then(|| StableCell::init(memory, Stored(Self::default())).get().0.clone())
    }

    pub fn write(self, memory: impl Memory) {
        StableCell::new(memory, Stored(self));
    }
}

/// A canister's whole stable memory, with only what is alive. If it stores no layout and none is
/// `assumed`, it is given back.
pub fn tidied(image: Vec<u8>, assumed: Option<Layout>) -> Result<Vec<u8>, Vec<u8>> {
    if !image.starts_with(b"MGR") {
        return Err(image);
    }
    let (old, new) = (VectorMemory::new(image.into()), VectorMemory::default());
    let [from, to] =
        [&old, &new].map(|it| MemoryManager::init_with_bucket_size(it.clone(), PAGES_IN_A_STEP));
    let Some(layout) = Layout::read(from.get(MemoryId::new(LAYOUT_MEMORY))).or(assumed) else {
        return Err(old.take());
    };
    for number in (0..u8::MAX).filter(|number| !layout.left_out.contains(number)) {
        let [from, to] = [&from, &to].map(|manager| manager.get(MemoryId::new(number)));
        match number {
            _ if from.size() == 0 => {}
            _ if layout.maps_by_text.contains(&number) => rewrite::<String, Vec<u8>>(from, to),
            _ if layout.maps_by_number.contains(&number) => rewrite::<u64, Vec<u8>>(from, to),
            _ if layout.sets_of_text.contains(&number) => rewrite::<String, ()>(from, to),
            _ if layout.sets_of_words.contains(&number) => rewrite::<WordEntry, ()>(from, to),
            _ => {
                let mut bytes = vec![0; from.size() as usize * PAGE_BYTES];
                from.read(0, &mut bytes);
                to.grow(from.size());
                to.write(0, &bytes);
            }
        }
    }
    Ok(new.take())
}

fn rewrite<K: Storable + Ord + Clone, V: Storable>(
    from: VirtualMemory<VectorMemory>,
    to: VirtualMemory<VectorMemory>,
) {
    let mut fresh = StableBTreeMap::<K, V, _>::new(to);
    for (key, value) in StableBTreeMap::load(from).iter().map(|entry| entry.into_pair()) {
        fresh.insert(key, value);
    }
}
