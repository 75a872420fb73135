//! What the platform calls: install, upgrade, and the check of each ingress message.

use std::time::Duration;

use candid::DecoderConfig;
use ic_cdk::{
    api::{accept_message, is_controller, msg_arg_data, msg_caller, msg_method_name},
    init, inspect_message, post_upgrade, trap,
};
use neutron_protocol::{Code, Refusal, http::Request, limits, stored::check_format};

use crate::{
    audit,
    brokers::{self, webhooks},
    budget, heap,
    identity::Identity,
    index, install, maintenance, owners, pairing, proxy, settings, site, status, tokens,
};

/// The largest arguments, and room for the rest of a request.
const INGRESS_BYTES: usize = limits::ARGUMENT_BYTES + 8 * 1024;

#[init(hidden = true)]
fn init() {
    // An anonymous deployer is no owner. A controller can name one with `owner_restore`.
    let _ = owners::add(msg_caller());
    start();
}

#[post_upgrade]
fn post_upgrade() {
    check_format(settings::read(|settings| settings.format), settings::FORMAT);
    heap::lasting(index::rebuild);
    tokens::forget_removed_apps();
    // A retry that was waiting on a timer is gone with the heap.
    proxy::publish_screen_soon();
    ic_cdk_timers::set_timer(Duration::ZERO, install::recover());
    start();
    if let Ok(restored) = candid::decode_one(&msg_arg_data()) {
        maintenance::restored::wake(restored);
    }
}

fn start() {
    heap::lasting(site::rebuild);
    heap::lasting(brokers::start);
    audit::settle();
    ic_cdk_timers::set_timer_interval(Duration::from_secs(3600), status::hourly_round);
}

/// The kernel pays for every message that it accepts. This saves cycles and grants nothing: one
/// node runs it, and calls from canisters skip it.
#[inspect_message]
fn inspect_message() {
    match screen_ingress() {
        Ok(()) => accept_message(),
        // A trap is the only way to give the sender a reason.
        Err(refusal) => trap(refusal.to_string()),
    }
}

fn screen_ingress() -> Result<(), Refusal> {
    let method = msg_method_name();
    if method == "owner_restore" && is_controller(&msg_caller()) {
        return Ok(());
    }
    if method == "http_request_update" {
        let request = Request::decode(&msg_arg_data());
        return webhooks::screen(
            &request.ok_or_else(|| Code::InvalidArguments.because("this is no HTTP request"))?,
        );
    }
    if method == "pair_claim" {
        let arguments = msg_arg_data();
        let mut quota = DecoderConfig::new();
        let code = candid::decode_one_with_config(&arguments, quota.set_decoding_quota(1000));
        return pairing::check(code.unwrap_or_default());
    }
    let identity = Identity::of_caller(None)?;
    budget::check(&identity)?;
    let is_bulky =
        method.starts_with("package_") || method == "runner_install" || method == "function_call";
    if !(is_bulky && identity.is_owner()) && msg_arg_data().len() > INGRESS_BYTES {
        return Err(Code::TooLarge.because(format!(
            "the arguments are larger than {} bytes: send less at a time",
            limits::ARGUMENT_BYTES
        )));
    }
    Ok(())
}
