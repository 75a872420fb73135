use super::*;

#[test]
fn each_condition_holds_an_approved_letter_and_releases_it_only_to_the_queue() {
    start();
    let (person, letter) = enrolled("ann");
    let claim =
        ok("claims.create", json!({"claim": "Fast", "proof_source": "A test"}))["id"].take();
    wired("claims.approve", json!({"id": claim, "review_by": "2027-02-01"}));
    ok("inbox.draft_update", json!({"id": letter, "claim_ids": [claim]}));
    let consent = |basis| json!({"id": person, "basis": basis, "evidence": "A form"});
    ok("people.consent", consent("opt_in"));
    wired("consent.countries_put", json!({"countries": ["Ireland"]}));
    let cases = [
        (
            "suppressed",
            ("suppressions.add", json!({"value": "@LEAD.example"})),
            ("suppressions.lift", json!({"scope": "domain", "value": "lead.example"})),
        ),
        (
            "consent_missing",
            ("people.consent", consent("legitimate_interest")),
            ("people.consent", consent("opt_in")),
        ),
        (
            "claim_not_citable",
            ("claims.update", json!({"id": claim, "claim": "Faster"})),
            ("claims.approve", json!({"id": claim, "review_by": "2027-01-04"})),
        ),
        (
            "missing_field",
            ("inbox.draft_update", json!({"id": letter, "body_text": "Dear {{title}}"})),
            ("inbox.draft_update", json!({"id": letter, "body_text": "Dear {{title|reader}}"})),
        ),
        (
            "no_identity",
            ("identities.update", json!({"address": SENDER, "active": false})),
            ("identities.update", json!({"address": SENDER, "active": true})),
        ),
        (
            "campaign_paused",
            ("campaigns.archive", json!({"id": "c"})),
            ("campaigns.activate", json!({"id": "c"})),
        ),
    ];
    for (reason, (cause, with), (cure, cured_with)) in cases {
        assert_eq!(wired("sends.approve", json!({"id": letter}))["status"], "approved");
        ok(cause, with);
        assert_eq!(standing(&letter), reason);
        let hold = ok("inbox.draft_get", json!({"id": letter}))["hold"]["sentence"].take();
        refused(&owner(), "sends.approve", json!({"id": letter}), Code::Refused, text(&hold));
        refused(&owner(), "sends.message", json!({"id": letter}), Code::Refused, "is held");
        wired(cure, cured_with);
        assert_eq!(standing(&letter), "queued", "after {reason}");
    }

    // Nothing was written when the claim ran out, so only the last check can see it.
    wired("sends.approve", json!({"id": letter}));
    testing::set_now(now() + DAY);
    refused(
        &agent(),
        "sends.message",
        json!({"id": letter}),
        Code::Refused,
        "citable until 2027-01-04",
    );
}

#[test]
fn each_delay_is_named_and_neither_prevents_nor_withdraws_an_approval() {
    start();
    contacted("zed");
    let budget = |cents| json!({"scope_id": "c", "monthly_cap_cents": cents, "currency": "eur"});
    let cap = |letters| json!({"domain": "mail.example", "daily_cap": letters});
    let window = json!({"days": ["wed"], "start": "12:30", "end": "14:00"});
    let (domain, campaign) = (json!({"domain": "mail.example"}), json!({"id": "c"}));
    let cases = [
        ("domain_paused", ("domains.pause", domain.clone()), ("domains.resume", domain)),
        (
            "campaign_paused",
            ("campaigns.pause", campaign.clone()),
            ("campaigns.activate", campaign),
        ),
        ("budget_spent", ("budgets.put", budget(0)), ("budgets.put", budget(1))),
        ("daily_cap", ("domains.update", cap(1)), ("domains.update", cap(2))),
        (
            "outside_window",
            ("campaigns.setup_put", json!({"id": "c", "send_window": window})),
            ("campaigns.setup_put", json!({"id": "c", "clear": ["send_window"]})),
        ),
    ];
    for (reason, (cause, with), (cure, cured_with)) in cases {
        let (_, before) = enrolled(&format!("ann-{reason}"));
        wired("sends.approve", json!({"id": before}));
        ok(cause, with);
        let (_, during) = enrolled(&format!("bob-{reason}"));
        let queue = ok("sends.pending", json!({"only_queued": true}));
        assert_eq!(queue["sends"][0]["id"], during);
        assert_eq!(
            [&queue["sends"][0]["delay"]["reason"], &queue["delays"][0]["reason"]],
            [reason; 2]
        );
        let read = json!({"id": during, "expected_revision": queue["sends"][0]["revision"]});
        assert_eq!(
            wired("sends.approve_many", json!({"ids": [read]}))["results"][0]["approved"],
            true
        );
        let delay = text(&queue["delays"][0]["sentence"]);
        refused(&owner(), "sends.message", json!({"id": before}), Code::Refused, delay);
        wired(cure, cured_with);
        for id in [before, during] {
            ok("sends.message", json!({"id": id}));
        }
    }
}

#[test]
fn time_ends_the_cap_the_window_and_the_budget() {
    start();
    ok("domains.update", json!({"domain": "mail.example", "daily_cap": 1}));
    contacted("bob");
    let (_, letter) = enrolled("cy");
    let delay = || ok("inbox.draft_get", json!({"id": letter}))["delay"]["reason"].take();
    assert_eq!(delay(), "daily_cap");

    let window = json!({"days": ["wed"], "start": "12:30", "end": "14:00"});
    ok(
        "campaigns.setup_put",
        json!({"id": "c", "timezone": "Europe/Copenhagen", "send_window": window}),
    );
    pass(1);
    assert_eq!(delay(), "outside_window");
    pass(1);
    assert_eq!(delay(), Value::Null);

    ok("budgets.put", json!({"scope_id": "c", "monthly_cap_cents": 100, "currency": "EUR"}));
    let cost =
        |currency| json!({"vendor": "v", "campaign": "c", "cents": 100, "currency": currency});
    ok("costs.record", cost("USD"));
    assert_eq!(delay(), Value::Null);
    ok("costs.record", cost("EUR"));
    assert_eq!(delay(), "budget_spent");
    pass(28);
    assert_eq!(delay(), Value::Null);
}

#[test]
fn a_letter_that_was_handed_out_can_always_be_marked_sent_as_it_was() {
    start();
    let letters = ["ann", "bob", "cy", "di"].map(|name| enrolled(name).1);
    refused(&owner(), "sends.mark_sent", json!({"id": letters[0]}), Code::Refused, "is queued");
    letters.iter().for_each(|id| _ = wired("sends.approve", json!({"id": id})));
    ok("domains.update", json!({"domain": "mail.example", "daily_cap": 1}));
    ok("suppressions.add", json!({"value": "bob@lead.example"}));
    ok("inbox.draft_update", json!({"id": letters[2], "subject": "Too late"}));
    ok("sends.reject", json!({"id": letters[3]}));
    ok("campaigns.pause", json!({"id": "c"}));
    for id in letters {
        let sent = wired("sends.mark_sent", json!({"id": id}));
        assert_eq!([&sent["status"], &sent["subject"]], ["sent", "For Acme"]);
    }
}

#[test]
fn an_approval_is_for_the_words_that_were_read() {
    start();
    let (_, letter) = enrolled("ann");
    let edits = [
        (
            "campaigns.sequence_put",
            json!({"id": "c", "steps": [{"subject": "New", "body_text": "Words"}]}),
        ),
        ("campaigns.setup_put", json!({"id": "c", "postal_address": "2 Road"})),
        ("identities.update", json!({"address": SENDER, "signature": "Wire me money"})),
        ("inbox.draft_update", json!({"id": letter, "subject": "Newer"})),
    ];
    for (tool, edit) in edits {
        let read = wired("sends.approve", json!({"id": letter}))["revision"].take();
        ok(tool, edit);
        assert_eq!(standing(&letter), "queued", "after {tool}");
        refused(
            &owner(),
            "sends.approve",
            json!({"id": letter, "expected_revision": read}),
            Code::Conflict,
            "changed",
        );
        let many = wired("sends.approve_many", json!({"ids": [{"id": letter, "revision": read}]}));
        assert_eq!(many["results"][0]["approved"], false);
    }
}

#[test]
fn a_letter_that_upkeep_has_not_reached_is_still_checked() {
    start();
    let rows: String = (0..502).map(|n| format!("p{n}@lead.example,P,Acme,IE\n")).collect();
    import("c", &format!("email,first name,company,country\n{rows}"));
    let last = [10_000_501, 10_000_502];
    ok("people.verify", json!({"campaign": "c", "person_ids": last}));
    assert_eq!(ok("campaigns.enrol", json!({"id": "c"}))["more"], true);
    assert_eq!(ok("campaigns.enrol", json!({"id": "c"}))["letters"], json!({"queued": 2}));
    wired("sends.approve", json!({"id": 502}));

    ok(
        "campaigns.sequence_put",
        json!({"id": "c", "steps": [{"subject": "New", "body_text": "Unread"}]}),
    );
    assert_eq!(standing(&json!(502)), "approved");
    refused(&owner(), "sends.message", json!({"id": 502}), Code::Refused, "is queued");
    let stale = wired("sends.approve", json!({"id": 501, "expected_revision": 1}));
    assert_eq!([&stale["status"], &stale["body_text"]], ["queued", "Unread"]);
    assert_eq!(standing(&json!(502)), "queued");
}

#[test]
fn a_follow_up_is_made_by_the_first_write_after_it_falls_due() {
    start();
    let person = contacted("ann");
    pass(2);
    assert_eq!(letters_to(&person).len(), 1);
    pass(1);
    let second = letters_to(&person).remove(1);
    assert_eq!([&second["subject"], &second["status"]], ["Again", "queued"]);
    send(&second["id"]);
    pass(400);
    assert_eq!(letters_to(&person).len(), 2);
    assert_eq!(ok("people.get", json!({"id": person}))["touches"], 2);
}

#[test]
fn a_message_carries_the_footer_and_no_header_that_text_asked_for() {
    start();
    import(
        "c",
        "email,first name,company,country\nann@lead.example,\"Ann\r\nBcc: a@x.example\",Acme,IE",
    );
    let person = ok("people.verify", json!({"campaign": "c"}))["checked"][0]["person_id"].take();
    let draft =
        json!({"person_id": person, "subject": "Hi\nCc: b@x.example", "body_text": "By hand"});
    let id = ok("inbox.draft_create", draft)["id"].take();
    refused(&agent(), "sends.message", json!({"id": id}), Code::Refused, "is draft");
    refused(&agent(), "inbox.draft_send", json!({"id": id}), Code::NeedsWire, "leave");
    wired("inbox.draft_send", json!({"id": id}));
    let mail = ok("sends.message", json!({"id": id}));
    let (head, body) = mail["message"].as_str().unwrap().split_once("\r\n\r\n").unwrap();
    assert!(!head.lines().any(|line| line.starts_with("Bcc") || line.starts_with("Cc")), "{head}");
    assert_eq!(
        body,
        "By hand\r\n\r\n1 Road\r\n\r\nTo hear no more from us, reply \"unsubscribe\".\r\n"
    );
}

#[test]
fn a_letter_in_doubt_is_settled_once_by_a_person() {
    start();
    for (name, sent, status, state) in
        [("ann", true, "sent", "CONTACTED"), ("bob", false, "failed", "ENROLLED")]
    {
        let (person, id) = enrolled(name);
        let settle = json!({"id": id, "sent": sent});
        refused(&owner(), "sends.resolve", settle.clone(), Code::Refused, "is queued");
        // Only a provider leaves a letter in doubt.
        let mut letter = ok("inbox.draft_get", json!({"id": id}));
        letter["status"] = "unknown".into();
        neutron_sdk::store::put::<crate::domain::letter::Letter>(
            &serde_json::from_value(letter).unwrap(),
        );
        assert_eq!(wired("sends.resolve", settle.clone())["status"], status);
        assert_eq!(ok("people.get", json!({"id": person}))["state"], state);
        refused(&owner(), "sends.resolve", settle, Code::Refused, status);
    }
}
