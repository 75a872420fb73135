//! From an approval to the provider.

use std::time::Duration;

use neutron_protocol::{
    Code,
    connection::{Connection, NewCredential, Secret},
};
use serde_json::json;

use super::{
    DOMAIN, Engine, TIMER, address,
    resend::{Fault, OTHER_KEY, id_of},
};
use crate::{HOUR, brokers::rig::KEY};

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn an_approved_letter_leaves_once_and_its_follow_up_waits_for_a_person() {
    let engine = Engine::start(2);
    engine.wait(HOUR);
    assert_eq!(engine.mails(), 0);

    engine.crm("sends.approve", json!({"id": 1}));
    assert_eq!(engine.refusal("sends.message", json!({"id": 1})), Code::Refused);
    engine.wait(TIMER);
    let mail = engine.resend.borrow().mails[0].clone();
    assert_eq!(mail["from"], format!("\"Sales\" <sales@{DOMAIN}>"));
    assert_eq!([&mail["to"][0], &mail["subject"]], [&address(0), "Stock counts"]);
    assert_eq!(mail["headers"]["List-Unsubscribe-Post"], "List-Unsubscribe=One-Click");
    let link = mail["headers"]["List-Unsubscribe"].as_str().unwrap().trim_matches(['<', '>']);
    let text = mail["text"].as_str().unwrap();
    assert!(text.starts_with("Hi Ann, shall") && text.contains("1 Road") && text.ends_with(link));

    let letter = engine.letter(1);
    assert_eq!([&letter["status"], &letter["transit"]["provider_id"]], ["sent", &id_of(0)]);
    let person = engine.person_of(1);
    assert_eq!([&person["state"], &person["verdict"]], ["CONTACTED", "PROBABLE"]);

    // Nobody calls meanwhile.
    (0..9).for_each(|_| engine.wait(6 * HOUR));
    let queued = engine.letters("queued");
    assert_eq!([&queued[1]["to"], &queued[1]["subject"]], [&address(0), "Again"]);
    assert_eq!(engine.resend.borrow().requests, 1);
}

#[test]
fn letters_wait_for_the_window_and_the_cap() {
    let engine = Engine::start(3);
    engine.crm("domains.update", json!({"domain": DOMAIN, "daily_cap": 2}));
    (1..=3).for_each(|id| _ = engine.crm("sends.approve", json!({"id": id})));
    let window = json!({"start": "09:00", "end": "17:00"});
    engine.crm("campaigns.setup_put", json!({"id": "c", "send_window": window}));
    let mails_after = |hours: u32| {
        (0..hours).for_each(|_| engine.wait(HOUR));
        engine.wait(MINUTE);
        engine.mails()
    };
    assert_eq!([8, 1, 7].map(mails_after), [0, 2, 2]);
    let outbox = engine.crm("sends.outbox", json!({}));
    assert_eq!(outbox["why"], json!([format!("{DOMAIN} has reached today's cap of 2.")]));
    assert_eq!([16, 1].map(mails_after), [2, 3]);
}

#[test]
fn no_fault_of_the_provider_loses_a_letter_or_sends_one_twice() {
    use Fault::*;
    let faults = [TooManyRequests, Unreachable, ServerError, SentThenSilent, SentThenHtml, BadKey];
    let engine = Engine::start(faults.len());
    for (number, fault) in faults.into_iter().enumerate() {
        engine.fail_next(fault);
        engine.crm("sends.approve", json!({"id": number + 1}));
        engine.wait(TIMER);
        let (letter, outbox) = (engine.letter(number + 1), engine.crm("sends.outbox", json!({})));
        assert_ne!(letter["status"], "sent", "{fault:?}");
        assert!(outbox["why"][0].as_str().unwrap().starts_with("Sending waits"), "{outbox}");
        assert!(!format!("{letter}{outbox}").contains(KEY), "{letter}{outbox}");
        engine.wait(2 * MINUTE);
        assert_eq!(engine.letter(number + 1)["status"], "sent", "{fault:?}");
    }
    assert_eq!(engine.resend.borrow().recipients(), Vec::from_iter((0..6).map(address)));
    assert_eq!(engine.resend.borrow().requests, 12);
    assert!(!format!("{:?}", engine.rig.rows()).contains(KEY));
}

#[test]
fn a_refused_letter_fails_and_one_without_an_answer_is_left_to_a_person() {
    let engine = Engine::start(2);
    engine.fail_next(Fault::BadAddress);
    (0..100).for_each(|_| engine.fail_next(Fault::SentThenSilent));
    engine.send_all();
    (0..9).for_each(|_| engine.wait(3 * HOUR));
    let [failed, unknown] = [1, 2].map(|id| engine.letter(id));
    assert_eq!([&failed["status"], &unknown["status"]], ["failed", "unknown"]);
    assert!(failed["transit"]["problem"].as_str().unwrap().contains("Invalid `to`"));

    // Resend has now forgotten the key, so another request would be another mail.
    let requests = engine.resend.borrow().requests;
    engine.wait(12 * HOUR);
    assert_eq!((engine.resend.borrow().requests, engine.mails()), (requests, 1));
    assert_eq!(engine.crm("sends.resolve", json!({"id": 2, "sent": true}))["status"], "sent");
}

#[test]
fn an_address_suppressed_after_approval_gets_nothing() {
    let engine = Engine::start(3);
    engine.approve_all();
    engine.crm("suppressions.add", json!({"value": address(1)}));
    engine.fail_next(Fault::ServerError);
    engine.wait(TIMER);
    // Its letter is in doubt, and a repeat would be the request that sends it.
    engine.crm("suppressions.add", json!({"value": address(0)}));
    (0..3).for_each(|_| engine.wait(HOUR));
    assert_eq!(engine.resend.borrow().recipients(), [address(2)]);
    assert_eq!([1, 2].map(|id| engine.letter(id)["status"].take()), ["unknown", "held"]);
}

#[test]
fn a_letter_approved_for_sending_by_hand_never_reaches_the_provider() {
    let engine = Engine::start(1);
    engine.crm("sends.approve", json!({"id": 1, "by_hand": true}));
    engine.wait(7 * HOUR);
    assert_eq!(engine.crm("sends.message", json!({"id": 1}))["filename"], "letter-1.eml");
    assert_eq!(engine.mails(), 0);
    engine.crm("sends.approve", json!({"id": 1, "by_hand": false}));
    engine.wait(TIMER);
    assert_eq!(engine.mails(), 1);
}

#[test]
fn a_letter_in_doubt_is_not_repeated_to_another_account() {
    let engine = Engine::start(2);
    engine.fail_next(Fault::SentThenHtml);
    engine.send_all();
    let credential = NewCredential {
        key: Some(Secret::new(OTHER_KEY)),
        webhook_secret: None,
        ..NewCredential::of("revenue".parse().unwrap(), "resend")
    };
    engine.rig.admin::<Connection>("connection_add", (credential,)).unwrap();
    (0..3).for_each(|_| engine.wait(HOUR));
    assert_eq!(engine.resend.borrow().recipients(), [address(0), address(1)]);
    assert_eq!([1, 2].map(|id| engine.letter(id)["status"].take()), ["unknown", "sent"]);
}
