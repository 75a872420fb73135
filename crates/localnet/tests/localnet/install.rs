//! Installing, upgrading and removing code.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use pocket_ic::ErrorCode::*;
use sha2::{Digest, Sha256};

use crate::support::*;

/// Saves the count before an upgrade, and comes back with one more.
const MIGRATING: &str = r#"
    (func (export "canister_pre_upgrade")
      (drop (call $stable64_grow (i64.const 1)))
      (i64.store (i32.const 0) (global.get $count))
      (call $stable64_write (i64.const 0) (i64.const 0) (i64.const 8)))
    (func (export "canister_post_upgrade")
      (call $stable64_read (i64.const 0) (i64.const 0) (i64.const 8))
      (global.set $count (i64.load (i32.const 0)))
      (call $bump))"#;

/// WebAssembly module requirements.
#[test]
fn invalid_modules_are_refused() {
    let ic = Ic::new();
    let canister = ic.create_canister();
    let install = |wasm| code(ic.reinstall_canister(canister, wasm, vec![], None));
    let methods = |count| (0..count).map(|n| format!(r#"(export "canister_query {n}" (func 0))"#));
    for body in [
        r#"(import "ic0" "unheard_of" (func))"#,
        r#"(import "ic0" "time" (func (result i32)))"#,
        r#"(import "env" "memory" (memory 1))"#,
        r#"(func (export "canister_surprise"))"#,
        r#"(func (export "canister_update a") (param i32))"#,
        r#"(func (export "canister_update a") (export "canister_query a"))"#,
        r#"(@custom "icp:secret a" "")"#,
        r#"(@custom "icp:public a" "") (@custom "icp:private a" "")"#,
        r#"(memory 1) (data (i32.const 65535) "ab")"#,
        "(memory 1) (memory 1)",
        "(memory i64 1)",
        "(func (return_call 0))",
        "(func (result i32))",
        "(table 1 funcref) (func (table.set (i32.const 0) (ref.null func)))",
        &"(global i32 (i32.const 0))".repeat(1_001),
        &"(func)".repeat(50_001),
        &format!("(func {})", "(call 0)".repeat(20_001)),
        &format!("(func) {}", methods(1_001).collect::<String>()),
    ] {
        let wasm = wat::parse_str(format!("(module {body})")).unwrap();
        assert_eq!(install(wasm), Err(CanisterInvalidWasm), "{body:.80}");
    }
    for garbage in [&b""[..], b"\0asm", b"\x1f\x8b\x08 not gzip"] {
        assert_eq!(install(garbage.to_vec()), Err(CanisterInvalidWasm));
    }
    assert_eq!(install(wat::parse_str("(module)").unwrap()), Ok(()));
}

/// Canister module format: a module may be gzipped, and its hash is that of the bytes sent.
#[test]
fn a_gzipped_module_installs() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&module("")).unwrap();
    let (ic, packed) = (Ic::new(), encoder.finish().unwrap());
    let canister = ic.create_canister();
    ic.install_canister(canister, packed.clone(), vec![], None);
    assert_eq!(ic.update(canister, "bump"), Ok(1));
    assert_eq!(
        ic.canister_status(canister, None).unwrap().module_hash.unwrap(),
        Sha256::digest(packed)[..]
    );
}

/// IC method `install_chunked_code`: the client sends a module this large in chunks.
#[test]
fn a_large_module_installs_from_chunks() {
    let ic = Ic::new();
    let canister = ic.deploy(&format!(r#"(@custom "padding" "{}")"#, "abc".repeat(800_000)));
    assert_eq!(ic.update(canister, "bump"), Ok(1));
    assert_eq!(ic.stored_chunks(canister, None).unwrap().len(), 3);
}

/// IC methods `upload_chunk` and `install_chunked_code`: sizes and hashes are checked.
#[test]
fn chunks_must_match_their_hashes() {
    let ic = Ic::new();
    let canister = ic.create_canister();
    let chunk = ic.upload_chunk(canister, None, module("")).unwrap();
    let install = |chunks, hash| {
        let mode = pocket_ic::CanisterInstallMode::Install;
        code(ic.install_chunked_canister(canister, None, mode, canister, chunks, hash, vec![]))
    };
    assert_eq!(install(vec![chunk.clone()], vec![0; 32]), Err(CanisterContractViolation));
    assert_eq!(install(vec![vec![0; 32]], chunk.clone()), Err(CanisterContractViolation));
    assert_eq!(install(vec![chunk.clone()], chunk.clone()), Ok(()));
    assert_eq!(install(vec![chunk.clone()], chunk), Err(CanisterNonEmpty));
    assert_eq!(
        code(ic.upload_chunk(canister, None, vec![0; (1 << 20) + 1])),
        Err(CanisterContractViolation)
    );
}

/// IC method `upload_chunk`: each upload is billed, even of a chunk that is already there.
#[test]
fn uploading_a_chunk_costs_200_million_instructions() {
    let ic = Ic::new();
    let canister = ic.create_canister();
    for _ in 0..2 {
        let before = ic.cycle_balance(canister);
        ic.upload_chunk(canister, None, vec![1]).unwrap();
        // The ingress fee is under 2 M.
        assert!((206_000_000..207_000_000).contains(&(before - ic.cycle_balance(canister))));
    }
}

/// Canister initialization: `start` runs once, before `canister_init`.
#[test]
fn start_runs_once_and_first() {
    let ic = Ic::new();
    let canister = ic.deploy(
        r#"(start $bump)
           (func (export "canister_init")
             (global.set $count (i64.mul (global.get $count) (i64.const 10))))"#,
    );
    assert_eq!(ic.update(canister, "bump"), Ok(11));
}

/// Canister upgrades: stable memory carries over and the heap does not; reinstalling keeps neither.
#[test]
fn an_upgrade_keeps_stable_memory() {
    let ic = Ic::new();
    let canister = ic.deploy(MIGRATING);
    ic.update(canister, "bump").unwrap();
    ic.upgrade_canister(canister, module(MIGRATING), vec![], None).unwrap();
    assert_eq!(ic.count(canister), 2);
    ic.upgrade_canister(canister, module(""), vec![], None).unwrap();
    assert_eq!((ic.count(canister), ic.get_stable_memory(canister)[0]), (0, 2));
    ic.reinstall_canister(canister, module(""), vec![], None).unwrap();
    assert!(ic.get_stable_memory(canister).is_empty());
}

/// Canister upgrades: a trap in `post_upgrade` also undoes `pre_upgrade`.
#[test]
fn a_failed_upgrade_changes_nothing() {
    let ic = Ic::new();
    let canister = ic.deploy(MIGRATING);
    ic.update(canister, "bump").unwrap();
    let broken = module(r#"(func (export "canister_post_upgrade") unreachable)"#);
    assert_eq!(code(ic.upgrade_canister(canister, broken, vec![], None)), Err(CanisterTrapped));
    assert_eq!((ic.count(canister), ic.get_stable_memory(canister).len()), (1, 0));
}

/// Code upgrade: open calls do not prevent it, and their callbacks run in the new module.
#[test]
fn a_callback_outlives_an_upgrade() {
    let ic = Ic::new();
    let callee = ic.deploy("");
    let caller = ic.deploy(&go(
        "(call $begin 'stall' (global.get $custom) (global.get $report)) (call $perform)",
    ));
    let call = ic.start(caller, "go", callee);
    let next =
        module("(elem (i32.const 6) $new) (func $new (param i32) (call $return (i64.const 77)))");
    ic.upgrade_canister(caller, next, vec![], None).unwrap();
    ic.update(callee, "bump").unwrap();
    assert_eq!(ic.finish(call), Ok(77));
}

/// IC method `uninstall_code`: open calls are rejected, and their callbacks never run.
#[test]
fn uninstalling_rejects_open_calls() {
    let ic = Ic::new();
    let callee = ic.deploy("");
    let caller = ic.deploy(&go(
        "(call $begin 'stall' (global.get $tally) (global.get $tally)) (call $perform)",
    ));
    let call = ic.start(caller, "go", callee);
    ic.uninstall_canister(caller, None).unwrap();
    assert_eq!(ic.finish(call), Err(CanisterRejectedMessage));

    ic.install_canister(caller, module(""), vec![], None);
    ic.update(callee, "bump").unwrap();
    ic.ticks(4);
    assert_eq!(ic.count(caller), 0);
    assert!(ic.cycle_balance(caller) > 100 * TRILLION - BILLION);
}

/// IC method `fetch_canister_logs`: only a reinstall that succeeds clears the log.
#[test]
fn reinstalling_clears_the_log() {
    let ic = Ic::new();
    let init =
        |rest| format!(r#"(func (export "canister_init") (call $debug_print 'hello') {rest})"#);
    let canister = ic.deploy(&init(""));
    let lines_after = |body: String| {
        let _ = ic.reinstall_canister(canister, module(&body), vec![], None);
        ic.fetch_canister_logs(canister, USER).unwrap().len()
    };
    assert_eq!([lines_after(init("unreachable")), lines_after(init(""))], [3, 1]);
}
