//! The seeded mode does everything that the specification allows, and nothing else.

use std::collections::BTreeSet;

use localnet::Chaos;
use pocket_ic::PocketIcBuilder;

use crate::support::*;

fn seeded(seed: u64, fault_rate: f64) -> Ic {
    Ic::with(Some(Chaos { seed, fault_rate }), PocketIcBuilder::new())
}

/// Appends a digit to the count.
const NOTE: &str = "(func $note (param i32)
    (global.set $count (i64.add (i64.mul (global.get $count) (i64.const 10))
      (i64.extend_i32_u (local.get 0)))))";

/// Makes calls 1 to 4, and returns the order in which they arrived and in which they came back.
fn orders(seed: u64) -> (u64, u64) {
    let each = |part: fn(u32) -> String| (1..=4).map(part).collect::<String>();
    let methods = each(|n| {
        format!(
            r#"(func (export "canister_update {n}") (call $note (i32.const {n}))
              (call $msg_reply))"#
        )
    });
    let calls = each(|n| {
        format!(
            "(call $call_new (call $load_arg) '{n}' (global.get $custom) (i32.const {n})
              (global.get $trap) (i32.const 0))
             (call $perform)"
        )
    });
    let ic = seeded(seed, 0.0);
    let callee = ic.deploy(&format!("{NOTE} {methods}"));
    let caller = ic.deploy(&format!("{NOTE} (elem (i32.const 6) $note) {}", go(&calls)));
    assert_eq!(ic.update_via(caller, "go", callee), Err(pocket_ic::ErrorCode::CanisterDidNotReply));
    (ic.count(callee), ic.count(caller))
}

/// Ordering guarantees: requests between two canisters keep their order, and responses need not.
#[test]
fn responses_are_shuffled_and_requests_are_not() {
    let runs: Vec<_> = (0..8).map(orders).collect();
    assert!(runs.iter().all(|(arrived, _)| *arrived == 1234), "{runs:?}");
    assert!(runs.iter().collect::<BTreeSet<_>>().len() > 2, "{runs:?}");
    assert_eq!(orders(3), runs[3]);
}

/// Each distinct pair of a reject code (0 for a reply) and whether the callee ran.
fn outcomes(options: &str) -> Vec<(u64, bool)> {
    let ic = seeded(1, 0.6);
    let callee = ic.deploy("");
    let caller = ic.deploy(&go(&format!(
        "(call $begin 'bump' (global.get $report) (global.get $report)) {options} (call $perform)"
    )));
    let attempt = |_| {
        let before = ic.count(callee);
        let code = ic.update_via(caller, "go", callee).unwrap();
        (code, ic.count(callee) > before)
    };
    (0..40).map(attempt).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Spontaneous request rejection, and Call expiry: code 2 means that the callee did not run, and
/// code 6 means nothing and comes only to bounded waits.
#[test]
fn injected_faults_are_legal_ones() {
    assert_eq!(outcomes(""), [(0, true), (2, false)]);
    let bounded = outcomes("(call $call_with_best_effort_response (i32.const 60))");
    assert_eq!(bounded, [(0, true), (2, false), (6, false), (6, true)]);
}
