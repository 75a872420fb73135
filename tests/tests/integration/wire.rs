//! Every act of the Revenue Engine that needs `wire`, tried without it through every door.

use std::collections::BTreeSet;

use neutron_protocol::{
    Code,
    call::{CallRequest, CallResult, Target},
    descriptor::Descriptor,
};
use neutron_tests::{
    draft::Draft,
    instance::Instance,
    mcp::{Gateway, send},
};
use serde_json::{Value, json};

use crate::{SCRIPTS, procedure};

const MARKED: &str = "campaigns.activate campaigns.setup_put claims.approve domains.resume \
    fleet.mailbox_connect fleet.mailbox_disconnect fleet.mailbox_resume identities.create \
    identities.update inbox.dismiss inbox.draft_send people.erase relay.heard relay.sync sends.approve \
    sends.approve_many sends.mark_sent sends.resolve suppressions.confirm";

/// Arguments that a mark covers: one set for each alternative of its `when`.
fn covered_by(when: &Value) -> Vec<Value> {
    if let Some(alternatives) = when["anyOf"].as_array() {
        return alternatives.iter().flat_map(covered_by).collect();
    }
    let required = when["required"].as_array().into_iter().flatten().map(|it| it.as_str().unwrap());
    let value = |name: &str| when["properties"][name].get("const").cloned().unwrap_or(json!("any"));
    vec![Value::Object(required.map(|name| (name.into(), value(name))).collect())]
}

/// The tool's route, with its parameters taken out of `arguments`.
fn routed(tool: &Descriptor, mut arguments: Value) -> Option<Value> {
    let route = tool.annotations.route.as_ref()?;
    let path = route.parameters().fold(route.path.clone(), |path, name| {
        let value = arguments.as_object_mut().unwrap().remove(name).unwrap_or(json!("1"));
        path.replace(&format!("{{{name}}}"), value.as_str().unwrap())
    });
    Some(json!({"method": route.method, "path": path, "body": arguments}))
}

#[test]
fn every_wire_route_is_refused_through_every_door() {
    let (mut instance, _) = Instance::with_probe();
    let relay = "return (c:request(lib.args.method, lib.args.path, lib.args.body))";
    let header = "mutating\n-- arg: method string\n-- arg: path string\n-- arg: body object";
    instance.install(
        &Draft::revenue().file("procedures/pass_on.lua", procedure("pass_on", header, relay)),
    );
    let tools: Vec<Descriptor> = (instance.catalog(instance.owner).descriptors())
        .filter_map(|(app, tool)| (app.as_str() == "revenue").then_some(tool))
        .collect();

    let mut cases: Vec<(&Descriptor, Value)> = Vec::new();
    for (tool, wire) in
        tools.iter().filter_map(|tool| Some((tool, tool.annotations.wire.as_ref()?)))
    {
        cases.extend(
            covered_by(wire.when.as_ref().unwrap_or(&Value::Null)).into_iter().map(|it| (tool, it)),
        );
    }
    let marked: BTreeSet<&str> = cases.iter().map(|(tool, _)| &tool.name["crm.".len()..]).collect();
    assert_eq!((marked, cases.len()), (MARKED.split(' ').collect(), 22));

    cases.retain(|(tool, _)| !tool.annotations.owner_only);
    // These need `wire` only in some states, so it is the app that refuses them.
    let steps = json!([{"subject": "Hello", "body_text": "Hello"}]);
    instance.run("crm.campaigns.create", json!({"name": "c"}));
    instance.run("crm.domains.add", json!({"domain": "a.example"}));
    instance.run(
        "crm.campaigns.setup_put",
        json!({"id": "c", "review_policy": "none", "confirm_no_human_review": true}),
    );
    let by_state = [
        ("crm.campaigns.sequence_put", json!({"id": "c", "steps": steps})),
        ("crm.campaigns.enrol", json!({"id": "c"})),
        ("crm.domains.update", json!({"domain": "a.example", "daily_cap": 31})),
    ];
    cases.extend(
        by_state
            .clone()
            .map(|(name, it)| (tools.iter().find(|tool| tool.name == name).unwrap(), it)),
    );

    let bearer = instance.token("agent", SCRIPTS);
    let gateway = Gateway::in_front_of(&mut instance);
    let (agent, owner) = (instance.holding(&bearer), instance.owner);
    for (tool, arguments) in cases {
        let name = &tool.name;
        let refuse = |doors: Value| {
            for (door, code) in doors.as_object().unwrap() {
                assert_eq!(*code, json!(Code::NeedsWire), "{name} {arguments}, through {door}");
            }
        };
        let mcp = |tool, with: &Value| {
            gateway.call(&bearer, tool, with.clone())["_meta"]["neutron/code"].take()
        };
        let unconfirmed = CallRequest {
            withhold_wire: Some(true),
            ..CallRequest::new(Target::Tool(name.clone()), arguments.to_string())
        };
        instance.admin::<()>("app_grant", ("probe", name)).unwrap();
        refuse(json!({
            "by name": mcp(name, &arguments),
            "signed call": instance.call(agent.clone(), name, arguments.clone()).err(),
            "a granted app": instance.run("relay", json!({"name": name, "arguments": arguments}))["refused"],
            "an owner who has not confirmed": instance.update::<CallResult>(owner, "call", (unconfirmed,)).err().map(|no| no.code),
        }));

        // The relay's tools have no route.
        let Some(route) = routed(tool, arguments.clone()) else { continue };
        let [method, path] = ["method", "path"].map(|part| route[part].as_str().unwrap());
        let script = format!(
            "local lib = require('_lib') local c = lib.client lib.args = json.parse[[{route}]] {relay}"
        );
        let http = gateway.request(method, path).bearer_auth(bearer.expose()).json(&route["body"]);
        refuse(json!({
            "api_request": mcp("api_request", &route),
            "admin_request": mcp("admin_request", &route),
            "http": send(http).json["code"],
            "script": instance.call(agent.clone(), "run", json!({"script": script})).unwrap()["code"],
            "an owner's procedure": instance.run("pass_on", route.clone())["code"],
        }));
    }
    for (name, arguments) in by_state {
        instance.run(name, arguments);
    }
    for name in ["crm.suppressions.lift", "crm.people.erase", "crm.consent.countries_put"] {
        assert_eq!(instance.call(agent.clone(), name, json!({})), Err(Code::OwnerOnly));
    }
}
