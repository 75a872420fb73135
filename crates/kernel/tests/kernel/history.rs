//! Who may read Activity and undo, and what they hear of apps that keep no history.

use neutron_protocol::{
    Code,
    admin::MintRequest,
    history::{Activity, ActivityRequest, Filter, UndoRequest},
    identity::Scope,
};
use serde_json::json;

use crate::{
    actor::{Actor, OWNER, confined_to, named, scoped},
    app::{Draft, tool},
    person,
    world::World,
};

fn activity(world: &mut World, actor: &Actor, filter: Filter) -> Result<Activity, Code> {
    let Actor { signer, credential } = actor.clone();
    let request = ActivityRequest { credential, filter };
    world.run(async move |it| it.calls.activity(signer, request).await).map_err(|no| no.code)
}

fn undo(world: &mut World, actor: &Actor, filter: Filter) -> Result<Activity, Code> {
    let (signer, request) = (actor.signer, UndoRequest { filter, is_trial: false });
    world.run(async move |it| it.calls.undo(signer, request).await).map_err(|no| no.code)
}

fn by(actor: &str) -> Filter {
    Filter { actor: Some(actor.into()), since_ms: Some(0), ..Filter::default() }
}

fn with_history() -> World {
    let ledger = Draft::offering("ledger", [tool("post", json!({"neutron:undo": "undoable"}))]);
    World::with(&[Draft::tally(), ledger])
}

#[test]
fn only_an_owner_undoes_and_never_everything_at_once() {
    let mut world = with_history();
    let token =
        world.holder(MintRequest { principal: Some(person(1)), ..scoped("all", Scope::ALL) });
    assert_eq!(undo(&mut world, &token, by("token:all")).err(), Some(Code::OwnerOnly));
    for filter in [Filter::default(), Filter { since_ms: None, ..by("token:all") }] {
        assert_eq!(undo(&mut world, OWNER, filter).err(), Some(Code::InvalidArguments));
    }
    assert!(world.written.is_empty());
}

#[test]
fn a_token_needs_the_read_scope_and_reaches_only_its_apps() {
    let mut world = with_history();
    let blind = world.holder(scoped("blind", &[Scope::Write]));
    assert_eq!(activity(&mut world, &blind, Filter::default()).err(), Some(Code::NotGranted));

    // The ledger's answer is no page of history, so whoever reaches it hears that it is left out.
    let [wide, narrow] = [named("wide"), confined_to("tally", "narrow")].map(|it| world.holder(it));
    let left_out = [wide, narrow]
        .map(|it| activity(&mut world, &it, Filter::default()).unwrap().unavailable.len());
    assert_eq!(left_out, [1, 0]);
}

#[test]
fn a_write_to_an_app_with_no_history_is_listed_as_staying() {
    let mut world = World::new();
    let [agent, other] = ["agent", "other"].map(|name| world.holder(named(name)));
    for (actor, tool) in [(&agent, "bump"), (&agent, "count"), (&other, "bump")] {
        world.call_as(actor, tool, json!({})).unwrap();
    }
    let listed = activity(&mut world, OWNER, Filter::default()).unwrap().entries;
    assert_eq!(listed.len(), 2);
    let [entry] = &undo(&mut world, OWNER, by("token:agent")).unwrap().entries[..] else {
        panic!()
    };
    assert_eq!((entry.summary.as_str(), entry.is_undone), ("Called bump.", false));
    assert_eq!(entry.obstacle.as_deref(), Some("The app keeps no history of this."));
    let by_row = undo(&mut world, OWNER, Filter { row: Some(entry.row), ..Filter::default() });
    assert_eq!(by_row.unwrap().entries[0].actor, "token:agent");
}

#[test]
fn the_install_plan_names_each_kind_of_write() {
    let marked = |name, undo| tool(name, json!({"neutron:undo": undo}));
    let tools = Draft::tally()
        .backend
        .unwrap()
        .tools
        .into_iter()
        .chain([marked("post", "undoable"), marked("halt", "protective")]);
    let mut world = World::with(&[]);
    let package = world.upload(&Draft::offering("ledger", tools));
    let allows = json!(world.review(&[package]).unwrap()[0].allows).to_string();
    for sentence in [
        "undo them in Activity.",
        "never lifts them: halt.",
        "“it sends”: send.",
        "no person is asked first: bump.",
    ] {
        assert!(allows.contains(sentence), "{allows}");
    }
}
