//! Keeps a call's short-lived allocations on a few pages.
//!
//! The platform charges for each 64 KiB page that a message touches. Building an index or a
//! certified tree leaves small holes all over the heap, and an ordinary allocator would spread every
//! later call across them. So small allocations come from a pool that [`lasting`] work stays out of.
//! When the pool is full they fall back to the heap, so a mistake here costs cycles and nothing else.

#[cfg(any(target_family = "wasm", test))]
mod pool;

use std::cell::Cell;

#[cfg(any(target_family = "wasm", test))]
pub use self::pool::Pooled;

thread_local! {
    static IS_LASTING: Cell<bool> = const { Cell::new(false) };
}

/// Runs work whose allocations outlive the message.
pub fn lasting<T>(work: impl FnOnce() -> T) -> T {
    let before = IS_LASTING.replace(true);
    let outcome = work();
    IS_LASTING.set(before);
    outcome
}
