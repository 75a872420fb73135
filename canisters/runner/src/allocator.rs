//! Reports every allocation to the meter, so that a run pays for what native code builds too.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use neutron_lua::meter;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

struct Metered;

// SAFETY: every request goes to `System` unchanged. The meter refuses one by trapping, which does
// not unwind, and it does so before `System` is entered.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        meter::allocating(layout.size());
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        meter::freed(layout.size());
        // SAFETY: as above, and `block` came from `System`.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        meter::freed(layout.size());
        meter::allocating(size);
        // SAFETY: as above, and `block` came from `System`.
        unsafe { System.realloc(block, layout, size) }
    }
}
