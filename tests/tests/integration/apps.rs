//! Apps that behave, and apps that do not.

use neutron_protocol::{
    Code,
    audit::Outcome,
    dispatch::{Answer, Dispatch, Invocation},
    identity::{Caller, CallerKind},
};
use neutron_tests::{draft::Draft, instance::Instance, project_path, raw_app::RawApp};
use serde_json::json;

use crate::{HOUR, READ_WRITE, endings, start_hold};

#[test]
fn notes_are_created_read_changed_found_and_deleted() {
    let instance = Instance::start();
    let created = instance.run("notes_create", json!({"title": "Groceries", "body": "Rye bread"}));
    assert_eq!(instance.run("notes_get", json!({"id": 1})), created);

    let changed = instance.run("notes_update", json!({"id": 1, "body": "Milk"}));
    assert_eq!((&changed["title"], &changed["body"]), (&json!("Groceries"), &json!("Milk")));
    let matches = json!({"matches": [{"id": 1, "title": "Groceries", "excerpt": "Milk"}]});
    assert_eq!(instance.run("notes_search", json!({"query": "MILK"})), matches);
    assert_eq!(instance.run("notes_search", json!({"query": "rye"})), json!({"matches": []}));

    assert_eq!(instance.run("notes_delete", json!({"id": 1})), changed);
    assert_eq!(instance.call(instance.owner, "notes_get", json!({"id": 1})), Err(Code::NotFound));
    assert_eq!(instance.run("notes_create", json!({"title": "Next"}))["id"], 2);
}

#[test]
fn search_pages_through_every_note_once() {
    let instance = Instance::start();
    (0..25).for_each(|_| drop(instance.run("notes_create", json!({"title": "Same"}))));
    let first = instance.run("notes_search", json!({"query": "same"}));
    let second = instance.run("notes_search", json!({"query": "same", "cursor": first["next"]}));
    let pages = [&first, &second].into_iter().flat_map(|page| page["matches"].as_array().unwrap());
    assert!(pages.map(|found| found["id"].as_u64().unwrap()).eq((1..=25).rev()));
    assert_eq!(second.get("next"), None);
}

#[test]
fn an_app_with_one_tool_fits_in_thirty_lines() {
    let source = std::fs::read_to_string(project_path("examples/tally/src/lib.rs")).unwrap();
    assert!(source.lines().count() <= 30);
    let instance = Instance::start();
    instance.install(&Draft::tally());
    assert_eq!([2, 3].map(|amount| instance.run("tally_add", json!({"amount": amount}))), [2, 5]);
}

#[test]
fn the_query_export_takes_a_batch_and_validates_for_itself() {
    let instance = Instance::start();
    instance.run("notes_create", json!({"title": "One"}));
    let caller = Caller {
        kind: CallerKind::Owner,
        id: "o".into(),
        name: "o".into(),
        scopes: [].into(),
        person: None,
    };
    let calls = [
        ("notes_get", json!({"id": 1})),
        ("notes_get", json!({"id": 2})),
        ("notes_search", json!({"query": "x".repeat(201)})),
        ("notes_delete", json!({"id": 1})),
    ];
    let calls =
        calls.map(|(tool, arguments)| Invocation::new(caller.clone(), tool, arguments.to_string()));
    let dispatch = Dispatch { digest: instance.app("notes").tools_digest, calls: calls.into() };
    let dispatch = candid::encode_one(dispatch).unwrap();
    let reply = instance.pic.query_call(
        instance.notes,
        instance.kernel,
        "app_notes__tools_query",
        dispatch,
    );
    let Answer { results, .. } = candid::decode_one(&reply.unwrap()).unwrap();
    let codes: Vec<_> =
        results.into_iter().map(|result| result.err().map(|refusal| refusal.code)).collect();
    assert_eq!(
        codes,
        [None, Some(Code::NotFound), Some(Code::InvalidArguments), Some(Code::UnknownTool)]
    );
}

#[test]
fn the_committed_app_interface_is_the_one_in_use() {
    use candid::{CandidType, types::subtype};
    let source = std::fs::read_to_string(project_path("candid/app.did")).unwrap();
    let (types, _) = candid_parser::utils::CandidSource::Text(&source).load().unwrap();
    for (name, in_use) in [
        ("Dispatch", Dispatch::ty()),
        ("Answer", Answer::ty()),
        ("FactsStep", neutron_protocol::facts::Step::ty()),
        ("FactsPage", neutron_protocol::facts::Answer::ty()),
    ] {
        subtype::equal(&mut Default::default(), &types, types.find_type(name).unwrap(), &in_use)
            .unwrap();
    }
}

#[test]
fn a_trap_or_a_forbidden_result_costs_only_that_call_and_writes_nothing() {
    let (instance, _) = Instance::with_probe();
    for tool in ["crash", "overflow"] {
        assert_eq!(instance.call(instance.owner, tool, json!({})), Err(Code::AppFailed));
        assert_eq!(endings(&instance, tool), [(Outcome::Failed, Some(Code::AppFailed))]);
    }
    assert_eq!(instance.run("sly_bump", json!({})), 1);
    assert_eq!(instance.run("count", json!({})), 0);
}

#[test]
fn the_kernel_validates_for_an_app_that_does_not() {
    let instance = Instance::start();
    let schema = json!({"type": "object", "required": ["n"]});
    let tool = |name, reads| json!({"name": name, "inputSchema": schema, "outputSchema": schema, "annotations": {"readOnlyHint": reads}});
    let tools = json!([tool("raw_read", true), tool("raw_write", false)]);
    instance.install(&RawApp::new("rawapp", tools).answering(r#"{"other": 1}"#).draft());

    assert_eq!(instance.call(instance.owner, "raw_read", json!({"n": 1})), Err(Code::BadResult));
    assert_eq!(instance.call(instance.owner, "raw_write", json!({"n": 1})), Err(Code::BadResult));
    assert_eq!(endings(&instance, "raw_read"), [(Outcome::Failed, Some(Code::BadResult))]);
    // It replied, so it may well have written.
    assert_eq!(endings(&instance, "raw_write"), [(Outcome::Unknown, Some(Code::BadResult))]);
    assert_eq!(instance.call(instance.owner, "raw_read", json!({})), Err(Code::InvalidArguments));
}

#[test]
fn an_app_cannot_refuse_in_the_gates_voice() {
    let (instance, _) = Instance::with_probe();
    let bearer = instance.token("agent", READ_WRITE);
    let result = instance.mcp_call(&bearer, "refuse", json!({"code": "unauthenticated"}));
    assert_eq!(result["content"][0]["text"], "as asked (refused)");
}

#[test]
fn an_app_that_never_answers_costs_only_its_own_callers() {
    let (instance, probe) = Instance::with_probe();
    instance.pic.add_cycles(probe, 2 * neutron_tests::TRILLION);
    let first = start_hold(&instance, instance.owner, None);
    let crowd: Vec<_> = (0..6)
        .flat_map(|number| {
            let agent = instance.holding(&instance.token(&format!("agent{number}"), READ_WRITE));
            vec![agent; 6]
        })
        .collect();
    let crowd: Vec<_> =
        crowd.into_iter().map(|agent| instance.submit(agent, "hold", json!({}), None)).collect();
    instance.tick_until(|| {
        crowd.iter().any(|message| instance.pic.ingress_status(message.clone()).is_some())
    });

    let bystander = instance.token("bystander", READ_WRITE);
    assert_eq!(
        instance.mcp_call(&bystander, "notes_create", json!({"title": "Fine"}))["structuredContent"]
            ["id"],
        1
    );

    instance.pass(HOUR / 60);
    assert_eq!(instance.finish(first).unwrap_err().code, Code::OutcomeUnknown);
    assert_eq!(endings(&instance, "hold")[0], (Outcome::Unknown, Some(Code::OutcomeUnknown)));
    assert!(instance.rows().iter().all(|row| row.outcome != Outcome::Running));
}

#[test]
fn a_repeated_key_after_a_lost_reply_returns_the_first_result() {
    let (instance, _) = Instance::with_probe();
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    let lost = start_hold(&instance, agent.clone(), Some("key"));
    instance.pass(HOUR / 60);
    assert_eq!(instance.finish(lost).unwrap_err().code, Code::OutcomeUnknown);
    let repeat = || instance.finish(instance.submit(agent.clone(), "hold", json!({}), Some("key")));
    assert_eq!(repeat().unwrap_err().code, Code::OutcomeUnknown, "it is still running");

    instance.call_function::<()>("probe", "release", ()).unwrap();
    instance.pass(HOUR / 60);
    let output = repeat().unwrap();
    assert_eq!((output.json.as_str(), output.replayed), ("1", true));
    assert_eq!(instance.run("count", json!({})), 1);
    assert_eq!(endings(&instance, "hold").last(), Some(&(Outcome::Replayed, None)));

    let other_call = instance.submit(agent.clone(), "bump", json!({}), Some("key"));
    assert_eq!(instance.finish(other_call).unwrap_err().code, Code::KeyReused);
}
