//! What undo holds back, and what it refuses.

use super::*;
use crate::domain::fleet::SendingDomain;

fn reply(id: &Value, words: &str) -> Value {
    json!({"id": id, "channel": "email", "direction": "inbound", "body_text": words})
}

fn letter(id: &Value) -> Value {
    ok("inbox.draft_get", json!({"id": id}))
}

fn steps(campaign: &str, bodies: &[&str]) -> Value {
    let step = |body| json!({"id": 99, "subject": "Hi", "body_text": body, "offset_days": 0});
    json!({"id": campaign, "steps": Vec::from_iter(bodies.iter().map(step))})
}

/// Ann, who has had the first step through the provider.
fn start_with_ann() -> Value {
    start();
    connect("c");
    let (ann, letter) = enrolled("ann@lead.test");
    wired("sends.approve", json!({"id": letter}));
    wait(MINUTE);
    ann
}

fn ann_writes(words: &str) {
    receive("ann@lead.test", None, words, Webhook::Heard);
    wait(MINUTE);
}

#[test]
fn a_suppression_and_a_withdrawal_stay() {
    start();
    let [(ann, to_ann), (bob, to_bob)] = ["ann", "bob"].map(enrolled);
    undo(row("people.touch", reply(&ann, "Unsubscribe")));
    undo(row("people.consent", json!({"id": bob, "basis": "withdrawn", "evidence": "A call"})));
    assert_eq!([standing(&to_ann), standing(&to_bob)], ["suppressed", "suppressed"]);
    assert_eq!(
        [&person(&ann)["state"], &person(&bob)["consent"]["basis"]],
        ["ENROLLED", "withdrawn"]
    );

    import("c", "Email,Email Opt Out\ncy@lead.example,1\ndi@lead.example,0");
    undo(testing::last_row());
    assert_eq!(import("c", "Email\ncy@lead.example\ndi@lead.example")["accepted"], 1);
    undo_is_refused(row("suppressions.add", json!({"value": "no.example"})), "safer");
}

#[test]
fn a_pause_stays() {
    start();
    let [archive, unarchive, pause] = ["archive", "unarchive", "pause"]
        .map(|it| row(&format!("campaigns.{it}"), json!({"id": "c"})));
    undo_is_refused(pause, "safer");
    undo(unarchive);
    undo(archive);
    assert_eq!(ok("campaigns.get", json!({"id": "c"}))["status"], "paused");

    let domain = json!({"domain": "new.example"});
    let added = row("domains.add", domain.clone());
    let warmed = row("domains.update", json!({"domain": "new.example", "heat": 90}));
    ok("domains.pause", domain);
    undo(warmed);
    undo(added);
    let domain = &all("domains.list", json!({}), "domains")[1];
    assert_eq!([&domain["state"], &domain["heat"]], [&json!("paused"), &Value::Null]);
}

#[test]
fn a_letter_comes_back_unapproved_and_at_a_later_revision() {
    start();
    connect("c");
    let (ann, id) = enrolled("ann@lead.test");
    let mistakes = [
        ("sends.reject", json!({"id": id})),
        ("inbox.draft_update", json!({"id": id, "body_text": "Other words"})),
        ("people.touch", reply(&ann, AWAY)),
        ("campaigns.sequence_put", steps("c", &["Other words"])),
        ("identities.delete", json!({"address": REAL_SENDER})),
    ];
    for (tool, arguments) in mistakes {
        let approved = wired("sends.approve", json!({"id": id}));
        let mistake = row(tool, arguments);
        let revision = letter(&id)["revision"].as_u64();
        undo(mistake);
        wait(MINUTE);
        let back = letter(&id);
        assert_eq!(
            [&back["status"], &back["body_text"]],
            [&json!("queued"), &approved["body_text"]],
            "{tool}"
        );
        assert!(back["revision"].as_u64() > revision && back["approved_by"].is_null(), "{tool}");
    }
    assert!(sent().is_empty() && letters_to(&ann).len() == 1);
}

#[test]
fn a_rejection_comes_back_though_its_letter_has_been_held_since() {
    start();
    let (_, id) = enrolled("ann");
    wired("sends.reject", json!({"id": id}));
    let retry = row("sends.retry", json!({"id": id}));
    ok("suppressions.add", json!({"value": "ann@lead.example"}));
    undo(retry);
    assert_eq!(standing(&id), "rejected");
}

#[test]
fn a_letter_that_was_handed_out_comes_back_saying_so() {
    start();
    let (_, id) = enrolled("ann");
    wired("sends.approve", json!({"id": id}));
    undo(row("inbox.draft_update", json!({"id": id, "body_text": "Other words"})));
    assert_eq!([&letter(&id)["status"], &letter(&id)["way"]], ["queued", "hand"]);
    assert_eq!(wired("sends.mark_sent", json!({"id": id}))["body_text"], "Hi ann");
}

#[test]
fn a_letter_that_has_left_or_may_have_does_not_go_back() {
    start();
    connect("c");
    waive_review("c");
    for (name, fault) in [("ann", None), ("bob", Some(Fault::Lost))] {
        provider(|it| it.fault = fault);
        import("c", &format!("email,first name,company,country\n{name}@lead.test,A,Acme,IE"));
        ok("people.verify", json!({"campaign": "c"}));
        wired("campaigns.enrol", json!({"id": "c"}));
        let enrolment = testing::last_row();
        wait(MINUTE);
        undo_is_refused(enrolment, "has left, or may have");
    }
    assert_eq!([1, 2].map(|id| standing(&id.into())), ["sent", "sending"]);
}

#[test]
fn a_mistaken_touch_stage_and_win_go_back() {
    start();
    let ann = contacted("ann");
    let before = data();
    let mistakes = [
        row("people.touch", reply(&ann, "What does it cost?")),
        row("people.state", json!({"id": ann, "to": "QUALIFIED", "reason": "A hunch"})),
        row(
            "deals.advance",
            json!({"id": ann, "state": "WON", "value_cents": 5, "currency": "EUR"}),
        ),
    ];
    undo_is_refused(mistakes[0], "changed since");
    mistakes.into_iter().rev().for_each(undo);
    assert_same(&data(), &before);
    pass(3);
    assert_eq!(letters_to(&ann)[1]["subject"], "Again");
}

#[test]
fn mail_that_really_came_keeps_its_touch_its_stage_and_its_stop() {
    let ann = start_with_ann();
    let mistake = row("people.state", json!({"id": ann, "to": "WON", "reason": "A hunch"}));
    ann_writes("Sounds great, let's talk.");
    undo(mistake);
    assert_eq!(
        [&person(&ann)["state"], &person(&ann)["touches"]],
        [&json!("QUALIFIED"), &json!(2)]
    );
    assert_eq!(ok("deals.get", json!({"id": ann}))["state"], "QUALIFIED");
    pass(30);
    assert_eq!(letters_to(&ann).len(), 1);
}

#[test]
fn a_rejected_step_does_not_come_back_to_someone_who_has_replied_since() {
    let ann = start_with_ann();
    pass(3);
    let second = letters_to(&ann)[1]["id"].take();
    let mistake = row("sends.reject", json!({"id": second}));
    ann_writes("What does it cost?");
    undo(mistake);
    assert_eq!(standing(&second), "withdrawn");
}

#[test]
fn mail_that_was_assigned_is_unmatched_again_with_its_text() {
    let ann = start_with_ann();
    receive("boss@else.test", None, "Call me.", Webhook::Heard);
    let mail = || all("inbox.unmatched", json!({}), "mails").remove(0);
    let mistake = row("inbox.assign", json!({"id": mail()["id"], "person_id": ann}));
    wait(MINUTE);
    undo(mistake);
    assert_eq!([&mail()["body_text"], &person(&ann)["touches"]], [&json!("Call me."), &json!(1)]);
}

#[test]
fn an_undone_import_keeps_whoever_has_written_or_is_being_written_to() {
    start();
    connect("c");
    import("c", "email\nann@lead.test\nbob@lead.test\ncy@lead.test");
    let mistake = testing::last_row();
    ann_writes("Hm.");
    wired("inbox.draft_create", json!({"person_id": 10_000_002, "subject": "A", "body_text": "B"}));
    undo(mistake);
    let people = all("people.list", json!({}), "people");
    assert_eq!(
        Vec::from_iter(people.iter().map(|it| &it["email"])),
        ["ann@lead.test", "bob@lead.test"]
    );
    assert_eq!(all("people.imports", json!({}), "imports")[0]["undone"], true);
}

#[test]
fn no_step_id_is_given_out_twice() {
    start();
    ok("campaigns.create", json!({"name": "new"}));
    let id =
        |campaign| ok("campaigns.sequence_put", steps(campaign, &["A"]))["steps"][0]["id"].take();
    for (campaign, next) in [("c", 4), ("new", 2)] {
        id(campaign);
        undo(testing::last_row());
        assert_eq!(id(campaign), next);
    }
}

#[test]
fn a_step_does_not_come_back_beside_the_one_that_took_its_place() {
    start();
    let (ann, first) = enrolled("ann");
    let mistake = row("campaigns.sequence_put", steps("c", &["Other words"]));
    send(&letters_to(&ann)[1]["id"]);
    undo(mistake);
    assert_eq!(standing(&first), "withdrawn");
    pass(3);
    assert_eq!(standing(&first), "queued");
}

#[test]
fn nothing_is_left_without_what_it_belongs_to() {
    start();
    let campaign = row("campaigns.create", json!({"name": "new"}));
    let batch = import("new", "email\nann@lead.example")["batch"].take();
    undo_is_refused(campaign, "has people now");
    let sequence = row("campaigns.sequence_put", steps("new", &["A"]));
    ok("campaigns.enrol", json!({"id": "new"}));
    undo_is_refused(sequence, "are enrolled");

    let draft = ok(
        "inbox.draft_create",
        json!({"person_id": 20_000_001, "subject": "A", "body_text": "B"}),
    );
    let deleted_draft = row("inbox.draft_delete", json!({"id": draft["id"]}));
    let deleted_people = row("people.import_delete", json!({"batch": batch}));
    undo_is_refused(deleted_draft, "no person");
    import("new", "email\nann@lead.example");
    undo_is_refused(deleted_people, "imported again");

    let domain = row("domains.add", json!({"domain": "new.example"}));
    wired("identities.create", json!({"address": "a@new.example", "display_name": "A"}));
    undo_is_refused(domain, "has identities now");
    let identity = row("identities.delete", json!({"address": "a@new.example"}));
    ok("domains.delete", json!({"domain": "new.example"}));
    undo_is_refused(identity, "lost its domain");

    let fleets = row("fleet.fleets_put", json!({"fleets": {"north": "North"}}));
    ok("fleet.mailbox_put", json!({"address": SENDER, "fleet": "north"}));
    undo_is_refused(fleets, "must stay");
}

#[test]
fn a_bounce_that_a_caller_recorded_goes_back_and_leaves_its_suppression() {
    start();
    let ann = contacted("ann");
    let before = person(&ann);
    undo(row("people.bounce", json!({"id": ann})));
    assert_eq!(person(&ann)["verdict"], before["verdict"]);
    wired("suppressions.lift", json!({"scope": "address", "value": before["email"]}));
    assert_eq!(person(&ann), before);
}

#[test]
fn deleting_remaking_and_protecting_does_not_keep_the_original_away() {
    start();
    wired("domains.add", json!({"domain": "firm.example"}));
    wired("domains.update", json!({"domain": "firm.example", "daily_cap": 200}));
    let batch =
        import("c", "Email,First Name\nann@lead.example,Ann\nbob@lead.example,Bob")["batch"].take();
    let leads = || ok("people.list", json!({"campaign": "c"}))["people"].take();
    let (before, since_ms) = (leads(), Some(now() + 1));

    for tool in ["domains.delete", "domains.add", "domains.pause"] {
        row(tool, json!({"domain": "firm.example"}));
    }
    row("people.import_delete", json!({"batch": batch}));
    import("c", "Email,First Name\nann@lead.example,Junk");
    row("people.bounce", json!({"id": leads()[0]["id"], "hard": false}));
    testing::undo(Filter { actor: Some(agent().actor()), since_ms, ..Filter::default() }, false);

    assert_eq!(leads(), before);
    let domain = json!(store::get::<SendingDomain>("firm.example"));
    assert_eq!((&domain["daily_cap"], &domain["state"]), (&json!(200), &json!("paused")));
}

#[test]
fn a_delete_goes_back_once_a_person_has_removed_what_took_its_place() {
    start();
    let firm = json!({"domain": "firm.example"});
    wired("domains.add", json!({"domain": "firm.example", "provider": "First"}));
    let deleted = row("domains.delete", firm.clone());
    row("domains.add", firm.clone());
    undo_is_refused(deleted, "changed since");
    wired("domains.delete", firm);
    undo(deleted);
    assert_eq!(json!(store::get::<SendingDomain>("firm.example"))["provider"], "First");
}

#[test]
fn what_does_not_go_back_with_the_rest_is_named() {
    start();
    let (bob, _) = enrolled("bob");
    let row =
        Some(row("people.consent", json!({"id": bob, "basis": "withdrawn", "evidence": "x"})));
    let remarks = testing::undo(Filter { row, ..Filter::default() }, false).remove(0).remarks;
    assert!(
        remarks.iter().any(|it| it.ends_with("is not quite as it was (consent).")),
        "{remarks:?}"
    );
}
