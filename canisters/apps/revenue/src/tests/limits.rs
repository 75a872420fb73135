//! The app's limits, each at its value and one past it.

use neutron_sdk::store::Source;

use super::*;
use crate::domain::person::Person;

/// Makes the records after the first `held` up to the `most`th, and is refused one more.
#[track_caller]
fn fill(tool: &str, held: usize, most: usize, arguments: impl Fn(usize) -> Value) {
    for number in held..most {
        testing::call(&owner(), &format!("crm.{tool}"), arguments(number)).unwrap();
    }
    refused(&owner(), tool, arguments(most), Code::LimitReached, &most.to_string());
}

#[track_caller]
fn assert_edge(tool: &str, most: usize, code: Code, words: &str, make: impl Fn(usize) -> Value) {
    refused(&owner(), tool, make(most + 1), code, words);
    wired(tool, make(most));
}

fn address(number: usize) -> String {
    format!("a{number}@mail.example")
}

#[test]
fn campaigns_and_claims() {
    start();
    fill("campaigns.create", 1, 500, |n| json!({"name": format!("c{n}")}));
    fill("claims.create", 0, 2000, |_| json!({"claim": "Fast", "proof_source": "A test"}));
}

#[test]
fn domains_fleets_and_identities() {
    start();
    assert_edge(
        "fleet.fleets_put",
        100,
        Code::LimitReached,
        "100 fleets",
        |count| json!({"fleets": Value::from_iter((0..count).map(|n| (format!("f{n}"), "Fleet")))}),
    );
    fill("domains.add", 1, 200, |n| json!({"domain": format!("d{n}.example")}));
    fill("identities.create", 1, 1000, |n| json!({"address": address(n), "display_name": "A"}));
    assert_edge(
        "campaigns.setup_put",
        50,
        Code::InvalidArguments,
        "identity_pool",
        |count| json!({"id": "c", "identity_pool": Vec::from_iter((1..=count).map(address))}),
    );
}

#[test]
fn mailboxes() {
    start();
    fill("fleet.mailbox_put", 0, 5000, |n| json!({"address": address(n)}));
}

#[test]
fn budgets_and_a_months_lines() {
    start();
    fill("budgets.put", 0, 1000, |n| {
        let vendor = format!("v{n}");
        json!({"scope_kind": "vendor", "scope_id": vendor, "monthly_cap_cents": 1, "currency": "EUR"})
    });
    fill(
        "costs.record",
        0,
        500,
        |n| json!({"vendor": format!("v{n}"), "cents": 1, "currency": "EUR"}),
    );
}

#[test]
fn one_persons_letters_and_touches() {
    start();
    let (id, _) = enrolled("ann");
    fill(
        "people.touch",
        0,
        300,
        |_| json!({"id": id, "channel": "email", "direction": "outbound"}),
    );
    fill(
        "inbox.draft_create",
        1,
        100,
        |_| json!({"person_id": id, "subject": "A", "body_text": "B"}),
    );
}

#[test]
fn a_sequence() {
    start();
    let edge = |most, words, steps: fn(usize) -> Value| {
        let arguments = |n| json!({"id": "c", "steps": steps(n)});
        assert_edge("campaigns.sequence_put", most, Code::InvalidArguments, words, arguments);
    };
    edge(10, "steps", |n| vec![json!({"subject": "A", "body_text": "B"}); n].into());
    edge(200, "subject", |n| json!([{"subject": "é".repeat(n), "body_text": "B"}]));
    edge(10_000, "body_text", |n| json!([{"subject": "A", "body_text": "é".repeat(n)}]));
    edge(30, "30 fields", |n| json!([{"subject": "A", "body_text": "{{name}}".repeat(n)}]));
    edge(365, "offset_days", |n| json!([{"subject": "A", "body_text": "B", "offset_days": n}]));
}

#[test]
fn one_call() {
    start();
    let ((id, letter), invalid) = (enrolled("ann"), Code::InvalidArguments);
    assert_edge(
        "people.verify",
        10,
        invalid,
        "person_ids",
        |n| json!({"campaign": "c", "person_ids": vec![&id; n]}),
    );
    assert_edge(
        "campaigns.enrol",
        500,
        invalid,
        "person_ids",
        |n| json!({"id": "c", "person_ids": vec![&id; n]}),
    );
    assert_edge(
        "sends.approve_many",
        200,
        invalid,
        "ids",
        |n| json!({"ids": vec![json!({"id": letter, "revision": 1}); n]}),
    );
    assert_edge("people.list", 1000, invalid, "limit", |n| json!({"limit": n}));
    assert_edge(
        "people.touch",
        30_000,
        invalid,
        "body_text",
        |n| json!({"id": id, "channel": "email", "direction": "inbound", "body_text": "é".repeat(n)}),
    );
    assert_edge(
        "suppressions.import",
        5000,
        Code::TooLarge,
        "5000",
        |n| json!({"csv": "no.example\n".repeat(n)}),
    );
}

#[test]
fn previews_that_permit_a_write() {
    start();
    let file = |n, dry_run: bool| json!({"campaign": "c", "csv": format!("email\n{}", address(n)), "dry_run": dry_run});
    for number in 0..=500 {
        testing::call(&agent(), "people_import", file(number, true)).unwrap();
    }
    refused(&agent(), "people_import", file(0, false), Code::Refused, "previewed");
    assert_eq!(ok("people_import", file(1, false))["accepted"], 1);
}

#[test]
fn a_page() {
    start();
    let rows = String::from_iter((0..2001).map(|number| address(number) + "\n"));
    import("c", &format!("email\n{rows}"));
    let mut searched = 0;
    let fruitless = Source::All.page(None, None, |_: Person| {
        searched += 1;
        None::<()>
    });
    assert_eq!((searched, fruitless.next.is_some()), (2000, true));

    let listed = |bytes: usize| {
        let quoted = "x".repeat(bytes - 2);
        Source::All.page(None, None, |_: Person| Some(&quoted)).items.len()
    };
    assert_eq!([350_000, 350_001].map(listed), [2, 1]);
}
