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
    assert_eq!(letters_to(&person)[1]["status"], "withdrawn");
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
    assert!(moved(&reply(&ann, AWAY)).is_empty());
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
    reply(&person, AWAY);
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
    ok("deals.update", json!({"id": id, "value_cents": 500}));
    assert_eq!(ok("campaigns.overview", json!({"id": "c"}))["won_cents"], json!({"DKK": 500}));
    assert_eq!(
        ok("people.get", json!({"id": id}))["stopped"]["reason"],
        "they were moved to QUALIFIED"
    );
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

#[test]
fn the_next_step_waits_for_the_day_of_return() {
    start();
    let ann = contacted("ann");
    let away = reply(
        &ann,
        "Auto-Submitted: auto-replied\nSubject: Away\n\nI am on leave until 1 March 2027.",
    );
    assert_eq!(away["label"], "OUT_OF_OFFICE");
    pass(55);
    assert_eq!(letters_to(&ann).len(), 1);
    pass(1);
    assert_eq!(letters_to(&ann).len(), 2);
}

#[test]
fn a_referral_that_was_an_absence_lets_the_sequence_go_on() {
    start();
    let ann = contacted("ann");
    let turn = correct(&reply(&ann, "Hm."), "REFERRAL");
    assert_eq!(moved(&correct(&turn, "OUT_OF_OFFICE")), ["in_sequence"]);
    pass(7);
    assert_eq!(letters_to(&ann)[1]["status"], "queued");
}

#[test]
fn our_own_words_under_an_unknown_heading_are_no_reply_and_an_opt_out_needs_no_answer() {
    start();
    let ann = contacted("ann");
    let words = "Sounds great, let's talk next week about a count with our scanner.";
    send(
        &ok("inbox.draft_create", json!({"person_id": ann, "subject": "Hi", "body_text": words}))["id"],
    );
    assert_eq!(reply(&ann, &format!("Hm.\n\n~ Sales kirjoitti ~\n{words}"))["label"], "TO_TRIAGE");
    reply(&ann, "Please take me off your list.");
    assert_eq!(ok("inbox.list", json!({"unanswered": true}))["threads"], json!([]));
}

#[test]
fn a_reply_in_triage_stops_their_other_campaigns_until_it_is_read() {
    start();
    activate("other");
    let ann = contacted("ann");
    import("other", "email,first name,company,country\nann@lead.example,Ann,Acme,IE");
    ok("people.verify", json!({"campaign": "other"}));
    ok("campaigns.enrol", json!({"id": "other"}));
    let letter = wired("sends.approve", json!({"id": 2}))["id"].take();

    let turn = reply(&ann, "Make this the last one.");
    assert_eq!([text(&turn["label"]), &standing(&letter)], ["TO_TRIAGE", "withdrawn"]);
    activate("later");
    import("later", "email,first name,company,country\nann@lead.example,Ann,Acme,IE");
    assert_eq!(ok("campaigns.enrol", json!({"id": "later"}))["letters"], json!({}));
    correct(&turn, "NOT_NOW");
    assert_eq!([standing(&letter), standing(&json!(3))], ["approved", "address_unverified"]);
    correct(&turn, "UNSUBSCRIBE");
    assert_eq!(standing(&letter), "suppressed");
}

#[test]
fn a_subject_alone_from_a_tagged_address_opts_out() {
    start();
    let ann = contacted("ann");
    ok("inbox.receive", json!({"from": "ann+shop@lead.example", "subject": "unsubscribe"}));
    assert_eq!(ok("people.get", json!({"id": ann}))["suppressed"], true);
}

#[test]
fn an_absence_says_which_letter_it_has_withdrawn_and_until_when() {
    start();
    let (_, letter) = enrolled("ann");
    let mail = json!({"from": "ann@lead.example", "subject": "Automatic reply", "body_text": "I am out of the office."});
    let recorded = ok("inbox.receive", mail)["recorded"].take();
    assert_eq!(recorded["withdrawn_letters"], json!([letter]));
    assert!(recorded["resumes_at_ms"].as_u64() > Some(neutron_sdk::now()));
    let stray = ok("inbox.receive", json!({"from": "z@home.test", "body_text": "Hello"}));
    assert_eq!(stray["unmatched_id"], ok("inbox.unmatched", json!({}))["mails"][0]["id"]);
}
