//! The brokers' limits, each at its value and one past it.

use neutron_broker::{
    declared::{self, Endpoint},
    key,
    outcall::Request,
};
use neutron_manifest::{Context, Manifest};
use neutron_protocol::{
    Code,
    broker::{Method, Outcall},
    connection::Secret,
};
use serde_json::json;

const PREFIX: &str = "https://example.com/";

fn get(path: String) -> Outcall {
    Outcall {
        endpoint: "api".into(),
        account: None,
        method: Method::Get,
        path,
        query_params: Vec::new(),
        headers: Vec::new(),
        body: Default::default(),
        idempotency_key: None,
        max_response_bytes: None,
        first_sent_at_ms: None,
    }
}

fn with_query(query_params: Vec<(String, String)>) -> Outcall {
    Outcall { query_params, ..get(String::new()) }
}

fn with_key(length: usize) -> Outcall {
    Outcall { idempotency_key: Some("k".repeat(length)), ..get(String::new()) }
}

#[test]
fn an_outcall_reaches_each_limit_and_no_further() {
    let endpoint = Endpoint {
        methods: [Method::Get].into(),
        request_headers: ["accept".into()].into(),
        max_request_bytes: 65_536,
        max_response_bytes: 1000,
        ..Endpoint::default()
    };
    type Make = fn(usize) -> Outcall;
    let limits: [([usize; 2], Code, Make); 7] = [
        ([1024, 1025], Code::BadPath, |n| get("a".repeat(n))),
        ([64, 65], Code::BadPath, |n| get(vec!["a"; n].join("/"))),
        ([32, 33], Code::TooLarge, |n| with_query(vec![("a".into(), "b".into()); n])),
        ([4096, 4097], Code::TooLarge, |n| {
            with_query(vec![("a".into(), "b".repeat(n - PREFIX.len() - "?a=".len()))])
        }),
        ([4096, 4097], Code::InvalidArguments, |n| Outcall {
            headers: vec![("accept".into(), "a".repeat(n))],
            ..get(String::new())
        }),
        ([16, 15], Code::InvalidArguments, with_key),
        ([256, 257], Code::InvalidArguments, with_key),
    ];
    for (edge, code, make) in limits {
        let refusal = |n| Request::to(&endpoint, PREFIX, make(n)).err().map(|no| no.code);
        assert_eq!(edge.map(refusal), [None, Some(code)], "{edge:?}");
    }
}

#[test]
fn a_secret_reaches_each_limit_and_no_further() {
    let refusal = |n| key::clean(&Secret::new("k".repeat(n))).err().map(|no| no.code);
    let invalid = Some(Code::InvalidArguments);
    assert_eq!([7, 8, 4096, 4097].map(refusal), [invalid, None, None, invalid]);
}

#[test]
fn all_apps_together_reach_each_limit_and_no_further() {
    let slots =
        json!({"api": 1, "description": "Keys", "slots": [{"id": "main", "purpose": "One"}]});
    let tasks = json!({"api": 1, "tasks": [{
        "id": "daily", "method": "daily", "interval_seconds": 86_400,
        "run_on_start": false, "max_backend_calls": 1,
    }]});
    for (most, capabilities) in
        [(128, json!({"vetkeys": slots})), (64, json!({"scheduled_tasks": tasks}))]
    {
        let manifest = json!({
            "format": 3, "id": "mail", "name": "Mail", "version": 100,
            "func": {"daily": {"type": "internal"}}, "capabilities": capabilities,
        });
        let plan =
            Manifest::parse(manifest.to_string().as_bytes(), Context::Source).unwrap().plan();
        let refusal = |apps| declared::check(&vec![plan.clone(); apps]).err().map(|no| no.code);
        assert_eq!([most, most + 1].map(refusal), [None, Some(Code::LimitReached)], "{most}");
    }
}
