//! OAuth at the proxy, through a gateway that verifies every query's answer. The rules are tested
//! natively, and real clients in the browser tests.

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use candid::Principal;
use neutron_oauth::{
    Client, Stamp,
    wire::{Consent, ConsentRequest},
};
use neutron_protocol::{
    Code, Digest,
    admin::Configuration,
    http::{Request, Response},
    identity::{Bearer, Scope},
};
use neutron_tests::{
    instance::{Instance, Reply},
    mcp::{Answer, Gateway, rpc, send},
    outcalls,
};
use serde_json::{Value, json};
use url::{Url, form_urlencoded::Serializer};

const VERIFIER: &str = "a-verifier-of-at-least-forty-three-characters";
const REDIRECT: &str = "https://client.example/back";

fn client() -> String {
    Client::register(json!({"redirect_uris": [REDIRECT]}).to_string().as_bytes()).unwrap().0
}

fn link(instance: &Instance, client: &str) -> String {
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Digest::of(VERIFIER).0);
    let query = [
        ("response_type", "code"),
        ("client_id", client),
        ("code_challenge", &challenge),
        ("code_challenge_method", "S256"),
    ];
    let endpoint = format!("https://{}.icp0.io/oauth/authorize", instance.proxy);
    Url::parse_with_params(&endpoint, query).unwrap().into()
}

fn code(instance: &Instance) -> String {
    code_for(instance, &[Scope::Read])
}

pub fn code_for(instance: &Instance, scopes: &[Scope]) -> String {
    let (url, scopes) = (link(instance, &client()), scopes.iter().copied().collect());
    let consent = Consent { url, scopes, apps: None, daily_budget: None, replaces: None };
    let back: String = instance.admin("oauth_allow", (consent,)).unwrap();
    Url::parse(&back).unwrap().query_pairs().next().unwrap().1.into()
}

/// Later parameters replace earlier ones.
fn form(parts: &[&[(&str, &str)]]) -> String {
    let client = client();
    let pairs = [("client_id", &*client)].into_iter().chain(parts.concat());
    Serializer::new(String::new()).extend_pairs(BTreeMap::from_iter(pairs)).finish()
}

pub fn redeeming(code: &str, changes: &[(&str, &str)]) -> String {
    let grant = ("grant_type", "authorization_code");
    form(&[&[grant, ("code", code), ("code_verifier", VERIFIER)], changes])
}

pub fn refreshing(token: &Value) -> String {
    form(&[&[("grant_type", "refresh_token"), ("refresh_token", token.as_str().unwrap())]])
}

fn post(gateway: &Gateway, endpoint: &str, body: String) -> Answer {
    send(gateway.request("POST", &format!("/oauth/{endpoint}")).body(body))
}

fn error_of(answer: Answer) -> (u16, Value) {
    (answer.status, answer.json["error"].clone())
}

/// As the update that a gateway would send. `None` if it is turned away before consensus.
pub fn update(instance: &Instance, body: String) -> Option<Value> {
    let (method, url) = ("POST".into(), "/oauth/token".into());
    let request = Request { method, url, headers: Vec::new(), body: body.into_bytes().into() };
    let (anyone, request) = (Principal::anonymous(), candid::encode_one(request).unwrap());
    let reply = instance.pic.update_call(instance.proxy, anyone, "http_request_update", request);
    let response: Response = candid::decode_one(&reply.ok()?).unwrap();
    Some(serde_json::from_slice(&response.body).unwrap())
}

#[test]
fn discovery_registration_and_strangers_secrets_cost_no_update() {
    let mut instance = Instance::start();
    let gateways = Some(vec!["https://gate.example".into()]);
    instance.admin::<()>("configure", (Configuration { gateways, ..Default::default() },)).unwrap();
    instance.upgrade(instance.proxy, "mcp");
    let gateway = Gateway::in_front_of(&mut instance);
    instance.pic.stop_canister(instance.kernel, Some(instance.owner)).unwrap();
    let version =
        || instance.pic.canister_status(instance.proxy, Some(instance.owner)).unwrap().version;
    let before = version();

    for host in ["gate.example", "icp0.io"].map(|it| format!("{}.{it}", instance.proxy)) {
        let ask = |method, path| send(gateway.request(method, path).header("host", &host));
        let (issuer, path) =
            (format!("https://{host}"), "/.well-known/oauth-protected-resource/mcp");
        assert_eq!(
            ask("POST", "/mcp").headers["www-authenticate"],
            format!(
                r#"Bearer realm="neutron", resource_metadata="{issuer}{path}", scope="read write""#
            )
        );
        let resource = ask("GET", path).json;
        assert_eq!(resource["resource"], format!("{issuer}/mcp"));
        assert_eq!(resource["authorization_servers"], json!([issuer]));
        let server = ask("GET", "/.well-known/oauth-authorization-server").json;
        assert_eq!(server["issuer"], issuer);
        assert_eq!(server["token_endpoint"], format!("{issuer}/oauth/token"));
    }
    let page = gateway.request("GET", "/oauth/authorize?state=<b>").send().unwrap().text().unwrap();
    assert!(page.contains(&format!("https://{}.gate.example/#authorize=", instance.kernel)));
    for path in ["/oauth/token", "/oauth//register", "/oauth/%74oken", "/oauth/token/", "/oauth"] {
        assert_eq!(send(gateway.request("GET", path)).status, 404, "{path}");
    }

    let register = |metadata: Value| post(&gateway, "register", metadata.to_string());
    for n in 0..100 {
        let redirect_uris = [REDIRECT, "cursor://a.b/c", "javascript:alert(1)"];
        let Answer { status, json, .. } =
            register(json!({"client_name": format!("Flood {n}"), "redirect_uris": redirect_uris}));
        assert_eq!((status, &json["redirect_uris"]), (201, &json!(redirect_uris[..2])));
    }
    for (metadata, error) in [
        (json!({"redirect_uris": ["http://client.example/"]}), "invalid_redirect_uri"),
        (json!({"client_name": "Nowhere"}), "invalid_redirect_uri"),
        (json!({"redirect_uris": REDIRECT}), "invalid_client_metadata"),
        (json!({"redirect_uris": vec![REDIRECT; 100]}), "invalid_client_metadata"),
    ] {
        assert_eq!(error_of(register(metadata)), (400, json!(error)));
    }
    let padded = |bytes: usize| {
        let metadata = json!({"redirect_uris": [REDIRECT]}).to_string();
        post(&gateway, "register", " ".repeat(bytes - metadata.len()) + &metadata).status
    };
    assert_eq!([16_384, 16_385].map(padded), [201, 400]);

    let old = Stamp { sign_in: 1, made_at_ms: 0 }.secret("code", [0; 32]);
    for (body, error) in [
        (redeeming(old.expose(), &[]), "invalid_grant"),
        (refreshing(&json!("nonsense")), "invalid_grant"),
        (redeeming("a", &[("grant_type", "password")]), "unsupported_grant_type"),
        (redeeming("a", &[("code_verifier", "")]), "invalid_request"),
        (redeeming("a", &[]) + "&code=b", "invalid_request"),
        (redeeming(&"a".repeat(32 * 1024), &[]), "invalid_request"),
    ] {
        assert_eq!(error_of(post(&gateway, "token", body.clone())), (400, json!(error)));
        assert_eq!(update(&instance, body), None, "nor by skipping the gateway");
    }
    assert_eq!(post(&gateway, "revoke", form(&[&[("token", old.expose())]])).status, 200);
    assert_eq!(version(), before);
}

#[test]
fn a_code_becomes_tokens_that_refresh_until_they_are_revoked() {
    let mut instance = Instance::start();
    let gateway = Gateway::in_front_of(&mut instance);
    let ping = |token: &Value| {
        let bearer = Bearer::presented(token.as_str().unwrap());
        send(gateway.post_mcp(&bearer).json(&rpc("ping", json!({})))).status
    };
    let token = |body| post(&gateway, "token", body);
    let invalid_grant = (400, json!("invalid_grant"));

    let wrong = VERIFIER.to_uppercase();
    assert_eq!(
        error_of(token(redeeming(&code(&instance), &[("code_verifier", &wrong)]))),
        invalid_grant
    );
    let code = code(&instance);
    let elsewhere = redeeming(&code, &[("resource", "https://other.example/mcp")]);
    assert_eq!(error_of(token(elsewhere)), (400, json!("invalid_target")));
    assert_eq!(ping(&json!(code)), 401);

    let first = token(redeeming(&code, &[])).json;
    assert_eq!((&first["scope"], &first["expires_in"]), (&json!("read"), &json!(3600)));
    assert_eq!(error_of(token(redeeming(&code, &[]))), invalid_grant);
    let [second, third] = [(); 2].map(|()| token(refreshing(&first["refresh_token"])).json);
    assert_eq!([&first, &second, &third].map(|it| ping(&it["access_token"])), [200; 3]);
    assert_eq!(ping(&third["refresh_token"]), 401);

    for canister in [instance.kernel, instance.proxy] {
        let memory = instance.pic.get_stable_memory(canister);
        let memory = String::from_utf8_lossy(&memory);
        let held = Bearer::presented(third["refresh_token"].as_str().unwrap()).digest();
        assert!(memory.contains(&held.to_string()) && !memory.contains(&code[..20]));
    }

    let revocation = form(&[&[("token", second["refresh_token"].as_str().unwrap())]]);
    assert_eq!(post(&gateway, "revoke", revocation).status, 200);
    assert_eq!(ping(&third["access_token"]), 401);
    assert_eq!(error_of(token(refreshing(&third["refresh_token"]))), invalid_grant);
}

#[test]
fn secrets_that_claim_to_be_new_cost_a_bounded_sum_and_crowd_out_no_real_one() {
    let instance = Instance::start();
    let padding = "a".repeat(30_000);
    let forged = |age: u64| {
        let code = Stamp { sign_in: 1, made_at_ms: instance.now() - age }.secret("code", [0; 32]);
        update(&instance, redeeming(code.expose(), &[("padding", &padding)]))
    };
    assert_eq!(forged(61_000), None);
    let balance = instance.pic.cycle_balance(instance.proxy);
    let heard = Vec::from_iter((0..200).map_while(|_| forged(0)));
    let cost = balance - instance.pic.cycle_balance(instance.proxy);
    assert!(heard.iter().all(|answer| answer["error"] == "invalid_grant"));
    assert!((9_000_000_000..11_000_000_000).contains(&cost), "{cost} for {}", heard.len());

    let tokens = update(&instance, redeeming(&code(&instance), &[])).unwrap();
    let bearer = Bearer::presented(tokens["access_token"].as_str().unwrap());
    let ping = || instance.submit_mcp(&bearer, &rpc("ping", json!({})));
    instance.assert_lasts(Duration::from_secs(3600), || ping().is_ok());
    assert!(
        update(&instance, refreshing(&tokens["refresh_token"])).unwrap()["access_token"]
            .is_string()
    );
}

#[test]
fn a_metadata_document_that_is_huge_or_slow_grants_nothing() {
    let instance = Instance::start();
    let id = "https://client.example/client.json";
    let document = |padding: usize| {
        let document =
            json!({"client_id": id, "client_name": "Fetched", "redirect_uris": [REDIRECT]});
        outcalls::reply(200, " ".repeat(padding) + &document.to_string())
    };
    let review = |answer| {
        let (pic, url) = (&instance.pic, candid::encode_one(link(&instance, id)).unwrap());
        let call = pic.submit_call(instance.kernel, instance.owner, "oauth_review", url).unwrap();
        let outcall = instance.next_outcall();
        assert_eq!((&*outcall.url, outcall.max_response_bytes), (id, Some(16_384)));
        instance.answer(&outcall, answer);
        let reply: Reply<ConsentRequest> =
            candid::decode_one(&pic.await_call(call).unwrap()).unwrap();
        reply.map(|it| it.client).map_err(|no| no.code)
    };
    assert_eq!(review(document(16_384)), Err(Code::ManagementFailure));
    assert_eq!(review(outcalls::timed_out()), Err(Code::ManagementFailure));
    assert_eq!(review(document(15_000)).unwrap(), "Fetched");
}

#[test]
fn a_refresh_brings_no_new_allowance_for_pings() {
    let instance = Instance::start();
    let first = update(&instance, redeeming(&code(&instance), &[])).unwrap();
    let second = update(&instance, refreshing(&first["refresh_token"])).unwrap();
    let ping = |tokens: &Value, bytes| {
        let bearer = Bearer::presented(tokens["access_token"].as_str().unwrap());
        let sent = instance.submit_mcp(&bearer, &rpc("ping", json!({"a": "a".repeat(bytes)})));
        sent.is_ok_and(|message| instance.finish_mcp(message).0 == 200)
    };
    assert!(ping(&second, 0));
    assert_eq!((0..110).take_while(|_| ping(&first, 500_000)).count(), 100);
    assert!(!ping(&second, 0));
}
