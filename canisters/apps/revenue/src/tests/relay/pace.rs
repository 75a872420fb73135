//! How fast a mailbox sends, and when it stops or asks for a person.

use super::*;

const SECOND_MAILBOX: &str = "kim@firm.test";

fn hear(problem: Option<&str>) {
    relayed("heard", json!({"mailboxes": [{"address": MAILBOX, "problem": problem}]}));
}

fn is_noticed_after(time: Millis) -> bool {
    after(time);
    testing::needs_attention()
}

#[test]
fn the_cap_gains_with_each_day_of_sending_and_no_other() {
    start_with(&[MAILBOX]);
    wired("fleet.mailbox_put", json!({"address": MAILBOX, "gap_seconds": 0, "daily_cap": 17}));
    approve_for(45);
    let sent_after = |days| {
        testing::set_now(now() + days * DAY);
        deliver(MAILBOX).len()
    };
    assert_eq!([0, 0, 2, 1].map(sent_after), [10, 0, 15, 17]);
    let why = ok("sends.outbox", json!({}))["why"].to_string();
    assert!(why.contains("sam@firm.test has reached today's cap of 17"), "{why}");
}

#[test]
fn the_domains_cap_holds_over_all_its_mailboxes() {
    start_unhindered(&[MAILBOX, SECOND_MAILBOX]);
    ok("domains.update", json!({"domain": "firm.test", "daily_cap": 3}));
    approve_for(4);
    assert_eq!([MAILBOX, SECOND_MAILBOX].map(|it| deliver(it).len()), [2, 1]);
}

#[test]
fn letters_keep_their_gap_and_an_answer_goes_first() {
    start_with(&[MAILBOX]);
    approve_for(3);
    let first = deliver(MAILBOX);
    answer(&first[0], "What does it cost?");
    let draft = ok("inbox.draft_create", json!({"person_id": 10_000_001, "body_text": "Little."}));
    wired("inbox.draft_send", json!({"id": draft["id"]}));
    after(299_999);
    assert_eq!((first.len(), has_letter(MAILBOX), deliver(MAILBOX).len()), (1, false, 0));
    after(75_001);
    let readers = Value::from_iter(deliver(MAILBOX).iter().map(|it| it["to"].clone()));
    assert_eq!(readers, json!(["p0@lead.test"]));
}

#[test]
fn a_campaign_spreads_over_its_mailboxes_and_a_thread_stays_with_one() {
    start_unhindered(&[MAILBOX, SECOND_MAILBOX]);
    approve_for(6);
    let readers = |from| Vec::from_iter(deliver(from).iter().map(|it| it["to"].clone()));
    let first = [MAILBOX, SECOND_MAILBOX].map(readers);
    assert_eq!(first.each_ref().map(Vec::len), [3, 3]);

    wired("campaigns.setup_put", json!({"id": "c", "identity_pool": [SECOND_MAILBOX, MAILBOX]}));
    ok("fleet.mailbox_pause", json!({"address": MAILBOX}));
    after(3 * DAY);
    approve_the_queue();
    assert_eq!([MAILBOX, SECOND_MAILBOX].map(readers), [vec![], first[1].clone()]);
    for name in ["ann", "bob"] {
        let letter = ok("inbox.draft_get", json!({"id": approved(name).1}));
        assert_eq!(letter["from"], SECOND_MAILBOX);
    }
    wired("fleet.mailbox_resume", json!({"address": MAILBOX}));
    assert_eq!(readers(MAILBOX), first[0]);
}

#[test]
fn three_bounces_pause_a_small_sender_until_a_person_resumes_it() {
    start_unhindered(&[MAILBOX]);
    approve_for(6);
    let parcels = deliver(MAILBOX);
    approved("ann");
    for (parcel, kind) in parcels.iter().zip(["no_such_address", "passing", "other"]) {
        (0..2).for_each(|_| bounce(parcel, kind));
    }
    assert!(mailbox()["state"] == "ready" && !is_noticed_after(MINUTE));
    bounce(&parcels[3], "no_such_address");
    assert!(text(&mailbox()["trouble"]).contains("3 of 6 letters"), "{}", mailbox());
    hear(None);
    assert!(is_noticed_after(MINUTE) && deliver(MAILBOX).is_empty());
    wired("fleet.mailbox_resume", json!({"address": MAILBOX}));
    assert_eq!(deliver(MAILBOX).len(), 1);
}

#[test]
fn silence_asks_for_attention_once_and_again_only_after_a_sign_of_life() {
    start_with(&[MAILBOX]);
    for _ in 0..2 {
        assert!(!is_noticed_after(2 * HOUR));
        hear(None);
        assert_eq!(json!([mailbox()["state"], mailbox()["heard_at_ms"]]), json!(["ready", now()]));
        assert_eq!([2 * HOUR, HOUR, DAY].map(is_noticed_after), [false, true, false]);
        let attention = ok("fleet.get", json!({}))["attention"].to_string();
        assert!(attention.contains("silent for 27 hours"), "{attention}");
    }
    hear(None);
    wired("fleet.mailbox_disconnect", json!({"address": MAILBOX}));
    assert!(!is_noticed_after(DAY));
}

#[test]
fn a_fault_asks_for_attention_once_unless_it_soon_passes() {
    start_with(&[MAILBOX]);
    let heard_and_noticed = |problem| {
        hear(problem);
        is_noticed_after(6 * MINUTE)
    };
    let wrong = Some("the password is wrong");
    let noticed = [wrong, None, wrong, wrong, wrong, wrong].map(heard_and_noticed);
    assert_eq!(noticed, [false, false, false, true, false, false]);
    assert_eq!(mailbox()["trouble"], "The relay cannot use sam@firm.test: the password is wrong.");
}

#[test]
fn an_agent_slows_a_mailbox_and_never_speeds_it_up() {
    start_with(&[MAILBOX]);
    ok("fleet.mailbox_put", json!({"address": MAILBOX, "daily_cap": 20, "gap_seconds": 400}));
    let faster = [("daily_cap", json!(21)), ("gap_seconds", json!(399)), ("warm", json!(true))];
    for (name, value) in faster {
        let arguments = json!({"address": MAILBOX, name: value});
        refused(&agent(), "fleet.mailbox_put", arguments, Code::NeedsWire, "more letters");
    }
    let address = json!({"address": MAILBOX});
    refused(&agent(), "fleet.mailbox_delete", address.clone(), Code::Conflict, "connected");

    // Nor while it is not connected.
    wired("fleet.mailbox_disconnect", address.clone());
    refused(&agent(), "fleet.mailbox_delete", address.clone(), Code::NeedsWire, "pace");
    ok("fleet.mailbox_put", json!({"address": MAILBOX, "warm": true}));
    assert_eq!(wired("fleet.mailbox_connect", address.clone())["cap_today"], 10);

    wired("fleet.mailbox_put", json!({"address": MAILBOX, "warm": true}));
    assert_eq!(wired("fleet.mailbox_connect", address)["cap_today"], 20);
}

#[test]
fn a_removed_mailbox_takes_no_new_people_and_keeps_only_its_approved_letters() {
    const KIM: &str = "kim@firm.test";
    start_unhindered(&[MAILBOX, KIM]);
    let mut letters = vec![approved("ann").1, approved("bob").1];
    letters.extend(["cy@lead.test", "di@lead.test"].map(|it| enrolled(it).1));
    wired("fleet.mailbox_disconnect", json!({"address": KIM}));
    after(MINUTE);
    letters.extend(["ed@lead.test", "flo@lead.test"].map(|it| enrolled(it).1));
    let letters = letters.iter().map(|id| ok("inbox.draft_get", json!({"id": id})));
    let kims = letters.filter(|it| it["from"] == KIM).map(|it| it["status"].clone());
    assert_eq!(Vec::from_iter(kims), ["approved"]);
}
