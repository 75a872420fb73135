//! Discovery, and tools that change while an app runs.

use neutron_protocol::{
    Code,
    audit::Outcome,
    identity::Scope,
    rule::{NewRule, Rule, Verdict},
};
use neutron_tests::{draft::Draft, instance::Instance, mcp::rpc};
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
fn a_list_that_the_proxy_has_kept_is_never_stale_or_another_tokens() {
    let (instance, _) = Instance::with_probe();
    let [writer, reader] = [("writer", READ_WRITE), ("reader", &[Scope::Read])]
        .map(|(name, scopes)| instance.token(name, scopes));
    let lists = |bearer, name: &str| {
        let list = || {
            instance
                .finish_mcp(instance.submit_mcp(bearer, &rpc("tools/list", json!({}))).unwrap())
                .1
        };
        let (first, again) = (list(), list());
        assert_eq!(first, again);
        first["result"]["tools"].as_array().unwrap().iter().any(|it| it["name"] == name)
    };
    assert!(lists(&writer, "notes_create") && !lists(&reader, "notes_create"));

    for (verdict, is_listed) in [(Verdict::Off, false), (Verdict::Allow, true)] {
        let rule = NewRule { tool: "notes_create".into(), verdict, when: None };
        instance.admin::<Option<Rule>>("rule_set", (rule,)).unwrap();
        assert_eq!(lists(&writer, "notes_create"), is_listed);
    }

    instance.run("offer", json!({"name": "echo", "listed": true}));
    instance.admin::<()>("app_approve", ("probe", instance.app("probe").tools_digest)).unwrap();
    assert!(lists(&writer, "echo"));
    instance.install(&Draft::probe().version(101));
    assert!(!lists(&writer, "echo"));
    instance.admin::<neutron_protocol::admin::AppInfo>("app_rollback", ("probe",)).unwrap();
    assert_eq!(lists(&writer, "echo"), instance.call(instance.owner, "echo", json!({})).is_ok());

    instance.admin::<()>("app_remove", ("notes",)).unwrap();
    assert!(!lists(&writer, "notes_create"));
}
