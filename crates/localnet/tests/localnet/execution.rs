//! One message at a time: what commits, what rolls back, and who gets a response.

use std::time::Duration;

use pocket_ic::ErrorCode::*;

use crate::support::*;

/// Changes everything that a trap must undo. `state` adds up what was changed.
const SCRIBBLE: &str = r#"
    (func $scribble
      (call $bump)
      (i64.store (i32.const 200000) (i64.const 10))
      (drop (memory.grow (i32.const 100)))
      (drop (call $stable64_grow (i64.const 1000))))
    (func (export "canister_query state")
      (call $return (i64.add (i64.add (global.get $count) (i64.load (i32.const 200000)))
        (i64.add (i64.extend_i32_u (i32.sub (memory.size) (i32.const 64))) (call $stable64_size)))))
    (func (export "canister_update reply") (call $scribble) (call $return (i64.const 0)))
    (func (export "canister_update reject") (call $scribble) (call $msg_reject 'no'))
    (func (export "canister_update trap") (call $scribble) (call $return (i64.const 0)) unreachable)
    (func (export "canister_query peek") (call $scribble) (call $return (i64.const 0)))"#;

/// Message execution: a trap discards the state and the reply; a reply or a reject commits.
#[test]
fn only_a_trap_rolls_back() {
    let ic = Ic::new();
    for (method, answer, state) in [
        ("trap", Err(CanisterTrapped), 0),
        ("reply", Ok(0), 1111),
        ("reject", Err(CanisterRejectedMessage), 1111),
    ] {
        let canister = ic.deploy(SCRIBBLE);
        assert_eq!(ic.update(canister, method), answer);
        assert_eq!(ic.query(canister, "state"), Ok(state), "after {method}");
    }
}

/// Entry points: a query's changes are discarded, also when it runs replicated.
#[test]
fn a_query_changes_nothing() {
    let ic = Ic::new();
    let canister = ic.deploy(SCRIBBLE);
    assert_eq!((ic.query(canister, "peek"), ic.update(canister, "peek")), (Ok(0), Ok(0)));
    assert_eq!(ic.query(canister, "state"), Ok(0));
}

/// Message execution: a trap also undoes stable writes, the timer and queued calls.
#[test]
fn a_trap_undoes_effects_outside_the_heap() {
    let ic = Ic::new();
    let canister = ic.deploy(&format!(
        r#"(func (export "canister_init") (drop (call $stable64_grow (i64.const 1))))
           (func (export "canister_global_timer") (call $bump)) {}"#,
        go("(call $stable64_write (i64.const 0) (i64.const 1024) (i64.const 4))
            (drop (call $global_timer_set (i64.const 1)))
            (call $begin 'bump' (global.get $ignore) (global.get $ignore)) (call $perform)
            unreachable")
    ));
    assert_eq!(ic.update(canister, "go"), Err(CanisterTrapped));
    ic.ticks(3);
    assert_eq!(ic.count(canister), 0);
    assert_eq!(ic.get_stable_memory(canister), [0; 65536]);
}

/// Responding, and Call context starvation: exactly one response, or a reject with code 5.
#[test]
fn a_call_gets_exactly_one_response() {
    let ic = Ic::new();
    assert_eq!(ic.update(ic.deploy(&go("")), "go"), Err(CanisterDidNotReply));
    let twice = ic.deploy(&go("(call $msg_reply) (call $msg_reply)"));
    assert_eq!(ic.update(twice, "go"), Err(CanisterContractViolation));
    assert_eq!(ic.update(twice, "missing"), Err(CanisterMethodNotFound));
}

/// WebAssembly module requirements: faults in a canister are traps, and the replica lives on.
#[test]
fn wild_accesses_and_endless_recursion_trap() {
    let ic = Ic::new();
    for (body, error) in [
        ("(drop (i32.load (i32.const 4194302)))", CanisterTrapped),
        ("(i32.store offset=4294967295 (i32.const -1) (i32.const 1))", CanisterTrapped),
        ("(memory.fill (i32.const 4194300) (i32.const 1) (i32.const 8))", CanisterTrapped),
        ("(call $recurse)", CanisterTrapped),
        ("(call $stable64_read (i64.const 0) (i64.const -1) (i64.const 2))", CanisterTrapped),
        ("(call $reply_with (i32.const -1) (i32.const 2))", CanisterContractViolation),
        (
            "(call $msg_arg_data_copy (i32.const 0) (i32.const 5) (i32.const 6))",
            CanisterContractViolation,
        ),
    ] {
        let canister = ic.deploy(&format!("(func $recurse (call $recurse)) {}", go(body)));
        assert_eq!(ic.update(canister, "go"), Err(error), "{body}");
        assert_eq!(ic.update(canister, "bump"), Ok(1));
    }
}

/// WebAssembly module requirements: grown pages and bulk writes last like any others.
#[test]
fn grown_memory_keeps_what_is_written_to_it() {
    let ic = Ic::new();
    let canister = ic.deploy(
        r#"(func (export "canister_init")
             (drop (memory.grow (i32.const 2)))
             (memory.fill (i32.const 4194300) (i32.const 1) (i32.const 70000)))
           (func (export "canister_query read") (call $return (i64.load (i32.const 4264296))))"#,
    );
    assert_eq!(ic.query(canister, "read"), Ok(0x0101_0101));
}

/// Ingress message inspection: it guards ingress updates only, and keeps no changes.
#[test]
fn inspect_message_filters_only_ingress_updates() {
    let ic = Ic::new();
    let canister = ic.deploy(&format!(
        r#"(func (export "canister_inspect_message")
             (call $bump)
             (if (i32.eq (call $msg_method_name_size) (i32.const 2))
               (then (call $accept_message)))) {}"#,
        go("(call $begin 'bump' (global.get $relay) (global.get $report)) (call $perform)")
    ));
    assert_eq!(ic.update(canister, "bump"), Err(CanisterRejectedMessage));
    assert_eq!(ic.update(canister, "go"), Ok(1));
    assert_eq!(ic.count(canister), 1);
}

/// Global timer: it fires once when its time has come, and an upgrade clears it.
#[test]
fn the_timer_fires_once() {
    let ic = Ic::new();
    let body = format!(
        r#"(func (export "canister_global_timer") (call $bump)) {}"#,
        go("(call $return (call $global_timer_set (i64.add
              (call $time) (i64.const 10_000_000_000))))")
    );
    let canister = ic.deploy(&body);
    let count_after = |seconds| {
        ic.advance_time(Duration::from_secs(seconds));
        ic.ticks(2);
        ic.count(canister)
    };
    ic.update(canister, "go").unwrap();
    assert_eq!([count_after(9), count_after(1), count_after(100)], [0, 1, 1]);

    assert_eq!(ic.update(canister, "go"), Ok(0));
    ic.upgrade_canister(canister, module(&body), vec![], None).unwrap();
    assert_eq!(count_after(100), 0);
}

/// Heartbeat: once a round, and only while the canister is running.
#[test]
fn the_heartbeat_stops_with_the_canister() {
    let ic = Ic::new();
    let canister = ic.deploy(r#"(func (export "canister_heartbeat") (call $bump))"#);
    // Management calls go first in a round, so those of the install and of the start have a beat too.
    ic.ticks(2);
    assert_eq!(ic.count(canister), 3);
    ic.stop_canister(canister, None).unwrap();
    ic.ticks(20);
    ic.start_canister(canister, None).unwrap();
    assert_eq!(ic.count(canister), 4);
}

/// On low Wasm memory, and `update_settings`: the hook runs once, and the limit binds updates.
#[test]
fn the_heap_limit_warns_and_then_binds() {
    let ic = Ic::new();
    let canister = ic.deploy(&format!(
        r#"(func (export "canister_on_low_wasm_memory") (call $bump)) {}"#,
        go("(call $return32 (memory.grow (i32.const 10)))")
    ));
    let settings = pocket_ic::CanisterSettings {
        wasm_memory_limit: Some((80_u32 << 16).into()),
        wasm_memory_threshold: Some((10_u32 << 16).into()),
        ..Default::default()
    };
    ic.update_canister_settings(canister, None, settings).unwrap();
    assert_eq!((ic.update(canister, "go"), ic.count(canister)), (Ok(64), 0));
    assert_eq!(ic.update(canister, "go"), Err(CanisterWasmMemoryLimitExceeded));
    ic.ticks(3);
    assert_eq!(ic.count(canister), 1);
}

/// The pager keeps a canister's pages between its executions, and none that was rolled back may show.
#[test]
fn a_page_that_was_rolled_back_reads_as_before() {
    let ic = Ic::new();
    let canister = ic.deploy(
        r#"(func $scribble (drop (memory.grow (i32.const 1)))
             (i64.store (i32.const 200000) (i64.const 7)) (i64.store (i32.const 4194304) (i64.const 7)))
           (func (export "canister_init") (i64.store (i32.const 200000) (i64.const 1)))
           (func (export "canister_update trap") (call $scribble) unreachable)
           (func (export "canister_query peek") (call $scribble) (call $return (i64.const 0)))
           (func (export "canister_query beyond") (call $return (i64.load (i32.const 4194304))))
           (func (export "canister_query sum") (drop (memory.grow (i32.const 1)))
             (call $return (i64.add (i64.load (i32.const 200000)) (i64.load (i32.const 4194304)))))"#,
    );
    for (method, answer) in [("trap", Err(CanisterTrapped)), ("peek", Ok(0))] {
        assert_eq!(ic.update(canister, method), answer);
        assert_eq!(ic.query(canister, "beyond"), Err(CanisterTrapped));
        assert_eq!((ic.query(canister, "sum"), ic.query(canister, "sum")), (Ok(1), Ok(1)));
    }
}
