//! The four schemes of `docs/reference/connections.md`, as that page gives them.

use hmac::{Hmac, Mac};
use neutron_broker::signature::Scheme;
use neutron_protocol::{connection::Secret, http::Request};
use serde_json::Value;
use sha2::Sha256;

/// Holds the scheme to one good request, and gives the event's id.
fn check(
    name: &str,
    secret: &str,
    headers: &[(&str, &str)],
    body: &str,
    signed_at: Option<u64>,
) -> String {
    let page = include_str!("../../../docs/reference/connections.md");
    let row = page.lines().find(|line| line.starts_with(&format!("| {name} | `{{"))).unwrap();
    let scheme: Value = row.split('`').nth(1).unwrap().parse().unwrap();
    let scheme: Scheme = serde_json::from_value(scheme).unwrap();
    let verify = |secret: &str, body: &str, left_out: &str, seconds_later: i64| {
        let headers = headers.iter().filter(|(name, _)| *name != left_out);
        let request = Request {
            method: "POST".into(),
            url: "/".into(),
            headers: headers.map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            body: body.as_bytes().to_vec().into(),
        };
        let now = signed_at.unwrap_or(1000).saturating_add_signed(seconds_later) * 1000;
        scheme.verify(&Secret::new(secret), &request, now)
    };
    assert_eq!(verify(secret, "{}", "", 0), None);
    assert_eq!(verify(&secret.replace('e', "f").replace('l', "m"), body, "", 0), None);
    headers.iter().for_each(|(name, _)| assert_eq!(verify(secret, body, name, 0), None));
    for seconds in [-301, 301] {
        assert_eq!(verify(secret, body, "", seconds).is_none(), signed_at.is_some());
    }
    verify(secret, body, "", 300).unwrap()
}

fn tag(secret: &str, signed: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    hex::encode(mac.chain_update(signed).finalize().into_bytes())
}

/// The worked example in Svix's guide to verifying by hand.
#[test]
fn svix() {
    let headers = [
        ("Svix-Id", "msg_loFOjxBNrRLzqYUf"),
        ("svix-timestamp", "1731705121"),
        ("svix-signature", "v1,b2xk v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0="),
    ];
    let (secret, body) =
        ("whsec_plJ3nmyCDGBKInavdOK15jsl", r#"{"event_type":"ping","data":{"success":true}}"#);
    assert_eq!(check("Svix", secret, &headers, body, Some(1_731_705_121)), "msg_loFOjxBNrRLzqYUf");
}

/// The worked example in GitHub's guide to validating deliveries.
#[test]
fn github() {
    let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    check(
        "GitHub",
        "It's a Secret to Everybody",
        &[("X-Hub-Signature-256", signature)],
        "Hello, World!",
        None,
    );
}

#[test]
fn stripe_names_a_retry_as_it_did_the_first_delivery() {
    let (secret, body) = ("whsec_taken_as_it_is_spelled", r#"{"id": "evt_1"}"#);
    let id = |time: u64| {
        let header = format!("t={time},v1=00,v1={},v0=00", tag(secret, &format!("{time}.{body}")));
        check("Stripe", secret, &[("Stripe-Signature", &header)], body, Some(time))
    };
    assert_eq!(id(1_700_000_000), id(1_700_003_600));
}

#[test]
fn slack() {
    let (secret, body) = ("8f742231b10e8888abcd99yyyzzz85a5", "token=x&command=%2Fweather");
    let signature = format!("v0={}", tag(secret, &format!("v0:1531420618:{body}")));
    let headers = [("X-Slack-Request-Timestamp", "1531420618"), ("X-Slack-Signature", &signature)];
    check("Slack", secret, &headers, body, Some(1_531_420_618));
}
