//! Erased means gone.

use super::{provider::*, *};

/// Every live key and value in the app's memory, history too, in lower case.
fn everything() -> String {
    format!("{:?}{:?}", testing::contents(), testing::history()).to_lowercase()
}

#[test]
fn nothing_holds_an_erased_persons_address_or_words() {
    start();
    activate("other");
    connect("c");
    let [(zelda, letter), (bob, to_bob)] = ["zelda@lead.test", "bob@lead.test"].map(enrolled);
    wired(
        "sends.approve_many",
        json!({"ids": [{"id": letter, "revision": 1}, {"id": to_bob, "revision": 1}]}),
    );
    wait(MINUTE);
    report(&sent()[1], "delivered", Webhook::Heard);
    receive("zelda@lead.test", None, "Quokkas! What does it cost?", Webhook::Heard);
    receive("zelda@lead.test", Some(sent()[1].message_id()), "Quokkas, says Bob.", Webhook::Heard);
    wait(MINUTE);
    assert_eq!(person(&bob)["touches"], 2);

    // From another address, and assigned.
    ok("inbox.receive", json!({"from": "z@home.test", "body_text": "More quokkas."}));
    let mail = all("inbox.unmatched", json!({}), "mails").remove(0);
    ok("inbox.assign", json!({"id": mail["id"], "person_id": zelda}));
    // A record that only history still has, with a deal that is named for the address.
    import("other", "email\nzelda@lead.test");
    let imported = testing::last_row();
    let touch = json!({"id": 20_000_001, "channel": "email", "direction": "inbound", "body_text": "Quokkas", "label": "INTERESTED"});
    ok("people.touch", touch);
    for row in [testing::last_row(), imported] {
        testing::undo(testing::Filter { row: Some(row), ..Default::default() }, false);
    }
    assert_eq!(all("people.list", json!({"q": "zelda"}), "people").len(), 1);
    ok("people.consent", json!({"id": zelda, "basis": "withdrawn", "evidence": "Said quokkas"}));
    ok("suppressions.import", json!({"csv": "zelda@lead.test"}));

    let traces = || ["zelda", "quokka"].map(|word| everything().contains(word));
    assert_eq!(traces(), [true; 2]);
    wired("people.erase", json!({"id": zelda}));
    assert_eq!(traces(), [false; 2]);
    testing::undo_all(&agent());
    testing::undo_all(&owner());
    assert_eq!(traces(), [false; 2]);
    assert_eq!(person(&bob)["touches"], 2);
}

#[test]
fn their_notes_fields_and_former_addresses_go_too() {
    relay::start_unhindered(&[relay::MAILBOX]);
    let (zelda, _) = enrolled("zelda.typo@lead.test");
    let correct = |email: &str, pet: &str| {
        ok("people.update", json!({"id": zelda, "email": email, "fields": {"pet": pet}}));
    };
    correct("zelda.old@lead.test", "Quokka");
    relay::approve_the_queue();
    relay::bounce(&relay::deliver(relay::MAILBOX)[0], "no_such_address");
    correct("zelda@lead.test", "Two quokkas");
    let note = || ok("people.note_add", json!({"id": zelda, "text": "Keeps quokkas"}))["id"].take();
    let [first, _] = [note(), note()];
    ok("people.note_delete", json!({"id": first}));
    ok("people.snooze", json!({"id": zelda, "until": "2027-02-01", "reason": "Quokka season"}));

    let traces = || ["zelda", "quokka"].map(|word| everything().contains(word));
    assert_eq!(traces(), [true; 2]);
    wired("people.erase", json!({"id": zelda}));
    assert_eq!(traces(), [false; 2]);
    testing::undo_all(&agent());
    assert_eq!(traces(), [false; 2]);
    assert_eq!(import("c", "email\nzelda@lead.test\nzelda.old@lead.test")["accepted"], 0);
}

#[test]
fn a_rewind_erases_them_from_the_earlier_history_too() {
    start();
    let (_, letter) = enrolled("zelda");
    ok("inbox.draft_update", json!({"id": letter, "body_text": "Dear Zelda"}));
    ok("people.import_delete", json!({"batch": 1}));
    let backup = Backup::take();
    wired("people.erase", json!({"id": enrolled("zelda").0}));
    backup.restore(true);
    assert!(!everything().contains("zelda"));
}

#[test]
fn someone_whom_only_history_has_is_erased_by_their_address() {
    start();
    import("c", "email\nzelda@lead.test");
    let row = Some(testing::last_row());
    testing::undo(testing::Filter { row, ..Default::default() }, false);
    assert!(all("people.list", json!({}), "people").is_empty() && everything().contains("zelda"));

    let erase = |email: &str| {
        let (tool, arguments) = ("crm.people.erase", json!({"email": email}));
        let shown = testing::preview(tool, &arguments).unwrap();
        testing::approve(&owner(), tool, arguments, &shown).unwrap().outcome.unwrap()
    };
    assert!(erase("zleda@lead.test").needs_attention);
    assert_eq!(erase("Zelda@Lead.test").text, "The person is erased.");
    testing::undo_all(&owner());
    assert!(!everything().contains("zelda"));
    for unclear in [json!({}), json!({"id": 1, "email": "zelda@lead.test"})] {
        refused(&owner(), "people.erase", unclear, Code::InvalidArguments, "either");
    }
}
