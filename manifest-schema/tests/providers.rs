//! Neutron's own kinds: `provider_calls` and `webhooks`.

mod common;

use common::{mailer, only_fault, parse, with};
use neutron_manifest::Grant;
use serde_json::{Value, json};

const ENDPOINT: &str = "/capabilities/provider_calls/endpoints/0";
const ROUTE: &str = "/capabilities/webhooks/routes/0";

fn changed(item: &str, member: &str, value: Value) -> Value {
    with(mailer(), &format!("{item}/{member}"), value)
}

#[test]
fn they_come_last_and_say_what_they_allow() {
    let plan = parse(&mailer()).plan();
    assert_eq!(plan.entry_ids().collect::<Vec<_>>(), ["randomness", "provider_calls", "webhooks"]);
    assert_eq!(
        plan.describe()[1..],
        [
            "Uses your resend account without seeing its key, at /emails and below (GET and POST): up to 2,000 calls a day, with requests of up to 64 KiB and replies of up to 4 KiB. It may set the header content-type. The app says: “Sends approved letters”",
            "Receives messages that resend has signed at its address events, on your cycles: up to 3,000 messages an hour, with requests of up to 64 KiB and replies of up to 256 bytes. The app says: “Records bounces”",
        ]
    );
}

#[test]
fn a_webhook_with_no_provider_is_said_to_be_open() {
    let mut manifest = mailer();
    manifest.pointer_mut(ROUTE).unwrap().as_object_mut().unwrap().remove("provider");
    assert!(parse(&manifest).plan().describe()[2].contains("from anyone on the internet"));
}

#[test]
fn a_row_follows_authority_and_not_wording() {
    let rows = |manifest: &Value| parse(manifest).plan().registrations().unwrap();
    let before = rows(&mailer());
    assert_eq!(
        before
            .iter()
            .map(|row| (row.kind, row.resource_id.as_str(), row.grant))
            .collect::<Vec<_>>(),
        [
            ("provider_calls", "send", Grant::OwnerRuntimeGrant),
            ("randomness", "default", Grant::Declaration),
            ("webhooks", "events", Grant::Declaration),
        ]
    );
    for item in [ENDPOINT, ROUTE] {
        assert_eq!(rows(&changed(item, "purpose", json!("Other words"))), before);
        assert_ne!(rows(&changed(item, "provider", json!("not_catalogued"))), before);
        assert_ne!(rows(&changed(item, "max_request_bytes", json!(1))), before);
    }
}

#[test]
fn each_bound_is_held() {
    for (item, member, last_good, bad) in [
        (ENDPOINT, "provider", json!("ab"), json!("Resend")),
        (ENDPOINT, "purpose", json!("x".repeat(160)), json!("x".repeat(161))),
        (ENDPOINT, "path", json!("/"), json!("/emails/")),
        (ENDPOINT, "path", json!("/v1/a.b"), json!("/v1/../keys")),
        (ENDPOINT, "path", json!("/v1"), json!("//example.com")),
        (ENDPOINT, "methods/0", json!("delete"), json!("trace")),
        (ENDPOINT, "request_headers/0", json!("accept"), json!("authorization")),
        (ENDPOINT, "request_headers/0", json!("accept"), json!("cookie")),
        (ENDPOINT, "max_calls_per_day", json!(100_000), json!(100_001)),
        (ROUTE, "max_request_bytes", json!(262_144), json!(262_145)),
        (ROUTE, "max_response_bytes", json!(16_384), json!(16_385)),
        (ROUTE, "max_calls_per_hour", json!(1), json!(0)),
        (ROUTE, "handler", json!("on_event"), json!("absent")),
    ] {
        parse(&changed(item, member, last_good));
        let fault = only_fault(changed(item, member, bad).to_string());
        assert_eq!(fault.pointer, format!("{item}/{member}"));
    }
}

#[test]
fn only_the_kernel_reaches_a_webhooks_handler() {
    for function in [json!({}), json!({ "type": "internal", "expose": "apps" })] {
        let fault = only_fault(with(mailer(), "/func/on_event", function).to_string());
        assert_eq!(fault.pointer, format!("{ROUTE}/handler"));
    }
}

#[test]
fn webhooks_share_one_hourly_cap() {
    let with_second = |calls| {
        let mut manifest = mailer();
        let routes = manifest["capabilities"]["webhooks"]["routes"].as_array_mut().unwrap();
        let second = with(routes[0].clone(), "/id", json!("replies"));
        routes.push(with(second, "/max_calls_per_hour", json!(calls)));
        manifest
    };
    parse(&with_second(600));
    assert_eq!(
        only_fault(with_second(601).to_string()).message,
        "`max_calls_per_hour` adds up to 3601"
    );
}
