//! Owners' rules, at every door.

use neutron_protocol::{
    Code,
    approval::State,
    call::{CallRequest, Target, ToolsRequest},
    identity::Scope,
    people::Role,
    rule::{NewRule, Verdict},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{
    actor::{Actor, OWNER, scoped},
    app::{Draft, tool, wire},
    policy::approving,
    refusal,
    world::{World, script},
};

fn shop() -> Draft {
    let mut refund = tool("refund", json!({}));
    refund["inputSchema"]["properties"] = json!({
        "amount": {"type": "number"},
        "urgent": {"type": "boolean"},
        "mode": {"enum": ["live", "test"]},
        "order": {"type": "object", "properties": {"total": {}}},
    });
    let more = [
        tool("prices", json!({"readOnlyHint": true})),
        tool("quote", json!({"readOnlyHint": true, "neutron:awaits": true})),
        tool("ship", wire()),
        tool("post", json!({"neutron:ask": {}})),
    ];
    Draft::offering("shop", more.into_iter().chain([refund]))
}

impl World {
    fn rule(&self, tool: &str, verdict: Verdict, when: &str) -> Result<(), String> {
        let new = NewRule { tool: tool.into(), verdict, when: Some(when.into()) };
        self.kernel.apps.set_rule(&new).map(drop).map_err(|no| no.message)
    }

    fn almighty(&mut self, name: &str) -> Actor {
        self.holder(scoped(name, Scope::ALL))
    }

    fn code_for(&mut self, actor: &Actor, tool: &str, arguments: Value) -> Option<Code> {
        self.call_as(actor, tool, arguments).err()
    }
}

#[test]
fn a_rule_holds_at_every_door_and_only_a_person_gets_past_ask() {
    let mut world = World::with(&[shop()]);
    world.rule("refund", Verdict::Ask, "amount > 100").unwrap();
    world.rule("refund", Verdict::Off, "amount>5000").unwrap();
    world.upgrade_kernel();
    let (agent, frame) = (world.almighty("agent"), world.frame_of("shop", false));
    let member = world.colleague("Mia", Role::Member, &["shop"]);
    let reviewer = world.colleague("Rae", Role::Reviewer, &["shop"]);
    let [small, large, huge] = [100, 101, 5001].map(|amount| json!({"amount": amount}));

    for (actor, is_trusted) in
        [(&agent, false), (&frame, false), (&member, false), (&reviewer, true), (OWNER, true)]
    {
        let waits = (!is_trusted).then_some(Code::NeedsWire);
        for (arguments, expected) in
            [(&small, None), (&large, waits), (&huge, Some(Code::NotGranted))]
        {
            assert_eq!(world.code_for(actor, "refund", arguments.clone()), expected, "{actor:?}");
            if !std::ptr::eq(actor, &frame) {
                assert_eq!(world.code_for(actor, "run", script("refund", arguments)), expected);
            }
        }
    }
    let unconfirmed = CallRequest {
        withhold_wire: Some(true),
        ..CallRequest::new(Target::Tool("refund".into()), large.to_string())
    };
    let unconfirmed = world.run(async |it| it.calls.call(OWNER.signer, unconfirmed).await);
    assert_eq!(refusal(unconfirmed), Some(Code::NeedsWire));

    assert_eq!(world.ask(&agent, "refund", huge), Err(Code::NotGranted));
    let (id, other) =
        (world.ask(&agent, "refund", large.clone()).unwrap(), world.almighty("other"));
    assert_eq!(world.decide(&other, approving(id)).err(), Some(Code::NeedsWire));
    world.written.clear();
    assert_eq!(world.decide(&reviewer, approving(id)).unwrap().approval.state, State::Done);
    assert_eq!(world.written.len(), 1);

    let id = world.ask(&agent, "refund", large).unwrap();
    world.rule("refund", Verdict::Off, "").unwrap();
    assert_eq!(world.decide(OWNER, approving(id)).err(), Some(Code::NotGranted));
    assert!(!world.tool_names(&agent).contains(&"refund".into()));
}

#[test]
fn a_read_can_be_made_to_wait_and_is_then_no_query() {
    let mut world = World::with(&[shop()]);
    let (agent, frame) = (world.almighty("agent"), world.frame_of("shop", false));
    world.rule("prices", Verdict::Ask, "").unwrap();
    let query = CallRequest {
        credential: frame.credential,
        ..CallRequest::new(Target::Tool("prices".into()), "{}".into())
    };
    assert_eq!(
        refusal(world.run(async |it| it.calls.query(OWNER.signer, query).await)),
        Some(Code::NotAQuery)
    );
    let id = world.ask(&agent, "prices", json!({})).unwrap();
    let approval = world.decide(OWNER, approving(id)).unwrap().approval;
    assert_eq!((approval.state, approval.wire), (State::Done, None));
}

#[test]
fn allowing_lifts_no_mark_and_lapses_when_an_asking_tool_changes() {
    let mut world = World::with(&[shop()]);
    let agent = world.holder(scoped("agent", crate::READ_WRITE));
    assert_eq!(world.code_for(&agent, "post", json!({})), Some(Code::NeedsWire));
    ["ship", "post"].into_iter().for_each(|tool| world.rule(tool, Verdict::Allow, "").unwrap());
    assert_eq!(world.code_for(&agent, "ship", json!({})), Some(Code::NeedsWire));
    assert_eq!(world.code_for(&agent, "post", json!({})), None);

    world.backends.get_mut("shop").unwrap().tools[3]["description"] = "Now it also pays.".into();
    assert_eq!(world.code_for(&agent, "post", json!({})), Some(Code::NeedsWire));
    world.backends.get_mut("shop").unwrap().tools[3]["annotations"] = json!({});
    world.tool_names(OWNER);
    assert_eq!(world.code_for(&agent, "post", json!({})), Some(Code::UnknownTool));
}

#[test]
fn a_namesake_inherits_no_rule() {
    let mut world = World::with(&[shop()]);
    world.rule("post", Verdict::Allow, "").unwrap();
    world.remove("shop").unwrap();
    world.install(&shop()).unwrap();
    let agent = world.almighty("agent");
    assert_eq!(world.code_for(&agent, "post", json!({})), Some(Code::NeedsWire));
}

#[test]
fn a_read_that_awaits_needs_only_the_read_scope_and_an_owner_who_was_told_of_such_reads() {
    let mut world = World::with(&[shop(), Draft::tally()]);
    let reader = world.holder(scoped("reader", &[Scope::Read, Scope::Scripts]));
    let before = world.kernel.apps.activity.writes().len();
    assert_eq!(world.code_for(&reader, "quote", json!({})), None);
    assert_eq!(world.code_for(&reader, "run", script("quote", &json!({}))), None);
    assert_eq!((world.written.len(), world.kernel.apps.activity.writes().len()), (2, before));

    world.backends.get_mut("tally").unwrap().tools[0]["annotations"]["neutron:awaits"] =
        true.into();
    assert_eq!(world.code_for(&reader, "count", json!({})), Some(Code::UnknownTool));
}

#[test]
fn a_quoted_text_keeps_its_spaces() {
    let mut world = World::with(&[shop()]);
    world.rule("refund", Verdict::Off, " order.total  =\u{A0}“in  full”\n").unwrap();
    for (total, expected) in [("in  full", Some(Code::NotGranted)), ("in full", None)] {
        assert_eq!(world.code_for(OWNER, "refund", json!({"order": {"total": total}})), expected);
    }
}

#[test]
fn a_condition_that_could_never_hold_is_refused_by_its_cause() {
    let world = World::with(&[shop()]);
    for (when, cause) in [
        ("amout > 100", "no argument amout, only: amount, mode, order, urgent"),
        ("order.sum > 1", "no argument sum"),
        ("amount > 1,000", "no plain number"),
        ("amount > $100", "no plain number"),
        ("amount above 100", "write a condition as in"),
        ("amount > 1 and mode = live", "write a condition as in"),
        ("amount => 1", "write a condition as in"),
        ("mode = Live", "never Live"),
        ("amount = 1,000", "never 1,000"),
        ("urgent = 1", "never 1"),
        ("order = full", "never full"),
        ("mode = \"live", "write a condition as in"),
        (r#"{"amount": {"maximum": 100}}"#, "amount is no test"),
        (r#"{"not": {"properties": {"amount": {"max": 100}}}}"#, "max is no test"),
        (r#"{"required": ["amout"]}"#, "no argument amout"),
        (r#"{"type": 5}"#, "not valid"),
        ("{'required': []}", "not JSON"),
    ] {
        let message = world.rule("refund", Verdict::Ask, when).unwrap_err();
        assert!(message.contains(cause), "{when}: {message}");
    }
    assert!(
        world.rule("run", Verdict::Off, "").is_err()
            && world.rule("none", Verdict::Ask, "").is_err()
    );
}

#[test]
fn a_call_that_gives_nothing_to_compare_is_held_back() {
    let mut world = World::with(&[shop()]);
    let agent = world.almighty("agent");
    for (verdict, when) in
        [(Verdict::Ask, "order.total > 100"), (Verdict::Allow, "order.total <= 100")]
    {
        world.rule("refund", verdict, when).unwrap();
        assert_eq!(world.code_for(&agent, "refund", json!({"order": {"total": 99.5}})), None);
        for order in
            [json!({}), json!({"total": "5"}), json!({"total": null}), json!({"total": 100.5})]
        {
            assert_eq!(
                world.code_for(&agent, "refund", json!({"order": order})),
                Some(Code::NeedsWire)
            );
        }
        assert_eq!(world.code_for(&agent, "refund", json!({})), Some(Code::NeedsWire));
    }
    world.rule("refund", Verdict::Ask, "urgent = Yes").unwrap();
    assert_eq!(world.code_for(&agent, "refund", json!({"urgent": true})), Some(Code::NeedsWire));
    world.rule("refund", Verdict::Ask, "mode = “live”").unwrap();
    assert_eq!(world.code_for(&agent, "refund", json!({"mode": "live"})), Some(Code::NeedsWire));
    assert_eq!(world.code_for(&agent, "refund", json!({"mode": "test"})), None);
}

#[test]
fn any_run_of_changes_gives_what_a_plain_model_does() {
    type Test = Option<(&'static str, i64)>;
    let meets = |test: Test, amount: i64| match test {
        None => true,
        Some((">", limit)) => amount > limit,
        Some((">=", limit)) => amount >= limit,
        Some(("<", limit)) => amount < limit,
        Some(("<=", limit)) => amount <= limit,
        Some(("=", limit)) => amount == limit,
        Some((_, limit)) => amount != limit,
    };
    let (mut world, mut random) = (World::with(&[shop()]), StdRng::seed_from_u64(1));
    let agent = world.almighty("agent");
    // Each with whether the test is to be met, or failed.
    let (mut ask, mut off) = (None::<(Test, bool)>, None::<Test>);
    for _ in 0..150 {
        let sign = *[">", ">=", "<", "<=", "=", "!="].choose(&mut random).unwrap();
        let test = random.random_bool(0.7).then(|| (sign, random.random_range(0..4)));
        let verdict = *Verdict::ALL.choose(&mut random).unwrap();
        let when = test.map(|(sign, limit)| format!("amount {sign} {limit}")).unwrap_or_default();
        world.rule("refund", verdict, &when).unwrap();
        match (verdict, test) {
            (Verdict::Off, _) => off = Some(test),
            (Verdict::Allow, None) => (ask, off) = (None, None),
            _ => (ask, off) = (Some((test, verdict == Verdict::Ask)), off.filter(Option::is_some)),
        }
        let amount = random.random_range(0..4);
        let expected = match (off, ask) {
            (Some(test), _) if meets(test, amount) => Some(Code::NotGranted),
            (_, Some((test, is_met))) if meets(test, amount) == is_met => Some(Code::NeedsWire),
            _ => None,
        };
        // As a client that sends its numbers as text.
        assert_eq!(
            world.code_for(&agent, "refund", json!({"amount": amount.to_string()})),
            expected,
            "{when}"
        );
    }
}

#[test]
fn a_search_is_cut_short_in_the_app_with_the_most_matches() {
    let many = (0..300).map(|number| tool(&format!("count_{number}"), json!({})));
    let mut world = World::with(&[Draft::offering("many", many), Draft::tally()]);
    let mut find = |words: &str| {
        let request = ToolsRequest { words: Some(words.into()), ..ToolsRequest::default() };
        let catalog = world.run(async |it| it.calls.tools(OWNER.signer, request).await).unwrap();
        (Vec::from_iter(catalog.descriptors().map(|(_, tool)| tool.name)), catalog.left_out)
    };
    let (names, left_out) = find("COUNT");
    assert_eq!((names.len(), names.last().unwrap().as_str(), left_out), (200, "count", Some(101)));
    assert_eq!(find("count").0, ["count"]);
    assert_eq!(find("many _299").0, ["count_299"]);
    assert_eq!(find("the counts of many zebras _299").0, ["count_299"]);
    assert_eq!(find("count_7, count").0, ["count_7", "count"]);
    assert_eq!(find("count_7 no.such nor_this").0, ["count_7"]);
    assert_eq!(find("count zebras gnus").0, [""; 0]);
}
