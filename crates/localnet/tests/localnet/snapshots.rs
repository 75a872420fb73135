//! What a snapshot holds, and who may do what with it.

use std::time::Duration;

use candid::Reserved;
use ic_agent::Certificate;
use ic_management_canister_types::{
    CanisterSettings, ChangeDetails, LoadCanisterSnapshotArgs, LoadSnapshotRecord, SnapshotSource,
    SnapshotVisibility, UpdateSettingsArgs,
};
use pocket_ic::ErrorCode::*;

use crate::persistence::LEDGER;
use crate::support::proxy::forwarding;
use crate::support::*;

/// IC method `load_canister_snapshot`: the module, both memories, globals and chunks come back.
#[test]
fn loading_restores_code_and_data() {
    let ic = Ic::new();
    let canister = ic.deploy(LEDGER);
    ic.update(canister, "save").unwrap();
    let chunk = ic.upload_chunk(canister, None, vec![1]).unwrap();
    let id = ic.take(canister).unwrap();

    assert_eq!(ic.update(canister, "save"), Ok(2));
    ic.upload_chunk(canister, None, vec![2]).unwrap();
    let growing = r#"(func (export "canister_post_upgrade")
        (drop (memory.grow (i32.const 1))) (drop (call $stable64_grow (i64.const 1))))"#;
    ic.upgrade_canister(canister, module(growing), vec![], None).unwrap();
    for _ in 0..2 {
        ic.load(canister, &id).unwrap();
        assert_eq!(ic.query(canister, "check"), Ok(1));
        assert_eq!(ic.update(canister, "save"), Ok(2));
    }
    let sizes = ic.canister_status(canister, None).unwrap().memory_metrics;
    assert_eq!([sizes.wasm_memory_size, sizes.stable_memory_size], [64_u32 << 16, 2 << 16]);
    assert_eq!(ic.stored_chunks(canister, None).unwrap(), [chunk]);
}

/// IC method `load_canister_snapshot`: certified data comes back; log, settings and status stay.
#[test]
fn loading_restores_certified_data_and_nothing_around_it() {
    let ic = Ic::new();
    let canister = ic.deploy(
        &(go("(call $certified_data_set 'new') (call $debug_print 'hello') (call $msg_reply)")
            + r#"(func (export "canister_init") (call $certified_data_set 'old'))
              (func (export "canister_query certificate")
                (call $data_certificate_copy (global.get $arg) (i32.const 0)
                  (call $data_certificate_size))
                (call $reply_with (global.get $arg) (call $data_certificate_size)))"#),
    );
    let id = ic.take(canister).unwrap();
    ic.update_call(canister, USER, "go", vec![]).unwrap();
    ic.set_controllers(canister, None, vec![USER, STRANGER]).unwrap();
    ic.stop_canister(canister, None).unwrap();
    ic.load(canister, &id).unwrap();

    assert_eq!(ic.query(canister, "count"), Err(CanisterStopped));
    ic.start_canister(canister, Some(STRANGER)).unwrap();
    assert_eq!(ic.fetch_canister_logs(canister, USER).unwrap().len(), 1);
    let reply = ic.query_call(canister, USER, "certificate", vec![]).unwrap();
    let certificate: Certificate = serde_cbor::from_slice(&reply).unwrap();
    let path = [&b"canister"[..], canister.as_slice(), b"certified_data"];
    assert_eq!(ic_agent::lookup_value(&certificate, path).unwrap(), b"old");
}

/// Load canister snapshot, in Abstract behavior: the timer is neither restored nor cleared.
#[test]
fn loading_leaves_the_timer_as_it_is() {
    let ic = Ic::new();
    let canister = ic.deploy(
        &(go("(call $return
               (call $global_timer_set (i64.add (call $time) (i64.const 60_000_000_000))))")
            + r#"(func (export "canister_global_timer") (call $bump))"#),
    );
    let firings_after_loading = |id| {
        ic.load(canister, id).unwrap();
        ic.advance_time(Duration::from_secs(61));
        ic.tick();
        ic.count(canister)
    };
    let unset = ic.take(canister).unwrap();
    ic.update(canister, "go").unwrap();
    let set = ic.take(canister).unwrap();
    assert_eq!([firings_after_loading(&unset), firings_after_loading(&set)], [1, 0]);
}

/// IC method `load_canister_snapshot`: open calls do not prevent it, and return to the old state.
#[test]
fn a_callback_outlives_a_load() {
    let ic = Ic::new();
    let callee = ic.deploy("");
    let caller = ic.deploy(&go("(call $bump) (call $bump)
        (call $begin 'stall' (global.get $tally) (global.get $report)) (call $perform)"));
    let id = ic.take(caller).unwrap();
    ic.start(caller, "go", callee);
    ic.load(caller, &id).unwrap();
    ic.update(callee, "bump").unwrap();
    ic.ticks(4);
    assert_eq!(ic.count(caller), 1);
}

/// Canister version, and IC method `canister_info`: of the four methods, only a load is a change.
#[test]
fn loading_is_a_change_in_the_history() {
    let ic = Ic::new();
    let (canister, copy) = (ic.deploy(""), ic.create_canister());
    let version = |canister| ic.canister_status(canister, None).unwrap().version;
    let taken_version = version(canister);
    let snapshot = ic.take_canister_snapshot(canister, None, None).unwrap();
    ic.delete_canister_snapshot(canister, None, ic.take(canister).unwrap()).unwrap();
    assert_eq!((version(canister), ic.info(canister).total_num_changes), (taken_version, 2));
    ic.update(canister, "bump").unwrap();

    for (target, from_canister_id) in [(canister, None), (copy, Some(canister))] {
        let before = version(target);
        ic.load(target, &snapshot.id).unwrap();
        let change = ic.info(target).recent_changes.pop().unwrap();
        assert_eq!([version(target), change.canister_version], [before + 1; 2]);
        let load = LoadSnapshotRecord {
            from_canister_id,
            snapshot_id: snapshot.id.clone(),
            canister_version: taken_version,
            taken_at_timestamp: snapshot.taken_at_timestamp,
            source: SnapshotSource::TakenFromCanister(Reserved),
        };
        assert_eq!(change.details, Some(ChangeDetails::LoadSnapshot(load)));
    }
}

/// IC method `take_canister_snapshot`: ten at most, and a replacement that fails deletes nothing.
#[test]
fn the_eleventh_snapshot_must_replace_one() {
    let ic = Ic::new();
    let canister = ic.deploy("");
    let mut ids: Vec<_> = (0..10).map(|_| ic.take(canister).unwrap()).collect();
    assert_eq!(ic.take(canister), Err(CanisterRejectedMessage));
    let replace = |id| code(ic.take_canister_snapshot(canister, None, Some(id))).map(|it| it.id);
    let oldest = ids.remove(0);
    ids.push(replace(oldest.clone()).unwrap());
    assert_eq!(replace(oldest), Err(CanisterSnapshotNotFound));

    ic.uninstall_canister(canister, None).unwrap();
    assert_eq!(replace(ids[0].clone()), Err(CanisterRejectedMessage));
    assert_eq!(ic.snapshots(canister), ids);
}

/// IC method `take_canister_snapshot`: `uninstall_code` does what the method of that name does.
#[test]
fn taking_can_uninstall() {
    let ic = Ic::new();
    let canister = ic.deploy(&go("(call $bump)
        (call $begin 'stall' (global.get $relay) (global.get $report)) (call $perform)"));
    let call = ic.start(canister, "go", ic.deploy(""));
    let before = ic.canister_status(canister, None).unwrap().version;
    let id = ic.take_and_uninstall(canister).unwrap();
    assert_eq!(ic.finish(call), Err(CanisterRejectedMessage));
    assert_eq!(ic.query(canister, "count"), Err(CanisterWasmModuleNotFound));
    let change = ic.info(canister).recent_changes.pop().unwrap();
    assert_eq!(change.details, Some(ChangeDetails::CodeUninstall));
    assert_eq!(change.canister_version, before + 1);

    assert_eq!(ic.take(canister), Err(CanisterRejectedMessage));
    ic.load(canister, &id).unwrap();
    assert_eq!(ic.count(canister), 1);
}

/// IC method `delete_canister_snapshot`: a snapshot lasts until it or its canister is deleted.
#[test]
fn snapshots_outlast_code_but_not_their_canister() {
    let ic = Ic::new();
    let (canister, other) = (ic.deploy(""), ic.deploy(""));
    let [deleted, kept] = [(); 2].map(|()| ic.take(canister).unwrap());
    let delete = |id| code(ic.delete_canister_snapshot(canister, None, id));
    assert_eq!(delete(deleted.clone()), Ok(()));
    assert_eq!(ic.load(canister, &deleted), Err(CanisterSnapshotNotFound));
    assert_eq!(delete(deleted), Err(CanisterSnapshotNotFound));
    assert_eq!(delete(vec![1]), Err(InvalidManagementPayload));

    ic.reinstall_canister(canister, module(""), vec![], None).unwrap();
    ic.uninstall_canister(canister, None).unwrap();
    assert_eq!(ic.load(other, &kept), Ok(()));
    ic.stop_canister(canister, None).unwrap();
    ic.delete_canister(canister, None).unwrap();
    assert_eq!(ic.load(other, &kept), Err(CanisterSnapshotNotFound));
}

/// IC method `load_canister_snapshot`: another canister's snapshot loads for a controller of both,
/// and cannot be replaced or deleted from there.
#[test]
fn a_snapshot_belongs_to_its_canister() {
    let ic = Ic::new();
    let (owner, other) = (ic.deploy(""), ic.deploy(""));
    ic.update(owner, "bump").unwrap();
    let id = ic.take(owner).unwrap();
    ic.set_controllers(other, None, vec![USER, STRANGER]).unwrap();
    for refused in [
        ic.load_canister_snapshot(other, Some(STRANGER), id.clone()),
        ic.delete_canister_snapshot(other, None, id.clone()),
        ic.take_canister_snapshot(other, None, Some(id.clone())).map(drop),
    ] {
        assert_eq!(code(refused), Err(CanisterRejectedMessage));
    }
    ic.load(other, &id).unwrap();
    assert_eq!((ic.count(other), ic.snapshots(other), ic.snapshots(owner)), (1, vec![], vec![id]));
}

/// The four snapshot methods: for controllers, not for the canister itself; `snapshot_visibility`
/// opens the list alone.
#[test]
fn only_controllers_handle_snapshots() {
    let ic = Ic::new();
    let methods = ["take", "load", "delete"].map(|verb| format!("{verb}_canister_snapshot"));
    let [take, load, delete] = methods.each_ref().map(String::as_str);
    let list = "list_canister_snapshots";
    let canister_id = ic.deploy(&forwarding(&[take, load, delete, list]));
    let snapshot_id = ic.take(canister_id).unwrap();
    let args = LoadCanisterSnapshotArgs { canister_id, snapshot_id, sender_canister_version: None };
    // These fields are enough for each of the methods.
    let rejects = || {
        [list, take, load, delete].map(|it| ic.forward::<Reserved>(canister_id, it, &args).err())
    };
    let set = |settings| {
        let args = UpdateSettingsArgs { canister_id, settings, sender_canister_version: None };
        ic.manage(canister_id, "update_settings", args).unwrap();
    };
    let show = |to| set(CanisterSettings { snapshot_visibility: Some(to), ..Default::default() });

    assert_eq!(rejects(), [Some(5); 4]);
    show(SnapshotVisibility::AllowedViewers(vec![STRANGER]));
    assert_eq!(rejects(), [Some(5); 4]);
    assert_eq!(ic.list_canister_snapshots(canister_id, Some(STRANGER)).unwrap().len(), 1);
    show(SnapshotVisibility::Public);
    assert_eq!(rejects(), [None, Some(5), Some(5), Some(5)]);

    ic.set_controllers(canister_id, None, vec![USER, canister_id]).unwrap();
    let lying = LoadCanisterSnapshotArgs { sender_canister_version: Some(999), ..args.clone() };
    assert_eq!([take, load].map(|it| ic.forward::<Reserved>(canister_id, it, &lying)), [Err(5); 2]);
    assert_eq!(rejects(), [None; 4]);
}
