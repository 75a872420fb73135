//! Fees, reservations, rent and freezing.

use std::time::Duration;

use pocket_ic::ErrorCode::*;

use crate::calls::FLOOD;
use crate::support::*;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Message execution: a call costs its ingress, a base fee and its instructions, even if it traps.
#[test]
fn an_update_pays_for_what_it_uses() {
    let ic = Ic::new();
    // One instruction enters the function, and the other traps.
    let canister = ic.deploy(&go("unreachable"));
    let before = ic.cycle_balance(canister);
    assert_eq!((ic.update(canister, "go"), ic.count(canister)), (Err(CanisterTrapped), 0));
    assert_eq!(before - ic.cycle_balance(canister), 1_200_000 + 12 * 2_000 + 5_000_000 + 2);
}

/// Canister cycle balance: an execution has prepaid 40 B, and the freezing reserve is not liquid.
#[test]
fn an_execution_sees_its_balance_less_the_prepayment() {
    let ic = Ic::new();
    let read =
        |call| format!("(call ${call} (i32.const 16)) (call $return (i64.load (i32.const 16)))");
    let ingress_and_prepayment = 1_224_000 + 40 * BILLION + 5_000_000;

    let canister = ic.deploy(&go(&read("canister_cycle_balance128")));
    let expected = ic.cycle_balance(canister) - ingress_and_prepayment;
    assert_eq!(ic.update(canister, "go"), Ok(expected as u64));

    let canister = ic.deploy(&go(&read("canister_liquid_cycle_balance128")));
    let daily = ic.canister_status(canister, None).unwrap().idle_cycles_burned_per_day;
    let expected =
        ic.cycle_balance(canister) - ingress_and_prepayment - 30 * u128::try_from(daily.0).unwrap();
    assert!(expected.abs_diff(ic.update(canister, "go").unwrap().into()) < 30);
}

/// Cycle cost calculation: each open call sets aside `cost_call`, and gets nearly all of it back.
#[test]
fn open_calls_reserve_cycles() {
    let ic = Ic::new();
    let quote = "(call $cost_call (i64.const 5) (i64.const 10) (i32.const 16))
      (call $return (i64.load (i32.const 16)))";
    assert_eq!(ic.update(ic.deploy(&go(quote)), "go"), Ok(42_102_427_000));

    // The management canister keeps them open for two rounds.
    let caller = ic.deploy_with_cycles(FLOOD, TRILLION);
    assert_eq!(ic.update_via(caller, "go", candid::Principal::management_canister()), Ok(22));
    assert!(ic.cycle_balance(caller) < 75 * BILLION);
    ic.ticks(2);
    assert!(ic.cycle_balance(caller) > 999 * BILLION);
}

/// Cycles: the callee keeps what it accepts unless it traps, and the rest goes back.
#[test]
fn unaccepted_cycles_are_refunded() {
    let ic = Ic::new();
    let caller = ic.deploy(&format!(
        "(elem (i32.const 6) $custom)
         (func $custom (param i32)
           (call $msg_cycles_refunded128 (i32.const 16))
             (call $return (i64.load (i32.const 16)))) {}",
        go("(call $begin 'go' (global.get $custom) (global.get $custom))
            (call $call_cycles_add128 (i64.const 0) (i64.const 10_000_000_000)) (call $perform)")
    ));
    let accept =
        "(call $msg_cycles_accept128 (i64.const 0) (i64.const 3_000_000_000) (i32.const 16))";
    for (ending, kept) in [("(call $msg_reply)", 3), ("unreachable", 0)] {
        let callee = ic.deploy(&go(&[accept, ending].concat()));
        let before = ic.cycle_balance(callee);
        assert_eq!(ic.update_via(caller, "go", callee), Ok((10 - kept) * 1_000_000_000));
        assert_eq!((ic.cycle_balance(callee) + BILLION / 2 - before) / BILLION, u128::from(kept));
    }
}

/// Canister cycles: a frozen canister rejects with code 2 and thaws when topped up; at zero it is
/// uninstalled.
#[test]
fn rent_freezes_and_then_uninstalls() {
    let ic = Ic::new();
    let canister = ic.deploy_with_cycles("", 400 * BILLION);
    let caller = ic.deploy(&go(
        "(call $begin 'bump' (global.get $relay) (global.get $report)) (call $perform)",
    ));
    ic.update(canister, "bump").unwrap();

    let daily = ic.canister_status(canister, None).unwrap().idle_cycles_burned_per_day;
    let (before, daily) = (ic.cycle_balance(canister), u128::try_from(daily.0).unwrap());
    ic.advance_time(DAY);
    assert_eq!(before - ic.cycle_balance(canister), daily);

    ic.advance_time(DAY * (before / daily - 20) as u32);
    assert_eq!(ic.update(canister, "bump"), Err(CanisterOutOfCycles));
    assert_eq!(ic.query(canister, "count"), Err(CanisterOutOfCycles));
    assert_eq!(ic.update_via(caller, "go", canister), Ok(2));
    ic.add_cycles(canister, 100 * BILLION);
    assert_eq!(ic.update(canister, "bump"), Ok(2));

    ic.advance_time(DAY * 200);
    ic.add_cycles(canister, TRILLION);
    assert_eq!(ic.update(canister, "bump"), Err(CanisterWasmModuleNotFound));
}

/// Stable memory: growth that the canister could not pay rent for traps.
#[test]
fn growth_must_be_affordable() {
    let ic = Ic::new();
    let body = go("(call $return (call $stable64_grow (i64.const 16384)))");
    assert_eq!(ic.update(ic.deploy_with_cycles(&body, TRILLION), "go"), Ok(0));
    assert_eq!(
        ic.update(ic.deploy_with_cycles(&body, TRILLION / 2), "go"),
        Err(InsufficientCyclesInMemoryGrow)
    );
}

/// Code installation: it prepays its whole instruction limit.
#[test]
fn installing_needs_300_billion() {
    let ic = Ic::new();
    let params =
        pocket_ic::CreateCanisterParams { cycles: Some(300 * BILLION), ..Default::default() };
    let canister = ic.create_canister_with_params(None, params).unwrap();
    assert_eq!(
        code(ic.reinstall_canister(canister, module(""), vec![], None)),
        Err(CanisterOutOfCycles)
    );
}
