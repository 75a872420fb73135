//! Live discovery, and tools that change while an app runs.

use neutron_protocol::{Code, audit::Outcome, identity::Scope};
use neutron_tests::{instance::Instance, mcp::rpc, raw_app::RawApp};
use serde_json::json;

use crate::{READ_WRITE, endings};

#[test]
fn an_app_adds_and_removes_a_tool_while_it_runs() {
    let (instance, _) = Instance::with_probe();
    let bearer = instance.token("agent", READ_WRITE);
    let echo = json!({"method": "GET", "path": "/api/probe/echo?word=hi"});
    assert_eq!(instance.mcp_call(&bearer, "api_request", echo.clone())["isError"], true);

    instance.run("offer", json!({"name": "echo", "route": "GET /api/probe/echo"}));
    assert_eq!(
        instance.mcp_call(&bearer, "api_request", echo)["structuredContent"],
        json!({"word": "hi"})
    );
    assert!(instance.tool_names(instance.holding(&bearer)).contains(&"echo".into()));

    instance.run("withdraw", json!({"name": "echo"}));
    assert_eq!(instance.call(instance.owner, "echo", json!({})), Err(Code::UnknownTool));
}

#[test]
fn a_new_prefix_or_listing_waits_for_an_owner_who_approves_what_they_saw() {
    let (instance, _) = Instance::with_probe();
    instance.run("offer", json!({"name": "routed", "route": "GET /api/elsewhere"}));
    let seen = instance.app("probe");
    assert!(seen.withheld[0].awaits_owner);
    assert_eq!(instance.call(instance.owner, "routed", json!({})), Err(Code::UnknownTool));

    instance.run("offer", json!({"name": "listed", "listed": true}));
    let approve = |digest| instance.admin::<()>("app_approve", ("probe", digest));
    assert_eq!(approve(seen.tools_digest).unwrap_err().code, Code::Conflict);
    assert_eq!(instance.app("probe").withheld.len(), 2);

    approve(instance.app("probe").tools_digest).unwrap();
    assert_eq!(
        ["routed", "listed"].map(|tool| instance.run(tool, json!({}))),
        [json!({}), json!({})]
    );
}

#[test]
fn a_taken_name_or_route_is_refused_and_never_shadowed() {
    let (instance, _) = Instance::with_probe();
    instance.run("offer", json!({"name": "notes_search"}));
    instance.run("offer", json!({"name": "squat", "route": "GET /api/notes/all"}));
    instance.admin::<()>("app_approve", ("probe", instance.app("probe").tools_digest)).unwrap();

    let reasons: Vec<_> =
        instance.app("probe").withheld.into_iter().map(|held| held.reason).collect();
    assert_eq!(reasons, ["the name is taken by notes", "/api/notes is taken by notes"]);
    assert_eq!(instance.run("notes_search", json!({})), json!({"matches": []}));
}

#[test]
fn a_call_gated_on_stale_descriptors_does_not_run_and_is_gated_again() {
    let (instance, _) = Instance::with_probe();
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    instance.call_function::<()>("probe", "mark_bump_as_wire", ()).unwrap();

    assert_eq!(instance.call(agent, "bump", json!({})), Err(Code::UnknownTool));
    let refused = |code| (Outcome::Refused, Some(code));
    assert_eq!(
        endings(&instance, "bump"),
        [refused(Code::ToolsChanged), refused(Code::UnknownTool)]
    );
    assert_eq!(instance.run("count", json!({})), 0);
}

#[test]
fn a_stale_digest_is_invisible_to_a_call_that_it_does_not_affect() {
    let (instance, _) = Instance::with_probe();
    instance.call_function::<()>("probe", "mark_bump_as_wire", ()).unwrap();
    assert_eq!(instance.run("send", json!({})), 1);
}

#[test]
fn discovery_asks_the_live_app() {
    let (instance, _) = Instance::with_probe();
    assert!(instance.tool_names(instance.owner).contains(&"bump".into()));
    instance.call_function::<()>("probe", "mark_bump_as_wire", ()).unwrap();
    assert!(!instance.tool_names(instance.owner).contains(&"bump".into()));
}

#[test]
fn discovery_leaves_out_and_names_an_app_that_does_not_answer() {
    let (instance, _) = Instance::with_probe();
    let bearer = instance.token("agent", READ_WRITE);
    instance.pic.stop_canister(instance.notes, Some(instance.kernel)).unwrap();

    let names = instance.tool_names(instance.owner);
    assert!(names.contains(&"count".into()) && !names.contains(&"notes_get".into()));
    let (_, list) =
        instance.finish_mcp(instance.submit_mcp(&bearer, &rpc("tools/list", json!({}))).unwrap());
    assert_eq!(list["result"]["_meta"]["neutron/unavailable"][0]["app"], "notes");
}

#[test]
fn a_token_is_shown_only_what_it_could_call() {
    let (instance, _) = Instance::with_probe();
    let shown = |name, scopes| {
        let names = instance.tool_names(instance.holding(&instance.token(name, scopes)));
        ["count", "bump", "schedule", "send", "reset"].map(|tool| names.contains(&tool.into()))
    };
    assert_eq!(shown("reader", &[Scope::Read]), [true, false, false, false, false]);
    assert_eq!(shown("writer", READ_WRITE), [true, true, true, false, false]);
    assert_eq!(shown("sender", Scope::ALL), [true, true, true, true, false]);
}

#[test]
fn a_listed_tool_with_an_odd_schema_is_refused_when_it_registers() {
    let instance = Instance::start();
    let (object, listed) = (json!({"type": "object"}), json!({"neutron:listed": true}));
    let tools = json!([
        {"name": "odd_input", "inputSchema": {"anyOf": [object]}, "annotations": listed},
        {"name": "odd_output", "inputSchema": object, "outputSchema": {"type": "array"}, "annotations": listed},
        {"name": "plain", "inputSchema": object},
    ]);
    let app = instance.install(&RawApp::new("rawapp", json!([])).running(&tools, "{}").draft());
    let refused: Vec<_> =
        app.withheld.iter().map(|held| (held.tool.as_str(), held.awaits_owner)).collect();
    assert_eq!((app.tools, refused), (1, vec![("odd_input", false), ("odd_output", false)]));
}
