//! The proxy's front door and `/api/*`, through a gateway that verifies every query's answer.

use neutron_protocol::{
    admin::{Configuration, MintRequest},
    identity::{Bearer, Scope},
    limits,
};
use neutron_tests::{
    instance::Instance,
    mcp::{Gateway, rpc, send},
};
use serde_json::json;

use crate::READ_WRITE;

pub fn live() -> (Instance, Gateway, Bearer) {
    let mut instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    let gateway = Gateway::in_front_of(&mut instance);
    (instance, gateway, bearer)
}

#[test]
fn strangers_get_certified_refusals_that_cost_no_update() {
    let mut instance = Instance::start();
    let revoked = instance.token("revoked", READ_WRITE);
    instance.admin::<()>("token_revoke", ("revoked",)).unwrap();
    // Going live moves the clock past its expiry.
    let expired = instance.mint(MintRequest {
        name: "old".into(),
        expires_at_ms: Some(instance.now() + 60_000),
        ..MintRequest::default()
    });
    let gateway = Gateway::in_front_of(&mut instance);
    instance.pic.stop_canister(instance.kernel, Some(instance.owner)).unwrap();
    let ping = rpc("ping", json!({}));
    // A canister's version rises with every update that it runs.
    let version =
        || instance.pic.canister_status(instance.proxy, Some(instance.owner)).unwrap().version;
    let before = version();

    for path in ["/mcp", "/api/notes"] {
        let missing = send(gateway.request("POST", path).json(&ping));
        let challenge = missing.headers["www-authenticate"].to_str().unwrap();
        assert_eq!(missing.status, 401);
        assert!(challenge.starts_with(r#"Bearer realm="neutron""#) && !challenge.contains("error"));
        for bearer in [&Bearer::presented("nonsense"), &revoked, &expired] {
            let bad = send(gateway.request("POST", path).bearer_auth(bearer.expose()).json(&ping));
            assert_eq!((bad.status, &bad.json["code"]), (401, &json!("unauthenticated")));
            assert!(
                bad.headers["www-authenticate"]
                    .to_str()
                    .unwrap()
                    .contains(r#"error="invalid_token""#)
            );
            assert!(instance.submit_mcp(bearer, &ping).is_err(), "nor by skipping the gateway");
        }
    }
    for method in ["GET", "DELETE"] {
        let answer = send(gateway.request(method, "/mcp"));
        assert_eq!((answer.status, answer.headers["allow"].to_str().unwrap()), (405, "POST"));
    }
    for path in ["/", "/.well-known/openid-configuration", "/mcp/", "/a%20b//c"] {
        assert_eq!(send(gateway.request("GET", path)).status, 404, "{path}");
        let preflight = send(
            gateway
                .request("OPTIONS", path)
                .header("origin", "https://a.example")
                .header("access-control-request-method", "POST"),
        );
        assert_eq!(preflight.status, 204);
        assert!(
            preflight.headers["access-control-allow-headers"]
                .to_str()
                .unwrap()
                .contains("authorization")
        );
    }
    assert_eq!(version(), before);
}

#[test]
fn an_origin_must_be_on_the_owners_list() {
    let (instance, gateway, bearer) = live();
    let from = |origin| {
        send(gateway.post_mcp(&bearer).header("origin", origin).json(&rpc("ping", json!({}))))
            .status
    };
    assert_eq!(from("https://app.example"), 403);

    let allow = |origin: &str| {
        instance.admin::<()>(
            "configure",
            (Configuration {
                allowed_origins: Some(vec![origin.into()]),
                ..Configuration::default()
            },),
        )
    };
    assert!(allow("https://app.example/").is_err());
    allow("https://app.example").unwrap();
    assert_eq!(
        ["https://app.example", "https://app.example.evil", "null"].map(from),
        [200, 403, 403]
    );
}

#[test]
fn routes_work_as_plain_http() {
    let (_instance, gateway, bearer) = live();
    let api = |method, path| gateway.request(method, path).bearer_auth(bearer.expose());
    let create = || {
        send(
            api("POST", "/api/notes")
                .header("idempotency-key", "k")
                .body("\u{FEFF}{\"title\": \"Blåbær\"}\r\n"),
        )
    };
    let (first, repeat) = (create(), create());
    assert_eq!((first.status, &first.json["title"]), (200, &json!("Blåbær")));
    assert_eq!(
        (&repeat.json, repeat.headers["idempotent-replayed"].to_str().unwrap()),
        (&first.json, "true")
    );

    assert_eq!(
        send(api("PATCH", "/api/notes/1").json(&json!({"body": "jam"}))).json["body"],
        "jam"
    );
    assert_eq!(
        send(api("GET", "/api/notes?query=BL%C3%85B%C3%86R+jam")).json["matches"][0]["id"],
        1
    );
    assert_eq!(send(api("DELETE", "/api/notes/1")).status, 200);
    let gone = send(api("GET", "/api/notes/1"));
    assert_eq!(
        (gone.status, gone.json),
        (
            404,
            json!({"code": "not_found", "error": "there is no note 1: it may have been deleted"})
        )
    );
}

#[test]
fn a_bad_api_request_gets_its_status_and_writes_nothing() {
    let (instance, gateway, bearer) = live();
    let deep = format!(r#"{{"title": {}"#, "[".repeat(100_000));
    let cases: [(&str, &str, &[u8], u16, &str); 9] = [
        ("POST", "/api/notes", b"{\"title\": ", 400, "invalid_arguments"),
        ("POST", "/api/notes", deep.as_bytes(), 400, "invalid_arguments"),
        ("POST", "/api/notes", b"{\"title\": \"\xE5\"}", 400, "invalid_arguments"),
        ("POST", "/api/notes", b"{\"title\": []}", 400, "invalid_arguments"),
        ("POST", "/api/notes/", b"{\"title\": \"a\"}", 400, "bad_path"),
        ("POST", "/api//notes", b"{\"title\": \"a\"}", 400, "bad_path"),
        ("POST", "/api/%6Eotes", b"{\"title\": \"a\"}", 400, "bad_path"),
        ("PUT", "/api/notes", b"{\"title\": \"a\"}", 404, "unknown_route"),
        ("GET", "/api/notes/seven", b"", 400, "invalid_arguments"),
    ];
    for (method, path, body, status, code) in cases {
        let answer =
            send(gateway.request(method, path).bearer_auth(bearer.expose()).body(body.to_vec()));
        assert_eq!(
            (answer.status, &answer.json["code"]),
            (status, &json!(code)),
            "{method} {path}"
        );
    }
    assert_eq!(instance.run("notes_search", json!({})), json!({"matches": []}));
}

#[test]
fn a_body_may_reach_the_limit_and_no_further() {
    let (_instance, gateway, bearer) = live();
    for (path, body) in [("/mcp", rpc("ping", json!({}))), ("/api/notes", json!({"title": "a"}))] {
        let status = |bytes: usize| {
            let padded = " ".repeat(bytes - body.to_string().len()) + &body.to_string();
            send(gateway.request("POST", path).bearer_auth(bearer.expose()).body(padded)).status
        };
        assert_eq!([limits::ARGUMENT_BYTES, limits::ARGUMENT_BYTES + 1].map(status), [200, 413]);
    }
}

#[test]
fn a_token_cannot_mint_tokens_whatever_its_scopes() {
    let (instance, gateway, _) = live();
    let bearer = instance.token("mighty", Scope::ALL);
    let answer =
        send(gateway.request("POST", "/api/admin/tokens").bearer_auth(bearer.expose()).body("{}"));
    assert_eq!(answer.status, 403);
    assert!(answer.json["error"].as_str().unwrap().starts_with("a token cannot mint tokens"));
    for tool in ["api_request", "admin_request"] {
        let result =
            gateway.call(&bearer, tool, json!({"method": "POST", "path": "/api/admin/tokens"}));
        assert!(
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with("a token cannot mint tokens")
        );
    }
    assert_eq!(instance.rows_for("POST /api/admin/tokens")[0].count, 3);
}
