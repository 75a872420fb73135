//! Query calls and composite queries.

use pocket_ic::ErrorCode::*;

use crate::support::*;

fn composite(method: &str, on_reply: &str) -> String {
    format!(
        r#"(elem (i32.const 6) $custom) (func $custom (param i32) {on_reply})
           (func (export "canister_composite_query ask")
             (call $bump)
             (call $begin '{method}' (global.get $custom) (global.get $report)) (call $perform))"#
    )
}

const RELAY: &str = "(call $reply_with (call $load_arg))";

/// Query call: a composite query's callbacks see its changes, and nothing else does.
#[test]
fn a_composite_query_keeps_its_changes_to_itself() {
    let ic = Ic::new();
    let own_view = ic.deploy(&composite("count", "(call $return (global.get $count))"));
    let callee_view = ic.deploy(&composite("count", RELAY));
    assert_eq!((ic.query(own_view, "ask"), ic.count(own_view)), (Ok(1), 0));
    assert_eq!(ic.query(callee_view, "ask"), Ok(0));
}

/// Query call: queries and updates cannot stand in for each other.
#[test]
fn queries_reach_only_queries() {
    let ic = Ic::new();
    let canister = ic.deploy(&composite("bump", RELAY));
    assert_eq!(ic.query(canister, "bump"), Err(CanisterMethodNotFound));
    assert_eq!(ic.query(canister, "ask"), Ok(5));
    assert_eq!(ic.update(canister, "ask"), Err(CompositeQueryCalledInReplicatedMode));
}

/// Query call: the call tree is limited in depth and in total instructions.
#[test]
fn a_call_tree_is_bounded() {
    let ic = Ic::new();
    assert_eq!(ic.query(ic.deploy(&composite("ask", RELAY)), "ask"), Err(QueryCallGraphTooDeep));
    let again = "(call $call_new (global.get $arg) (i32.const 10) 'count'
                   (global.get $custom) (i32.const 0) (global.get $report) (i32.const 0))
                 (call $perform)";
    let endless = ic.deploy(&composite("count", again));
    assert_eq!(ic.query(endless, "ask"), Err(QueryCallGraphTotalInstructionLimitExceeded));
}

/// Certified data: only the canister that a query call addresses gets a certificate.
#[test]
fn a_certificate_is_present_only_in_a_direct_query() {
    let ic = Ic::new();
    let present = "(call $return32 (call $data_certificate_present))";
    let probe = format!(r#"(func (export "canister_query present") {present})"#);
    let canister = ic.deploy(&(composite("present", RELAY) + &probe));
    assert_eq!(ic.query(canister, "present"), Ok(1));
    assert_eq!(ic.update(canister, "present"), Ok(0));
    assert_eq!(ic.query(canister, "ask"), Ok(0));
    assert_eq!(ic.query(ic.deploy(&composite("count", present)), "ask"), Ok(0));
}
