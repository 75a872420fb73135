//! How long the kernel keeps what waits for a person.

use std::time::Duration;

use neutron_protocol::{
    Digest,
    approval::State,
    call::{CallRequest, Credential, Target},
    identity::Bearer,
    late::{self, Patience},
};
use serde_json::json;

use super::{
    apps::{holds, offer},
    people::{is_open, pairing_link},
};
use crate::{
    HOUR, SECOND,
    actor::{OWNER, named},
    world::{PROXY, World, owner, token},
};

/// Checks that something holds a second before `time` has passed, and not a second after.
#[track_caller]
fn assert_lasts(mut world: World, time: Duration, holds: impl Fn(&World) -> bool) {
    world.pass(time - SECOND);
    assert!(holds(&world), "it ended before {time:?}");
    world.pass(2 * SECOND);
    assert!(!holds(&world), "it outlasted {time:?}");
}

#[test]
fn a_pairing_link() {
    let mut world = World::new();
    let link = pairing_link(&mut world);
    assert_lasts(world, HOUR, |world| is_open(world, &link));
}

#[test]
fn a_request_for_approval() {
    let mut world = World::new();
    let agent = world.holder(named("agent"));
    let id = world.ask(&agent, "bump", json!({})).unwrap();
    assert_lasts(world, 7 * 24 * HOUR, |world| {
        world.approval(OWNER, id).is_ok_and(|it| it.approval.state == State::Pending)
    });
}

#[test]
fn an_upload() {
    let mut world = World::new();
    let [older, newer] = ["older", "newer"].map(Digest::of);
    offer(&world, older, 1);
    world.pass(2 * SECOND);
    offer(&world, newer, 1);
    // The hourly round, which drops them, has then just become due.
    world.pass(HOUR - SECOND);
    assert_eq!([newer, older].map(|it| holds(&world, it)), [true, false]);
}

#[test]
fn a_crowd_of_late_results_pushes_out_only_its_own() {
    let mut world = World::new();
    let [quiet, busy] = ["quiet", "busy"].map(|name| {
        world.run(async move |it| it.mint(&owner(it), token(name)).await).unwrap().bearer.unwrap()
    });
    let mut call = |bearer: &Bearer, target, handle| {
        let request = CallRequest {
            credential: Some(Credential::Bearer(bearer.clone())),
            patience: Some(Patience { handle, until_ms: 0 }),
            ..CallRequest::new(target, "{}".into())
        };
        world.pass(SECOND);
        world.run(async |it| it.calls.call(PROXY, request).await).is_ok()
    };
    for (bearer, handle) in [(&quiet, 1)].into_iter().chain((2..=65).map(|it| (&busy, it))) {
        assert!(call(bearer, Target::Tool("count".into()), handle));
    }
    let is_kept = [(&quiet, 1), (&busy, 2), (&busy, 3)].map(|(bearer, handle)| {
        call(bearer, Target::Route { method: "GET".into(), path: late::path(handle) }, 99)
    });
    assert_eq!(is_kept, [true, false, true]);
}
