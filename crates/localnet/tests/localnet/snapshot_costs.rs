//! What snapshots cost.

use std::time::Duration;

use candid::{Nat, Principal};
use ic_management_canister_types::{
    DeleteCanisterSnapshotArgs, LoadCanisterSnapshotArgs, Snapshot,
};
use pocket_ic::CanisterSettings;
use pocket_ic::ErrorCode::*;

use crate::support::proxy::forwarding;
use crate::support::snapshots::take_args;
use crate::support::*;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A gibibyte of stable memory, whose freezing reserve is 823 B cycles.
const LARGE: &str =
    r#"(func (export "canister_init") (drop (call $stable64_grow (i64.const 16384))))"#;

fn whole(number: Nat) -> u128 {
    number.0.try_into().unwrap()
}

fn daily_rent(ic: &Ic, canister: Principal) -> u128 {
    whole(ic.canister_status(canister, None).unwrap().idle_cycles_burned_per_day)
}

/// IC method `canister_status`: a snapshot counts in full towards memory use and rent.
#[test]
fn a_snapshot_is_billed_as_memory() {
    let ic = Ic::new();
    let canister = ic.deploy(LARGE);
    ic.upload_chunk(canister, None, vec![1]).unwrap();
    let sizes = || {
        let status = ic.canister_status(canister, None).unwrap();
        (whole(status.memory_size), whole(status.memory_metrics.snapshots_size))
    };
    let ((bare, _), bare_rent) = (sizes(), daily_rent(&ic, canister));
    let snapshot = ic.take_canister_snapshot(canister, None, None).unwrap();
    // Stable memory, the heap, a chunk, a global and the module.
    let size = (1 << 30) + (64 << 16) + (1 << 20) + 8 + module(LARGE).len() as u128;
    assert_eq!((snapshot.total_size.into(), sizes()), (size, (bare + size, size)));

    let before = ic.cycle_balance(canister);
    ic.advance_time(DAY);
    let extra_rent = before - ic.cycle_balance(canister) - bare_rent;
    assert!(extra_rent.abs_diff((size * 317_500 * 86_400) >> 30) <= 1);
    ic.delete_canister_snapshot(canister, None, snapshot.id).unwrap();
    assert_eq!(sizes(), (bare, 0));
}

/// Take and Load canister snapshot, in Abstract behavior: the canister pays, not the caller.
#[test]
fn taking_and_loading_cost_2_billion_and_one_per_byte() {
    let ic = Ic::new();
    let [take, load] = ["take_canister_snapshot", "load_canister_snapshot"];
    let controller = ic.deploy(&forwarding(&[take, load]));
    let canister_id = ic.deploy(LARGE);
    ic.set_controllers(canister_id, None, vec![controller]).unwrap();

    let before = ic.cycle_balance(canister_id);
    let snapshot: Snapshot = ic.forward(controller, take, take_args(canister_id)).unwrap();
    let fee = 5_000_000 + 2 * BILLION + u128::from(snapshot.total_size);
    assert_eq!(before - ic.cycle_balance(canister_id), fee);

    let snapshot_id = snapshot.id;
    let args = LoadCanisterSnapshotArgs { canister_id, snapshot_id, sender_canister_version: None };
    assert_eq!(ic.forward(controller, load, args), Ok(()));
    let compiling = before - ic.cycle_balance(canister_id) - 2 * fee - 5_000_000;
    assert!((6_000..3_000_000).contains(&compiling) && compiling.is_multiple_of(6_000));
}

/// IC methods `take_canister_snapshot` and `load_canister_snapshot`: neither may freeze the
/// canister, and what a snapshot replaces or uninstalls makes room for it.
#[test]
fn a_snapshot_must_be_affordable() {
    let ic = Ic::new();
    let canister = ic.deploy_with_cycles(LARGE, 1_500 * BILLION);
    assert_eq!(ic.take(canister), Err(InsufficientCyclesInMemoryGrow));
    assert!(ic.snapshots(canister).is_empty() && ic.cycle_balance(canister) > 1_499 * BILLION);

    let id = ic.take_and_uninstall(canister).unwrap();
    assert_eq!(ic.load(canister, &id), Err(InsufficientCyclesInMemoryGrow));
    assert_eq!(ic.query(canister, "count"), Err(CanisterWasmModuleNotFound));
    ic.add_cycles(canister, 500 * BILLION);
    assert_eq!(ic.load(canister, &id), Ok(()));
    assert_eq!(ic.take(canister), Err(InsufficientCyclesInMemoryGrow));
    ic.take_canister_snapshot(canister, None, Some(id)).unwrap();
}

/// Canister cycles: a snapshot's rent can freeze a canister, and it frees memory only to thaw.
#[test]
fn a_frozen_canister_can_shed_only_what_thaws_it() {
    let ic = Ic::new();
    let methods = ["delete_canister_snapshot", "clear_chunk_store"];
    let controller = ic.deploy(&forwarding(&methods));
    let canister_id = ic.deploy_with_cycles("", 2 * TRILLION);
    let small = ic.take(canister_id).unwrap();
    ic.reinstall_canister(canister_id, module(LARGE), vec![], None).unwrap();
    let large = ic.take(canister_id).unwrap();
    let settings = CanisterSettings {
        controllers: Some(vec![controller]),
        freezing_threshold: Some((45 * DAY.as_secs()).into()),
        ..Default::default()
    };
    ic.update_canister_settings(canister_id, None, settings).unwrap();
    assert_eq!(ic.update(canister_id, "bump"), Err(CanisterOutOfCycles));

    let shed = |snapshot_id| {
        let args = DeleteCanisterSnapshotArgs { canister_id, snapshot_id };
        methods.map(|method| ic.forward::<()>(controller, method, &args))
    };
    assert_eq!([shed(small), shed(large)], [[Err(5); 2], [Ok(()); 2]]);
    assert_eq!(ic.update(canister_id, "bump"), Ok(1));
}

/// IC method `delete_canister_snapshot`: a canister that runs out of cycles loses its snapshots.
#[test]
fn running_out_of_cycles_deletes_snapshots() {
    let ic = Ic::new();
    let canister = ic.deploy_with_cycles("", 400 * BILLION);
    ic.take_and_uninstall(canister).unwrap();
    ic.advance_time(DAY * 500);
    ic.add_cycles(canister, TRILLION);
    assert!(ic.snapshots(canister).is_empty());
}
