//! What a rollback or a restore carries across, and links that outlive their letters.

use super::{provider::*, *};

fn start_sending() -> Backup {
    start();
    connect("c");
    Backup::take()
}

fn is_suppressed(name: &str) -> bool {
    let covering = ok("suppressions.list", json!({"value": format!("{name}@lead.test")}));
    covering["suppressions"] != json!([])
}

fn approve_queue() {
    for letter in all("sends.pending", json!({"only_queued": true}), "sends") {
        wired("sends.approve", json!({"id": letter["id"]}));
    }
    wait(MINUTE);
}

#[test]
fn what_left_and_who_said_no_outlive_a_rewind() {
    start_sending();
    let [(ann, first), (bob, second)] = ["ann@lead.test", "bob@lead.test"].map(enrolled);
    let backup = Backup::take();
    approve_queue();
    assert_eq!(click(sent()[0].token().unwrap()), 200);

    backup.restore(true);
    approve_queue();
    assert_eq!([standing(&first), standing(&second)], ["sent", "sent"]);
    assert!(is_suppressed("ann") && sent().len() == 2);
    pass(3);
    assert_eq!([&ann, &bob].map(|person| letters_to(person).len()), [1, 2]);
    assert_eq!(click(sent()[1].token().unwrap()), 200);
    assert!(is_suppressed("bob"));
}

#[test]
fn someone_whom_the_backup_never_knew_is_not_written_to_twice() {
    let backup = start_sending();
    enrolled("ann@lead.test");
    approve_queue();
    backup.restore(true);

    let again = import("c", "email,first name,company,country\nann@lead.test,Ann,Acme,IE");
    assert_eq!(again["skipped"][0]["reason"], "already in the campaign");
    approve_queue();
    assert_eq!(sent().len(), 1);
    report(&sent()[0], "complained", Webhook::Heard);
    assert!(is_suppressed("ann"));
}

#[test]
fn an_erasure_and_a_rejection_are_not_undone_and_an_approval_stands() {
    start_sending();
    ok("campaigns.pause", json!({"id": "c"}));
    let [(ann, _), (_, rejected), (_, approved)] =
        ["ann@lead.test", "bob@lead.test", "cy@lead.test"].map(enrolled);
    wired("sends.approve", json!({"id": rejected}));
    let backup = Backup::take();
    wired("people.erase", json!({"id": ann}));
    ok("sends.reject", json!({"id": rejected}));
    wired("sends.approve", json!({"id": approved}));

    backup.restore(true);
    assert!(!ok("people.list", json!({})).to_string().contains("ann") && is_suppressed("ann"));
    wired("campaigns.activate", json!({"id": "c"}));
    wait(MINUTE);
    assert_eq!(Vec::from_iter(sent().iter().map(Sent::to)), ["cy@lead.test"]);
}

#[test]
fn without_the_later_data_nothing_leaves_until_a_person_confirms() {
    start_sending();
    let (_, letter) = enrolled("ann@lead.test");
    let (_, by_hand) = enrolled("bob");
    waive_review("c");
    let backup = Backup::take();
    wait(MINUTE);

    backup.restore(false);
    assert_eq!(ok("campaigns.setup", json!({"id": "c"}))["review_policy"], "every_letter");
    assert_eq!([standing(&letter), standing(&by_hand)], ["queued", "queued"]);
    let (_, later) = enrolled("cy@lead.test");
    for id in [&later, &by_hand] {
        wired("sends.approve", json!({"id": id}));
    }
    wait(DAY);
    refused(&owner(), "sends.message", json!({"id": by_hand}), Code::Refused, "later opt-outs");
    // Nor does a second rewind, however whole, stand in for the person.
    backup.restore(true);
    wait(DAY);
    assert_eq!(ok("sends.outbox", json!({}))["opt_outs_unconfirmed"], true);
    assert_eq!(sent().len(), 1);

    assert_eq!(click(sent()[0].token().unwrap()), 200);
    wired("suppressions.confirm", json!({}));
    enrolled("di@lead.test");
    approve_queue();
    assert_eq!(Vec::from_iter(sent().iter().map(Sent::to)), ["ann@lead.test", "di@lead.test"]);
}

#[test]
fn a_link_works_when_its_letter_is_lost_and_a_made_up_one_does_not() {
    let backup = start_sending();
    enrolled("ann@lead.test");
    approve_queue();
    let token = sent()[0].token().unwrap().to_owned();
    assert_eq!(provider(|it| it.expected.clone()), [&*token]);

    backup.restore(false);
    // Another's letter now has its id.
    enrolled("bob@lead.test");
    let bobs = neutron_sdk::Digest::of("bob@lead.test").to_string();
    let forged = token.replace(token.split('-').nth(1).unwrap(), &bobs);
    assert_eq!([click(&forged), click("1-2"), click(""), click(&token)], [404, 404, 404, 200]);
    assert_eq!(["ann", "bob"].map(is_suppressed), [true, false]);
}

#[test]
fn a_step_that_the_rewind_lost_keeps_its_id() {
    let backup = start_sending();
    let step = |text| json!({"id": 99, "subject": "Hi", "body_text": text, "offset_days": 0});
    ok("campaigns.sequence_put", json!({"id": "c", "steps": [step("Lost")]}));
    let (ann, _) = enrolled("ann@lead.test");
    approve_queue();

    backup.restore(true);
    ok("campaigns.sequence_put", json!({"id": "c", "steps": [step("New")]}));
    assert_eq!(letters_to(&ann).pop().unwrap()["status"], "queued");
}

#[test]
fn mail_that_nobody_has_read_is_still_there_once() {
    start_sending();
    contacted("ann");
    let receive = |from| {
        wait(MINUTE);
        ok("inbox.receive", json!({"from": from, "body_text": "Lose my address, will you."}))
    };
    let backup = Backup::take();
    receive("ann@lead.example");
    receive("kim@else.example");
    let later = Backup::take();
    for backup in [backup, later] {
        backup.restore(true);
        let inbox = ok("inbox.list", json!({}));
        assert_eq!(inbox["threads"][0]["first_line"], "Lose my address, will you.");
        assert_eq!([&inbox["unanswered"]["TO_TRIAGE"], &inbox["unmatched"]], [1, 1]);
    }
}

#[test]
fn after_a_blind_restore_replies_are_fetched_again_and_a_letter_can_be_marked_sent() {
    start_sending();
    let [(ann, letter), _] = ["ann@lead.test", "bob@lead.test"].map(enrolled);
    let backup = Backup::take();
    approve_queue();
    receive("bob@lead.test", None, "Unsubscribe", Webhook::Heard);
    wait(DAY);

    backup.restore(false);
    run_task();
    assert!(is_suppressed("bob"));
    wired("sends.mark_sent", json!({"id": letter}));
    pass(3);
    assert_eq!(letters_to(&ann)[1]["subject"], "Again");
}
