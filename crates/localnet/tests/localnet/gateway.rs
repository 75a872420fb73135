//! The HTTP gateway. Sections are those of the HTTP Gateway Protocol Specification.

use base64::prelude::{BASE64_STANDARD, Engine};
use candid::{CandidType, Principal};
use ic_certification::{labeled, leaf};
use localnet::Network;
use reqwest::{Method, RequestBuilder};
use sha2::{Digest, Sha256};

use crate::support::escaped;
use crate::support::live::*;

#[derive(CandidType, Default)]
struct HttpResponse {
    status_code: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    upgrade: Option<bool>,
}

fn response(status_code: u16, headers: &[(&str, &str)], body: &str) -> HttpResponse {
    let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    HttpResponse { status_code, headers, body: body.into(), upgrade: None }
}

/// An entry point that always gives one response.
fn answering(export: &str, response: HttpResponse) -> String {
    let bytes = candid::encode_one(response).unwrap();
    let (data, size, id) = (escaped(&bytes), bytes.len(), export.replace(' ', "_"));
    format!(
        r#"(data ${id} "{data}")
           (func (export "canister_{export}")
             (call $bump)
             (memory.init ${id} (global.get $arg) (i32.const 0) (i32.const {size}))
             (call $reply_with (global.get $arg) (i32.const {size})))"#
    )
}

/// A canister that upgrades every request to an update, and answers that with `response`.
fn upgrading(response: HttpResponse) -> String {
    let upgrade = HttpResponse { status_code: 200, upgrade: Some(true), ..Default::default() };
    answering("query http_request", upgrade) + &answering("update http_request_update", response)
}

async fn serving(body: &str) -> (Network, Principal) {
    let network = network().await;
    let canister = deploy(&agent(network.port()).await, body).await;
    (network, canister)
}

fn request(network: &Network, method: Method, host: &str, path: &str) -> RequestBuilder {
    http().request(method, url(network.port()) + path).header("host", host)
}

async fn status(network: &Network, host: &str, path: &str) -> u16 {
    request(network, Method::GET, host, path).send().await.unwrap().status().as_u16()
}

/// Canister ID Resolution.
#[tokio::test]
async fn hosts_and_the_query_parameter_name_the_canister() {
    let (network, id) = serving(&upgrading(response(201, &[], ""))).await;
    let missing = Principal::from_slice(&[1; 10]);
    for (host, path, expected) in [
        (format!("{id}.localhost:8000"), "/".into(), 201),
        (format!("my--app--{id}.localhost"), "/api/notes".into(), 201),
        (format!("{id}.raw.localhost"), "/api/v20".into(), 201),
        ("forged.example".into(), format!("/?a=b&canisterId={id}"), 201),
        (format!("{id}.localhost"), "/api/v2/status".into(), 200),
        (format!("{id}.localhost"), "/api/v3/anything".into(), 404),
        (format!("{missing}.localhost"), "/".into(), 404),
        (format!("x.{id}.localhost"), "/".into(), 400),
        (format!("{id}.localhost"), "/?canisterId=nonsense".into(), 201),
        ("localhost".into(), "/?canisterId=nonsense".into(), 400),
    ] {
        assert_eq!(status(&network, &host, &path).await, expected, "{host}{path}");
    }
}

#[tokio::test]
async fn the_bare_host_can_be_given_to_a_canister() {
    let (network, id) = serving(&upgrading(response(201, &[], ""))).await;
    assert_eq!(status(&network, "127.0.0.1", "/").await, 400);
    network.give_bare_host_to(id);
    assert_eq!(status(&network, "127.0.0.1", "/").await, 201);
    let other = format!("/?canisterId={}", Principal::from_slice(&[1; 10]));
    assert_eq!(status(&network, "127.0.0.1", &other).await, 404);
}

/// Upgrade to Update Calls: the update runs once, and its response comes back with our headers.
#[tokio::test]
async fn an_upgraded_request_changes_state() {
    let (network, id) =
        serving(&upgrading(response(200, &[("x-own", "1"), ("x-ic-node-id", "2")], "done"))).await;
    let answer =
        request(&network, Method::POST, &format!("{id}.localhost"), "/").send().await.unwrap();
    let headers = answer.headers().clone();
    assert_eq!(answer.text().await.unwrap(), "done");
    assert_eq!(headers["x-own"], "1");
    assert_eq!(headers["x-ic-canister-id"], id.to_text());
    assert_eq!(headers["access-control-allow-origin"], "*");
    assert!(!headers.contains_key("x-ic-node-id"));
    assert_eq!(query(&agent(network.port()).await, id, "count").await.unwrap(), 1);
}

/// Response Verification: a query's response must be the certified one, except on a raw host.
#[tokio::test]
async fn query_responses_are_verified() {
    let tree = labeled("http_assets", labeled("/", leaf(Sha256::digest("true").to_vec())));
    let certifying = format!(
        r#"(data (i32.const 512) "{}")
           (func (export "canister_init")
             (call $certified_data_set (i32.const 512) (i32.const 32)))"#,
        escaped(&tree.digest())
    ) + r#"(func (export "canister_query certificate")
             (call $data_certificate_copy (global.get $arg) (i32.const 0)
               (call $data_certificate_size))
             (call $reply_with (global.get $arg) (call $data_certificate_size)))
           (func (export "canister_update store")
             (i32.store (i32.const 256) (call $msg_arg_data_size)) (call $load_arg) drop drop
               (call $msg_reply))
           (func (export "canister_query http_request")
             (call $reply_with (global.get $arg) (i32.load (i32.const 256))))"#;
    let (network, id) = serving(&certifying).await;
    let agent = agent(network.port()).await;
    let certificate = BASE64_STANDARD.encode(agent.query(&id, "certificate").await.unwrap());
    let witness = BASE64_STANDARD.encode(serde_cbor::to_vec(&tree).unwrap());
    let header = format!("certificate=:{certificate}:, tree=:{witness}:");

    let proof = [("IC-Certificate", &*header)];
    for (headers, body, expected) in
        [(&proof[..], "true", 200), (&proof, "false", 503), (&[], "true", 503)]
    {
        let stored = candid::encode_one(response(200, headers, body)).unwrap();
        agent.update(&id, "store").with_arg(stored).await.unwrap();
        assert_eq!(status(&network, &format!("{id}.localhost"), "/").await, expected, "{body}");
        assert_eq!(status(&network, "localhost", &format!("/?canisterId={id}")).await, expected);
        assert_eq!(status(&network, &format!("{id}.raw.localhost"), "/").await, 200);
    }
}

/// Not in the specification: the production gateway's statuses for traps, size and bad headers.
#[tokio::test]
async fn failures_have_the_gateway_statuses() {
    let (network, id) =
        serving(r#"(func (export "canister_query http_request") unreachable)"#).await;
    let host = format!("{id}.localhost");
    let send = async |request: RequestBuilder| request.send().await.unwrap().status();
    let post = || request(&network, Method::POST, &host, "/");
    assert_eq!(send(post()).await, 503);
    assert_eq!(send(post().header("x-name", "é".as_bytes())).await, 400);
    assert_eq!(send(post().body(vec![0; 2 << 20])).await, 413);
    assert_eq!(send(post().body(vec![0; 10_000_001])).await, 413);
}

/// Not in the specification: a canister answers its preflights until it answers one badly.
#[tokio::test]
async fn preflights_reach_a_canister_that_answers_them_validly() {
    let allow = [("access-control-allow-headers", "authorization")];
    for (body, allows_authorization, times_asked) in [("", true, 2), ("not empty", false, 1)] {
        let (network, id) = serving(&upgrading(response(200, &allow, body))).await;
        for _ in 0..2 {
            let answer = request(&network, Method::OPTIONS, &format!("{id}.localhost"), "/")
                .send()
                .await
                .unwrap();
            let header = |name: &str| answer.headers()[name].to_str().unwrap();
            assert_eq!(
                header("access-control-allow-headers").contains("authorization"),
                allows_authorization
            );
            assert!(header("access-control-allow-methods").contains("PATCH"));
        }
        assert_eq!(query(&agent(network.port()).await, id, "count").await.unwrap(), times_asked);
    }
}
