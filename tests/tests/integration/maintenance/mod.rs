//! `neutron backup`, `restore` and `upgrade`, and the kernel's part in them.

mod backup;
mod cut_short;
mod kernel;
mod local;
mod upgrade;

use candid::Principal;
use neutron_tests::instance::Instance;

/// The controllers of one of the kernel's canisters, and how many snapshots it has.
fn custody(instance: &Instance, canister: Principal) -> (Vec<Principal>, usize) {
    let controllers = instance.pic.get_controllers(canister);
    let snapshots = instance.pic.list_canister_snapshots(canister, Some(controllers[0])).unwrap();
    (controllers, snapshots.len())
}
