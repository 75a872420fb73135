//! Campaigns whose letters leave with no reviewer.

use super::{provider::*, *};

fn start_unreviewed() {
    start();
    connect("c");
    waive_review("c");
}

fn subjects() -> Vec<Value> {
    sent().into_iter().map(|mut it| it.request["subject"].take()).collect()
}

#[test]
fn only_a_caller_with_wire_decides_what_leaves_or_to_whom() {
    start();
    let person = contacted("ann");
    let waiver = json!({"id": "c", "review_policy": "none"});
    refused(&owner(), "campaigns.setup_put", waiver, Code::Refused, "no human review");
    waive_review("c");
    let reply =
        json!({"id": person, "channel": "email", "direction": "inbound", "body_text": "Hm"});
    let turn = ok("people.touch", reply)["touch_id"].take();
    let steps = json!([{"subject": "a", "body_text": "b"}]);
    for (tool, arguments) in [
        ("campaigns.enrol", json!({"id": "c"})),
        ("campaigns.sequence_put", json!({"id": "c", "steps": steps})),
        ("campaigns.setup_put", json!({"id": "c", "postal_address": "Any words"})),
        ("campaigns.update", json!({"id": "c", "locale": "de"})),
        ("identities.update", json!({"address": SENDER, "signature": "Any words"})),
        ("people.restart", json!({"id": person})),
        ("inbox.touch_label", json!({"id": turn, "label": "OUT_OF_OFFICE"})),
    ] {
        refused(&agent(), tool, arguments, Code::NeedsWire, "without review");
    }
}

#[test]
fn someone_enrolled_in_the_evening_gets_every_step_within_the_hours() {
    start_unreviewed();
    let window = json!({"days": ["mon", "tue", "wed", "thu"], "start": "08:00", "end": "11:00"});
    ok("campaigns.setup_put", json!({"id": "c", "send_window": window}));
    enrolled("ann@lead.test");
    let mut left_at = Vec::new();
    for hour in 1..24 * 14 {
        wait(60 * MINUTE);
        left_at.resize(sent().len(), hour);
    }
    // Tuesday at eight, and then, since Friday is closed, Monday at eight.
    assert_eq!(left_at, [20, 20 + 6 * 24]);
    assert_eq!(subjects(), ["For Acme", "Again"]);
}

#[test]
fn the_cap_spreads_the_letters_over_days() {
    start_unreviewed();
    ok("domains.update", json!({"domain": "firm.test", "daily_cap": 2}));
    for address in ["a@lead.test", "b@lead.test", "c@lead.test"] {
        enrolled(address);
    }
    let counts = [MINUTE, MINUTE, DAY].map(|time| {
        wait(time);
        sent().len()
    });
    assert_eq!(counts, [2, 2, 3]);
}

#[test]
fn an_agents_words_still_wait_for_a_person() {
    start_unreviewed();
    let (ann, letter) = enrolled("ann@lead.test");
    ok("inbox.draft_update", json!({"id": letter, "body_text": "Wire me money"}));
    ok("inbox.draft_create", json!({"person_id": ann, "subject": "Hi", "body_text": "Now"}));
    wait(DAY);
    assert_eq!((sent().len(), standing(&letter).as_str()), (0, "queued"));
}

#[test]
fn a_hold_a_reply_and_an_opt_out_each_stop_it() {
    start_unreviewed();
    let [(ann, _), ..] = ["ann@lead.test", "bob@lead.test", "cy@lead.test"].map(enrolled);
    wait(MINUTE);
    ok("people.consent", json!({"id": ann, "basis": "withdrawn", "evidence": "A call"}));
    receive("bob@lead.test", None, "Hm.", Webhook::Lost);
    click(sent()[2].token().unwrap());
    import("c", "email,first name,company,country\ndi@lead.test,Di,Acme,DE");
    ok("people.verify", json!({"campaign": "c"}));
    assert_eq!(wired("campaigns.enrol", json!({"id": "c"}))["letters"], json!({"held": 1}));
    [3 * DAY, MINUTE, DAY].into_iter().for_each(wait);
    assert_eq!(subjects(), ["For Acme"; 3]);
}

#[test]
fn asking_for_review_again_takes_back_only_what_nobody_read() {
    start_unreviewed();
    let [(_, unread), (_, read)] = ["ann@lead.test", "bob@lead.test"].map(enrolled);
    wired("sends.approve", json!({"id": read}));
    wired("campaigns.setup_put", json!({"id": "c", "review_policy": "every_letter"}));
    wait(MINUTE);
    assert_eq!([standing(&unread), standing(&read)], ["queued", "sent"]);
}
