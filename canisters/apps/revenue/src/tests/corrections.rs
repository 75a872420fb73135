//! Correcting a person, notes on them, and whom they point to.

use super::{
    provider::{click, run_task},
    relay::*,
    *,
};

fn readdressing(id: &Value) -> Value {
    json!({"id": id, "email": format!("new{id}@else.test")})
}

#[test]
fn unsent_letters_follow_a_correction_and_need_approval_again_if_they_change() {
    start_unhindered(&[MAILBOX]);
    let (ann, letter) = approved("ann");
    ok("people.update", json!({"id": ann, "title": "Chief", "fields": {"City": "Cork"}}));
    assert_eq!(standing(&letter), "approved");
    for change in [json!({"id": ann, "first_name": "Anne"}), readdressing(&ann)] {
        ok("people.update", change);
        assert_eq!((standing(&letter).as_str(), deliver(MAILBOX).len()), ("queued", 0));
        approve_the_queue();
    }
    let parcel = &deliver(MAILBOX)[0];
    assert_eq!(parcel["to"], readdressing(&ann)["email"]);
    assert!(message(parcel).body_text(0).unwrap().starts_with("Hi Anne"));

    let cleared = ok("people.update", json!({"id": ann, "clear": ["first_name", "city"]}));
    assert_eq!(
        json!([cleared["first_name"], cleared["fields"], cleared["title"]]),
        json!([null, null, "Chief"])
    );
    assert_eq!(ok("inbox.draft_get", json!({"id": letter}))["body_text"], "Hi Anne");
}

#[test]
fn a_correction_is_refused_with_its_cause() {
    start();
    let ((ann, letter), _) = (enrolled("ann"), enrolled("bob"));
    let many = Value::from_iter((0..61).map(|n| (format!("f{n}"), "x")));
    for (name, value, code, words) in [
        ("email", json!("bob@lead.example"), Code::Conflict, "already"),
        ("clear", json!(["email"]), Code::InvalidArguments, "needs an address"),
        ("timezone", json!("Mars"), Code::InvalidArguments, "time zone"),
        ("fields", json!({"Company": "x"}), Code::InvalidArguments, "name of its own"),
        ("fields", json!({"bio": "x".repeat(1001)}), Code::InvalidArguments, "1000"),
        ("fields", many, Code::LimitReached, "60 fields"),
    ] {
        refused(&agent(), "people.update", json!({"id": ann, name: value}), code, words);
    }
    wired("sends.approve", json!({"id": letter}));
    refused(&agent(), "people.update", readdressing(&ann), Code::Refused, "on its way");
}

#[test]
fn a_correction_is_no_way_round_consent_or_review() {
    start();
    let (ann, letter) = enrolled("ann");
    ok("people.update", json!({"id": ann, "country": "DE"}));
    assert_eq!(standing(&letter), "consent_missing");
    for way in [json!({"id": ann, "country": "IE"}), json!({"id": ann, "clear": ["country"]})] {
        refused(&agent(), "people.update", way, Code::NeedsWire, "consent");
    }
    wired("people.update", json!({"id": ann, "country": "IE"}));
    assert_eq!(standing(&letter), "queued");
    waive_review("c");
    refused(
        &agent(),
        "people.update",
        json!({"id": ann, "first_name": "Buy"}),
        Code::NeedsWire,
        "",
    );
}

#[test]
fn a_new_address_is_no_way_round_an_opt_out_even_with_a_bounce() {
    start_unhindered(&[MAILBOX]);
    let opt_outs: [fn(&Value, &Value); 6] = [
        |_, parcel| answer(parcel, "Unsubscribe"),
        |_, parcel| {
            let link = message(parcel).header_raw("List-Unsubscribe").unwrap().trim().to_owned();
            assert_eq!(click(link.split_once("token=").unwrap().1.trim_end_matches('>')), 200);
        },
        |id, _| {
            _ = ok("people.consent", json!({"id": id, "basis": "withdrawn", "evidence": "Said so"}))
        },
        |_, parcel| _ = ok("suppressions.add", json!({"value": parcel["to"]})),
        |_, parcel| {
            _ = ok("suppressions.add", json!({"value": parcel["to"], "scope_kind": "domain"}))
        },
        |_, parcel| _ = import("c", &format!("email,unsubscribed\n{},yes", text(&parcel["to"]))),
    ];
    for (n, opt_out) in opt_outs.into_iter().enumerate() {
        for bounces_first in [false, true] {
            let (id, letter) = enrolled(&format!("p@{n}{bounces_first}.test"));
            wired("sends.approve", json!({"id": letter}));
            let parcel = &deliver(MAILBOX)[0];
            bounces_first.then(|| ok("people.bounce", json!({"id": id})));
            opt_out(&id, parcel);
            ok("people.bounce", json!({"id": id}));
            refused(&agent(), "people.update", readdressing(&id), Code::Refused, "do-not-contact");
        }
    }
}

#[test]
fn an_address_that_bounced_is_corrected_and_gets_that_step_afresh() {
    start_unhindered(&[MAILBOX]);
    let (ann, _) = approved("ann");
    bounce(&deliver(MAILBOX)[0], "no_such_address");
    after(MINUTE);
    let corrected = ok("people.update", readdressing(&ann));
    assert_eq!(json!([corrected["verdict"], corrected["suppressed"]]), json!(["PROBABLE", false]));
    ok("people.restart", json!({"id": ann}));
    approve_the_queue();
    let parcel = &deliver(MAILBOX)[0];
    assert_eq!(message(parcel).subject(), Some("For Acme"));
    assert_eq!(message(parcel).in_reply_to().as_text(), None);
    assert_eq!(import("c", "email\nann@lead.test")["accepted"], 0);
}

#[test]
fn an_opt_out_from_a_former_address_bars_the_new_one() {
    start_unhindered(&[MAILBOX]);
    let (ann, _) = approved("ann");
    deliver(MAILBOX);
    ok("people.update", readdressing(&ann));
    answer(&json!({"to": "ann@lead.test"}), "Unsubscribe");
    assert_eq!(person(&ann)["suppressed"], true);
}

#[test]
fn a_note_is_no_touch_and_can_be_changed_or_deleted() {
    start();
    let (ann, letter) = enrolled("ann");
    let before = person(&ann);
    let [first, second] = ["Met in Cork", "Unsubscribe"]
        .map(|text| ok("people.note_add", json!({"id": ann, "text": text}))["id"].take());
    assert_eq!((person(&ann), standing(&letter).as_str()), (before, "queued"));
    let notes = || {
        let notes = all("people.notes", json!({"id": ann}), "notes");
        Value::from_iter(notes.iter().map(|it| json!([it["text"], it["by"]])))
    };
    wired("people.note_update", json!({"id": first, "text": "Met in Cobh"}));
    assert_eq!(notes(), json!([["Unsubscribe", "agent"], ["Met in Cobh", "owner"]]));
    ok("people.note_delete", json!({"id": second}));
    assert_eq!(notes(), json!([["Met in Cobh", "owner"]]));
    refused(&agent(), "people.note_add", json!({"id": 1, "text": "Hm"}), Code::NotFound, "person");
}

#[test]
fn a_referral_becomes_a_checked_lead_who_is_not_yet_written_to() {
    start();
    let ann = contacted("ann");
    let refer = |email| json!({"id": ann, "email": email, "first_name": "Bo"});
    let outline = |email| {
        let it = ok("people.refer", refer(email));
        json!([it["company"], it["country"], it["verdict"], it["state"], it["referred_by"]])
    };
    assert_eq!(outline("bo@lead.example"), json!(["Acme", "IE", "PROBABLE", "FOUND", ann]));
    assert_eq!(outline("bo@else.example"), json!([null, null, "PROBABLE", "FOUND", ann]));
    refused(&agent(), "people.refer", refer("bo@lead.example"), Code::Conflict, "already");
    ok("suppressions.add", json!({"value": "no.example"}));
    refused(&agent(), "people.refer", refer("bo@no.example"), Code::Refused, "do-not-contact");
}

#[test]
fn a_typed_detail_that_is_corrected_goes_back_to_its_reviewer_and_is_named() {
    start_unhindered(&[MAILBOX]);
    let (ann, letter) = approved("ann");
    let correct = |company| {
        ok("people.update", json!({"id": ann, "company": company}))["letters"][0]["outdated"]
            .clone()
    };
    let write = |text| ok("inbox.draft_update", json!({"id": letter, "body_text": text}));
    correct("Acme");
    write("Is Acmetal like {{company}}?");
    assert_eq!(correct("Apex"), Value::Null);

    write("How is Apex?");
    approve_the_queue();
    assert_eq!(correct("Zenith"), json!(["Apex"]));
    assert_eq!((standing(&letter).as_str(), deliver(MAILBOX).len()), ("queued", 0));
    assert_eq!(write("And how is Apex?")["outdated"], json!(["Apex"]));
    assert_eq!(correct("Apex"), Value::Null);
    correct("Zenith");
    assert_eq!(write("How is Zenith Corp?")["outdated"], Value::Null);
    assert_eq!(correct("Zenith Corp"), Value::Null);

    approve_the_queue();
    ok(
        "inbox.receive",
        json!({"from": "ann@lead.test", "subject": "Automatic reply", "body_text": "I am out of the office."}),
    );
    assert_eq!(standing(&letter), "withdrawn");
    correct("Nadir");
    pass(8);
    run_task();
    let back = ok("inbox.draft_get", json!({"id": letter}));
    assert_eq!(json!([back["status"], back["outdated"]]), json!(["queued", ["Zenith Corp"]]));
}

#[test]
fn several_letters_are_edited_all_or_none() {
    start();
    let ((_, first), (_, second)) = (enrolled("ann"), enrolled("bob"));
    let edits = |last: &str| json!({"letters": [{"id": first, "body_text": "One"}, {"id": second, "body_text": last}]});
    let text_of = |id| ok("inbox.draft_get", json!({"id": id}))["body_text"].take();
    let (tool, culprit) = ("inbox.draft_update_many", format!("because of letter {second}"));
    refused(&agent(), tool, edits("{{nonsense}}"), Code::InvalidArguments, &culprit);
    assert_ne!(text_of(&first), "One");
    assert_eq!(ok(tool, edits("Two"))["letters"][1]["revision"], 2);
    assert_eq!([text_of(&first), text_of(&second)], ["One", "Two"]);
}
