//! The allocator.
#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::{Cell, RefCell},
    ptr::{self, NonNull},
};

use rlsf::Tlsf;

use super::IS_LASTING;
use crate::limits::{KIB, MIB};

const PAGE: usize = 64 * KIB;
const POOL: Layout = match Layout::from_size_align(MIB, PAGE) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};
const LARGEST_POOLED: usize = 16 * KIB;

// None of these has a destructor or allocates, as an allocator's state must not.
thread_local! {
    static BLOCKS: RefCell<Tlsf<'static, u32, u8, 20, 8>> = const { RefCell::new(Tlsf::new()) };
    static POOL_START: Cell<*mut u8> = const { Cell::new(ptr::null_mut()) };
}

/// For `#[global_allocator]`. Each thread has its own pool, so this suits only a canister, which has one thread.
pub struct Pooled;

fn from_pool(layout: Layout) -> Option<NonNull<u8>> {
    if layout.size() > LARGEST_POOLED || IS_LASTING.get() {
        return None;
    }
    BLOCKS.with_borrow_mut(|blocks| {
        if POOL_START.get().is_null() {
            // SAFETY: the layout is not empty.
            let start = NonNull::new(unsafe { System.alloc(POOL) })?;
            POOL_START.set(start.as_ptr());
            // Each page is a block of its own, or splitting one would write to the pool's far end.
            for offset in (0..POOL.size()).step_by(PAGE) {
                // SAFETY: the page is in the pool, which is never freed or given to anything else.
                unsafe {
                    let page = NonNull::slice_from_raw_parts(start.add(offset), PAGE);
                    blocks.insert_free_block_ptr(page)
                };
            }
        }
        blocks.allocate(layout)
    })
}

fn is_pooled(block: *mut u8) -> bool {
    let start = POOL_START.get();
    !start.is_null() && block.addr().wrapping_sub(start.addr()) < POOL.size()
}

// SAFETY: each block comes from the pool or from `System`, and its address says which takes it back.
unsafe impl GlobalAlloc for Pooled {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `System` needs.
        from_pool(layout).map_or_else(|| unsafe { System.alloc(layout) }, NonNull::as_ptr)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block goes back where it came from, with the layout that it was given.
        unsafe {
            match NonNull::new(block).filter(|_| is_pooled(block)) {
                Some(block) => BLOCKS.with_borrow_mut(|it| it.deallocate(block, layout.align())),
                None => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises a valid new layout, and two live blocks never overlap.
        unsafe {
            if !is_pooled(block) {
                // An upload grows in place, rather than being held twice.
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heap::lasting;

    #[test]
    fn only_small_brief_blocks_are_pooled_and_a_block_keeps_its_bytes_when_it_leaves() {
        let small = Layout::new::<[u8; KIB]>();
        // SAFETY: each block is used within its layout, and freed at most once.
        unsafe {
            let block = Pooled.alloc(small);
            Pooled.dealloc(block, small);
            assert_eq!(Pooled.alloc(small), block);
            assert!(is_pooled(block) && !is_pooled(lasting(|| Pooled.alloc(small))));
            block.write_bytes(7, KIB);
            let grown = Pooled.realloc(block, small, LARGEST_POOLED + 1);
            assert!(!is_pooled(grown) && std::slice::from_raw_parts(grown, KIB) == [7; KIB]);

            let crowd = Vec::from_iter((0..1100).map(|_| Pooled.alloc(small)));
            assert!(crowd[..50].iter().all(|it| it.addr() / PAGE == block.addr() / PAGE));
            assert!(!crowd[1099].is_null() && !is_pooled(crowd[1099]));
            crowd.into_iter().for_each(|block| Pooled.dealloc(block, small));
            assert!(is_pooled(Pooled.alloc(small)));
        }
    }
}
