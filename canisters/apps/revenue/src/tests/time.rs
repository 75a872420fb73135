//! Putting things off, and what is due today. The tests begin on 4 January, at noon in UTC.

use neutron_sdk::HOUR;

use super::{relay::*, *};

fn today() -> Value {
    ok("inbox.today", json!({}))
}

#[test]
fn a_snooze_keeps_a_step_back_and_then_reminds() {
    start_unhindered(&[MAILBOX]);
    let (ann, _) = approved("ann");
    let until = |day| json!({"id": ann, "until": day, "reason": "At a fair"});
    for (day, words) in
        [("2027-01-04", "to come"), ("2026-03-01", "passed"), ("03/04/27", "2027-03-15")]
    {
        refused(&agent(), "people.snooze", until(day), Code::InvalidArguments, words);
    }
    ok("people.snooze", until("2027-01-06"));
    after(DAY);
    assert!(deliver(MAILBOX).is_empty() && today()["reminders"] == json!([]));
    after(12 * HOUR);
    assert_eq!((deliver(MAILBOX).len(), letters_to(&ann).len()), (1, 1));
    assert_eq!(today()["reminders"][0]["about"], "At a fair");
    ok("people.snooze", json!({"id": ann}));
    assert_eq!(today()["reminders"], json!([]));
}

#[test]
fn a_thread_that_is_snoozed_or_closed_comes_back_when_they_write() {
    start_unhindered(&[MAILBOX]);
    let (ann, _) = approved("ann");
    let parcel = &deliver(MAILBOX)[0];
    let waits = || today()["unanswered"] == json!({"QUESTION": 1});
    let snooze = json!({"id": ann, "until": "2027-01-06"});
    answer(parcel, "What does it cost?");
    for (tool, arguments) in
        [("inbox.close", json!({"id": ann})), ("people.snooze", snooze.clone())]
    {
        ok(tool, arguments);
        answer(parcel, AWAY);
        assert!(!waits(), "{tool}");
        answer(parcel, "What does it cost?");
        assert!(waits(), "{tool}");
    }
    ok("people.snooze", snooze);
    after(2 * DAY);
    assert!(waits() && today()["reminders"][0]["person_id"] == ann);
    ok("inbox.close", json!({"id": ann}));
    assert!(!waits() && today()["reminders"] == json!([]));
    ok("inbox.close", json!({"id": ann, "reopen": true}));
    assert!(waits());
}

#[test]
fn a_letter_for_later_waits_and_its_time_is_part_of_what_is_approved() {
    start_unhindered(&[MAILBOX]);
    ok("campaigns.setup_put", json!({"id": "c", "timezone": "Europe/Copenhagen"}));
    let (ann, _) = approved("ann");
    deliver(MAILBOX);
    let draft = json!({"person_id": ann, "body_text": "As promised.", "send_at": "2027-01-05"});
    let id = ok("inbox.draft_create", draft)["id"].take();
    let delay = wired("inbox.draft_send", json!({"id": id}))["delay"].take();
    assert_eq!(delay["sentence"], "It is written for 5 January 2027 at 09:00 CET.");
    assert_eq!(
        ok("inbox.draft_update", json!({"id": id, "clear_send_at": true}))["status"],
        "queued"
    );
    ok("inbox.draft_update", json!({"id": id, "send_at": "2027-01-05 09:00"}));
    approve_the_queue();

    assert_eq!(today()["scheduled"], json!([]));
    after(20 * HOUR - 1);
    assert_eq!(today()["scheduled"][0]["at_ms"], now() + 1);
    assert!(deliver(MAILBOX).is_empty());
    after(MINUTE);
    assert_eq!((deliver(MAILBOX).len(), &today()["scheduled"]), (1, &json!([])));
}

#[test]
fn a_letter_for_later_needs_approval_again_once_the_thread_has_moved_on() {
    start_unhindered(&[MAILBOX]);
    let (ann, _) = approved("ann");
    let parcel = deliver(MAILBOX).remove(0);
    let draft = json!({"person_id": ann, "body_text": "No word yet?", "send_at": "2027-01-05"});
    let id = json!({"id": ok("inbox.draft_create", draft)["id"]});
    let standing = || {
        let letter = ok("inbox.draft_get", id.clone());
        json!([letter["status"], letter["has_news"]])
    };
    wired("inbox.draft_send", id.clone());
    let absence =
        json!({"id": ann, "channel": "email", "direction": "inbound", "label": "OUT_OF_OFFICE"});
    ok("people.touch", absence);
    assert_eq!(standing(), json!(["approved", null]));

    ok("people.touch", json!({"id": ann, "channel": "other", "direction": "outbound"}));
    assert_eq!(standing(), json!(["queued", true]));
    for words in ["Not interested. Thanks.", "My lawyer will hear of the next one."] {
        wired("inbox.draft_send", id.clone());
        assert_eq!(standing(), json!(["approved", null]));
        answer(&parcel, words);
        assert_eq!(standing(), json!(["queued", true]));
    }
    after(2 * DAY);
    assert!(deliver(MAILBOX).is_empty());
}

#[test]
fn each_lead_is_written_to_in_their_own_hours() {
    start_unhindered(&[MAILBOX]);
    let [_, bob, cy] = ["ann", "bob", "cy"].map(|name| approved(name).0);
    ok("people.update", json!({"id": bob, "timezone": "America/Chicago"}));
    wired("people.update", json!({"id": cy, "country": "IN"}));
    let window = json!({"start": "09:00", "end": "10:00"});
    ok("campaigns.setup_put", json!({"id": "c", "send_window": window, "in_lead_timezone": true}));
    let mut times = Vec::new();
    for hour in 13..37 {
        after(HOUR);
        times.extend(deliver(MAILBOX).iter().map(|it| json!([it["to"], hour % 24])));
    }
    assert_eq!(
        json!(times),
        json!([["bob@lead.test", 15], ["cy@lead.test", 4], ["ann@lead.test", 9]])
    );
}

#[test]
fn today_counts_what_is_due_in_one_campaign_before_the_readers_midnight() {
    start();
    activate("d");
    contacted("ann");
    enrolled("bob");
    pass(2);
    testing::set_now(now() + 6 * HOUR);
    let due = |arguments| {
        let it = ok("inbox.today", arguments);
        json!([it["queued"], it["follow_ups"]])
    };
    assert_eq!(due(json!({})), json!([1, 0]));
    assert_eq!(due(json!({"timezone": "Asia/Tokyo"})), json!([1, 1]));
    assert_eq!(due(json!({"timezone": "Asia/Tokyo", "campaign": "d"})), json!([0, 0]));
}

#[test]
fn an_absence_can_be_answered_and_lends_the_answer_no_subject() {
    start_unhindered(&[MAILBOX]);
    let (ann, _) = enrolled("ann@lead.test");
    let absence = json!({"id": ann, "channel": "email", "direction": "inbound",
        "label": "OUT_OF_OFFICE", "subject": "Automatic reply"});
    ok("people.touch", absence);
    let draft = ok("inbox.draft_create", json!({"person_id": ann, "body_text": "Welcome back."}));
    assert_eq!(draft["subject"], "Re: our conversation");
}
