//! Mail that a relay brings in.

use revenue_formats::relay::{PREFIX_LENGTH, fingerprint};

use super::*;

/// Ann has had her first letter. Gives her id, and its parcel.
fn start_with_ann() -> (Value, Value) {
    start_unhindered(&[MAILBOX]);
    (approved("ann").0, deliver(MAILBOX).remove(0))
}

fn is_known(text: &str) -> bool {
    let print = fingerprint(text);
    let known = relayed("known", json!({"prefixes": [print[..PREFIX_LENGTH]]}));
    known["fingerprints"].as_array().unwrap().contains(&print.into())
}

fn written(to: &[&str]) -> Value {
    json!({"written": {"to": to, "subject": "Prices", "text": "Here they are."}})
}

fn waits_for_an_answer() -> bool {
    ok("inbox.today", json!({}))["unanswered"] != json!({})
}

#[test]
fn a_reply_from_an_alias_is_recorded_once_and_stops_an_approved_follow_up() {
    let (ann, parcel) = start_with_ann();
    after(3 * DAY);
    approve_the_queue();
    let keys = ["ann@lead.test", text(&parcel["message_id"]), "a@home.test", "r@home.test"];
    assert_eq!(keys.map(is_known), [true, true, false, false]);
    for _ in 0..2 {
        find("r@home.test", now(), reply_to(&parcel, "a@home.test", "What does it cost?"));
    }
    assert_eq!(json!([person(&ann)["state"], person(&ann)["touches"]]), json!(["REPLIED", 2]));
    assert!(deliver(MAILBOX).is_empty());

    assert_eq!(keys.map(is_known), [true; 4]);
    let unthreaded = reply_to(&Value::Null, "a@home.test", "And the terms?");
    find("s@home.test", now(), unthreaded);
    assert_eq!(person(&ann)["touches"], 3);
}

#[test]
fn an_opt_out_bars_both_addresses() {
    let (_, parcel) = start_with_ann();
    find(
        "r@home.test",
        now(),
        reply_to(&parcel, "a@home.test", "Please remove me from your list."),
    );
    let listed = all("suppressions.list", json!({}), "suppressions");
    let listed = Value::from_iter(listed.iter().map(|it| it["value"].clone()));
    assert_eq!(listed, json!(["a@home.test", "ann@lead.test"]));
}

#[test]
fn a_reply_that_cannot_be_read_stops_the_sequence_and_waits_for_a_person() {
    let (ann, parcel) = start_with_ann();
    let mut reply = reply_to(&parcel, "ann@lead.test", "");
    reply["reply"]["text"].take();
    find("r@lead.test", now(), reply);
    assert_eq!(ok("inbox.today", json!({}))["unanswered"], json!({"TO_TRIAGE": 1}));
    refused(&agent(), "inbox.close", json!({"id": ann}), Code::Refused, "opt-out");
    after(7 * DAY);
    assert_eq!(letters_to(&ann).len(), 1);
}

#[test]
fn only_a_dead_address_is_barred_and_only_a_passing_fault_lets_the_sequence_go_on() {
    start_unhindered(&[MAILBOX]);
    let people = ["ann", "bob", "cy"].map(|name| approved(name).0);
    for (parcel, kind) in deliver(MAILBOX).iter().zip(["no_such_address", "other", "passing"]) {
        (0..2).for_each(|_| bounce(parcel, kind));
    }
    after(3 * DAY);
    let outline =
        |id| json!([person(id)["suppressed"], person(id)["touches"], letters_to(id).len()]);
    assert_eq!(
        json!(people.each_ref().map(outline)),
        json!([[true, 2, 1], [false, 2, 1], [false, 2, 2]])
    );
}

#[test]
fn what_the_mailboxs_own_person_writes_is_one_touch_for_each_lead() {
    let (ann, parcel) = start_with_ann();
    let (bob, _) = enrolled("bob@lead.test");
    answer(&parcel, "What does it cost?");
    after(MINUTE);
    let readers = ["ann@lead.test", "ann+x@lead.test", "bob@lead.test", "friend@else.test"];
    (0..2).for_each(|_| find("w@firm.test", now(), written(&readers)));
    assert_eq!([&person(&ann)["touches"], &person(&bob)["touches"]], [3, 1]);
    assert!(!waits_for_an_answer());
    assert!(!format!("{:?}", testing::contents()).contains("friend"));

    bounce(&json!({"message_id": "w@firm.test", "to": "bob@lead.test"}), "no_such_address");
    assert_eq!([&person(&ann)["suppressed"], &person(&bob)["suppressed"]], [false, true]);
}

#[test]
fn a_waiting_letter_shows_at_once_the_mailbox_from_which_someone_has_written() {
    start_unhindered(&[MAILBOX, "kim@firm.test"]);
    let (_, letter) = enrolled("ann@lead.test");
    let sender = || ok("inbox.draft_get", json!({"id": letter}))["from"].take();
    assert_eq!(sender(), "kim@firm.test");
    find("w@firm.test", now(), written(&["ann@lead.test"]));
    assert_eq!(sender(), MAILBOX);
}

#[test]
fn a_thread_is_answered_by_when_mail_was_written_and_not_by_when_it_was_found() {
    let (_, parcel) = start_with_ann();
    after(DAY);
    let question = || reply_to(&parcel, "ann@lead.test", "What does it cost?");
    find("1@lead.test", now() - 5 * HOUR, question());
    find("1@firm.test", now() - 6 * HOUR, written(&["ann@lead.test"]));
    assert!(waits_for_an_answer());
    find("2@firm.test", now() - 3 * HOUR, written(&["ann@lead.test"]));
    find("2@lead.test", now() - 4 * HOUR, question());
    assert!(!waits_for_an_answer());
    find("3@lead.test", now() - HOUR, question());
    find("4@lead.test", now() - 7 * HOUR, question());
    assert!(waits_for_an_answer());
}

#[test]
fn a_reply_that_a_rewind_lost_is_taken_again_and_one_that_it_kept_is_not() {
    let (ann, parcel) = start_with_ann();
    let backup = Backup::take();
    after(HOUR);
    let at = now();
    let bring = || {
        find("1@lead.test", at - 1, reply_to(&parcel, "ann@lead.test", "What does it cost?"));
        find("2@lead.test", at, reply_to(&parcel, "ann@lead.test", "Hm."));
    };
    bring();
    backup.restore(true);
    bring();
    assert_eq!(person(&ann)["touches"], 3);
}
