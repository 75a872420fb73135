use super::*;

#[test]
fn activation_names_what_blocks_it() {
    start();
    assert_eq!(ok("campaigns.create", json!({"name": "Spring Launch"}))["id"], "spring-launch");
    let id = json!({"id": "spring-launch"});
    refused(
        &agent(),
        "campaigns.create",
        json!({"name": "spring launch"}),
        Code::Conflict,
        "exists",
    );
    assert_eq!(ok("campaigns.setup", id.clone())["blockers"].as_array().unwrap().len(), 3);
    let missing = |id| ok("campaigns.setup", json!({"id": id}))["missing"].take();
    assert_eq!(missing("spring-launch"), json!(["sequence", "postal_address", "identity"]));
    assert_eq!(missing("c"), json!([]));
    refused(
        &owner(),
        "campaigns.activate",
        id.clone(),
        Code::Refused,
        "no sequence; it has no postal address",
    );
    refused(&agent(), "campaigns.enrol", id, Code::Refused, "no sequence");
    let steps = json!([{"subject": "Hi {{frist_name}}", "body_text": "b"}]);
    refused(
        &agent(),
        "campaigns.sequence_put",
        json!({"id": "c", "steps": steps}),
        Code::InvalidArguments,
        "frist_name",
    );
    refused(&agent(), "sends.pending", json!({"campaign": "typo"}), Code::NotFound, "typo");
}

#[test]
fn the_fleet_counts_its_mailboxes_and_says_what_needs_attention() {
    start();
    ok("domains.add", json!({"domain": "https://www.New.example/", "fleet": "north"}));
    for (address, warm) in [
        ("a@new.example", true),
        ("b@new.example", true),
        ("b@new.example", false),
        (SENDER, false),
    ] {
        ok("fleet.mailbox_put", json!({"address": address, "warm": warm}));
    }
    ok("domains.update", json!({"domain": "new.example", "heat": 90, "placement": 50}));
    refused(
        &agent(),
        "domains.update",
        json!({"domain": "new.example", "daily_cap": 31}),
        Code::NeedsWire,
        "cap",
    );
    refused(&agent(), "fleet.fleets_put", json!({"fleets": {}}), Code::Refused, "north");
    ok("fleet.fleets_put", json!({"fleets": {"north": "North"}}));
    let fleet = ok("fleet.get", json!({}));
    assert_eq!(
        fleet["fleets"][0],
        json!({"id": "north", "name": "North", "mailboxes": 2, "warm": 1})
    );
    assert_eq!(
        [&fleet["domains"][0]["heat"], &fleet["domains"][1]["state"]],
        [&json!(null), &json!("active")]
    );
    let attention = [
        "mail.example has had no placement test",
        "new.example places only 50% in the inbox",
        "Unassigned has no warm mailbox",
    ];
    assert_eq!(fleet["attention"], json!(attention));

    let clear = json!({"domain": "new.example", "clear": ["heat", "placement"], "placement": 60});
    let cleared = ok("domains.update", clear);
    assert_eq!([&cleared["heat"], &cleared["placement"]], [&json!(null), &json!(60)]);
    assert_eq!(cleared["state"], "warming");
    let cleared = ok("domains.update", json!({"domain": "new.example", "clear": ["placement"]}));
    assert_eq!(cleared["placement"], json!(null));
}

#[test]
fn what_needs_the_network_says_so_and_a_guess_is_never_probable() {
    start();
    refused(
        &owner(),
        "domains.recheck",
        json!({"domain": "mail.example"}),
        Code::Refused,
        "network",
    );
    refused(
        &agent(),
        "people_resolve_email",
        json!({"email": SENDER, "allow_spend": true}),
        Code::Refused,
        "paid",
    );
    let resolve = |arguments| ok("people_resolve_email", arguments);
    let guess = resolve(json!({"name": "Åse Doe", "domain": "a.example"}));
    assert_eq!([&guess["email"], &guess["verdict"]], ["ase.doe@a.example", "UNKNOWN"]);
    assert_eq!(resolve(json!({"email": "a@@b"}))["verdict"], "INVALID");
    assert!(
        resolve(json!({"email": SENDER}))["method"].as_str().unwrap().starts_with("syntax only")
    );
}

#[test]
fn what_was_set_can_be_changed_or_cleared() {
    start();
    let (_, letter) = enrolled("ann");
    ok("identities.update", json!({"address": SENDER, "signature": "Sam"}));
    let moved = json!({"address": SENDER, "new_address": "sam@b.example", "clear_signature": true});
    wired("identities.update", moved);
    let identities = all("identities.list", json!({}), "identities");
    assert_eq!((identities.len(), &identities[0]["signature"]), (1, &Value::Null));
    assert_eq!(ok("inbox.draft_get", json!({"id": letter}))["from"], "sam@b.example");

    let window = json!({"days": ["mon"], "start": "08:00", "end": "09:00"});
    ok("campaigns.setup_put", json!({"id": "c", "send_window": window}));
    let cleared = ok("campaigns.setup_put", json!({"id": "c", "clear": ["send_window"]}));
    assert_eq!(cleared["send_window"], Value::Null);

    let cost = |currency| json!({"vendor": "v", "cents": 5, "currency": currency});
    refused(&agent(), "costs.record", cost("EUO"), Code::InvalidArguments, "EUO");
    ok("costs.delete", json!({"id": ok("costs.record", cost("EUR"))["id"]}));
    assert_eq!(ok("costs.get", json!({}))["totals"], json!({}));
}

#[test]
fn a_campaign_is_unarchived_as_a_draft_and_deleted_once_it_is_empty() {
    start();
    let (id, (_, letter)) = (json!({"id": "c"}), enrolled("ann"));
    refused(&agent(), "campaigns.unarchive", id.clone(), Code::Refused, "not archived");
    ok("campaigns.archive", id.clone());
    assert_eq!(ok("campaigns.unarchive", id.clone())["status"], "draft");
    assert_eq!(standing(&letter), "queued");

    ok("budgets.put", json!({"scope_id": "c", "monthly_cap_cents": 9, "currency": "EUR"}));
    ok("costs.record", json!({"vendor": "v", "campaign": "c", "cents": 5, "currency": "EUR"}));
    refused(&agent(), "campaigns.delete", id.clone(), Code::Conflict, "still has people");
    ok("people.import_delete", json!({"batch": 1}));
    refused(&agent(), "campaigns.delete", id.clone(), Code::Conflict, "still has costs");
    ok("costs.update", json!({"id": 1, "cents": 7, "clear_campaign": true}));
    let costs = ok("costs.get", json!({}));
    assert_eq!(json!([costs["campaigns"], costs["totals"]]), json!([{}, {"EUR": 7}]));
    ok("campaigns.delete", id.clone());

    ok("campaigns.create", json!({"name": "c"}));
    assert_eq!(ok("campaigns.get", id.clone())["steps"], json!([]));
    assert_eq!(ok("campaigns.setup", id)["budget"], Value::Null);
    assert!(all("people.imports", json!({}), "imports").is_empty());
}

#[test]
fn a_deleted_claim_holds_the_letters_that_cite_it() {
    start();
    let (_, letter) = enrolled("ann");
    ok("claims.create", json!({"claim": "Fast", "proof_source": "A test"}));
    wired("claims.approve", json!({"id": 1, "review_by": "2030-01-01"}));
    ok("inbox.draft_update", json!({"id": letter, "claim_ids": [1]}));
    wired("sends.approve", json!({"id": letter}));
    ok("claims.delete", json!({"id": 1}));
    assert_eq!(standing(&letter), "claim_not_citable");
    assert_eq!(
        ok("inbox.draft_update", json!({"id": letter, "claim_ids": []}))["status"],
        "queued"
    );
}

#[test]
fn a_domain_is_corrected_and_goes_after_its_identities_and_mailboxes() {
    start();
    let (domain, (_, letter)) = (json!({"domain": "mail.example"}), enrolled("ann"));
    ok("domains.update", json!({"domain": "mail.example", "fleet": "north", "provider": "P"}));
    let mailbox = ok("fleet.mailbox_put", json!({"address": SENDER, "clear": ["provider"]}));
    assert_eq!(json!([mailbox["fleet"], mailbox["provider"]]), json!(["north", null]));
    let cleared = ok("domains.update", json!({"domain": "mail.example", "clear": ["fleet"]}));
    assert_eq!(json!([cleared["fleet"], cleared["provider"]]), json!([null, "P"]));

    refused(&agent(), "domains.delete", domain.clone(), Code::Conflict, "still has mailboxes");
    ok("fleet.mailbox_delete", json!({"address": SENDER}));
    refused(&agent(), "domains.delete", domain.clone(), Code::Conflict, "still has identities");
    ok("identities.delete", json!({"address": SENDER}));
    assert_eq!(standing(&letter), "no_identity");
    assert_eq!(ok("campaigns.setup", json!({"id": "c"}))["identity_pool"], json!([]));
    ok("domains.pause", domain.clone());
    refused(&agent(), "domains.delete", domain.clone(), Code::NeedsWire, "pause");
    wired("domains.delete", domain);
    assert!(all("domains.list", json!({}), "domains").is_empty());
}
