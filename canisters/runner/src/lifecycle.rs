//! What is called from outside Rust: install, the check of each ingress message, and the loops' hook.

use std::panic;

use ic_cdk::{api::msg_caller, init, inspect_message, trap};
use neutron_lua::meter;

use crate::{kernel, runs};

#[init(hidden = true)]
fn init() {
    kernel::remember(msg_caller());
    runs::prepare();
    // The usual hook logs the panic's message, which could quote a script or its data.
    panic::set_hook(Box::new(|panic| {
        meter::panicked();
        trap(panic.location().map(|place| format!("panicked at {place}")).unwrap_or_default());
    }));
}

/// Accepts nothing: the kernel's calls skip this, and nobody else should cost cycles.
#[inspect_message]
fn inspect_message() {}

/// `patch-runner` makes the built module's loops call this.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn looping() {
    meter::looping();
}
