//! Calls between canisters.

use std::time::Duration;

use candid::Principal;
use pocket_ic::ErrorCode::*;

use crate::support::*;

fn calling(method: &str, options: &str) -> String {
    go(&format!(
        "(call $begin '{method}' (global.get $relay) (global.get $report)) {options}
          (call $perform)"
    ))
}

/// Inter-canister method calls, and Reject codes: each failure reaches the reject callback.
#[test]
fn a_callback_sees_the_reply_or_the_reject_code() {
    let ic = Ic::new();
    let caller = ic.deploy(&calling("go", ""));
    let code_from = |body| ic.update_via(caller, "go", ic.deploy(&go(body)));
    assert_eq!(code_from("(call $return (i64.const 42))"), Ok(42));
    assert_eq!(code_from("(call $msg_reject 'no')"), Ok(4));
    assert_eq!(code_from("unreachable"), Ok(5));
    assert_eq!(ic.update_via(caller, "go", Principal::from_slice(&[9; 10])), Ok(3));
}

/// Inter-canister method calls: cleanup runs on the rolled-back state, and only after a trap.
#[test]
fn cleanup_follows_a_trapped_callback() {
    let ic = Ic::new();
    let spendthrift = "(elem (i32.const 6) $spend)
        (func $spend (param i32) (call $debug_print (i32.const 0) (i32.const -1)))";
    for (callback, answer, count) in [
        ("$trap", Err(CanisterTrapped), 2),
        ("$custom", Err(CanisterInstructionLimitExceeded), 2),
        ("$relay", Ok(1), 1),
    ] {
        let method = go(&format!(
            "(call $bump)
             (call $begin 'count' (global.get {callback}) (global.get $report))
             (call $call_on_cleanup (global.get $tally) (i32.const 0))
             (call $perform)"
        ));
        let canister = ic.deploy(&(method + spendthrift));
        assert_eq!((ic.update(canister, "go"), ic.count(canister)), (answer, count));
    }
}

/// Call context starvation: a trapped callback rejects nothing while a sibling may still reply.
#[test]
fn a_sibling_call_can_reply_after_a_trap() {
    let ic = Ic::new();
    let canister = ic
        .deploy(&go("(call $begin 'bump' (global.get $trap) (global.get $trap)) (call $perform)
         (call $begin 'bump' (global.get $relay) (global.get $trap)) (call $perform)"));
    assert_eq!(ic.update(canister, "go"), Ok(2));
}

/// Inter-canister method calls: a callback that is not in the table is a trap.
#[test]
fn a_missing_callback_traps() {
    let ic = Ic::new();
    let canister =
        ic.deploy(&go("(call $begin 'bump' (i32.const 99) (i32.const 99)) (call $perform)"));
    assert_eq!(ic.update(canister, "go"), Err(CanisterFunctionNotFound));
}

/// Call expiry: a bounded wait ends in code 6 within 300 s, and the late reply is dropped.
#[test]
fn a_bounded_wait_expires() {
    let ic = Ic::new();
    for (asked, granted) in [(10, 10), (100_000, 300)] {
        let callee = ic.deploy("");
        let caller = ic.deploy(&go(&format!(
            "(call $begin 'stall' (global.get $tally) (global.get $report))
             (call $call_with_best_effort_response (i32.const {asked})) (call $perform)"
        )));
        let call = ic.start(caller, "go", callee);
        ic.advance_time(Duration::from_secs(granted - 1));
        ic.ticks(2);
        assert!(ic.ingress_status(call.clone()).is_none());
        ic.advance_time(Duration::from_secs(1));
        assert_eq!(ic.finish(call), Ok(6));

        ic.update(callee, "bump").unwrap();
        ic.ticks(4);
        assert_eq!(ic.count(caller), 0);
    }
}

/// Responding: `msg_deadline` is 0 unless the caller's wait is bounded.
#[test]
fn the_callee_sees_the_deadline() {
    let ic = Ic::new();
    let callee = ic.deploy(&go("(call $return (call $msg_deadline))"));
    let bounded =
        ic.deploy(&calling("go", "(call $call_with_best_effort_response (i32.const 60))"));
    assert_eq!(ic.update_via(ic.deploy(&calling("go", "")), "go", callee), Ok(0));
    let now = ic.get_time().as_nanos_since_unix_epoch() / 1_000_000_000;
    assert_eq!(ic.update_via(bounded, "go", callee), Ok((now + 60) * 1_000_000_000));
}

/// Calls until `call_perform` refuses, and replies with how many it took.
pub const FLOOD: &str = r#"(func (export "canister_update go") (local $calls i64)
    (loop $more
      (call $begin 'count' (global.get $ignore) (global.get $ignore))
      (if (i32.ne (call $call_perform) (i32.const 2))
        (then (local.set $calls (i64.add (local.get $calls) (i64.const 1))) (br $more))))
    (call $return (local.get $calls)))"#;

/// Inter-canister method calls: `call_perform` returns 2 when the queue is full.
#[test]
fn a_queue_holds_500_calls() {
    let ic = Ic::new();
    assert_eq!(ic.update_via(ic.deploy(FLOOD), "go", ic.deploy("")), Ok(500));
}

/// Responding: a replicated reply holds 2 MiB, and a query's 3 MiB.
#[test]
fn replies_are_limited() {
    let ic = Ic::new();
    let length = |bytes: usize, replicated| {
        let canister = ic.deploy(&format!(
            r#"(func (export "canister_query big")
              (call $reply_with (i32.const 0) (i32.const {bytes})))"#
        ));
        let call = if replicated {
            pocket_ic::PocketIc::update_call
        } else {
            pocket_ic::PocketIc::query_call
        };
        code(call(&ic, canister, USER, "big", vec![])).map(|reply| reply.len())
    };
    for (limit, replicated) in [(2 << 20, true), (3 << 20, false)] {
        assert_eq!(length(limit, replicated), Ok(limit));
        assert_eq!(length(limit + 1, replicated), Err(CanisterContractViolation));
    }
}
