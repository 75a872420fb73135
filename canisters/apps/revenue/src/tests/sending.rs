//! Letters that a provider sends, and the mail that comes back.

use super::{provider::*, *};

/// Ann, at a real address, who has had the first step.
fn start_with_ann() -> Value {
    start();
    connect("c");
    let (person, letter) = enrolled("ann@lead.test");
    wired("sends.approve", json!({"id": letter}));
    wait(MINUTE);
    person
}

#[test]
fn a_stop_from_an_alias_is_matched_by_the_letter_that_it_answers() {
    for webhook in [Webhook::Heard, Webhook::Lost] {
        let test = move || {
            let ann = start_with_ann();
            wait(3 * DAY);
            wired("sends.approve", json!({"id": letters_to(&ann)[1]["id"]}));
            receive("a.doe@home.test", Some(sent()[0].message_id()), "stop", webhook);
            wait(MINUTE);
            wait(MINUTE);
            assert_eq!((sent().len(), &person(&ann)["suppressed"]), (1, &json!(true)));
            let listed = all("suppressions.list", json!({}), "suppressions");
            assert_eq!(listed[0]["value"], "a.doe@home.test");
            assert_eq!(ok("inbox.unmatched", json!({}))["mails"], json!([]));
        };
        std::thread::spawn(test).join().unwrap();
    }
}

#[test]
fn a_thread_outranks_a_sender_who_is_a_lead_too() {
    let ann = start_with_ann();
    let (bob, _) = enrolled("bob@lead.test");
    report(&sent()[0], "delivered", Webhook::Heard);
    receive("bob@lead.test", Some(sent()[0].message_id()), "What does it cost?", Webhook::Heard);
    wait(MINUTE);
    wait(MINUTE);
    assert_eq!([&person(&ann)["state"], &person(&bob)["state"]], ["REPLIED", "ENROLLED"]);
    assert_eq!(standing(&letters_to(&bob)[0]["id"]), "queued");
}

#[test]
fn an_answer_names_the_thread_and_the_reply_address() {
    let ann = start_with_ann();
    let reply_to = json!({"domain": "firm.test", "reply_to": "hi@in.firm.test"});
    refused(&agent(), "domains.update", reply_to.clone(), Code::NeedsWire, "replies");
    wired("domains.update", reply_to);
    report(&sent()[0], "delivered", Webhook::Heard);
    let theirs = receive("ann@lead.test", None, "What does it cost?", Webhook::Heard);
    wait(MINUTE);
    let draft = ok("inbox.draft_create", json!({"person_id": ann, "body_text": "Little."}));
    wired("inbox.draft_send", json!({"id": draft["id"]}));
    wait(MINUTE);
    let answer = &sent()[1].request;
    assert_eq!(answer["headers"]["In-Reply-To"], theirs);
    assert_eq!(answer["headers"]["References"], format!("{} {theirs}", sent()[0].message_id()));
    assert_eq!(answer["reply_to"], json!(["hi@in.firm.test"]));
}

#[test]
fn a_letter_by_hand_is_threaded_and_matched_too() {
    start();
    let (ann, letter) = enrolled("ann");
    let header = |letter: &Value, name: &str| {
        let message = wired("sends.message", json!({"id": letter}))["message"].take();
        text(&message).lines().find_map(|it| it.strip_prefix(name)).unwrap().to_owned()
    };
    wired("sends.approve", json!({"id": letter}));
    let first = header(&letter, "Message-ID: ");
    send(&letter);
    pass(3);
    let second = wired("sends.approve", json!({"id": letters_to(&ann)[1]["id"]}))["id"].take();
    assert_eq!(["In-Reply-To: ", "References: "].map(|it| header(&second, it)), [&*first; 2]);

    let mail = json!({"from": "a@home.test", "body_text": "Hm.", "headers": {"references": first}});
    assert_eq!(ok("inbox.receive", mail)["recorded"]["person_id"], ann);
}

#[test]
fn mail_that_matches_nobody_is_shown_until_it_is_assigned() {
    let ann = start_with_ann();
    receive("boss@else.test", None, "Sounds great, let's talk.", Webhook::Heard);
    receive("cross@else.test", None, "Unsubscribe", Webhook::Heard);
    wait(MINUTE);
    assert_eq!(ok("inbox.list", json!({}))["unmatched"], 2);
    let mails = all("inbox.unmatched", json!({}), "mails");
    assert_eq!([&mails[0]["suppressed"], &mails[1]["suppressed"]], [false, true]);

    let assigned = ok("inbox.assign", json!({"id": mails[0]["id"], "person_id": ann}));
    assert_eq!(assigned["label"], "INTERESTED");
    assert_eq!(wired("inbox.dismiss", json!({"id": mails[1]["id"]}))["body_text"], "Unsubscribe");
    wait(DAY);
    assert_eq!(ok("inbox.list", json!({}))["unmatched"], Value::Null);
}

#[test]
fn a_bounce_whose_event_never_came_is_caught_up_on() {
    let ann = start_with_ann();
    report(&sent()[0], "bounced", Webhook::Lost);
    wait(DAY / 4);
    assert_eq!(person(&ann)["verdict"], "INVALID");
}

#[test]
fn a_local_instance_offers_a_reply_in_place_of_a_link() {
    provider(|it| it.is_local = true);
    start_with_ann();
    let request = &sent()[0].request;
    assert!(!request.to_string().contains("localhost"), "{request}");
    assert!(text(&request["headers"]["List-Unsubscribe"]).starts_with("<mailto:sales@firm.test"));
    assert_eq!(ok("sends.outbox", json!({}))["has_links"], false);
}

#[test]
fn a_letter_in_doubt_is_never_repeated_under_another_key() {
    provider(|it| it.fault = Some(Fault::Unanswered));
    let letter = letters_to(&start_with_ann())[0]["id"].take();
    refused(&owner(), "sends.mark_sent", json!({"id": letter}), Code::Refused, "is sending");
    provider(|it| it.key_since = Some(now() + 1));
    wait(10 * MINUTE);
    assert_eq!((sent().len(), standing(&letter).as_str()), (1, "unknown"));
}

#[test]
fn a_refused_letter_says_why_and_is_tried_again_after_a_review() {
    provider(|it| it.fault = Some(Fault::Refused));
    let ann = start_with_ann();
    let letter = letters_to(&ann).remove(0);
    assert_eq!(letter["problem"], "Resend answered 422 validation_error: No.");
    assert_eq!(ok("sends.retry", json!({"id": letter["id"]}))["status"], "queued");
    wired("sends.approve", json!({"id": letter["id"]}));
    refused(&owner(), "sends.mark_sent", json!({"id": letter["id"]}), Code::Refused, "provider");
    wait(MINUTE);
    pass(3);
    assert_eq!((sent().len(), letters_to(&ann).len()), (1, 2));
}

#[test]
fn the_jobs_fall_due_for_an_approval_a_follow_up_and_a_lookup() {
    let run_jobs_after = |time| {
        testing::set_now(now() + time);
        testing::run_jobs();
    };
    start();
    connect("c");
    let (ann, letter) = enrolled("ann@lead.test");
    wired("sends.approve", json!({"id": letter}));
    run_jobs_after(MINUTE);
    assert_eq!(standing(&letter), "sent");
    run_jobs_after(3 * DAY);
    assert_eq!(letters_to(&ann).len(), 2);
    let problem = &ok("people.verify", json!({"campaign": "c"}))["lookups"]["problems"][0];
    assert!(text(problem).contains("switched the app's dns endpoint off"), "{problem}");
}
