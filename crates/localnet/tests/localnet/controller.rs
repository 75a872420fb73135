//! A canister that manages others, and is not its own controller.

use std::time::Duration;

use candid::Principal;
use ic_management_canister_types::{
    CanisterIdRecord, CanisterInstallMode, CanisterStatusResult, ChunkHash, InstallChunkedCodeArgs,
    UploadChunkArgs,
};
use pocket_ic::ErrorCode::*;
use sha2::{Digest, Sha256};

use crate::support::proxy::forwarding;
use crate::support::*;

/// IC methods `upload_chunk`, `stored_chunks`, `install_chunked_code` and `clear_chunk_store`: a
/// canister may use its own store, and no other that it does not control.
#[test]
fn a_canister_installs_from_its_own_chunk_store() {
    let ic = Ic::new();
    let methods = ["upload_chunk", "stored_chunks", "install_chunked_code", "clear_chunk_store"];
    let [store, other] = [(); 2].map(|()| ic.deploy(&forwarding(&methods)));
    let target = ic.create_canister();
    ic.set_controllers(target, None, vec![store, other]).unwrap();
    assert_eq!(ic.get_controllers(store), [USER]);

    let wasm = module("");
    let upload = |sender, chunk: &[u8]| {
        let args = UploadChunkArgs { canister_id: store, chunk: chunk.to_vec() };
        ic.forward::<ChunkHash>(sender, "upload_chunk", args)
    };
    let hashes: Vec<_> = wasm.chunks(1000).map(|chunk| upload(store, chunk).unwrap()).collect();
    let install = |sender, target_canister| {
        let args = InstallChunkedCodeArgs {
            mode: CanisterInstallMode::Reinstall,
            target_canister,
            store_canister: Some(store),
            chunk_hashes_list: hashes.clone(),
            wasm_module_hash: Sha256::digest(&wasm).to_vec(),
            arg: vec![],
            sender_canister_version: None,
        };
        ic.forward::<()>(sender, "install_chunked_code", args)
    };
    let own = CanisterIdRecord { canister_id: store };
    let stored = || ic.forward::<Vec<ChunkHash>>(store, "stored_chunks", &own).unwrap().len();

    assert_eq!(upload(other, b"x"), Err(5));
    assert_eq!(ic.forward::<()>(other, "clear_chunk_store", &own), Err(5));
    assert_eq!((install(other, target), install(store, store)), (Err(5), Err(5)));
    assert_eq!(install(store, target), Ok(()));
    assert_eq!((ic.update(target, "bump"), stored()), (Ok(1), hashes.len()));
    assert_eq!(ic.forward(store, "clear_chunk_store", &own), Ok(()));
    assert_eq!((stored(), install(store, target)), (0, Err(5)));
}

/// IC method `canister_status`: a canister may read its own.
#[test]
fn a_canister_reads_its_own_status() {
    let ic = Ic::new();
    let body = forwarding(&["canister_status"]);
    let canister_id = ic.deploy(&body);
    let read = |reader| {
        let args = CanisterIdRecord { canister_id };
        ic.forward::<CanisterStatusResult>(reader, "canister_status", args)
    };
    let status = read(canister_id).unwrap();
    assert_eq!(status.settings.controllers, [USER]);
    assert_eq!(status.module_hash.unwrap(), Sha256::digest(module(&body))[..]);
    // The call that asks is still open, so its reservation is missing from the balance.
    let reserved = ic.cycle_balance(canister_id) - u128::try_from(status.cycles.0).unwrap();
    assert_eq!(reserved / BILLION, 42);
    assert_eq!(read(ic.deploy(&body)).err(), Some(5));
}

/// IC method `stop_canister`: a bounded wait can end first, and the canister still stops.
#[test]
fn a_stop_outlasts_a_bounded_wait() {
    let ic = Ic::new();
    let controller = ic.deploy(&go("(call $call_new '' 'stop_canister'
           (global.get $report) (i32.const 0) (global.get $report) (i32.const 0))
         (call $call_data_append (call $load_arg))
         (call $call_with_best_effort_response (i32.const 10)) (call $perform)"));
    let stop = |canister_id: Principal| {
        ic.set_controllers(canister_id, None, vec![USER, controller]).unwrap();
        let args = candid::encode_one(CanisterIdRecord { canister_id }).unwrap();
        let call = ic.submit_call(controller, USER, "go", args).unwrap();
        ic.ticks(4);
        call
    };

    let idle = ic.deploy("");
    assert_eq!((ic.finish(stop(idle)), ic.query(idle, "count")), (Ok(0), Err(CanisterStopped)));

    let callee = ic.deploy("");
    let busy = ic.deploy(&go(
        "(call $begin 'stall' (global.get $relay) (global.get $report)) (call $perform)",
    ));
    let open_call = ic.start(busy, "go", callee);
    let waiting = stop(busy);
    ic.advance_time(Duration::from_secs(11));
    assert_eq!((ic.finish(waiting), ic.query(busy, "count")), (Ok(6), Err(CanisterStopping)));
    ic.update(callee, "bump").unwrap();
    assert_eq!((ic.finish(open_call), ic.query(busy, "count")), (Ok(1), Err(CanisterStopped)));
    assert_eq!(ic.finish(stop(busy)), Ok(0));
}
