//! Minting a token, and limiting it to some apps.

use neutron_protocol::{
    Code,
    admin::MintRequest,
    call::{CallRequest, Target},
};
use serde_json::json;

use crate::{
    actor::{confined_to, named, scoped},
    app::{Draft, tool},
    network::CONTROLLER,
    refusal,
    world::World,
};

#[test]
fn a_bad_request_for_a_token_names_its_fault() {
    let mut world = World::with_probe();
    world.mint(named("taken"));
    let cases = [
        (named("taken"), Code::Conflict),
        (named("two words"), Code::InvalidArguments),
        (named("nck_0123"), Code::InvalidArguments),
        (scoped("a", &[]), Code::InvalidArguments),
        (MintRequest { expires_at_ms: Some(1), ..named("a") }, Code::InvalidArguments),
        (confined_to("nodes", "a"), Code::NotFound),
        (MintRequest { principal: Some(CONTROLLER), ..named("a") }, Code::Conflict),
    ];
    for (request, code) in cases {
        assert_eq!(refusal(world.try_mint(request.clone())), Some(code), "{request:?}");
    }
}

#[test]
fn a_token_sees_and_reaches_only_its_apps() {
    let mut world = World::with_probe();
    let agent = world.holder(confined_to("notes", "agent"));
    assert_eq!(world.call_as(&agent, "count", json!({})), Err(Code::NotGranted));
    assert_eq!(world.tool_names(&agent), ["notes_create", "notes_delete", "notes_search"]);
}

#[test]
fn a_token_does_not_reach_another_app_under_the_same_id() {
    let mut world = World::with_probe();
    let agent = world.holder(confined_to("probe", "agent"));
    world.install(&Draft::probe().version(999)).unwrap();
    assert_eq!(world.call_as(&agent, "count", json!({})), Ok(json!({})));

    world.remove("probe").unwrap();
    world.install(&Draft::probe()).unwrap();
    for tool in ["count", "notes_search"] {
        assert_eq!(world.call_as(&agent, tool, json!({})), Err(Code::NotGranted));
    }
}

#[test]
fn a_token_makes_only_a_polled_read_as_a_query_and_only_where_it_may_call() {
    let tools = [
        tool("has_work", json!({"readOnlyHint": true, "neutron:polled": true})),
        tool("orders", json!({"readOnlyHint": true})),
        tool("take", json!({"neutron:polled": true})),
    ];
    let mut world = World::with(&[Draft::offering("shop", tools), Draft::notes()]);
    let [poller, stranger] =
        [named("poller"), confined_to("notes", "stranger")].map(|it| world.holder(it));
    let query = |world: &mut World, actor: &crate::actor::Actor, tool: &str| {
        let (signer, credential) = (actor.signer, actor.credential.clone());
        let request = CallRequest::new(Target::Tool(tool.into()), "{}".into());
        let request = CallRequest { credential, ..request };
        refusal(world.run(async move |it| it.calls.query(signer, request).await))
    };
    let rows = world.rows().len();
    assert_eq!(query(&mut world, &poller, "has_work"), None);
    for (actor, tool) in [(&poller, "orders"), (&poller, "take"), (&stranger, "has_work")] {
        assert_eq!(query(&mut world, actor, tool), Some(Code::NotAQuery), "{tool}");
    }
    assert_eq!(world.rows().len(), rows);
    world.revoke("poller");
    assert!(query(&mut world, &poller, "has_work").is_some());
}
