//! What the platform calls: install, upgrade, and the check of each ingress message.

use ic_cdk::{
    api::{accept_message, msg_arg_data, msg_caller, msg_method_name},
    init, inspect_message, post_upgrade, query, trap,
};

use crate::kernel;

#[init(hidden = true)]
fn init() {
    kernel().start_new(msg_caller());
}

#[post_upgrade]
fn post_upgrade() {
    let restored = candid::decode_one(&msg_arg_data()).ok();
    kernel().start_upgraded(msg_caller(), restored).unwrap_or_else(|no| trap(no.to_string()));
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
