use neutron_gate::{Approval, Authority, Registration, Registry, decide};
use neutron_protocol::{
    Code,
    call::{CallRequest, Target},
    identity::Scope,
};
use serde_json::{Value, json};

fn tool(name: &str, annotations: Value) -> Value {
    let properties = json!({
        "id": {"type": "integer"},
        "word": {"type": "string"},
        "live": {"type": ["boolean", "null"]},
        "tags": {"type": "array", "items": {"type": "integer"}},
    });
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}, "annotations": annotations})
}

fn routed(name: &str, path: &str) -> Value {
    tool(name, json!({"neutron:route": {"method": "POST", "path": path}}))
}

fn register(registry: &mut Registry, app: &str, tools: Value, approval: Approval) -> Registration {
    registry.register(&app.parse().unwrap(), &tools.to_string(), approval, || false)
}

fn registry(tools: Value) -> Registry {
    let mut registry = Registry::new(&["api_request"]);
    assert_eq!(register(&mut registry, "first", tools, Approval::Given).withheld, []);
    registry
}

fn withheld(registration: &Registration) -> Vec<(&str, bool)> {
    registration.withheld.iter().map(|held| (held.tool.as_str(), held.awaits_owner)).collect()
}

/// The tool and arguments that a writing token's call comes to. A target with a slash is a route.
fn call(registry: &Registry, target: &str, body: Value) -> Result<(String, Value), Code> {
    let target = match target.contains('/') {
        true => Target::Route { method: "POST".into(), path: target.into() },
        false => Target::Tool(target.into()),
    };
    let token = Authority::Token { scopes: [Scope::Write].into(), apps: None, tools: None };
    let admitted = decide(registry, &token, &CallRequest::new(target, body.to_string()))
        .map_err(|denied| denied.refusal.code)?;
    Ok((admitted.tool.name().into(), serde_json::from_str(&admitted.arguments).unwrap()))
}

#[test]
fn path_and_query_merge_with_the_body_as_their_schema_types() {
    let registry = registry(json!([routed("edit", "/api/a/{id}/{word}")]));
    let (_, arguments) =
        call(&registry, "/api/a/7/1%402?live=true&tags=1&tags=2", json!({"id": 7})).unwrap();
    assert_eq!(arguments, json!({"id": 7, "word": "1@2", "live": true, "tags": [1, 2]}));

    assert_eq!(call(&registry, "/api/a/7/w", json!({"id": 8})), Err(Code::InvalidArguments));
    assert_eq!(call(&registry, "/api/a/7/w?id=8", json!({})), Err(Code::InvalidArguments));
    assert_eq!(call(&registry, "/api/a/seven/w", json!({})), Err(Code::InvalidArguments));
    assert_eq!(call(&registry, "/api/a/7/w", json!([])), Err(Code::InvalidArguments));
}

#[test]
fn a_fixed_word_beats_a_parameter() {
    let registry = registry(json!([routed("any", "/api/a/{word}"), routed("all", "/api/a/all")]));
    assert_eq!(call(&registry, "/api/a/all", json!({})).unwrap().0, "all");
    assert_eq!(call(&registry, "/api/a/one", json!({})).unwrap().0, "any");
}

#[test]
fn a_wire_condition_sees_the_merged_arguments() {
    let registry = registry(json!([tool(
        "set",
        json!({
            "neutron:route": {"method": "POST", "path": "/api/admin/a"},
            "neutron:wire": {"reason": "it goes live", "when": {"required": ["live"]}},
        })
    )]));
    assert!(call(&registry, "/api/admin/a", json!({})).is_ok());
    assert_eq!(call(&registry, "set", json!({"live": true})), Err(Code::NeedsWire));
    assert_eq!(call(&registry, "/api/admin/a?live=true", json!({})), Err(Code::NeedsWire));
}

#[test]
fn a_same_app_tool_does_not_exist_for_a_token() {
    let registry = registry(json!([tool("inner", json!({"neutron:visibility": "same_app"}))]));
    assert_eq!(call(&registry, "inner", json!({})), Err(Code::UnknownTool));
}

#[test]
fn what_is_taken_or_reserved_is_refused_and_the_rest_admitted() {
    let mut registry = registry(json!([routed("get", "/api/a/{id}")]));
    let offered = json!([
        tool("get", json!({})),
        routed("squat", "/api/a/other"),
        tool("api_request", json!({})),
        routed("mint", "/api/admin/tokens"),
        routed("fine", "/api/b/{id}"),
        routed("same_shape", "/api/b/{word}"),
        tool("fine", json!({})),
    ]);
    let second = register(&mut registry, "second", offered, Approval::Given);
    let refused = ["get", "squat", "api_request", "mint", "same_shape", "fine"];
    assert_eq!(withheld(&second), refused.map(|name| (name, false)));
    assert_eq!(registry.tool("get").unwrap().app.as_str(), "first");
    assert_eq!(call(&registry, "/api/b/1", json!({})).unwrap().0, "fine");
}

#[test]
fn an_app_keeps_its_prefix_while_it_has_no_tool_there() {
    let mut registry = registry(json!([routed("get", "/api/a")]));
    register(&mut registry, "first", json!([]), Approval::Standing);
    let second = register(&mut registry, "second", json!([routed("x", "/api/a")]), Approval::Given);
    assert_eq!(withheld(&second), [("x", false)]);
}

#[test]
fn widening_waits_for_an_owner() {
    let wire = json!({"neutron:wire": {"reason": "it sends"}});
    let mut registry = registry(json!([
        routed("get", "/api/a"),
        tool("unmarked", wire.clone()),
        tool("narrowed", wire.clone()),
        tool("opened", json!({"neutron:owner": true})),
    ]));
    let changed = json!([
        routed("inside", "/api/a/more"),
        routed("outside", "/api/b"),
        tool("listed", json!({"neutron:listed": true})),
        tool("marked", wire),
        tool("unmarked", json!({})),
        tool("narrowed", json!({"neutron:wire": {"reason": "it sends", "when": {"not": {}}}})),
        tool("opened", json!({})),
    ]);
    let waiting = ["outside", "listed", "marked", "unmarked", "narrowed", "opened"];
    let standing = register(&mut registry, "first", changed.clone(), Approval::Standing);
    assert_eq!(withheld(&standing), waiting.map(|name| (name, true)));
    assert!(call(&registry, "inside", json!({})).is_ok());
    assert_eq!(call(&registry, "unmarked", json!({})), Err(Code::UnknownTool));

    assert_eq!(register(&mut registry, "first", changed, Approval::Given).withheld, []);
    assert!(call(&registry, "unmarked", json!({})).is_ok());
}

#[test]
fn a_stored_registration_restores_the_index() {
    let tools = json!([routed("get", "/api/a/{id}")]);
    let stored =
        json!(register(&mut Registry::new(&["api_request"]), "first", tools, Approval::Given));
    let mut restored = Registry::new(&["api_request"]);
    restored.restore(&"first".parse().unwrap(), serde_json::from_value(stored).unwrap()).unwrap();
    assert_eq!(call(&restored, "/api/a/3", json!({})), Ok(("get".into(), json!({"id": 3}))));
}

#[test]
fn descriptors_that_are_no_list_or_too_slow_leave_an_app_without_tools() {
    let (mut registry, app) = (Registry::new(&["api_request"]), "first".parse().unwrap());
    assert_eq!(withheld(&registry.register(&app, "{", Approval::Given, || false)), [("*", false)]);
    let one = json!([tool("slow", json!({}))]).to_string();
    assert_eq!(
        withheld(&registry.register(&app, &one, Approval::Given, || true)),
        [("slow", false)]
    );
    assert_eq!(registry.tools_of(&app).count(), 0);
}
