//! Discovery, and tools that change while an app runs.

use std::time::Duration;

use candid::Principal;
use neutron_kernel::Kernel;
use neutron_protocol::{
    call::{CallRequest, FunctionCall, Target, ToolsRequest},
    identity::Scope,
};
use serde_json::json;

use crate::{
    READ_WRITE,
    actor::{OWNER, scoped},
    app::{Draft, tool, wire},
    network::CONTROLLER,
    world::{Fate, World, owner},
};

fn mark_bump_as_wire(world: &mut World) {
    let mut tools = world.backend("probe").tools.iter_mut();
    *tools.find(|it| it["name"] == "bump").unwrap() = tool("bump", wire());
}

#[test]
fn a_taken_name_or_route_is_refused_and_never_shadowed() {
    let mut world = World::with_probe();
    world.backend("notes").result = json!({"matches": []}).to_string();
    let route = json!({"method": "GET", "path": "/api/notes/all"});
    let squat = tool("squat", json!({"readOnlyHint": true, "neutron:route": route}));
    world.backend("probe").tools.extend([tool("notes_search", json!({})), squat]);
    world.tool_names(OWNER);
    let seen = world.app("probe");
    world
        .run(async move |it| it.approve_tools(&owner(it), &seen.id, seen.tools_digest).await)
        .unwrap();

    let reasons = Vec::from_iter(world.app("probe").withheld.into_iter().map(|held| held.reason));
    assert_eq!(reasons, ["the name is taken by notes", "/api/notes is taken by notes"]);
    assert_eq!(world.call_as(OWNER, "notes_search", json!({})), Ok(json!({"matches": []})));
}

#[test]
fn a_stale_digest_is_invisible_to_a_call_that_it_does_not_affect() {
    let mut world = World::with_probe();
    mark_bump_as_wire(&mut world);
    assert_eq!((world.call_as(OWNER, "send", json!({})), world.written.len()), (Ok(json!({})), 1));
}

/// Whether `bump` is listed, and how many apps were asked.
fn listing(world: &mut World) -> (bool, usize) {
    let before = world.answered.len();
    (world.tool_names(OWNER).contains(&"bump".into()), world.answered.len() - before)
}

/// An app runs again when its own call is answered, which may be after a listing.
fn await_kernel(world: &mut World, call: fn(&Kernel, Principal)) {
    let probe = world.app("probe").canister.unwrap();
    call(&world.kernel, probe);
    world.pass(Duration::from_secs(290));
    assert_eq!(listing(world), (true, 1));
}

#[test]
fn a_listing_asks_no_app_that_has_said_its_tools_are_the_same() {
    let mut world = World::with_probe();
    assert_eq!([listing(&mut world), listing(&mut world)], [(true, 2), (true, 0)]);
    world.call_as(OWNER, "bump", json!({})).unwrap();
    assert_eq!(listing(&mut world), (true, 0));
}

#[test]
fn a_listing_asks_an_app_that_may_have_changed_unseen() {
    let ways: [fn(&mut World); 5] = [
        |world| {
            let call = FunctionCall::new("probe", "bump", []);
            world.run(async |it| it.calls.call_function(CONTROLLER, call).await).unwrap();
        },
        |world| {
            let call = CallRequest::new(Target::Tool("bump".into()), "{}".into());
            world.begin(async |it| it.calls.call(CONTROLLER, call).await);
            world.deliver(0, Fate::ReplyIsLost);
        },
        |world| await_kernel(world, |kernel, app| _ = kernel.access.identify(app, None)),
        |world| await_kernel(world, |kernel, app| _ = kernel.brokers.cancel_timer(app, "a".into())),
        World::upgrade_kernel,
    ];
    for run_unseen in ways {
        let mut world = World::with_probe();
        listing(&mut world);
        run_unseen(&mut world);
        world.settle();
        mark_bump_as_wire(&mut world);
        assert!(!listing(&mut world).0);
        world.pass(Duration::from_secs(600));
        listing(&mut world);
        assert_eq!(listing(&mut world), (false, 0));
    }
}

#[test]
fn an_answer_that_a_change_has_overtaken_is_not_relied_on() {
    let mut world = World::with_probe();
    let request = ToolsRequest { app: "probe".parse().ok(), ..ToolsRequest::default() };
    world.begin(async |it| it.calls.tools(CONTROLLER, request).await);
    let call = FunctionCall::new("probe", "bump", []);
    world.begin(async |it| it.calls.call_function(CONTROLLER, call).await);
    world.deliver(1, Fate::Answered);
    world.settle();
    mark_bump_as_wire(&mut world);
    assert!(!listing(&mut world).0);
}

#[test]
fn a_token_is_shown_only_what_it_could_call() {
    let mut world = World::with_probe();
    let mut shown = |name, scopes| {
        let agent = world.holder(scoped(name, scopes));
        let names = world.tool_names(&agent);
        ["count", "bump", "schedule", "send", "reset"].map(|tool| names.contains(&tool.into()))
    };
    assert_eq!(shown("reader", &[Scope::Read]), [true, false, false, false, false]);
    assert_eq!(shown("writer", READ_WRITE), [true, true, true, false, false]);
    assert_eq!(shown("sender", Scope::ALL), [true, true, true, true, false]);
}

#[test]
fn a_listed_tool_with_an_odd_schema_is_refused_when_it_registers() {
    let mut world = World::with(&[]);
    let (object, listed) = (json!({"type": "object"}), json!({"neutron:listed": true}));
    let package = world.upload(&Draft::offering("rawapp", []));
    world.backend("rawapp").tools = vec![
        json!({"name": "odd_input", "inputSchema": {"anyOf": [object]}, "annotations": listed}),
        json!({"name": "odd_output", "inputSchema": object, "outputSchema": {"type": "array"}, "annotations": listed}),
        json!({"name": "plain", "inputSchema": object}),
    ];
    let app = world.install_uploaded(&[package]).unwrap().remove(0);
    let refused: Vec<_> =
        app.withheld.iter().map(|held| (held.tool.as_str(), held.awaits_owner)).collect();
    assert_eq!((app.tools, refused), (1, vec![("odd_input", false), ("odd_output", false)]));
}
