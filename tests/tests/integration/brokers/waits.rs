//! How long the brokers wait for an app, and for a canister that it calls.

use neutron_protocol::{Code, broker::Kind};

use super::{
    callee::Callee,
    delivering::{LEAVE, unsigned},
    rig::Rig,
};
use crate::SECOND;

/// Has the next run of `envoy`'s function wait for so many calls, none of which is answered.
fn stall<'a>(rig: &'a Rig, function: &str, calls: usize) -> Callee<'a> {
    let callee = Callee::reserved(rig);
    rig.envoy::<()>("plan", (function, vec![callee.call("hold"); calls]));
    callee
}

fn with_a_stalled_task(calls: usize) -> Rig {
    let rig = Rig::start();
    let callee = stall(&rig, "often", calls);
    rig.pass(15 * SECOND);
    callee.wait_until_holding(1);
    rig
}

#[test]
fn a_webhooks_handler() {
    let rig = Rig::start();
    let callee = stall(&rig, "hook", 1);
    let _pending = rig.begin_delivery(unsigned(LEAVE, ""));
    callee.wait_until_holding(1);
    rig.assert_lasts(20 * SECOND, || rig.counts(Kind::Webhooks, "leave").0 == 0);
    assert_eq!(rig.counts(Kind::Webhooks, "leave"), (1, 1, Some(Code::OutcomeUnknown)));
}

#[test]
fn a_canister_call() {
    let rig = with_a_stalled_task(1);
    rig.assert_lasts(60 * SECOND, || rig.journal().errands.is_empty());
    assert_eq!(rig.journal().errands, [Err(Code::OutcomeUnknown)]);
}

#[test]
fn a_tasks_run() {
    let rig = with_a_stalled_task(2);
    let counts = || rig.counts(Kind::ScheduledTasks, "often");
    rig.assert_lasts(300 * SECOND, || counts().0 == 0);
    assert_eq!(counts().2, Some(Code::OutcomeUnknown));
}
