//! What takes the real kernel and the real app together: lost replies, upgrades and crowds.

use neutron_protocol::{
    Code,
    approval::{ApprovalDetail, ApprovalRequest, Decision, State},
    call::Target,
    identity::Scope,
    rule::{NewRule, Rule, Verdict},
};
use neutron_tests::{
    connectors::modern,
    draft::Draft,
    instance::Instance,
    outcalls::{Outcall, timed_out},
};
use serde_json::json;

use crate::READ_WRITE;

fn start() -> Instance {
    let instance = Instance::start();
    instance.install(&Draft::connectors());
    instance.add_server("shop", "https://shop.example/mcp", Some("key-0123456789"));
    instance.accept_tools("shop", modern(2));
    instance
}

fn allow_the_write(instance: &Instance) {
    let allow = NewRule { tool: "shop_tool_1".into(), verdict: Verdict::Allow, when: None };
    instance.admin::<Option<Rule>>("rule_set", (allow,)).unwrap();
}

fn silent(_: &Outcall) -> neutron_tests::outcalls::Answer {
    panic!("nothing may leave")
}

#[test]
fn a_write_in_doubt_is_never_repeated_and_a_slow_server_holds_up_no_other() {
    let instance = start();
    instance.add_server("other", "https://other.example/mcp", None);
    instance.accept_tools("other", modern(1));
    allow_the_write(&instance);
    let agent = instance.holding(&instance.token("agent", READ_WRITE));

    let write = instance.submit(agent.clone(), "shop_tool_1", json!({}), Some("once"));
    let waiting = instance.next_outcall();
    let read = instance.submit(agent.clone(), "other_tool_0", json!({}), None);
    instance.tick_until(|| instance.pic.get_canister_http().len() == 2);
    let other =
        instance.pic.get_canister_http().into_iter().find(|it| it.url.contains("other")).unwrap();
    instance.answer(&other, modern(1)(&other));
    assert!(instance.finish(read).unwrap().json.contains("Three issues"));

    instance.answer(&waiting, timed_out());
    assert_eq!(instance.finish(write).unwrap_err().code, Code::OutcomeUnknown);
    let again =
        instance.call_serving(agent.clone(), "shop_tool_1", json!({}), Some("once"), silent);
    assert_eq!(again.unwrap_err().code, Code::OutcomeUnknown);
}

#[test]
fn reviews_outlast_an_upgrade_and_a_read_token_reaches_only_the_reads() {
    let instance = start();
    instance.install(&Draft::connectors().version(201));
    instance.upgrade(instance.kernel, "kernel");
    let reader = instance.holding(&instance.token("reader", &[Scope::Read]));
    assert_eq!(
        instance.tool_names(reader.clone())[..3],
        ["connectors.list", "shop_tool_0", "notes_gather"]
    );
    instance.call_serving(reader.clone(), "shop_tool_0", json!({}), None, modern(2)).unwrap();
    let write = instance.call_serving(reader.clone(), "shop_tool_1", json!({}), None, silent);
    assert_eq!(write.unwrap_err().code, Code::MissingScope);
    assert_eq!(
        instance.call(reader.clone(), "connectors.get", json!({"server": "shop"})),
        Err(Code::UnknownTool)
    );
}

#[test]
fn a_servers_tool_cannot_take_a_name_that_exists() {
    let instance = start();
    let notes = instance.app("notes");
    instance.add_server("notes", "https://notes.example/mcp", None);
    let server = |outcall: &Outcall| {
        let answer = neutron_tests::connectors::modern_answer(&outcall.body, 2);
        neutron_tests::outcalls::reply(200, answer.replace("tool_0", "search"))
    };
    instance.accept_tools("notes", server);
    let catalog = instance.catalog(instance.owner);
    assert_eq!(
        catalog.descriptors().find(|(_, it)| it.name == "notes_search").unwrap().0,
        &notes.id
    );
    let shown = instance.run("connectors.get", json!({"server": "notes"}));
    assert_eq!(shown["tools"][0]["off"], "as the name is taken by notes");
    assert_eq!(shown["tools"][1]["ask"], "always");
}

#[test]
fn what_was_allowed_or_asked_for_does_not_pass_to_a_namesake() {
    let instance = start();
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    let request = ApprovalRequest {
        credential: agent.credential.clone(),
        target: Target::Tool("shop_tool_1".into()),
        arguments: r#"{"amount": 5}"#.into(),
        note: None,
        then: None,
    };
    let asked = instance.admin::<ApprovalDetail>("approval_request", (request,)).unwrap().approval;
    allow_the_write(&instance);
    instance.run("connectors.remove", json!({"server": "shop"}));
    instance.add_server("shop", "https://shop.example/live", None);
    instance.accept_tools("shop", modern(2));

    let write = instance.call_serving(agent, "shop_tool_1", json!({}), None, silent);
    assert_eq!(write.unwrap_err().code, Code::NeedsWire);
    let decision =
        Decision { credential: None, id: asked.id, approve: true, reason: None, left_out: None };
    let decided: ApprovalDetail =
        instance.admin_serving("approval_decide", (decision,), silent).unwrap();
    assert_eq!(decided.approval.state, State::Failed);
    assert_eq!(decided.approval.subject.as_deref(), Some("amount: 5"));
}

#[test]
fn a_caller_hears_which_server_is_slow() {
    let instance = start();
    let read = instance.submit(instance.owner, "shop_tool_0", json!({}), None);
    instance.next_outcall();
    instance.pass(23 * crate::SECOND);
    let message = instance.finish(read).unwrap_err().message;
    assert!(message.starts_with("the call to shop failed: no answer came in 22 s"), "{message}");
}
