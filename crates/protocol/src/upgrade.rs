//! Keeps a canister from being upgraded while it awaits a reply.
//!
//! The platform would hand the reply to the new module, with a function and a pointer of the old one.

use std::cell::Cell;

thread_local! {
    static CALLS_OUT: Cell<usize> = const { Cell::new(0) };
}

struct CallOut;

impl Drop for CallOut {
    fn drop(&mut self) {
        CALLS_OUT.set(CALLS_OUT.get() - 1);
    }
}

/// Every call that the canister makes goes through this.
pub async fn counted<Call: IntoFuture>(call: Call) -> Call::Output {
    CALLS_OUT.set(CALLS_OUT.get() + 1);
    let _out = CallOut;
    call.await
}

/// For `pre_upgrade`, which traps with the error.
pub fn check() -> Result<(), &'static str> {
    match CALLS_OUT.get() {
        0 => Ok(()),
        _ => Err("this canister has a call under way, so nothing was changed: stop it first"),
    }
}
