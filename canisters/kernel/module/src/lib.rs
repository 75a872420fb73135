//! The kernel's module: its canister and the shell. A change to the shell compiles only this.

use neutron_kernel_canister::lifecycle;

/// The shell's files, which `build.rs` compresses.
const SHELL: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shell.rs"));

#[ic_cdk::init(hidden = true)]
fn init() {
    lifecycle::init(SHELL);
}

#[ic_cdk::post_upgrade]
fn post_upgrade() {
    lifecycle::post_upgrade(SHELL);
}
