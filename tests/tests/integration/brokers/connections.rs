//! Signing in at a provider, and who gets the key.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use candid::Principal;
use neutron_protocol::{
    Code, Digest,
    broker::Kind::Connections,
    connection::{Connection, Flow, FlowRequest},
};
use neutron_tests::{
    instance::Reply,
    outcalls::{rejected, reply},
};
use pocket_ic::common::rest::{CanisterHttpReplication, CanisterHttpResponse};
use serde_json::{Value, json};
use url::Url;

use super::{
    internet::reply_with,
    rig::{KEY, Pending, Rig, code},
};
use crate::{SECOND, person};

const GRANTED: &str = "sk-or-v1-5b1f0c7e9a3d48f2b6c4";
const CODE: &str = "code-8d41c07be2f9";

fn granting() -> CanisterHttpResponse {
    reply(200, json!({"key": GRANTED}).to_string())
}

fn parameter(url: &str, name: &str) -> String {
    Url::parse(url).unwrap().query_pairs().find(|(key, _)| key == name).unwrap().1.into()
}

impl Rig {
    fn callback(&self) -> String {
        format!("http://{}.localhost:8000/connections/callback.html", self.kernel)
    }

    fn begin_flow(&self, app: &str, provider: &str, callback_base: &str) -> Reply<Flow> {
        let (provider, callback_base) = (provider.into(), callback_base.into());
        let request = FlowRequest {
            app: app.parse().unwrap(),
            provider,
            callback_base,
            account: None,
            client: None,
        };
        self.admin("connection_begin", (request,))
    }

    fn flow(&self) -> Flow {
        self.begin_flow("envoy", "openrouter", &self.callback()).unwrap()
    }

    fn complete(&self, signer: Principal, flow: &Flow) -> Pending<'_, Reply<Connection>> {
        self.submit_as(signer, "connection_complete", (&flow.flow_id, CODE))
    }

    pub fn acquire(&self, app: &str, provider: &str) -> Result<String, Code> {
        self.admin("connection_acquire", (self.frame(app), provider)).map_err(|no| no.code)
    }
}

#[test]
fn a_flow_is_spent_once_by_its_own_owner_and_only_the_apps_frame_gets_the_key() {
    let rig = Rig::start();
    rig.admin::<()>("owner_add", (person(1),)).unwrap();
    assert_eq!(rig.acquire("envoy", "openrouter"), Err(Code::NotConnected));
    let flow = rig.flow();
    let url = &flow.authorization_url;
    assert!(url.starts_with("https://openrouter.ai/auth?"), "{url}");
    assert_eq!(parameter(url, "callback_url"), format!("{}?flow={}", rig.callback(), flow.flow_id));
    assert_eq!(code(rig.complete(person(1), &flow).finish()), Code::NotFound);

    let pending = rig.complete(rig.owner, &flow);
    let request = rig.next_outcall();
    assert_eq!(
        (request.url.as_str(), &request.replication),
        ("https://openrouter.ai/api/v1/auth/keys", &CanisterHttpReplication::NonReplicated)
    );
    let sent: Value = serde_json::from_slice(&request.body).unwrap();
    let verifier = sent["code_verifier"].as_str().unwrap();
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Digest::of(verifier).0);
    assert_eq!((sent["code"].as_str(), challenge), (Some(CODE), parameter(url, "code_challenge")));
    assert!(!format!("{flow:?}").contains(verifier));
    assert_eq!(code(rig.complete(rig.owner, &flow).finish()), Code::NotFound);
    rig.answer(&request, granting());
    let connection = pending.finish().unwrap();
    assert!(connection.key_at_ms.is_some() && !format!("{connection:?}").contains(GRANTED));
    assert_eq!(code(rig.complete(rig.owner, &flow).finish()), Code::NotFound);

    assert_eq!(rig.acquire("envoy", "openrouter"), Ok(GRANTED.into()));
    assert_eq!(rig.acquire("notes", "openrouter"), Err(Code::NotDeclared));
    // A key that only `provider_calls` uses is never given out.
    rig.connect_resend();
    assert_eq!(rig.acquire("envoy", "resend"), Err(Code::NotDeclared));
    let by_backend =
        rig.as_backend::<String>("connection_acquire", (rig.frame("envoy"), "openrouter"));
    assert!(matches!(code(by_backend), Code::Unauthenticated | Code::OwnerOnly));
    rig.switch(Connections, "openrouter", false);
    assert_eq!(rig.acquire("envoy", "openrouter"), Err(Code::Disabled));
    assert_eq!(code(rig.begin_flow("envoy", "openrouter", &rig.callback())), Code::Disabled);
    for secret in [GRANTED, KEY, CODE, verifier, &flow.flow_id] {
        rig.assert_untold(secret);
    }
}

#[test]
fn a_foreign_callback_starts_nothing_and_a_replaced_or_expired_flow_ends_nothing() {
    let rig = Rig::start();
    let own = rig.callback();
    for base in [
        "https://other.example/connections/callback.html".into(),
        own.replace(".localhost", ".localhost.other.example"),
        own.replace("http://", "http://aenvoya--"),
        own.replace("/connections", "@other.example/connections"),
        own.replace("connections/callback", "app/envoy/background"),
        format!("{own}?next=https://other.example"),
    ] {
        assert_eq!(
            code(rig.begin_flow("envoy", "openrouter", &base)),
            Code::InvalidArguments,
            "{base}"
        );
    }
    assert_eq!(code(rig.begin_flow("notes", "openrouter", &own)), Code::NotDeclared);
    assert_eq!(code(rig.begin_flow("envoy", "resend", &own)), Code::Unsupported);

    let (replaced, flow) = (rig.flow(), rig.flow());
    assert_ne!(replaced.flow_id, flow.flow_id);
    assert_eq!(code(rig.complete(rig.owner, &replaced).finish()), Code::NotFound);
    assert_eq!((flow.expires_at_ms - rig.now()).div_ceil(60_000), 10);
    rig.pass(601 * SECOND);
    assert_eq!(code(rig.complete(rig.owner, &flow).finish()), Code::NotFound);
}

#[test]
fn so_many_sign_ins_are_under_way_for_so_long() {
    let rig = Rig::start();
    let apps = ["envoy", "second", "third"];
    for app in &apps[1..] {
        let draft = rig.relay(app, &["connections"]).file("web/index.html", "");
        rig.install(&draft.with("background", json!({"path": "index.html"})));
    }
    (0..43).for_each(|number| rig.admin::<()>("owner_add", (person(number),)).unwrap());
    let begin = |number: usize| {
        let (app, provider) = (apps[number % 3].parse().unwrap(), "openrouter".into());
        let request = FlowRequest {
            app,
            provider,
            callback_base: rig.callback(),
            account: None,
            client: None,
        };
        let flow = rig.update::<Flow>(person((number / 3) as u8), "connection_begin", (request,));
        flow.err().map(|refusal| refusal.code)
    };
    (0..128).for_each(|number| assert_eq!(begin(number), None));
    rig.assert_lasts(600 * SECOND, || begin(128) == Some(Code::LimitReached));
}

#[test]
fn a_failed_exchange_spends_the_flow_and_stores_nothing() {
    let rig = Rig::start();
    for (response, expected) in [
        (reply(403, json!({"key": GRANTED}).to_string()), Code::ExchangeFailed),
        (reply(200, format!("<html>{GRANTED}")), Code::ExchangeFailed),
        (reply_with(302, ("location", "https://other.example/"), ""), Code::Redirected),
        (rejected(1, GRANTED), Code::OutcomeUnknown),
    ] {
        let flow = rig.flow();
        let pending = rig.complete(rig.owner, &flow);
        rig.answer(&rig.next_outcall(), response);
        let refusal = pending.finish().unwrap_err();
        assert!(refusal.code == expected && !refusal.message.contains(GRANTED), "{refusal:?}");
        assert_eq!(code(rig.complete(rig.owner, &flow).finish()), Code::NotFound);
    }
    assert_eq!(rig.acquire("envoy", "openrouter"), Err(Code::NotConnected));
    rig.assert_untold(GRANTED);
}

#[test]
fn a_key_that_arrives_after_its_authority_has_gone_is_dropped() {
    let rig = Rig::start();
    let interrupted_by = |signer, meanwhile: &dyn Fn()| {
        let (provider, callback_base) = ("openrouter".into(), rig.callback());
        let request = FlowRequest {
            app: "envoy".parse().unwrap(),
            provider,
            callback_base,
            account: None,
            client: None,
        };
        let flow = rig.update(signer, "connection_begin", (request,)).unwrap();
        let pending = rig.complete(signer, &flow);
        let request = rig.next_outcall();
        meanwhile();
        rig.answer(&request, granting());
        let ending = code(pending.finish());
        assert_eq!(rig.acquire("envoy", "openrouter"), Err(Code::NotConnected));
        ending
    };
    rig.admin::<()>("owner_add", (person(1),)).unwrap();
    let dismiss = || rig.admin::<()>("owner_remove", (person(1),)).unwrap();
    assert_eq!(interrupted_by(person(1), &dismiss), Code::Unauthenticated);
    let flick = || rig.switch_off_and_on(Connections, "openrouter");
    assert_eq!(interrupted_by(rig.owner, &flick), Code::RevokedAfterDispatch);

    let earlier = std::cell::OnceCell::new();
    let reinstall = || {
        earlier.set(rig.flow()).unwrap();
        rig.reinstall_envoy();
    };
    assert_eq!(interrupted_by(rig.owner, &reinstall), Code::RevokedAfterDispatch);
    assert_eq!(code(rig.complete(rig.owner, earlier.get().unwrap()).finish()), Code::NotFound);
}
