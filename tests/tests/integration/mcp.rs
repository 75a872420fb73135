//! MCP's four revisions, request by request.

use neutron_protocol::identity::Scope;
use neutron_tests::mcp::{rpc, send, tool_call};
use serde_json::{Value, json};

use crate::http::live;

const VERSION: &str = "mcp-protocol-version";
const MODERN: &str = "2026-07-28";

fn modern(mut message: Value, revision: &str) -> Value {
    message["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    message
}

fn names(list: &Value) -> Vec<&str> {
    list["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[test]
fn each_legacy_revision_shakes_hands_and_calls_a_tool() {
    let (_instance, gateway, bearer) = live();
    let initialize = |revision| {
        send(
            gateway
                .post_mcp(&bearer)
                .json(&rpc("initialize", json!({"protocolVersion": revision}))),
        )
    };
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let hello = initialize(revision);
        assert_eq!(hello.json["result"]["protocolVersion"], revision);
        assert!(!hello.headers.contains_key("mcp-session-id"));

        let post =
            |body: Value| send(gateway.post_mcp(&bearer).header(VERSION, revision).json(&body));
        let ready = post(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        assert_eq!((ready.status, ready.json), (202, Value::Null));
        let result =
            post(tool_call("notes_create", json!({"title": revision}))).json["result"].take();
        assert_eq!(result["structuredContent"]["title"], revision);
        assert_eq!(
            result["content"][0]["text"].as_str().unwrap().parse::<Value>().unwrap(),
            result["structuredContent"]
        );
        assert_eq!(result.get("resultType"), None);
    }
    assert_eq!(initialize("2024-11-05").json["result"]["protocolVersion"], "2025-11-25");
}

#[test]
fn only_the_first_revision_has_batches() {
    let (_instance, gateway, bearer) = live();
    let batch = json!([
        {"jsonrpc": "2.0", "id": 0, "method": "ping"},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": "b", "method": "prompts/list"},
    ]);
    let replies = send(gateway.post_mcp(&bearer).json(&batch)).json;
    assert_eq!(replies[0], json!({"jsonrpc": "2.0", "id": 0, "result": {}}));
    assert_eq!(
        (&replies[1]["id"], &replies[1]["error"]["code"], replies.get(2)),
        (&json!("b"), &json!(-32601), None)
    );

    let later = send(gateway.post_mcp(&bearer).header(VERSION, "2025-06-18").json(&batch));
    assert_eq!((later.status, &later.json["error"]["code"]), (400, &json!(-32600)));
}

#[test]
fn modern_results_carry_their_type_and_cache_hints() {
    let (_instance, gateway, bearer) = live();
    let ask = |message: Value| {
        let request = gateway
            .post_mcp(&bearer)
            .header(VERSION, MODERN)
            .header("mcp-method", message["method"].as_str().unwrap());
        send(request.header("mcp-name", "=?base64?bm90ZXNfZ2V0?=").json(&modern(message, MODERN)))
            .json["result"]
            .take()
    };
    for method in ["server/discover", "tools/list"] {
        let result = ask(rpc(method, json!({})));
        assert_eq!(
            [&result["resultType"], &result["ttlMs"], &result["cacheScope"]],
            [&json!("complete"), &json!(0), &json!("private")]
        );
    }
    let refused = ask(tool_call("notes_get", json!({"id": 1})));
    assert_eq!((&refused["resultType"], &refused["isError"]), (&json!("complete"), &json!(true)));
}

#[test]
fn a_broken_request_gets_its_status_and_code() {
    let (instance, gateway, bearer) = live();
    let create = || tool_call("notes_create", json!({"title": "a"}));
    let list = || rpc("tools/list", json!({}));
    let mirrored = |method| vec![(VERSION, MODERN), ("mcp-method", method)];
    let texts = ["", "{\"jsonrpc\": ", &"[".repeat(100_000)]
        .map(|text| (vec![], text.to_owned(), 400, -32700));
    let messages = [
        (vec![], json!([]), 400, -32600),
        (vec![], json!(7), 400, -32600),
        (vec![], json!({"id": 1, "method": "ping"}), 400, -32600),
        (vec![], json!({"jsonrpc": "2.0", "id": null, "method": "ping"}), 400, -32600),
        (vec![], rpc("ping", json!([])), 400, -32600),
        (vec![], rpc("server/discover", json!({})), 200, -32601),
        (vec![], rpc("tools/list", json!({"cursor": ""})), 200, -32602),
        (vec![], rpc("tools/call", json!({})), 200, -32602),
        (vec![], tool_call("notes_create", json!("a")), 200, -32602),
        (vec![], tool_call("no_such_tool", json!({})), 200, -32602),
        (vec![(VERSION, "1999-01-01")], list(), 400, -32022),
        (mirrored("tools/list"), list(), 400, -32602),
        (mirrored("ping"), modern(rpc("ping", json!({})), MODERN), 404, -32601),
        (mirrored("initialize"), modern(rpc("initialize", json!({})), MODERN), 404, -32601),
        (vec![], modern(list(), MODERN), 400, -32020),
        (mirrored("tools/call"), modern(list(), MODERN), 400, -32020),
        (mirrored("tools/call"), modern(create(), MODERN), 400, -32020),
        (vec![(VERSION, "2099-01-01")], modern(list(), "2099-01-01"), 400, -32022),
    ];
    let messages = messages
        .map(|(headers, message, status, code)| (headers, message.to_string(), status, code));
    for (headers, body, status, code) in texts.into_iter().chain(messages) {
        let request = headers.iter().fold(gateway.post_mcp(&bearer), |request, (name, value)| {
            request.header(*name, *value)
        });
        let answer = send(request.body(body.clone()));
        assert_eq!(
            (answer.status, &answer.json["error"]["code"]),
            (status, &json!(code)),
            "{headers:?} {body:.200}"
        );
    }
    assert_eq!(instance.run("notes_search", json!({})), json!({"matches": []}));
}

#[test]
fn what_a_model_can_mend_is_an_error_result_with_a_sentence() {
    let (instance, gateway, bearer) = live();
    let reader = instance.token("reader", &[Scope::Read]);
    let request = |path: &str| json!({"method": "POST", "path": path, "body": {"title": "a"}});
    let cases = [
        (&bearer, "notes_create", json!({"title": []}), "`title`: want string, but got array"),
        (&bearer, "notes_create", json!({"title": "a", "colour": "red"}), "'colour'"),
        (&bearer, "notes_create", json!({"title": "a", "idempotency_key": []}), "as text"),
        (&bearer, "api_request", request("/api/x/../notes"), "not canonical"),
        (&bearer, "api_request", request("/api/nodes"), "api_describe"),
        (&bearer, "api_request", json!({"method": "GET"}), "missing field `path`"),
        (&bearer, "admin_request", request("/api/notes"), "only /api/admin/"),
        (&bearer, "admin_request", request("/api/admin/../notes"), "not canonical"),
        (&reader, "notes_create", json!({"title": "a"}), "the write scope"),
    ];
    for (bearer, tool, arguments, sentence) in cases {
        let result = gateway.call(bearer, tool, arguments);
        assert_eq!((&result["isError"], result.get("structuredContent")), (&json!(true), None));
        assert!(result["content"][0]["text"].as_str().unwrap().contains(sentence), "{result}");
    }
    assert_eq!(instance.run("notes_search", json!({})), json!({"matches": []}));
}

#[test]
fn the_list_and_api_describe_follow_the_token() {
    let (instance, gateway, bearer) = live();
    instance.install(&neutron_tests::draft::Draft::probe());
    let reader = instance.token("reader", &[Scope::Read]);
    let list = |bearer| {
        send(gateway.post_mcp(bearer).json(&rpc("tools/list", json!({})))).json["result"].take()
    };
    assert_eq!(
        names(&list(&reader)),
        [
            "api_describe",
            "api_request",
            "admin_request",
            "approval_request",
            "approvals_inbox",
            "approval_decide",
            "my_activity",
            "notes_gather",
            "notes_get",
            "notes_search"
        ]
    );
    let create = list(&bearer)["tools"][7].take();
    assert_eq!(
        create["annotations"],
        json!({"readOnlyHint": false, "destructiveHint": false, "openWorldHint": false})
    );
    assert_eq!(create["inputSchema"]["properties"]["idempotency_key"]["type"], "string");

    let describe = |bearer, arguments| {
        gateway.call(bearer, "api_describe", arguments)["structuredContent"].take()
    };
    assert_eq!(describe(&bearer, json!({}))["tools"][0].get("inputSchema"), None);
    let found = describe(&reader, json!({"query": "/api/probe"}));
    assert_eq!(
        (names(&found), [0, 1].map(|it| found["tools"][it]["needs_person"] == true)),
        (vec!["count", "bump"], [false, true])
    );
    let found = describe(&bearer, json!({"query": "POST /api/probe"}));
    assert_eq!(
        (names(&found), &found["tools"][0]["route"]),
        (vec!["bump"], &json!("POST /api/probe/count"))
    );
    assert_eq!(found["tools"][0]["inputSchema"]["type"], "object");

    let sender = instance.token("sender", Scope::ALL);
    let sent = gateway.call(
        &sender,
        "admin_request",
        json!({"method": "POST", "path": "/api/admin/probe/send"}),
    );
    assert_eq!(sent["structuredContent"], json!({"result": 1}));
}
