//! From an approval to the provider.

use std::time::Duration;

use neutron_protocol::{
    Code,
    connection::{Connection, NewCredential, Secret},
};
use serde_json::json;

use super::{
    DOMAIN, Office, TIMER, address,
    resend::{Fault, OTHER_KEY, id_of},
};
use crate::{HOUR, brokers::rig::KEY};

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn an_approved_letter_leaves_once_and_its_follow_up_waits_for_a_person() {
    let office = Office::start(2);
    office.wait(HOUR);
    assert_eq!(office.mails(), 0);

    office.crm("sends.approve", json!({"id": 1}));
    assert_eq!(office.refusal("sends.message", json!({"id": 1})), Code::Refused);
    office.wait(TIMER);
    let mail = office.resend.borrow().mails[0].clone();
    assert_eq!(mail["from"], format!("\"Sales\" <sales@{DOMAIN}>"));
    assert_eq!([&mail["to"][0], &mail["subject"]], [&address(0), "Stock counts"]);
    assert_eq!(mail["headers"]["List-Unsubscribe-Post"], "List-Unsubscribe=One-Click");
    let link = mail["headers"]["List-Unsubscribe"].as_str().unwrap().trim_matches(['<', '>']);
    let text = mail["text"].as_str().unwrap();
    assert!(text.starts_with("Hi Ann, shall") && text.contains("1 Road") && text.ends_with(link));

    let letter = office.letter(1);
    assert_eq!([&letter["status"], &letter["transit"]["provider_id"]], ["sent", &id_of(0)]);
    let person = office.person_of(1);
    assert_eq!([&person["state"], &person["verdict"]], ["CONTACTED", "PROBABLE"]);

    // Nobody calls meanwhile.
    (0..9).for_each(|_| office.wait(6 * HOUR));
    let queued = office.letters("queued");
    assert_eq!([&queued[1]["to"], &queued[1]["subject"]], [&address(0), "Again"]);
    assert_eq!(office.resend.borrow().requests, 1);
}

#[test]
fn letters_wait_for_the_window_and_the_cap() {
    let office = Office::start(3);
    office.crm("domains.update", json!({"domain": DOMAIN, "daily_cap": 2}));
    (1..=3).for_each(|id| _ = office.crm("sends.approve", json!({"id": id})));
    let window = json!({"start": "09:00", "end": "17:00"});
    office.crm("campaigns.setup_put", json!({"id": "c", "send_window": window}));
    let mails_after = |hours: u32| {
        (0..hours).for_each(|_| office.wait(HOUR));
        office.wait(MINUTE);
        office.mails()
    };
    assert_eq!([8, 1, 7].map(mails_after), [0, 2, 2]);
    let outbox = office.crm("sends.outbox", json!({}));
    assert_eq!(outbox["why"], json!([format!("{DOMAIN} has reached today's cap of 2.")]));
    assert_eq!([16, 1].map(mails_after), [2, 3]);
}

#[test]
fn no_fault_of_the_provider_loses_a_letter_or_sends_one_twice() {
    use Fault::*;
    let faults = [TooManyRequests, Unreachable, ServerError, SentThenSilent, SentThenHtml, BadKey];
    let office = Office::start(faults.len());
    for (number, fault) in faults.into_iter().enumerate() {
        office.fail_next(fault);
        office.crm("sends.approve", json!({"id": number + 1}));
        office.wait(TIMER);
        let (letter, outbox) = (office.letter(number + 1), office.crm("sends.outbox", json!({})));
        assert_ne!(letter["status"], "sent", "{fault:?}");
        assert!(outbox["why"][0].as_str().unwrap().starts_with("Sending waits"), "{outbox}");
        assert!(!format!("{letter}{outbox}").contains(KEY), "{letter}{outbox}");
        office.wait(2 * MINUTE);
        assert_eq!(office.letter(number + 1)["status"], "sent", "{fault:?}");
    }
    assert_eq!(office.resend.borrow().recipients(), Vec::from_iter((0..6).map(address)));
    assert_eq!(office.resend.borrow().requests, 12);
    assert!(!format!("{:?}", office.rig.rows()).contains(KEY));
}

#[test]
fn a_refused_letter_fails_and_one_without_an_answer_is_left_to_a_person() {
    let office = Office::start(2);
    office.fail_next(Fault::BadAddress);
    (0..100).for_each(|_| office.fail_next(Fault::SentThenSilent));
    office.send_all();
    (0..9).for_each(|_| office.wait(3 * HOUR));
    let [failed, unknown] = [1, 2].map(|id| office.letter(id));
    assert_eq!([&failed["status"], &unknown["status"]], ["failed", "unknown"]);
    assert!(failed["transit"]["problem"].as_str().unwrap().contains("Invalid `to`"));

    // Resend has now forgotten the key, so another request would be another mail.
    let requests = office.resend.borrow().requests;
    office.wait(12 * HOUR);
    assert_eq!((office.resend.borrow().requests, office.mails()), (requests, 1));
    assert_eq!(office.crm("sends.resolve", json!({"id": 2, "sent": true}))["status"], "sent");
}

#[test]
fn an_address_suppressed_after_approval_gets_nothing() {
    let office = Office::start(3);
    office.approve_all();
    office.crm("suppressions.add", json!({"value": address(1)}));
    office.fail_next(Fault::ServerError);
    office.wait(TIMER);
    // Its letter is in doubt, and a repeat would be the request that sends it.
    office.crm("suppressions.add", json!({"value": address(0)}));
    (0..3).for_each(|_| office.wait(HOUR));
    assert_eq!(office.resend.borrow().recipients(), [address(2)]);
    assert_eq!([1, 2].map(|id| office.letter(id)["status"].take()), ["unknown", "held"]);
}

#[test]
fn a_letter_approved_for_sending_by_hand_never_reaches_the_provider() {
    let office = Office::start(1);
    office.crm("sends.approve", json!({"id": 1, "by_hand": true}));
    office.wait(7 * HOUR);
    assert_eq!(office.crm("sends.message", json!({"id": 1}))["filename"], "letter-1.eml");
    assert_eq!(office.mails(), 0);
    office.crm("sends.approve", json!({"id": 1, "by_hand": false}));
    office.wait(TIMER);
    assert_eq!(office.mails(), 1);
}

#[test]
fn a_letter_in_doubt_is_not_repeated_to_another_account() {
    let office = Office::start(2);
    office.fail_next(Fault::SentThenHtml);
    office.send_all();
    let credential = NewCredential {
        app: "revenue".parse().unwrap(),
        provider: "resend".into(),
        key: Some(Secret::new(OTHER_KEY)),
        webhook_secret: None,
    };
    office.rig.admin::<Connection>("connection_add", (credential,)).unwrap();
    (0..3).for_each(|_| office.wait(HOUR));
    assert_eq!(office.resend.borrow().recipients(), [address(0), address(1)]);
    assert_eq!([1, 2].map(|id| office.letter(id)["status"].take()), ["unknown", "sent"]);
}
