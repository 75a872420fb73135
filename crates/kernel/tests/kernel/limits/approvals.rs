//! What may be asked of a person.

use neutron_protocol::{
    Code,
    approval::{ApprovalRequest, Decision},
    limits::KIB,
};
use serde_json::json;

use crate::{
    actor::{OWNER, named},
    app::{Draft, tool},
    policy::approving,
    world::World,
};

fn rejecting(id: u64, reason: &str) -> Decision {
    Decision { approve: false, reason: Some(reason.into()), ..approving(id) }
}

#[test]
fn requests_waiting_and_kept() {
    let mut world = World::new();
    let fill = |world: &mut World, names: [&str; 4]| {
        for agent in names.map(|name| world.holder(named(name))) {
            (0..32).for_each(|id| _ = world.ask(&agent, "bump", json!({"id": id})).unwrap());
        }
    };
    let last = world.holder(named("last"));
    let ask = |world: &mut World, id: u64| world.ask(&last, "bump", json!({"id": id}));

    fill(&mut world, ["a", "b", "c", "d"]);
    assert_eq!(ask(&mut world, 1), Err(Code::LimitReached));

    world.decide(OWNER, rejecting(2, "No")).unwrap();
    ["a", "b", "c", "d"].into_iter().for_each(|name| world.revoke(name));
    fill(&mut world, ["e", "f", "g", "h"]);
    world.revoke("e");
    assert!(world.approval(OWNER, 1).is_ok());
    assert_eq!(ask(&mut world, 1), Ok(257));
    assert_eq!([1, 3].map(|id| world.approval(OWNER, id).is_ok()), [false, true]);

    // What a person decided stays.
    for id in [2, 3] {
        ask(&mut world, id).unwrap();
    }
    assert_eq!([2, 3, 4].map(|id| world.approval(OWNER, id).is_ok()), [true, false, true]);
}

#[test]
fn a_note_and_a_reason() {
    let mut world = World::new();
    let agent = world.holder(named("agent"));
    let noting = |n| {
        let request =
            ApprovalRequest { note: Some("é".repeat(n)), ..agent.asking("bump", json!({})) };
        world.file(&agent, request).err()
    };
    assert_eq!([501, 500].map(noting), [Some(Code::TooLarge), None]);
    let reasoning = |n| world.decide(OWNER, rejecting(1, &"é".repeat(n))).err();
    assert_eq!([501, 500].map(reasoning), [Some(Code::TooLarge), None]);
}

#[test]
fn a_preview() {
    let show = tool("show", json!({"neutron:preview": true}));
    let mut world = World::with(&[Draft::offering("shows", [show])]);
    let agent = world.holder(named("agent"));
    let showing = |bytes: usize| {
        let lines = |text| json!([{"label": "A", "text": text}]).to_string();
        world.backend("shows").result = lines("x".repeat(bytes - lines(String::new()).len()));
        world.ask(&agent, "show", json!({})).err()
    };
    assert_eq!([256 * KIB, 256 * KIB + 1].map(showing), [None, Some(Code::TooLarge)]);
}

#[test]
fn a_result_that_is_kept() {
    let mut world = World::new();
    let agent = world.holder(named("agent"));
    let kept = |bytes: usize| {
        let result = |more| json!({"body": "é".repeat(30_000) + &"a".repeat(more)}).to_string();
        world.backend("tally").result = result(bytes - result(0).len());
        let id = world.ask(&agent, "count", json!({})).unwrap();
        world.decide(OWNER, approving(id)).unwrap().result.map(|json| json.len())
    };
    assert_eq!([64 * KIB, 64 * KIB + 1].map(kept), [Some(64 * KIB), None]);
}
