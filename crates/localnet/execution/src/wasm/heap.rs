//! Memory in use: a heap that is paged in as an execution touches it.
//!
//! Every execution starts with an empty, inaccessible mapping. The first fault on a page fills it
//! from the committed [`Pages`] and makes it readable; the second, which can only be a write, makes
//! it writable. So the faults count exactly what the Internet Computer charges for, an execution
//! costs time in proportion to what it touches, and the committed state is never in harm's way.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::{ptr, slice};

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use wasmtime::unix::StoreExt;
use wasmtime::{LinearMemory, Memory, MemoryCreator, MemoryType, Store};

use super::pages::{PAGE_BYTES, Pages};

const MAX_PAGES: usize = 1 << 16;
const UNTOUCHED: u8 = 0;
const READ: u8 = 1;
const WRITTEN: u8 = 2;

/// Gives wasmtime address space and leaves making it accessible to the [`Pager`].
pub struct Reserver;

// SAFETY: each mapping is fresh, never moves, and spans the reservation and guard asked for. Its
// bytes below `size` are made accessible on demand by the store's `Pager`, and no others ever are.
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
        let mapped = capacity + guard;
        // SAFETY: a mapping at an address of the kernel's choosing aliases nothing.
        let base = unsafe {
            mm::mmap_anonymous(ptr::null_mut(), mapped, ProtFlags::empty(), MapFlags::PRIVATE)
        };
        let base = base.map_err(|error| error.to_string())?.expose_provenance();
        Ok(Box::new(Reservation { base, size: minimum, capacity, mapped }))
    }
}

struct Reservation {
    base: usize,
    size: usize,
    capacity: usize,
    mapped: usize,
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

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and the instance that used it is gone.
        let _ = unsafe { mm::munmap(self.as_ptr().cast(), self.mapped) };
    }
}

/// Answers the page faults of one execution, whether in Wasm or in a system call.
pub struct Pager {
    memory: Memory,
    base: usize,
    committed: Pages,
    page_count: AtomicU64,
    faults: AtomicU64,
    access: Box<[AtomicU8]>,
}

impl Pager {
    /// Backs `memory`, which a [`Reserver`] made and nothing has touched, with `committed`.
    pub fn attach<T>(store: &mut Store<T>, memory: Memory, committed: Pages) -> Arc<Self> {
        let pager = Arc::new(Self {
            memory,
            base: memory.data_ptr(&*store).expose_provenance(),
            page_count: memory.size(&*store).into(),
            committed,
            faults: 0.into(),
            // SAFETY: zero is a valid `AtomicU8`, and means `UNTOUCHED`.
            access: unsafe { Box::new_zeroed_slice(MAX_PAGES).assume_init() },
        });
        let handler = pager.clone();
        // SAFETY: the handler neither allocates nor locks, the kernel's `siginfo_t` is valid for
        // the call, and the store keeps the mapping alive for as long as it keeps the handler.
        unsafe {
            store.set_signal_handler(move |signal, info, _| {
                matches!(signal, libc::SIGSEGV | libc::SIGBUS)
                    && handler.page_in((*info).si_addr().addr()).is_some()
            });
        }
        pager
    }

    pub fn memory(&self) -> Memory {
        self.memory
    }

    /// One for each page read, and two for each page written.
    pub fn faults(&self) -> u64 {
        self.faults.load(Relaxed)
    }

    pub fn grow_to(&self, page_count: u64) {
        self.page_count.store(page_count, Relaxed);
    }

    /// The heap as the execution left it.
    pub fn commit<T>(&self, store: &Store<T>) -> Pages {
        let mut pages = self.committed.clone();
        pages.count = self.memory.size(store);
        for index in 0..pages.count {
            if self.access[index as usize].load(Relaxed) == WRITTEN {
                // SAFETY: a written page is accessible, and `store` keeps it mapped.
                let page = unsafe { slice::from_raw_parts(self.page(index).cast(), PAGE_BYTES) };
                pages.insert(index, page.into());
            }
        }
        pages
    }

    fn page(&self, index: u64) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.base + index as usize * PAGE_BYTES)
    }

    /// `None` leaves the fault to wasmtime, which traps.
    fn page_in(&self, address: usize) -> Option<()> {
        let index = (address.checked_sub(self.base)? / PAGE_BYTES) as u64;
        if index >= self.page_count.load(Relaxed) {
            return None;
        }
        let page = self.page(index);
        // SAFETY: the page lies inside the mapping, which only this execution uses.
        let protect = |flags| unsafe { mm::mprotect(page, PAGE_BYTES, flags).ok() };
        let writable = MprotectFlags::READ | MprotectFlags::WRITE;
        let access = &self.access[index as usize];
        match access.load(Relaxed) {
            UNTOUCHED => {
                if let Some(bytes) = self.committed.get(index) {
                    protect(writable)?;
                    // SAFETY: this only spares the copy sixteen faults of the system's own pages.
                    #[cfg(target_os = "linux")]
                    let _ =
                        unsafe { mm::madvise(page, PAGE_BYTES, mm::Advice::LinuxPopulateWrite) };
                    // SAFETY: the page was just made writable, and stored pages are this size.
                    unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), page.cast(), PAGE_BYTES) };
                }
                protect(MprotectFlags::READ)?;
                access.store(READ, Relaxed);
            }
            READ => {
                protect(writable)?;
                access.store(WRITTEN, Relaxed);
            }
            _ => return None,
        }
        self.faults.fetch_add(1, Relaxed);
        Some(())
    }
}
