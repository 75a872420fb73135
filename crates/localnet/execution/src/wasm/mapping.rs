//! Address space for heaps. A canister's is kept between its executions, with the pages in it.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ptr;

use candid::Principal;
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use wasmtime::{LinearMemory, MemoryCreator, MemoryType};

use super::pages::{PAGE_BYTES, Pages};

pub const MAX_PAGES: usize = 1 << 16;
const MOST_IDLE: usize = 8;
const MOST_IDLE_PAGES: usize = 1024;

thread_local! {
    /// Of the canisters that ran last, oldest first.
    static IDLE: RefCell<VecDeque<(Principal, Mapping)>> = RefCell::default();
    /// For the instance that is being made, since wasmtime tells a [`Reserver`] nothing of its store.
    static NEXT: RefCell<Option<Mapping>> = RefCell::default();
}

/// Inaccessible, until a pager opens its pages.
pub struct Mapping {
    pub base: usize,
    bytes: usize,
    /// What its pages hold.
    pub content: Pages,
}

impl Mapping {
    /// Has the next instance on this thread use the mapping that `canister` left, if it is kept.
    pub fn reuse(canister: Principal) {
        let kept = IDLE.with_borrow_mut(|idle| {
            idle.remove(idle.iter().position(|(owner, _)| *owner == canister)?)
        });
        NEXT.set(kept.map(|(_, mapping)| mapping));
    }

    /// That of the instance which this thread has just made.
    pub fn take() -> Self {
        NEXT.take().expect("the instance has a memory")
    }

    /// Its instance must be gone.
    pub fn keep_for(self, canister: Principal) {
        if self.content.iter().nth(MOST_IDLE_PAGES).is_some() {
            return;
        }
        // SAFETY: this is the whole mapping, and nothing refers to it.
        if unsafe { mm::mprotect(self.page(0), self.bytes, MprotectFlags::empty()) }.is_ok() {
            IDLE.with_borrow_mut(|idle| {
                idle.push_back((canister, self));
                idle.drain(..idle.len().saturating_sub(MOST_IDLE));
            });
        }
    }

    pub fn page(&self, index: u64) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.base + index as usize * PAGE_BYTES)
    }

    fn new(bytes: usize) -> rustix::io::Result<Self> {
        // SAFETY: a mapping at an address of the kernel's choosing aliases nothing.
        let base = unsafe {
            mm::mmap_anonymous(ptr::null_mut(), bytes, ProtFlags::empty(), MapFlags::PRIVATE)
        }?;
        Ok(Self { base: base.expose_provenance(), bytes, content: Pages::default() })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and the instance that used it runs no more.
        let _ = unsafe { mm::munmap(self.page(0), self.bytes) };
    }
}

/// Gives wasmtime a [`Mapping`], and leaves making it accessible to the pager.
pub struct Reserver;

// SAFETY: a mapping serves one instance at a time, never moves, and spans the reservation and
// guard asked for, which are the same for all of the engine's memories. The store's pager owns it,
// and makes its bytes below `size` accessible on demand, and no others.
unsafe impl MemoryCreator for Reserver {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let capacity = reserved.unwrap_or(0).max(MAX_PAGES * PAGE_BYTES);
        let mapping = NEXT.take().map_or_else(|| Mapping::new(capacity + guard), Ok);
        let mapping = mapping.map_err(|error| error.to_string())?;
        let base = mapping.base;
        NEXT.set(Some(mapping));
        Ok(Box::new(Reservation { base, size: minimum, capacity }))
    }
}

struct Reservation {
    base: usize,
    size: usize,
    capacity: usize,
}

// SAFETY: as for `Reserver`. A 32-bit memory cannot outgrow `capacity`.
unsafe impl LinearMemory for Reservation {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.base)
    }
}
