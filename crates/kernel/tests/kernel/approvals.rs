//! Who may ask for what, and who may decide.

use neutron_protocol::{Code, approval::State, identity::Scope};
use serde_json::json;

use crate::{
    SCRIPTS,
    actor::{Actor, OWNER, confined_to, scoped},
    policy::approving,
    refusal,
    world::World,
};

const DECIDES: &[Scope] = &[Scope::Read, Scope::Write, Scope::Approvals];

impl World {
    pub fn approve(&mut self, actor: &Actor, id: u64) -> Result<State, Code> {
        self.decide(actor, approving(id)).map(|it| it.approval.state)
    }
}

fn with_agent() -> (World, Actor) {
    let mut world = World::with_probe();
    let agent = world.holder(scoped("agent", SCRIPTS));
    (world, agent)
}

#[test]
fn decisions_made_at_once_run_the_call_once() {
    let (mut world, agent) = with_agent();
    let id = world.ask(&agent, "bump", json!({})).unwrap();
    let heard = [(); 3]
        .map(|()| world.begin(async move |it| it.calls.decide(OWNER.signer, approving(id)).await));
    let state = |world: &World| world.approval(OWNER, id).unwrap().approval.state;
    assert_eq!(state(&world), State::Running);
    world.settle();
    assert_eq!((state(&world), world.written.len()), (State::Done, 1));
    let late = Some(Code::Conflict);
    assert_eq!(heard.map(|it| refusal(it.take().unwrap())), [None, late, late]);
}

#[test]
fn approving_confers_no_more_than_the_approver_holds_or_was_told() {
    let (mut world, agent) = with_agent();
    let [reader, clerk, chief] =
        [("reader", &[Scope::Read][..]), ("clerk", DECIDES), ("chief", Scope::ALL)]
            .map(|(name, scopes)| world.holder(scoped(name, scopes)));
    let [send, reset] = ["send", "reset"].map(|it| world.ask(&agent, it, json!({})).unwrap());
    assert_eq!(world.approve(&reader, send), Err(Code::NotFound));
    assert_eq!(world.approve(&clerk, send), Err(Code::NeedsWire));
    assert_eq!(world.approve(&chief, reset), Err(Code::OwnerOnly));
    assert_eq!(world.approve(&world.frame_of("probe", true), send), Err(Code::NotFound));
    assert_eq!(world.approve(&chief, send), Ok(State::Done));
    assert_eq!(world.approve(OWNER, reset), Ok(State::Done));

    let own = world.ask(&chief, "send", json!({})).unwrap();
    assert_eq!(world.approve(&chief, own), Err(Code::Refused));
    let bump = world.ask(&reader, "bump", json!({})).unwrap();
    assert_eq!(world.approve(&clerk, bump), Ok(State::Done));

    // The first is shown as an ordinary write, so it is not made with `wire`.
    for (requester, ending) in [(&reader, State::Failed), (&agent, State::Done)] {
        let id = world.ask(requester, "send_if_armed", json!({})).unwrap();
        assert_eq!(world.approve(OWNER, id), Ok(ending));
    }
}

#[test]
fn what_cannot_be_shown_or_reached_cannot_be_asked_for() {
    let (mut world, agent) = with_agent();
    let narrow = world.holder(confined_to("notes", "narrow"));
    let long = json!({"title": "Long", "body": "é".repeat(40_000)});
    for (actor, tool, arguments, code) in [
        (&agent, "run", json!({"script": "return 1"}), Code::Refused),
        (&agent, "nonsense", json!({}), Code::UnknownTool),
        (&agent, "notes_create", json!({"title": []}), Code::InvalidArguments),
        (&agent, "notes_create", long, Code::TooLarge),
        (&narrow, "send", json!({}), Code::NotGranted),
        (&world.frame_of("notes", false), "send", json!({}), Code::NotGranted),
        (OWNER, "send", json!({}), Code::Refused),
    ] {
        assert_eq!(world.ask(actor, tool, arguments), Err(code), "{tool}");
    }

    let mut flood = |n: u32| world.ask(&agent, "notes_delete", json!({"id": n}));
    assert!((0..32).all(|n| flood(n).is_ok()));
    assert_eq!(flood(32), Err(Code::LimitReached));
    let id = world.ask(&narrow, "notes_delete", json!({"id": 1})).unwrap();
    assert_eq!(world.approval(&agent, id).err(), Some(Code::NotFound));
    assert_eq!(world.kernel.calls.approvals.list(&world.identity(&narrow)).len(), 1);
}
