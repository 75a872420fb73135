//! What the platform calls: install, upgrade, and the check of each ingress message.

use std::rc::Rc;

use ic_cdk::{
    api::{accept_message, msg_arg_data, msg_caller, msg_method_name},
    inspect_message, pre_upgrade, query, trap,
};
use neutron_kernel::{Kernel, ShellFiles};
use neutron_mcp_tools::OWN_TOOLS;
use neutron_protocol::{stored::memory_manager, upgrade};

use crate::{KERNEL, kernel, platform::Ic};

fn open(shell: ShellFiles) -> &'static Kernel {
    let open = || &*Box::leak(Kernel::open(Rc::new(Ic), memory_manager(), shell, OWN_TOOLS).into());
    KERNEL.with(|kernel| *kernel.get_or_init(open))
}

pub fn init(shell: ShellFiles) {
    open(shell).start_new(msg_caller());
}

#[pre_upgrade]
fn pre_upgrade() {
    upgrade::check().unwrap_or_else(|no| trap(no));
}

pub fn post_upgrade(shell: ShellFiles) {
    let restored = candid::decode_one(&msg_arg_data()).ok();
    open(shell).start_upgraded(msg_caller(), restored).unwrap_or_else(|no| trap(no.to_string()));
}

#[inspect_message]
fn inspect_message() {
    match kernel().screen_ingress(msg_caller(), &msg_method_name(), &msg_arg_data()) {
        Ok(()) => accept_message(),
        // A trap is the only way to give the sender a reason.
        Err(refusal) => trap(refusal.to_string()),
    }
}

/// The kernel calls this to end a long message.
#[query(hidden = true)]
fn idle() {}
