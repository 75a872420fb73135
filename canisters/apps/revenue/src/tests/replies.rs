use super::*;

fn reply(person: &Value, text: &str) -> Value {
    ok(
        "people.touch",
        json!({"id": person, "channel": "email", "direction": "inbound", "body_text": text}),
    )
}

fn correct(turn: &Value, label: &str) -> Value {
    ok("inbox.touch_label", json!({"id": turn["touch_id"], "label": label}))
}

fn moved(recorded: &Value) -> Vec<&str> {
    recorded["moved"].as_array().unwrap().iter().map(|it| it["what"].as_str().unwrap()).collect()
}

#[test]
fn a_correction_adds_its_effects_and_undoes_none() {
    start();
    let person = contacted("ann");
    pass(3);
    let turn = reply(&person, "Hm.");
    assert_eq!([&turn["label"], &turn["state"]], ["TO_TRIAGE", "CONTACTED"]);
    assert_eq!(letters_to(&person)[1]["status"], "rejected");
    refused(
        &agent(),
        "inbox.touch_label",
        json!({"id": turn["touch_id"], "label": "TO_TRIAGE"}),
        Code::Refused,
        "never a correction",
    );

    assert_eq!(moved(&correct(&turn, "INTERESTED")), ["state", "deal"]);
    assert_eq!(moved(&correct(&turn, "UNSUBSCRIBE")), ["suppressed"]);
    let last = correct(&turn, "OUT_OF_OFFICE");
    assert!(moved(&last).is_empty() && last["state"] == "QUALIFIED");
    assert_eq!(
        ok("campaigns.overview", json!({"id": "c"}))["replies"],
        json!({"OUT_OF_OFFICE": 1})
    );
    assert_eq!(
        ok("campaigns.overview", json!({"id": "c", "since": "2027-01-08"}))["replies"],
        json!({})
    );
    refused(
        &agent(),
        "inbox.draft_create",
        json!({"person_id": person, "body_text": "But"}),
        Code::Refused,
        "suppressed",
    );
}

#[test]
fn an_automatic_reply_delays_the_sequence_even_when_it_was_first_in_doubt() {
    start();
    let [ann, bob, cy] = ["ann", "bob", "cy"].map(contacted);
    assert!(moved(&reply(&ann, "I am out of the office until Monday.")).is_empty());
    assert_eq!(moved(&correct(&reply(&bob, "Hm."), "OUT_OF_OFFICE")), ["in_sequence"]);
    let first = reply(&cy, "Hm.");
    reply(&cy, "Hm?!");
    correct(&first, "OUT_OF_OFFICE");
    let letters = || [&ann, &bob, &cy].map(|person| letters_to(person).len());
    pass(6);
    assert_eq!(letters(), [1, 1, 1]);
    pass(1);
    assert_eq!(letters(), [2, 2, 1]);
}

#[test]
fn a_thread_is_unanswered_until_an_answer_has_left() {
    start();
    let person = contacted("ann");
    reply(
        &person,
        "Hi,\nHow much does it cost?\n\n> To hear no more from us, reply \"unsubscribe\".",
    );
    reply(&person, "I am out of the office until Monday.");
    let unanswered = || ok("inbox.list", json!({"unanswered": true}));
    assert_eq!(unanswered()["threads"][0]["first_line"], "How much does it cost?");
    let draft = ok("inbox.draft_create", json!({"person_id": person, "body_text": "Little."}));
    assert_eq!(draft["subject"], "Re: For Acme");
    assert_eq!(unanswered()["unanswered"], json!({"QUESTION": 1}));
    send(&draft["id"]);
    assert_eq!(unanswered(), json!({"threads": [], "unanswered": {}}));
}

#[test]
fn deals_and_people_only_move_forward() {
    start();
    let id = contacted("ann");
    refused(
        &agent(),
        "people.state",
        json!({"id": id, "to": "FOUND", "reason": "Oops"}),
        Code::Refused,
        "forward",
    );
    ok("people.state", json!({"id": id, "to": "QUALIFIED", "reason": "A call"}));
    refused(
        &agent(),
        "deals.advance",
        json!({"id": id, "value_cents": 5}),
        Code::InvalidArguments,
        "currency",
    );
    assert_eq!(ok("deals.advance", json!({"id": id}))["state"], "MEETING");
    refused(
        &agent(),
        "deals.advance",
        json!({"id": id, "state": "MEETING"}),
        Code::Refused,
        "sideways",
    );
    ok("deals.advance", json!({"id": id, "state": "WON", "value_cents": 5, "currency": "DKK"}));
    refused(&agent(), "deals.advance", json!({"id": id, "state": "LOST"}), Code::Refused, "final");
    let won = json!({"WON": 1});
    assert_eq!(
        ok("campaigns.pipeline", json!({"id": "c"})),
        json!({"people": won, "prospects": won, "deals": won})
    );
}

#[test]
fn a_hard_bounce_outranks_any_later_check() {
    start();
    let id = contacted("ann");
    assert!(moved(&ok("people.bounce", json!({"id": id, "hard": false}))).is_empty());
    assert_eq!(
        moved(&ok("people.bounce", json!({"id": id}))),
        ["verdict", "in_sequence", "suppressed"]
    );
    assert_eq!(ok("people_resolve_email", json!({"person_id": id}))["verdict"], "INVALID");
}
