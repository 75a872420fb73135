//! The gate's limits, each at its value and one past it.

use neutron_gate::{Approval, Authority, Registry, decide, freeze};
use neutron_protocol::{
    Code,
    call::{CallRequest, Target},
    identity::Scope,
    limits::KIB,
};
use serde_json::{Value, json};

fn registry(descriptors: &str) -> Registry {
    let mut registry = Registry::new(&["api_request"]);
    registry.register(&"first".parse().unwrap(), descriptors, Approval::Given, || false);
    registry
}

fn with_one_tool() -> Registry {
    let annotations = json!({"neutron:route": {"method": "POST", "path": "/api/a"}});
    let tool =
        json!({"name": "put", "inputSchema": {"type": "object"}, "annotations": annotations});
    registry(&json!([tool]).to_string())
}

fn token() -> Authority {
    Authority::Token { scopes: [Scope::Write].into(), apps: None, tools: None }
}

fn put(arguments: String) -> CallRequest {
    CallRequest::new(Target::Tool("put".into()), arguments)
}

fn of_size(bytes: usize) -> CallRequest {
    put(json!({"a": "x".repeat(bytes - r#"{"a":""}"#.len())}).to_string())
}

#[test]
fn a_call_reaches_each_limit_and_no_further() {
    type Make = fn(usize) -> CallRequest;
    let limits: [(usize, Code, Make); 4] = [
        (512 * KIB, Code::TooLarge, of_size),
        (127, Code::InvalidArguments, |n| put(r#"{"a":"#.repeat(n) + "0" + &"}".repeat(n))),
        (2 * KIB, Code::BadPath, |n| {
            let path = format!("{:x<n$}", "/api/a?word=");
            CallRequest::new(Target::Route { method: "POST".into(), path }, "{}".into())
        }),
        (128, Code::InvalidArguments, |n| CallRequest {
            idempotency_key: Some("k".repeat(n)),
            ..put("{}".into())
        }),
    ];
    let registry = with_one_tool();
    for (most, code, make) in limits {
        let refusal = |n| decide(&registry, &token(), &make(n)).err().map(|it| it.refusal.code);
        assert_eq!([most, most + 1].map(refusal), [None, Some(code)], "{most}");
    }
}

#[test]
fn a_request_for_approval_reaches_its_limit_and_no_further() {
    let registry = with_one_tool();
    let refusal = |n| freeze(&registry, &token(), &of_size(n)).err().map(|it| it.refusal.code);
    assert_eq!([64 * KIB, 64 * KIB + 1].map(refusal), [None, Some(Code::TooLarge)]);
}

#[test]
fn an_app_past_a_limit_on_its_tools_has_none() {
    let list = |count| {
        let tool = |at| json!({"name": format!("tool_{at}"), "inputSchema": {"type": "object"}});
        Value::from_iter((0..count).map(tool)).to_string()
    };
    let padded = |bytes: usize| list(1) + &" ".repeat(bytes - list(1).len());
    let admitted = |text: String| registry(&text).tools_of(&"first".parse().unwrap()).count();
    assert_eq!([1280, 1281].map(list).map(admitted), [1280, 0]);
    assert_eq!([1280 * KIB, 1280 * KIB + 1].map(padded).map(admitted), [1, 0]);
}
