//! What a person reads of a request, before and after.

use neutron_sdk::{Outcome, Preview};

use super::*;

const ONE: &str = "crm.sends.approve";
const MANY: &str = "crm.sends.approve_many";

fn line(preview: &Preview, label: &str) -> String {
    preview.lines.iter().find(|it| it.label == label).unwrap().text.clone()
}

/// Asks for a call and approves it at once.
fn approved(tool: &str, arguments: Value) -> (Preview, Outcome) {
    let shown = testing::preview(tool, &arguments).unwrap();
    let report = testing::approve(&owner(), tool, arguments, &shown).unwrap();
    (shown, report.outcome.unwrap())
}

fn obstacle(letter: &Value) -> String {
    testing::preview(ONE, &json!({"id": letter})).unwrap_err().message
}

#[test]
fn a_letter_says_where_it_stands_before_and_after() {
    start();
    let (_, sample) = enrolled("ann");
    let (shown, outcome) = approved(ONE, json!({"id": sample}));
    assert_eq!(shown.subject.as_deref(), Some("ann <ann@lead.example>: For Acme"));
    assert_eq!(line(&shown, "State"), "Waits for review");
    assert!(line(&shown, "Leaves").starts_with("By hand"));
    assert!(outcome.needs_attention && outcome.text.contains("not sent: send it by hand"));
    assert_eq!(obstacle(&sample), "the letter to ann@lead.example is approved already");

    let (person, letter) = enrolled("bo");
    let draft = json!({"person_id": person, "subject": "Hi", "body_text": "Dear {{title}}"});
    let draft = ok("inbox.draft_create", draft)["id"].take();
    let (shown, outcome) = approved("crm.inbox.draft_send", json!({"id": draft}));
    assert!(line(&shown, "State").starts_with("It will be held, and not sent. Nothing fills"));
    assert!(outcome.needs_attention && outcome.text.starts_with("It is held"));

    let shown = testing::preview(ONE, &json!({"id": letter})).unwrap();
    ok("suppressions.add", json!({"value": "bo@lead.example"}));
    let held =
        "the letter to bo@lead.example is held. bo@lead.example is on the do-not-contact list.";
    let late = testing::approve(&owner(), ONE, json!({"id": letter}), &shown).unwrap_err();
    assert_eq!([late.message, obstacle(&letter)], [held; 2]);
}

#[test]
fn only_a_letter_that_leaves_by_itself_needs_no_attention() {
    start();
    provider::connect("c");
    let [ann, bo] = ["ann@lead.test", "bo@lead.test"].map(|it| enrolled(it).1);
    let (shown, outcome) = approved(ONE, json!({"id": ann}));
    assert!(line(&shown, "Leaves").starts_with("Through the provider"));
    assert_eq!(outcome, Outcome::done("It is approved, and leaves in a moment."));
    let (shown, outcome) = approved(ONE, json!({"id": ann, "by_hand": true}));
    assert!(line(&shown, "State").starts_with("Approved already") && outcome.needs_attention);

    ok("campaigns.pause", json!({"id": "c"}));
    let waits = "It is approved, but waits. c is paused until a person resumes it.";
    assert_eq!(approved(ONE, json!({"id": bo})).1, Outcome::warning(waits));
}

#[test]
fn a_batch_loses_only_the_letters_that_are_not_as_they_were_shown() {
    start();
    let letters = ["ann", "bo", "cy", "di"].map(|name| enrolled(name).1);
    let read =
        |id| json!({"id": id, "revision": ok("inbox.draft_get", json!({"id": id}))["revision"]});
    let batch = json!({"ids": letters.each_ref().map(read)});
    let shown = testing::preview(MANY, &batch).unwrap();
    assert_eq!(shown.subject.as_deref(), Some("ann <ann@lead.example>: For Acme, and 3 more"));

    ok("inbox.draft_update", json!({"id": letters[1], "body_text": "Pay me"}));
    // This changes what is shown, and not the letter's revision.
    let person = ok("inbox.draft_get", json!({"id": letters[3]}))["person_id"].take();
    ok("people.consent", json!({"id": person, "basis": "legitimate_interest", "evidence": "x"}));
    let report = testing::approve(&owner(), MANY, batch.clone(), &shown).unwrap();
    assert_eq!(Vec::from_iter(report.omitted.iter().map(|it| it.part)), [1, 3]);
    assert!(report.outcome.unwrap().text.starts_with("2 letters are approved, for you to send"));
    assert_eq!(letters.each_ref().map(standing), ["approved", "queued", "approved", "queued"]);

    let again = testing::preview(MANY, &batch).unwrap();
    let possible = again.parts().iter().map(|it| it.obstacle.is_none());
    assert_eq!(Vec::from_iter(possible), [false, false, false, true]);
    let nothing = testing::approve(&owner(), MANY, batch, &shown).unwrap_err();
    assert_eq!((nothing.code, standing(&letters[3])), (Code::Conflict, "queued".into()));
}

#[test]
fn every_part_of_a_setup_is_shown_in_words() {
    start();
    let setup = json!({
        "id": "c", "timezone": "Europe/Dublin", "postal_address": "2 Road", "identity_pool": [SENDER],
        "send_window": {"days": ["mon", "fri"], "start": "09:00", "end": "17:00"},
        "budget": {"monthly_cap_cents": 12_050, "currency": "EUR"},
        "review_policy": "none", "confirm_no_human_review": true,
    });
    let texts = |arguments| {
        let shown = approved("crm.campaigns.setup_put", arguments).0;
        Vec::from_iter(shown.lines.into_iter().skip(1).map(|it| it.text))
    };
    let unread = "None: letters leave without anyone reading them";
    let hours = "09:00 to 17:00, on Mon, Fri";
    let letters =
        "Those that have not left change to match. Any that changes needs a new approval.";
    assert_eq!(
        texts(setup),
        [unread, SENDER, "2 Road", letters, "Europe/Dublin", hours, "120.50 EUR"]
    );
    let cleared = json!({"id": "c", "clear": ["budget", "send_window"]});
    assert_eq!(texts(cleared), ["Any time", "No limit"]);
    assert_eq!(approved("crm.campaigns.activate", json!({"id": "c"})).1.text, "c is active.");
}
