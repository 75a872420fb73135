//! Waking an app for its jobs.

use neutron_protocol::{
    broker::{Kind, ResourceName, SOLE},
    dispatch::request,
};
use serde_json::json;

use crate::{
    HOUR, SECOND,
    actor::OWNER,
    app::Draft,
    world::{Fate, World},
};

/// With one job, which is due in an hour.
fn start() -> World {
    let draft =
        Draft::tally().with("backend", json!({"capabilities": {"deferred_timers": {"api": 1}}}));
    let mut world = World::with(&[draft]);
    let at_ms = (world.network.time.get() + HOUR).as_millis() as u64;
    world.backend("tally").jobs = Some(vec![("sweep", at_ms)]);
    world.call_as(OWNER, "bump", json!({})).unwrap();
    world
}

fn runs(world: &World) -> usize {
    world.written.iter().filter(|call| call.tool == request::JOB).count()
}

#[test]
fn a_job_runs_at_its_time_even_if_the_kernel_was_upgraded() {
    let mut world = start();
    world.upgrade_kernel();
    world.settle();
    world.pass(HOUR - SECOND);
    assert_eq!(runs(&world), 0);
    world.backend("tally").jobs = Some(Vec::new());
    world.pass(SECOND);
    assert_eq!(runs(&world), 1);
    world.pass(24 * HOUR);
    assert_eq!(runs(&world), 1);
}

#[test]
fn a_wake_that_is_lost_is_made_again() {
    for fate in [Fate::NeverArrives, Fate::ReplyIsLost] {
        let mut world = start();
        world.pass(HOUR - SECOND);
        world.network.time.update(|now| now + SECOND);
        while world.ring() {}
        while world.in_flight() > 0 {
            world.deliver(0, fate);
        }
        let before = runs(&world);
        world.pass(300 * SECOND);
        world.pass(10 * SECOND);
        assert_eq!(runs(&world), before + 1);
    }
}

#[test]
fn a_job_that_is_always_due_runs_every_ten_seconds_whatever_is_written() {
    let mut world = start();
    world.backend("tally").jobs = Some(vec![("sweep", 0)]);
    for _ in 0..60 {
        world.call_as(OWNER, "bump", json!({})).unwrap();
        world.pass(SECOND);
    }
    assert_eq!(runs(&world), 6);
}

#[test]
fn an_app_gets_no_more_than_eight_alarms_and_none_once_it_is_removed() {
    let mut world = start();
    let alarms = |world: &World| world.network.alarms.borrow().len();
    let others = alarms(&world) - 1;
    for names in ["a b c d e f g h i j", "k l m n o p q r s t"] {
        world.backend("tally").jobs = Some(names.split(' ').map(|name| (name, u64::MAX)).collect());
        world.call_as(OWNER, "bump", json!({})).unwrap();
        assert_eq!(alarms(&world), others + 8);
    }
    world.remove("tally").unwrap();
    assert_eq!(alarms(&world), others);
}

#[test]
fn jobs_wait_while_their_timers_are_switched_off() {
    let mut world = start();
    let name =
        ResourceName { app: "tally".parse().unwrap(), kind: Kind::DeferredTimers, id: SOLE.into() };
    world.kernel.brokers.switch(&name, false).unwrap();
    world.pass(2 * HOUR);
    assert_eq!(runs(&world), 0);
    world.kernel.brokers.switch(&name, true).unwrap();
    world.settle();
    world.pass(10 * SECOND);
    assert_eq!(runs(&world), 1);
}
