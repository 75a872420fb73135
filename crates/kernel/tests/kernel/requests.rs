//! Requests of several calls, batches that are approved in part, and what each is about.

use neutron_protocol::{
    Code, Digest,
    approval::{ApprovalDetail, ApprovalRequest, Asked, Decision, PartOfCall, State, State::*},
    call::Target,
    dispatch::Previewing,
    people::{Role, Terms},
    preview::Omission,
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{
    actor::{Actor, OWNER, named},
    app::{Draft, tool, wire},
    policy::approving,
    world::{Fate, World, owner},
};

fn post() -> Draft {
    let mut shown = wire();
    shown["neutron:preview"] = true.into();
    Draft::offering("post", [tool("mail", shown.clone()), tool("mail_many", shown)])
}

fn with_agent() -> (World, Actor) {
    let mut world = World::with(&[Draft::probe(), post()]);
    world.show("mail", letter("ada@lead.example"));
    let agent = world.holder(named("agent"));
    (world, agent)
}

fn letter(to: &str) -> Result<Value, Code> {
    Ok(json!({"subject": format!("To {to}"), "lines": [{"label": "To", "text": to}]}))
}

/// The part "gone" has an obstacle.
fn batch(names: &[&str]) -> Result<Value, Code> {
    let part = |name: &&str| {
        let obstacle = (*name == "gone").then_some("it has left");
        json!({"subject": name, "lines": [], "obstacle": obstacle, "digest": Digest::of(name)})
    };
    let parts = Vec::from_iter(names.iter().map(part));
    Ok(json!({"subject": "Letters", "lines": [], "batch": {"argument": "to", "parts": parts}}))
}

fn without(id: u64, parts: &[(u32, u32)]) -> Decision {
    let parts = parts.iter().map(|&(call, part)| PartOfCall { call, part });
    Decision { left_out: Some(parts.collect()), ..approving(id) }
}

fn states(detail: &ApprovalDetail) -> (State, Vec<State>) {
    (detail.approval.state, detail.calls.iter().map(|call| call.state).collect())
}

impl World {
    fn show(&mut self, tool: &'static str, preview: Result<Value, Code>) {
        self.backend("post").previews.insert(tool, preview);
    }

    fn ask_all(&mut self, actor: &Actor, calls: &[(&str, Value)]) -> Result<u64, Code> {
        let asked = |(tool, arguments): &(&str, Value)| Asked {
            target: Target::Tool(tool.to_string()),
            arguments: arguments.to_string(),
        };
        let then = Some(calls[1..].iter().map(asked).collect());
        self.file(actor, ApprovalRequest { then, ..actor.asking(calls[0].0, calls[0].1.clone()) })
    }

    fn ask_for(&mut self, actor: &Actor, tools: &[&str]) -> Result<u64, Code> {
        self.ask_all(actor, &Vec::from_iter(tools.iter().map(|tool| (*tool, json!({})))))
    }

    /// Leaves the first call in flight.
    fn begin_approving(&mut self, approver: &Actor, id: u64) {
        let signer = approver.signer;
        self.begin(async move |it| it.calls.decide(signer, without(id, &[])).await);
    }

    fn forget(&mut self, text: &'static str) {
        let (app, texts) = ("post".parse().unwrap(), [text.to_owned()]);
        self.begin(async move |it| it.calls.approvals.forget(&app, &texts).await.unwrap());
    }

    fn states(&self, id: u64) -> (State, Vec<State>) {
        states(&self.approval(OWNER, id).unwrap())
    }

    fn made(&self) -> Vec<&str> {
        self.written.iter().map(|call| call.tool.as_str()).collect()
    }
}

#[test]
fn calls_run_in_order_each_with_its_row_and_a_failure_stops_the_rest() {
    let (mut world, agent) = with_agent();
    let id = world.ask_for(&agent, &["send", "mail", "reset"]).unwrap();
    assert_eq!(world.ask_for(&agent, &["send", "mail", "reset"]), Ok(id));
    assert_eq!(world.approve(OWNER, id), Err(Code::InvalidArguments), "it may have seen one call");
    assert_eq!(states(&world.decide(OWNER, without(id, &[])).unwrap()), (Done, vec![Done; 3]));
    let targets = Vec::from_iter(world.rows().into_iter().take(4).map(|row| row.subject.target));
    assert_eq!(targets, ["reset", "mail", "send", "1 send and 2 more for token agent"]);

    let id = world.ask_for(&agent, &["send", "mail", "reset"]).unwrap();
    world.show("mail", Err(Code::NotFound));
    let detail = world.decide(OWNER, without(id, &[])).unwrap();
    assert_eq!(states(&detail), (Failed, vec![Done, Failed, Skipped]));
    assert_eq!(detail.calls[1].refusal.as_ref().map(|it| it.code), Some(Code::NotFound));
    assert_eq!(world.made(), ["send", "mail", "reset", "send"]);
}

#[test]
fn what_cannot_be_asked_for_alone_cannot_be_asked_for_later() {
    let (mut world, agent) = with_agent();
    let half = json!({"text": "x".repeat(33_000)});
    let script = json!({"script": "return 1"});
    assert_eq!(world.ask_for(&agent, &["send", "nonsense"]), Err(Code::UnknownTool));
    assert_eq!(world.ask_all(&agent, &[("send", json!({})), ("run", script)]), Err(Code::Refused));
    assert_eq!(
        world.ask_all(&agent, &[("send", half.clone()), ("send", half)]),
        Err(Code::TooLarge)
    );
    assert_eq!(world.ask_for(&agent, &["send"; 9]), Err(Code::TooLarge));
    assert!(world.ask_for(&agent, &["send"; 8]).is_ok());
    world.show("mail", letter(&"x".repeat(70_000)));
    assert_eq!(world.ask_for(&agent, &["mail"; 2]), Err(Code::TooLarge));
    world.show("mail", Err(Code::NotFound));
    assert_eq!(world.ask_for(&agent, &["mail", "send"]), Err(Code::NotFound));
}

#[test]
fn a_later_call_that_was_not_seen_as_it_now_stands_waits_as_a_new_request() {
    for before in [Err(Code::NotFound), letter("someone@else.example")] {
        let (mut world, agent) = with_agent();
        world.show("mail", before.clone());
        let id = world.ask_for(&agent, &["send", "mail", "reset"]).unwrap();
        assert_eq!(world.approval(OWNER, id).unwrap().calls[1].unshown.is_some(), before.is_err());

        world.show("mail", letter("ada@lead.example"));
        let first = world.decide(OWNER, without(id, &[])).unwrap();
        assert_eq!(states(&first), (Continued, vec![Done, Continued, Continued]));
        assert_eq!(world.decide(OWNER, without(id, &[])).err(), Some(Code::Conflict));
        assert_eq!(world.made(), ["send"]);

        let next = first.approval.continued_as.unwrap();
        let rest = world.approval(OWNER, next).unwrap().approval;
        assert_eq!(rest.subject.as_deref(), Some("To ada@lead.example"));
        assert_eq!((rest.continues, rest.requester), (Some(id), first.approval.requester));
        assert_eq!(
            states(&world.decide(OWNER, without(next, &[])).unwrap()),
            (Done, vec![Done; 2])
        );
        assert_eq!(world.made(), ["send", "mail", "reset"]);
    }
}

#[test]
fn a_reviewer_decides_every_call_or_none() {
    let (mut world, agent) = with_agent();
    let rita = world.colleague("Rita", Role::Reviewer, &["probe"]);
    for (tools, code) in [(["send", "mail"], Code::NotFound), (["send", "reset"], Code::OwnerOnly)]
    {
        let id = world.ask_for(&agent, &tools).unwrap();
        assert_eq!(world.decide(&rita, without(id, &[])).err(), Some(code));
    }
    assert_eq!(world.kernel.calls.approvals.pending_ids(&world.identity(&rita)), [0; 0]);

    // Only the app knows that this one takes an owner.
    let id = world.ask_for(&agent, &["send", "send_if_armed"]).unwrap();
    let next = world.decide(&rita, without(id, &[])).unwrap().approval.continued_as.unwrap();
    assert_eq!(world.approval(&rita, next).unwrap().approval.is_yours_to_decide, Some(false));
    assert_eq!(world.approve(OWNER, next), Ok(Done));
}

#[test]
fn what_happens_during_one_call_is_heeded_before_the_next() {
    type Event = fn(&mut World, u64);
    let events: [(Event, _); 4] = [
        (
            |world, rita| {
                let apps = vec!["probe".parse().unwrap(), "post".parse().unwrap()];
                let terms = Terms { name: "Rita".into(), role: Role::Member, apps };
                world.begin(async move |it| it.change_person(&owner(it), rita, terms).await);
            },
            (Continued, vec![Done, Continued]),
        ),
        (
            |world, rita| _ = world.begin(async move |it| it.remove_person(&owner(it), rita).await),
            (Unknown, vec![Unknown, Skipped]),
        ),
        (
            |world, _| _ = world.begin(async |it| it.revoke(&owner(it), "agent").await),
            (Failed, vec![Done, Skipped]),
        ),
        (|world, _| world.forget("ADA@lead.example"), (Failed, vec![Done, Skipped])),
    ];
    for (event, ending) in events {
        let (mut world, agent) = with_agent();
        let rita = world.colleague("Rita", Role::Reviewer, &["probe", "post"]);
        let id = world.ask_for(&agent, &["send", "mail"]).unwrap();
        world.begin_approving(&rita, id);
        let rita = world.id_of(&rita);
        event(&mut world, rita);
        world.settle();
        assert_eq!((world.states(id), world.made()), (ending, vec!["send"]));
    }
}

#[test]
fn through_lost_replies_and_upgrades_no_call_is_made_twice_or_out_of_turn() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..60 {
        let (mut dice, (mut world, agent)) = (StdRng::seed_from_u64(seed), with_agent());
        let tools = ["send", "mail", "reset", "schedule"];
        let mut id = world.ask_for(&agent, &tools).unwrap();
        let mut done = 0;
        loop {
            world.begin_approving(OWNER, id);
            while world.in_flight() > 0 {
                match dice.random_range(0..16) {
                    0 => world.upgrade_kernel(),
                    1 => {
                        world.show("mail", letter(&format!("{}@lead.example", dice.random::<u8>())))
                    }
                    2 | 3 if world.states(id).0 != Pending => world.begin_approving(OWNER, id),
                    4 | 5 => world.deliver(
                        0,
                        *[Fate::NeverArrives, Fate::ReplyIsLost].choose(&mut dice).unwrap(),
                    ),
                    _ => world.deliver(0, Fate::Answered),
                }
            }
            let detail = world.approval(OWNER, id).unwrap();
            let count = |state| detail.calls.iter().filter(|call| call.state == state).count();
            seen.insert(detail.approval.state);
            done += count(Done);
            let made = world.made();
            assert_eq!(made, tools[..made.len()], "seed {seed}");
            assert!((done..=done + count(Unknown)).contains(&made.len()), "seed {seed}");
            match (detail.approval.state, detail.approval.continued_as) {
                (Continued, Some(next)) => id = next,
                (Pending, _) => {}
                (state, _) => break assert_eq!(state == Done, done == tools.len(), "seed {seed}"),
            }
        }
    }
    assert!([Done, Failed, Unknown, Continued].iter().all(|it| seen.contains(it)), "{seen:?}");
}

#[test]
fn a_batch_runs_with_the_chosen_parts_and_says_what_became_of_the_others() {
    let (mut world, agent) = with_agent();
    let names = ["ada", "gone", "bo", "cy", "di"];
    world.show("mail_many", batch(&names));
    assert_eq!(world.ask(&agent, "mail_many", json!({"to": ["ada"]})), Err(Code::BadResult));
    let id = world.ask(&agent, "mail_many", json!({"to": names, "by_hand": true})).unwrap();
    for wrong in [&[(0, 5)][..], &[(1, 0)], &[(0, 0), (0, 2), (0, 3), (0, 4)]] {
        assert_eq!(world.decide(OWNER, without(id, wrong)).err(), Some(Code::InvalidArguments));
    }

    let outcome = json!({"text": "Two have left.", "lines": [], "needs_attention": false});
    let report = json!({"outcome": outcome, "omitted": [{"part": 1, "obstacle": "it changed"}]});
    world.backend("post").report = Some(report.to_string());
    let decision = Decision { reason: Some("Not Bo".into()), ..without(id, &[(0, 2)]) };
    world.decide(OWNER, decision).unwrap();
    let [sent] = &world.written[..] else { panic!("one call is made") };
    assert_eq!(sent.arguments, r#"{"by_hand":true,"to":["ada","cy","di"]}"#);
    assert_eq!(sent.parts, Some(["ada", "cy", "di"].map(Digest::of).into()));

    let ApprovalDetail { approval, calls, .. } = world.approval(&agent, id).unwrap();
    let omitted = [(1, Some("it has left")), (2, None), (3, Some("it changed"))];
    let omitted = omitted.map(|(part, why)| Omission { part, obstacle: why.map(String::from) });
    assert_eq!(calls[0].omitted, omitted);
    assert_eq!(calls[0].outcome.as_ref().unwrap().text, "Two have left.");
    assert_eq!(
        (approval.needs_attention, approval.reason.as_deref()),
        (Some(true), Some("Not Bo"))
    );
}

#[test]
fn a_part_that_was_left_out_stays_out_of_what_remains() {
    let (mut world, agent) = with_agent();
    world.show("mail_many", batch(&["ada", "gone", "cy"]));
    let calls = [("send", json!({})), ("mail_many", json!({"to": ["ada", "bo", "cy"]}))];
    let id = world.ask_all(&agent, &calls).unwrap();
    world.show("mail_many", batch(&["ada", "bo", "cy"]));
    let next = world.decide(OWNER, without(id, &[(1, 0)])).unwrap().approval.continued_as.unwrap();
    assert_eq!(world.approve(OWNER, next), Ok(Done));
    assert_eq!(world.written[1].arguments, r#"{"to":["bo","cy"]}"#);
}

#[test]
fn a_subject_is_the_apps_or_else_what_is_read_first_and_only_for_those_who_may_see_it() {
    let (mut world, agent) = with_agent();
    let mia = world.colleague("Mia", Role::Member, &["post"]);
    let subject = |world: &World, reader, id| world.approval(reader, id).unwrap().approval.subject;
    let [by_agent, by_mia] = [&agent, &mia].map(|it| world.ask(it, "mail", json!({})).unwrap());
    let ada = Some("To ada@lead.example".to_owned());
    assert_eq!(
        [subject(&world, OWNER, by_agent), subject(&world, &mia, by_mia)],
        [ada.clone(), ada]
    );
    assert_eq!(subject(&world, &agent, by_agent), None);
    let listed = |reader| world.kernel.calls.approvals.list(&world.identity(reader)).remove(0);
    assert_eq!((listed(&agent).subject, listed(&mia).is_yours_to_decide), (None, Some(false)));

    let plain = world.ask(&agent, "send", json!({"n": 7, "to": "Bo\nB", "now": true})).unwrap();
    assert_eq!(subject(&world, OWNER, plain).as_deref(), Some("7 · Bo B"));

    // As an app of the 0.1.0 SDK answers.
    let lines = json!([{"label": "Total", "text": "12 EUR"}]);
    world.show("mail", Ok(lines.clone()));
    let old = world.ask(&agent, "mail", json!({})).unwrap();
    assert_eq!(subject(&world, OWNER, old).as_deref(), Some("Total: 12 EUR"));
    assert_eq!(world.approve(OWNER, old), Ok(Done));
    let expected = Digest::of(lines.to_string());
    assert!(matches!(world.written[0].preview, Some(Previewing::Expect(it)) if it == expected));
}

#[test]
fn erasure_reaches_every_text_of_every_call() {
    const ADA: &str = "ada@lead.example";
    let outcome = |text, line| json!({"text": text, "lines": [{"label": "", "text": line}], "needs_attention": true});
    let cases = [
        (letter(ADA), json!({})),
        (Ok(json!({"subject": ADA, "lines": []})), json!({})),
        (letter("bo"), json!({"outcome": outcome(ADA, "")})),
        (letter("bo"), json!({"outcome": outcome("", ADA)})),
    ];
    for (preview, report) in cases {
        for tools in [["mail", "send"], ["send", "mail"]] {
            let (mut world, agent) = with_agent();
            world.show("mail", preview.clone());
            world.backend("post").report = Some(report.to_string());
            let id = world.ask_for(&agent, &tools).unwrap();
            let stored = |world: &World| json!(world.approval(OWNER, id).unwrap()).to_string();
            world.decide(OWNER, without(id, &[])).unwrap();
            assert!(stored(&world).contains(ADA));
            world.forget(ADA);
            assert!(!stored(&world).contains(ADA), "{}", stored(&world));
            assert_eq!(world.states(id), (Done, vec![Done; 2]));
        }
    }
}
