//! A letter in a relay's hands, and each way in which an attempt ends.

use super::*;

/// Ann's letter is taken with the ticket `a`. Gives her id, the letter's, and the parcel.
fn taken() -> (Value, Value, Value) {
    start_unhindered(&[MAILBOX]);
    let (ann, letter) = approved("ann");
    (ann, letter, take(MAILBOX, "a"))
}

fn failure(kind: &str) -> Value {
    json!({"refused": {"kind": kind, "cause": "550 No."}})
}

#[test]
fn only_an_approved_letter_is_handed_out_and_only_to_its_own_mailbox() {
    start_unhindered(&[MAILBOX]);
    wired("fleet.mailbox_connect", json!({"address": "kim@firm.test", "display_name": "Kim"}));
    let (_, letter) = enrolled("ann@lead.test");
    assert!(!has_letter(MAILBOX) && take(MAILBOX, "a").is_null());
    wired("sends.approve", json!({"id": letter, "by_hand": true}));
    assert!(take(MAILBOX, "b").is_null());
    wired("sends.approve", json!({"id": letter, "by_hand": false}));
    refused(&owner(), "sends.message", json!({"id": letter}), Code::Refused, "its mailbox");
    assert!(take("kim@firm.test", "c").is_null());
    assert_eq!(take(MAILBOX, "d")["to"], "ann@lead.test");
    assert!(take(MAILBOX, "e").is_null());
}

#[test]
fn a_letter_that_left_counts_once_and_its_follow_up_joins_the_thread() {
    let (ann, letter, first) = taken();
    for _ in 0..2 {
        settle(MAILBOX, "a", json!({"sent": first["message_id"]}));
    }
    settle(MAILBOX, "a", "untried".into());
    assert_eq!((standing(&letter).as_str(), &person(&ann)["touches"]), ("sent", &json!(1)));

    let steps = json!([
        {"subject": "For {{company}}", "body_text": "Hi {{first_name}}"},
        {"subject": "Re:", "body_text": "Still there?"},
    ]);
    ok("campaigns.sequence_put", json!({"id": "c", "steps": steps}));
    after(3 * DAY);
    assert!(deliver(MAILBOX).is_empty());
    approve_the_queue();
    let second = &deliver(MAILBOX)[0];
    assert_eq!(message(second).subject(), Some("Re: For Acme"));
    assert_eq!(message(second).in_reply_to().as_text(), message(&first).message_id());
    assert_eq!(message(&first).message_id(), first["message_id"].as_str());
}

#[test]
fn a_repeated_request_takes_no_second_letter() {
    taken();
    let (_, to_bob) = approved("bob");
    assert!(take(MAILBOX, "a").is_null());
    assert_eq!(standing(&to_bob), "approved");
}

#[test]
fn one_that_was_untried_comes_back_on_the_word_of_that_attempt_alone() {
    let (_, letter, _) = taken();
    settle(MAILBOX, "other", "untried".into());
    assert_eq!(standing(&letter), "sending");
    settle(MAILBOX, "a", "untried".into());
    assert!(take(MAILBOX, "b").is_object());
    settle(MAILBOX, "a", "untried".into());
    assert_eq!(standing(&letter), "sending");
}

#[test]
fn one_that_comes_back_after_a_reply_stays() {
    let (ann, letter, _) = taken();
    ok(
        "people.touch",
        json!({"id": ann, "channel": "phone", "direction": "inbound", "label": "NOT_NOW"}),
    );
    settle(MAILBOX, "a", "untried".into());
    assert_eq!((standing(&letter).as_str(), deliver(MAILBOX).len()), ("withdrawn", 0));
}

#[test]
fn one_that_is_put_off_waits_and_lets_the_others_go_first() {
    taken();
    approved("bob");
    settle(MAILBOX, "a", json!({"postponed": "451 Try later"}));
    assert!(deliver(MAILBOX).is_empty());
    assert!(text(&mailbox()["trouble"]).contains("451 Try later"));
    after(MINUTE);
    let readers = Value::from_iter(deliver(MAILBOX).iter().map(|it| it["to"].clone()));
    assert_eq!(readers, json!(["bob@lead.test", "ann@lead.test"]));
}

#[test]
fn a_refusal_of_the_address_is_a_bounce() {
    let (ann, ..) = taken();
    settle(MAILBOX, "a", failure("no_such_address"));
    let ann = person(&ann);
    assert_eq!(json!([ann["verdict"], ann["suppressed"]]), json!(["INVALID", true]));
}

#[test]
fn any_other_refusal_says_why_and_needs_a_new_approval() {
    let (ann, letter, _) = taken();
    settle(MAILBOX, "a", failure("other"));
    let failed = letters_to(&ann).remove(0);
    assert_eq!([&failed["status"], &failed["problem"]], ["failed", "550 No."]);
    assert_eq!(person(&ann)["suppressed"], false);
    ok("sends.retry", json!({"id": letter}));
    after(HOUR);
    assert!(deliver(MAILBOX).is_empty());
    approve_the_queue();
    assert_eq!(deliver(MAILBOX).len(), 1);
}

#[test]
fn one_in_doubt_goes_to_a_person_and_never_out_again() {
    let (_, letter, _) = taken();
    let (_, unreported) = approved("bob");
    take(MAILBOX, "b");
    settle(MAILBOX, "a", json!({"in_doubt": "the connection was cut"}));
    after(14 * MINUTE);
    assert_eq!([&letter, &unreported].map(standing), ["unknown", "sending"]);
    after(MINUTE);
    ["a", "b"].into_iter().for_each(|ticket| settle(MAILBOX, ticket, "untried".into()));
    after(7 * DAY);
    assert!(deliver(MAILBOX).is_empty());
    assert_eq!(ok("inbox.today", json!({}))["unknown"], 2);
    assert_eq!(wired("sends.resolve", json!({"id": letter, "sent": true}))["status"], "sent");
}

#[test]
fn a_copy_under_sent_settles_a_doubt_and_gives_the_id_that_replies_name() {
    let (ann, letter, parcel) = taken();
    settle(MAILBOX, "a", json!({"in_doubt": "the connection was cut"}));
    find("hosts-own@host.test", now(), json!({"copy": {"of": parcel["message_id"]}}));
    assert_eq!((standing(&letter).as_str(), &person(&ann)["touches"]), ("sent", &json!(1)));
    answer(
        &json!({"message_id": "hosts-own@host.test", "to": "a@home.test"}),
        "What does it cost?",
    );
    assert_eq!(person(&ann)["state"], "REPLIED");
}

#[test]
fn a_late_word_that_it_left_outranks_a_persons_guess() {
    let (_, letter, parcel) = taken();
    after(HOUR);
    wired("sends.resolve", json!({"id": letter, "sent": false}));
    ok("sends.retry", json!({"id": letter}));
    approve_the_queue();
    settle(MAILBOX, "a", json!({"sent": parcel["message_id"]}));
    assert_eq!((standing(&letter).as_str(), deliver(MAILBOX).len()), ("sent", 0));
}

#[test]
fn after_a_rewind_nothing_leaves_twice_or_before_the_mailbox_is_read_again() {
    start_unhindered(&[MAILBOX]);
    let letters = ["ann", "bob", "cy"].map(|name| approved(name).1);
    let backup = Backup::take();
    after(MINUTE);
    settle(MAILBOX, "a", json!({"sent": take(MAILBOX, "a")["message_id"]}));
    take(MAILBOX, "b");
    backup.restore(true);
    assert_eq!(letters.each_ref().map(standing), ["sent", "unknown", "approved"]);
    let stale = json!({"address": MAILBOX, "take": {"ticket": "c", "rewound_at_ms": 0}});
    assert!(relayed("sync", stale)["letter"].is_null());
    assert_eq!(deliver(MAILBOX).len(), 1);
}
