//! What a run may do, as the kernel enforces it.

use neutron_protocol::{
    Code,
    audit::Outcome,
    identity::Scope,
    run::{LeaseReply, LeaseRequest},
};
use neutron_tests::{draft::Draft, instance::Instance, module};
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use crate::{HOUR, SCRIPTS, endings, lua, procedure, with_client};

const WITH_WIRE: &[Scope] = &[Scope::Read, Scope::Write, Scope::Scripts, Scope::Wire];

#[test]
fn a_token_is_refused_inside_a_script_exactly_as_outside() {
    let (instance, _) = Instance::with_probe();
    let agent = instance.holding(&instance.token("agent", SCRIPTS));
    let reader = instance.holding(&instance.token("reader", &[Scope::Read, Scope::Scripts]));
    for (actor, tool, code) in [
        (&agent, "send", Code::NeedsWire),
        (&agent, "send_if_armed", Code::NeedsWire),
        (&reader, "bump", Code::MissingScope),
        (&agent, "absent", Code::UnknownTool),
    ] {
        let outside =
            instance.finish(instance.submit(actor.clone(), tool, json!({}), None)).unwrap_err();
        let inside = lua(&instance, actor.clone(), &format!("return {{ c:tool('{tool}') }}"));
        assert_eq!(inside, json!([{"error": outside.message, "code": code}, code.http_status()]));
        let row = instance.rows().pop().unwrap();
        assert_eq!((row.refused[0].code, row.writes.len()), (Some(code), 0));
    }
    assert_eq!(instance.run("count", json!({})), 0);

    let sender = instance.holding(&instance.token("sender", WITH_WIRE));
    assert_eq!(lua(&instance, sender, "return (c:request('POST', '/api/admin/probe/send'))"), 1);
}

#[test]
fn an_owners_run_is_no_owner() {
    let (instance, _) = Instance::with_probe();
    let code_of = |call: &str| lua(&instance, instance.owner, &format!("return c:{call}.code"));
    assert_eq!(code_of("request('POST', '/api/admin/tokens', {name = 'mine'})"), "cannot_mint");
    assert_eq!(code_of("tool('reset')"), "owner_only");
    assert_eq!(code_of("tool('run', {script = 'return 1'})"), "not_granted");
    assert_eq!(code_of("tool('notes_gather', {query = ''})"), "not_granted");

    let told = lua(&instance, instance.owner, "return (c:tool('whoami'))");
    assert_eq!(
        [&told["kind"], &told["scopes"]],
        [&json!("run"), &json!(["read", "write", "wire"])]
    );
    assert_eq!(told["id"], format!("owner:{}", instance.owner));
}

#[test]
fn a_procedure_reaches_its_own_app_and_its_grants_and_wire_only_if_it_says_so() {
    let instance = Instance::start();
    let [peek, quiet, loud] = [
        procedure("peek", "read-only", "return (c:request('GET', '/api/notes'))"),
        procedure("quiet", "mutating", "return (c:tool('send'))"),
        procedure("loud", "mutating\n-- wire: it sends", "return (c:tool('send'))"),
    ];
    let probe =
        Draft::probe().file("procedures/peek.lua", peek).file("procedures/quiet.lua", quiet);
    instance.install(&probe.file("procedures/loud.lua", loud));

    assert_eq!(instance.run("peek", json!({}))["code"], "not_granted");
    instance.admin::<()>("app_grant", ("probe", "notes_search")).unwrap();
    assert_eq!(instance.run("peek", json!({})), json!({"matches": []}));
    let apps = Some(vec!["probe".parse().unwrap()]);
    let narrow = instance.mint(neutron_protocol::admin::MintRequest {
        name: "narrow".into(),
        apps,
        ..Default::default()
    });
    let narrow = instance.holding(&narrow);
    assert_eq!(instance.call(narrow.clone(), "peek", json!({})).unwrap()["code"], "not_granted");

    assert_eq!(instance.run("quiet", json!({}))["code"], "needs_wire");
    assert_eq!(instance.call(narrow, "loud", json!({})), Err(Code::NeedsWire));
    assert_eq!(instance.run("loud", json!({})), 1);
}

#[test]
fn a_read_only_procedures_write_dies_in_the_runtime() {
    let instance = Instance::start();
    let sly = procedure("sly", "read-only", "return c:request('POST', '/api/probe/count')");
    let named = procedure("named", "read-only", "return c:tool('bump')");
    instance.install(
        &Draft::probe().file("procedures/sly.lua", sly).file("procedures/named.lua", named),
    );
    for name in ["sly", "named"] {
        let refusal =
            instance.finish(instance.submit(instance.owner, name, json!({}), None)).unwrap_err();
        assert!(refusal.message.starts_with(&format!("procedures/{name}.lua:4: ")), "{refusal}");
        assert!(instance.rows().pop().unwrap().refused.is_empty(), "the kernel never heard of it");
    }
    assert_eq!(instance.run("count", json!({})), 0);
}

#[test]
fn with_the_runtime_bypassed_the_kernel_refuses_that_write_and_any_old_lease() {
    let instance = Instance::start();
    instance.admin::<()>("runner_install", (ByteBuf::from(module("rogue")),)).unwrap();
    // Each result is for the run's own lease, and then for the one before.
    assert_eq!(
        instance.run("notes_create_many", json!({"titles": []})),
        json!(["written", "unauthenticated"])
    );
    assert_eq!(
        instance.run("notes_gather", json!({"query": ""})),
        json!(["missing_scope", "unauthenticated"])
    );
    assert_eq!(instance.run("notes_search", json!({}))["matches"].as_array().unwrap().len(), 1);
}

/// Starts a script that calls the probe's `hold` and then `bump`, and waits until it is held.
fn start_held(
    instance: &Instance,
    actor: neutron_tests::instance::Actor,
) -> pocket_ic::common::rest::RawMessageId {
    let script =
        with_client("pcall(c.tool, c, 'hold')\nwhile true do pcall(c.tool, c, 'bump') end");
    let message = instance.submit(actor, "run", json!({"script": script}), None);
    instance.tick_until(|| instance.run("count", json!({})) == 1);
    message
}

#[test]
fn revoking_a_token_ends_its_run() {
    let (instance, _) = Instance::with_probe();
    let message = start_held(&instance, instance.holding(&instance.token("agent", SCRIPTS)));
    let running = instance.rows_for("run").remove(0);
    assert_eq!((running.outcome, running.writes[0].outcome), (Outcome::Running, Outcome::Unknown));

    // Its number is no secret, and is no use to anyone but the runner.
    let borrowed = candid::encode_one(LeaseRequest { lease: running.id, calls: vec![] }).unwrap();
    let reply = instance.pic.update_call(instance.kernel, instance.owner, "lease_call", borrowed);
    assert_eq!(
        candid::decode_one::<LeaseReply>(&reply.unwrap()).unwrap().unwrap_err().code,
        Code::Unauthenticated
    );

    instance.admin::<()>("token_revoke", ("agent",)).unwrap();
    instance.call_function::<()>("probe", "release", ()).unwrap();
    assert_eq!(instance.finish(message).unwrap_err().code, Code::RevokedAfterDispatch);
    assert_eq!(instance.run("count", json!({})), 1);
    assert_eq!(instance.rows_for("run")[0].writes[0].outcome, Outcome::Ok);
}

#[test]
fn a_run_ends_at_its_own_deadline_and_names_the_write_in_doubt() {
    let (instance, probe) = Instance::with_probe();
    // It holds by calling, hundreds of times in a round.
    instance.pic.add_cycles(probe, neutron_tests::TRILLION);
    let script = with_client("\nwhile true do c:tool('hold') end");
    let message = instance.submit(instance.owner, "run", json!({"script": script}), None);
    for _ in 0..62 {
        instance.pic.advance_time(HOUR / 3600);
        instance.pic.tick();
    }
    let refusal = instance.finish(message).unwrap_err();
    assert_eq!(refusal.code, Code::ScriptFailed);
    for part in ["line 2", "60 s", "hold (not confirmed) ×3"] {
        assert!(refusal.message.contains(part), "{refusal}");
    }
}

#[test]
fn the_kernel_stops_waiting_for_a_runner_that_does_not_answer() {
    let (instance, _) = Instance::with_probe();
    let message = start_held(&instance, instance.owner.into());
    // Both deadlines pass at once, so the kernel's wait runs out before the runner can say so.
    instance.pass(HOUR / 50);
    assert_eq!(instance.finish(message).unwrap_err().code, Code::OutcomeUnknown);
    assert_eq!(endings(&instance, "run"), [(Outcome::Unknown, Some(Code::OutcomeUnknown))]);
    instance.call_function::<()>("probe", "release", ()).unwrap();
    instance.pass(HOUR / 60);
    assert_eq!(instance.run("count", json!({})), Value::from(1));
}
