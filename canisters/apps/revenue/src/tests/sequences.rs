//! Editing a running sequence, and restarting one that has stopped.

use super::*;

fn steps(texts: &[&str]) -> Value {
    let step = |text: &&str| match *text {
        "first" => json!({"subject": "For {{company}}", "body_text": "Hi {{first_name}}"}),
        "second" => json!({"subject": "Again", "body_text": "Still there?"}),
        text => json!({"subject": text, "body_text": text}),
    };
    json!({"id": "c", "steps": Vec::from_iter(texts.iter().map(step))})
}

/// Saves them, and gives the counts that were foreseen and are not zero.
fn edit(texts: &[&str]) -> Value {
    let mut effect = ok("campaigns.sequence_preview", steps(texts));
    effect.as_object_mut().unwrap().retain(|name, count| *count != 0 && name != "in_sequence");
    ok("campaigns.sequence_put", steps(texts));
    effect
}

fn history(person: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", text(&it["subject"]), text(&it["status"]));
    letters_to(person).iter().map(line).collect()
}

#[test]
fn a_step_added_after_someone_finished_reaches_them() {
    start();
    let ann = contacted("ann");
    pass(3);
    send(&letters_to(&ann)[1]["id"]);
    pass(30);
    assert_eq!(edit(&["first", "second", "third"]), json!({"resumed": 1, "due_now": 1}));
    assert_eq!(history(&ann), ["For Acme sent", "Again sent", "third queued"]);
}

#[test]
fn removing_a_step_neither_strands_nor_repeats() {
    start();
    let ann = contacted("ann");
    pass(3);
    let (bob, bobs) = enrolled("bob");
    for id in [&letters_to(&ann)[1]["id"], &bobs] {
        wired("sends.approve", json!({"id": id}));
    }
    assert_eq!(
        edit(&["second"]),
        json!({"rescheduled": 1, "due_now": 1, "withdrawn": 1, "approvals_lost": 1})
    );
    assert_eq!(history(&ann), ["For Acme sent", "Again approved"]);
    assert_eq!(history(&bob), ["For Acme withdrawn", "Again queued"]);

    // Typed in again, it is still the letter that Ann has had.
    ok("sends.reject", json!({"id": letters_to(&ann)[1]["id"]}));
    edit(&["first", "second"]);
    ok("people.restart", json!({"id": ann}));
    assert_eq!(history(&ann), ["For Acme sent", "Again queued"]);
}

#[test]
fn a_stopped_sequence_restarts_unless_they_opted_out() {
    start();
    let (ann, letter) = enrolled("ann");
    wired("sends.approve", json!({"id": letter}));
    refused(&agent(), "people.restart", json!({"id": ann}), Code::Refused, "no stopped sequence");
    ok("sends.reject", json!({"id": letter}));
    ok("people.restart", json!({"id": ann}));
    assert_eq!(history(&ann), ["For Acme queued"]);

    ok("sends.reject", json!({"id": letter}));
    ok("suppressions.add", json!({"value": "ann@lead.example"}));
    refused(&owner(), "people.restart", json!({"id": ann}), Code::Refused, "do-not-contact");
    refused(&owner(), "sends.retry", json!({"id": letter}), Code::Refused, "do-not-contact");
}
