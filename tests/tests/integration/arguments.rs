//! Arguments as real clients send them, and tools as every model provider takes them.

use neutron_protocol::{
    Code,
    approval::{ApprovalDetail, Decision},
};
use neutron_tests::{
    draft::Draft,
    instance::Instance,
    mcp::{Gateway, rpc, send, tool_call},
};
use serde_json::{Value, json};

use crate::{READ_WRITE, SCRIPTS, lua};

#[test]
fn a_loose_argument_gives_what_a_clean_one_does() {
    let instance = Instance::start();
    instance.install(&Draft::revenue());
    instance.run("notes_create", json!({"title": "Milk", "body": "Oat"}));
    let rename =
        json!({"id": 1, "title": "Milk!", "body": "", "append": "", "expected_revision": ""});
    assert_eq!(instance.run("notes_update", rename)["body"], "Oat");
    instance.run("crm.campaigns.create", json!({"name": "demo"}));
    let bearer = instance.token("agent", READ_WRITE);
    let status = |since| json!({"campaign": "demo", "since": since});
    let search = |body| json!({"method": "GET", "path": "/api/notes", "body": body});
    for (tool, loose, clean) in [
        ("notes_get", json!({"id": 1.0}), json!({"id": 1})),
        ("notes_get", json!({"id": "1"}), json!({"id": 1})),
        ("inbox_digest", json!({"campaign": null}), json!({})),
        ("inbox_digest", json!({"campaign": ""}), json!({})),
        ("campaign_status", status(json!("")), json!({"campaign": "demo"})),
        ("campaign_status", status(json!(null)), json!({"campaign": "demo"})),
        ("notes_search", json!({"cursor": "", "idempotency_key": null}), json!({})),
        ("notes_gather", json!({"query": "milk", "idempotency_key": ""}), json!({"query": "milk"})),
        ("notes_search", json!({"cursor": 0}), json!({})),
        ("api_request", json!({"method": "get", "path": "/api/notes"}), search(json!({}))),
        ("api_describe", json!({"query": null}), json!({})),
        ("api_request", search(json!(r#"{"query": "x"}"#)), search(json!({"query": "x"}))),
        ("api_request", search(json!("")), search(json!({}))),
    ] {
        let expected = instance.mcp_call(&bearer, tool, clean)["structuredContent"].take();
        let result = instance.mcp_call(&bearer, tool, loose.clone());
        assert!(
            expected.is_object() && result["structuredContent"] == expected,
            "{loose}: {result}"
        );
    }

    let file = |dry_run| json!({"campaign": "demo", "csv": "Email\na@a.test", "dry_run": dry_run});
    for dry_run in [json!(null), json!(""), json!("false"), json!(0), json!("0")] {
        assert_eq!(instance.run("people_import", file(dry_run))["dry_run"], true);
    }
    assert_eq!(instance.run("people_import", file(json!(false)))["dry_run"], false);
}

#[test]
fn every_door_the_wire_mark_and_the_approver_see_one_value() {
    let (mut instance, _) = Instance::with_probe();
    instance.run("notes_create", json!({"title": "Milk"}));
    let bearer = instance.token("agent", SCRIPTS);
    let agent = instance.holding(&bearer);
    instance.admin::<()>("app_grant", ("probe", "notes_get")).unwrap();
    let relay = json!({"name": "notes_get", "arguments": {"id": "1"}});
    assert_eq!(instance.run("relay", relay)["title"], "Milk");
    assert_eq!(lua(&instance, agent.clone(), "return (c:tool('notes_get', {id = '1'})).id"), 1);

    for (live, result) in [
        (json!(null), Ok(Value::Null)),
        (json!(""), Ok(Value::Null)),
        (json!("true"), Err(Code::NeedsWire)),
        (json!(1.0), Err(Code::NeedsWire)),
    ] {
        assert_eq!(instance.call(agent.clone(), "schedule", json!({"live": live})), result);
    }
    let request =
        json!({"tool": "schedule", "arguments": r#"{"live": "true"}"#, "body": {}, "note": ""});
    let asked = instance.mcp_call(&bearer, "approval_request", request);
    let decision =
        Decision { credential: None, id: 1, approve: true, reason: None, left_out: None };
    let done: ApprovalDetail =
        instance.admin("approval_decide", (decision,)).unwrap_or_else(|_| panic!("{asked}"));
    assert_eq!((&*done.arguments, done.result.as_deref()), (r#"{"live":true}"#, Some("true")));

    let gateway = Gateway::in_front_of(&mut instance);
    let request = gateway.request("GET", "/api/notes/1.0").bearer_auth(bearer.expose());
    assert_eq!(send(request).json["title"], "Milk");
}

#[test]
fn a_refusal_names_its_argument() {
    let instance = Instance::start();
    instance.install(&Draft::revenue());
    let bearer = instance.token("agent", READ_WRITE);
    for (tool, arguments, name) in [
        ("notes_get", json!({"id": "one"}), "`id`"),
        ("notes_get", json!({"id": null}), "`id`"),
        ("notes_get", json!({"id": 1.5}), "`id`"),
        ("notes_get", json!({"id": 1e30}), "`id`"),
        ("people_import", json!({"campaign": "!", "csv": "a"}), "`campaign`"),
        ("campaign_status", json!({"campaign": "a", "since": "Monday"}), "`since`"),
        ("api_request", json!({"method": "GET", "path": "/api/notes", "body": "{"}), "`body`"),
        ("api_describe", json!({"query": []}), "`query`"),
        ("approval_decide", json!({"id": "first", "approve": true}), "`id`"),
    ] {
        let result = instance.mcp_call(&bearer, tool, arguments);
        assert!(result["content"][0]["text"].as_str().unwrap().contains(name), "{tool}: {result}");
    }
}

#[test]
fn a_tool_that_needs_a_person_is_described_with_its_schema() {
    let (instance, _) = Instance::with_probe();
    let bearer = instance.token("agent", READ_WRITE);
    let found = |name| {
        let mut result = instance.mcp_call(&bearer, "api_describe", json!({"query": name}));
        let tool = result["structuredContent"]["tools"][0].take();
        [&tool["name"], &tool["needs_person"], &tool["inputSchema"]["type"]].map(Value::clone)
    };
    assert_eq!(found("send"), [json!("send"), json!(true), json!("object")]);
    assert_eq!(found("bump"), [json!("bump"), Value::Null, json!("object")]);
}

fn assert_portable(schema: &Value) {
    let is_bare = schema["type"] == "object"
        && schema.get("properties").or(schema.get("additionalProperties")).is_none();
    let has_list = schema["type"].is_array() || schema["items"].is_array();
    assert!(!is_bare && !has_list && schema["type"] != "null", "{schema}");
    let members = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
    let forms = ["anyOf", "oneOf"].into_iter().filter_map(|it| schema[it].as_array()).flatten();
    members.chain(forms).chain(schema.get("items")).for_each(assert_portable);
}

#[test]
fn what_is_listed_is_short_and_suits_every_provider_and_the_rest_is_found() {
    let instance = Instance::start();
    instance.install(&Draft::revenue());
    instance.install(&Draft::work());
    let bearer = instance.token("agent", SCRIPTS);
    let ask = |body: Value| instance.finish_mcp(instance.submit_mcp(&bearer, &body).unwrap()).1;
    let tools = ask(rpc("tools/list", json!({})))["result"]["tools"].take();
    assert!(tools.as_array().unwrap().len() > 20);
    for tool in tools.as_array().unwrap() {
        assert!(!tool["name"].as_str().unwrap().contains('.'), "{tool}");
        assert_portable(&tool["inputSchema"]);
        assert!(!tool.to_string().contains(r#""type":["#), "{tool}");
    }
    assert!(tools.to_string().len() < 14_000);

    let describe = |query: &str| {
        ask(tool_call("api_describe", json!({"query": query})))["result"]["structuredContent"]["tools"].take()
    };
    for (words, best) in [
        ("create a campaign", "crm.campaigns.create"),
        ("approve letters", "crm.sends.approve"),
        ("sequence", "crm.campaigns.sequence_p"),
        ("create work items for my plan", "work.items.create"),
    ] {
        let first = describe(words)[0].take();
        assert!(first["name"].as_str().unwrap().starts_with(best), "{words}: {first}");
        assert!(first["inputSchema"].is_object() && first["outputSchema"].is_null());
    }
    let journey =
        "crm.campaigns.create crm.campaigns.setup_put crm.campaigns.activate, crm.campaigns.enrol";
    let detailed = describe(journey)
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["arguments"].as_str().is_some_and(|it| it.contains("id")))
        .count();
    assert_eq!(detailed, 4);
    let guess =
        ask(tool_call("api_describe", json!({"query": "work.plans.make work.items.create"})));
    let guess = &guess["result"]["structuredContent"];
    assert_eq!(guess["tools"][0]["name"], "work.items.create");
    assert_eq!(guess["not_found"], json!(["work.plans.make"]));
    assert!(describe("crm.people.get")[0]["outputSchema"].is_object());

    let broken = ask(json!(7));
    assert_eq!((&broken["error"]["code"], broken.get("id")), (&json!(-32600), None));
}
