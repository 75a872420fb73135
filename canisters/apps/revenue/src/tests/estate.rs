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
        "no sequence; it has no postal_address",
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
