use neutron_protocol::descriptor::{Contract, Descriptor};
use serde_json::{Value, json};

/// A valid descriptor with `changes` laid over it.
fn tool(changes: Value) -> Value {
    let mut tool = json!({
        "name": "notes_get",
        "inputSchema": {"type": "object", "properties": {"id": {"type": "integer"}}},
    });
    tool.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    tool
}

fn check(changes: Value) -> Result<Contract, String> {
    Contract::compile(&Descriptor::check(tool(changes))?)
}

#[track_caller]
fn assert_refused(changes: Value, fault: &str) {
    let actual = check(changes).err().expect("the descriptor was accepted");
    assert!(actual.contains(fault), "{actual}");
}

#[test]
fn unknown_keys_are_stripped_and_hints_kept() {
    let raw = tool(json!({"extra": 1, "annotations": {"idempotentHint": true}}));
    let kept = json!(Descriptor::check(raw).unwrap());
    assert_eq!(kept, tool(json!({"annotations": {"idempotentHint": true, "readOnlyHint": false}})));
}

#[test]
fn names_and_texts_are_bounded_and_visible() {
    assert_refused(json!({"name": "two words"}), "its name");
    assert_refused(json!({"name": "a".repeat(129)}), "its name");
    assert_refused(json!({"title": ""}), "title is empty");
    assert_refused(json!({"description": "é".repeat(1001)}), "longer than 1000");
    assert_refused(json!({"description": "do\u{200B}this"}), "U+200B");
    assert_refused(json!({"inputSchema": {"description": "a\nb"}}), "U+000A");
    assert!(check(json!({"name": "a".repeat(128), "description": "é".repeat(1000)})).is_ok());
}

#[test]
fn closed_annotations_take_only_their_values() {
    assert_refused(json!({"annotations": {"neutron:audit": "none"}}), "metadata_only");
    assert_refused(json!({"annotations": {"neutron:wier": {"reason": "x"}}}), "neutron:wier");
    assert_refused(json!({"annotations": {"neutron:wire": {"reason": ""}}}), "needs a reason");
    assert_refused(json!({"annotations": {"destructiveHint": "no"}}), "true or false");
}

#[test]
fn routes_are_well_formed_and_fit_their_tool() {
    let route =
        |method, path| json!({"annotations": {"neutron:route": {"method": method, "path": path}}});
    assert!(check(route("POST", "/api/notes/{id}")).is_ok());
    assert_refused(route("GET", "/api/notes/{id}"), "only reads");
    assert_refused(route("POST", "/notes"), "start with /api/");
    assert_refused(route("POST", "/api/{id}"), "fixed word");
    assert_refused(route("POST", "/api/admin/{id}"), "fixed word");
    assert_refused(route("POST", "/api/notes/../x"), "plain word");
    assert_refused(route("POST", "/api/notes/{*id}"), "plain word");
    assert_refused(route("POST", "/api/notes/{other}"), "{other}");

    let mut wired = route("POST", "/api/notes");
    wired["annotations"]["neutron:wire"] = json!({"reason": "it sends"});
    assert_refused(wired, "under /api/admin/");
}

#[test]
fn a_listed_tool_has_plain_object_roots() {
    let odd = [
        json!({"type": "array"}),
        json!({"type": ["object", "null"]}),
        json!({"properties": {}}),
        json!({"type": "object", "anyOf": [{"required": ["a"]}]}),
        json!({"type": "object", "properties": {"a": true}}),
    ];
    for schema in odd {
        for side in ["inputSchema", "outputSchema"] {
            assert!(check(json!({side: schema})).is_ok(), "unlisted, {schema} is fine");
            assert_refused(json!({side: schema, "annotations": {"neutron:listed": true}}), "plain");
        }
    }
}

#[test]
fn schemas_that_would_be_costly_are_refused() {
    let input = |schema: Value| json!({"inputSchema": schema});
    let nested = |depth| (0..depth).fold(json!({}), |inner, _| json!({"not": inner}));
    assert!(check(input(nested(20))).is_ok());
    assert_refused(input(nested(21)), "deeper than 20");
    assert_refused(input(json!({"enum": (0..2000).collect::<Vec<_>>()})), "2000 values");
    assert_refused(input(json!({"pattern": "(a+)+"})), "group");
    assert_refused(input(json!({"patternProperties": {"(a)": {}}})), "group");
    assert_refused(input(json!({"$ref": "file:///etc/passwd"})), "`#/` path");
    assert_refused(input(json!({"items": {"$ref": "#/items"}})), "recursive");
    assert_refused(input(json!({"type": "nonsense"})), "not valid draft-07");

    let mut doubling = json!({"$ref": "#/definitions/0", "definitions": {"20": {}}});
    for level in 0..20 {
        let next = json!({"$ref": format!("#/definitions/{}", level + 1)});
        doubling["definitions"][level.to_string()] = json!({"allOf": [next, next]});
    }
    assert_refused(input(doubling), "too large");
}

#[test]
fn a_fault_names_the_argument() {
    let refusal = check(json!({})).unwrap().check_arguments(&json!({"id": "7"})).unwrap_err();
    assert!(refusal.message.ends_with("`id`: want integer, but got string"), "{refusal}");
}
