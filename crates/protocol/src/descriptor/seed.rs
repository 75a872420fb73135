//! The validator's hash maps want a random seed, and a canister has no synchronous randomness.
//!
//! That one request is answered with zeros. Every other request fails, so that an app which asks
//! `getrandom` for a secret never gets a constant.
#![allow(unsafe_code)]

use std::cell::Cell;

thread_local! {
    static SEEDING: Cell<bool> = const { Cell::new(false) };
}

pub fn seed_hash_maps() {
    SEEDING.set(true);
    // `ahash` fetches its seed on first use, and keeps it.
    let _ = ahash::RandomState::new();
    SEEDING.set(false);
}

#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    buffer: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    if !SEEDING.get() {
        return Err(getrandom::Error::UNSUPPORTED);
    }
    // SAFETY: `getrandom` passes a buffer that is writable for `length` bytes.
    unsafe { buffer.write_bytes(0, length) };
    Ok(())
}
