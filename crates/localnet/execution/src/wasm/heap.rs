//! Memory in use: a heap that is paged in as an execution touches it.
//!
//! Every execution starts with an inaccessible mapping. The first fault on a page makes it readable,
//! and fills it from the committed [`Pages`] unless it still holds the same; the second, which can
//! only be a write, makes it writable. So the faults count exactly what the Internet Computer charges
//! for, an execution costs time in proportion to what it touches, and the committed state is never
//! in harm's way.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::{ptr, slice};

use candid::Principal;
use rustix::mm::{self, MprotectFlags};
use wasmtime::unix::StoreExt;
use wasmtime::{Memory, Store};

use super::mapping::{MAX_PAGES, Mapping};
use super::pages::{PAGE_BYTES, Pages};

const UNTOUCHED: u8 = 0;
const READ: u8 = 1;
const WRITTEN: u8 = 2;

/// Answers the page faults of one execution, whether in Wasm or in a system call.
pub struct Pager {
    memory: Memory,
    mapping: Mapping,
    committed: Pages,
    page_count: AtomicU64,
    faults: AtomicU64,
    access: Box<[AtomicU8]>,
}

impl Pager {
    /// Backs `memory`, which this thread has just made and nothing has touched, with `committed`.
    pub fn attach<T>(store: &mut Store<T>, memory: Memory, committed: Pages) -> Arc<Self> {
        let pager = Arc::new(Self {
            memory,
            mapping: Mapping::take(),
            page_count: memory.size(&*store).into(),
            committed,
            faults: 0.into(),
            // SAFETY: zero is a valid `AtomicU8`, and means `UNTOUCHED`.
            access: unsafe { Box::new_zeroed_slice(MAX_PAGES).assume_init() },
        });
        let handler = pager.clone();
        // SAFETY: the handler neither allocates nor locks, the kernel's `siginfo_t` is valid for
        // the call, and the handler keeps the mapping alive.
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
    pub fn finish(self, canister: Principal) -> Pages {
        let Self { mut mapping, committed: mut heap, page_count, access, .. } = self;
        heap.count = page_count.into_inner();
        for (index, access) in (0..heap.count).zip(&access) {
            match access.load(Relaxed) {
                UNTOUCHED => continue,
                READ => {}
                _ => {
                    let page = mapping.page(index).cast();
                    // SAFETY: a written page is accessible.
                    heap.insert(index, unsafe { slice::from_raw_parts(page, PAGE_BYTES) }.into());
                }
            }
            mapping.content.share(index, &heap);
        }
        mapping.keep_for(canister);
        heap
    }

    /// `None` leaves the fault to wasmtime, which traps.
    fn page_in(&self, address: usize) -> Option<()> {
        let index = (address.checked_sub(self.mapping.base)? / PAGE_BYTES) as u64;
        if index >= self.page_count.load(Relaxed) {
            return None;
        }
        let page = self.mapping.page(index);
        // SAFETY: the page lies inside the mapping, which only this execution uses.
        let protect = |flags| unsafe { mm::mprotect(page, PAGE_BYTES, flags).ok() };
        let writable = MprotectFlags::READ | MprotectFlags::WRITE;
        let access = &self.access[index as usize];
        match access.load(Relaxed) {
            UNTOUCHED => {
                let wanted = self.committed.get(index).map(<[u8]>::as_ptr);
                if wanted != self.mapping.content.get(index).map(<[u8]>::as_ptr) {
                    protect(writable)?;
                    // SAFETY: this only spares the copy sixteen faults of the system's own pages.
                    #[cfg(target_os = "linux")]
                    let _ =
                        unsafe { mm::madvise(page, PAGE_BYTES, mm::Advice::LinuxPopulateWrite) };
                    // SAFETY: the page was just made writable, and stored pages are this size.
                    unsafe {
                        match wanted {
                            Some(bytes) => ptr::copy_nonoverlapping(bytes, page.cast(), PAGE_BYTES),
                            None => ptr::write_bytes(page.cast::<u8>(), 0, PAGE_BYTES),
                        }
                    }
                }
                access.store(READ, Relaxed);
                protect(MprotectFlags::READ)?;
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
