//! A file's other columns, and an import that updates people.

use super::{relay::*, *};

const FILE: &str = "Email,First Name,Country,City,# Employees\n\
    ann@lead.test,Ann,IE,Cork,0\nbob@lead.test,Bob,DE,=1+1,12\ncy@lead.test,Cy,IE,,\n";
const ANN: u64 = 10_000_001;

fn people(campaign: &str) -> Vec<Value> {
    all("people.list", json!({"campaign": campaign}), "people")
}

fn fields(campaign: &str) -> Value {
    people(campaign).iter().map(|it| it["fields"].clone()).collect()
}

fn enrol_with(subject: &str, body: &str) {
    ok(
        "campaigns.sequence_put",
        json!({"id": "c", "steps": [{"subject": subject, "body_text": body}]}),
    );
    ok("people.verify", json!({"campaign": "c"}));
    wired("campaigns.enrol", json!({"id": "c"}));
}

/// Gives the preview, which must be all that the write does.
fn update(csv: &str) -> Value {
    let mut arguments = json!({"campaign": "c", "csv": csv, "update": true, "country": "US"});
    let before = people("c");
    let preview = ok("people_import", arguments.clone());
    assert_eq!(people("c"), before);
    arguments["dry_run"] = false.into();
    assert_eq!(ok("people_import", arguments)["changes"], preview["changes"]);
    preview
}

#[test]
fn other_columns_are_kept_searched_and_exported() {
    start();
    assert_eq!(import("c", FILE)["fields"], json!({"City": "city", "# Employees": "employees"}));
    let kept =
        json!([{"city": "Cork", "employees": "0"}, {"city": "=1+1", "employees": "12"}, null]);
    assert_eq!(fields("c"), kept);
    let found = || all("people.list", json!({"campaign": "c", "q": "cork"}), "people").len();
    assert_eq!(found(), 1);

    let exported = ok("people.export", json!({"campaign": "c"}))["csv"].take();
    assert!(text(&exported).contains("\"'=1+1\""), "{exported}");
    activate("d");
    import("d", text(&exported));
    assert_eq!(fields("d"), kept);
    assert_eq!(update(text(&exported))["updated"], 0);

    ok("people.update", json!({"id": ANN, "fields": {"CITY": "Cobh"}}));
    assert_eq!((found(), &fields("c")[0]), (0, &json!({"city": "Cobh", "employees": "0"})));
}

#[test]
fn a_field_that_is_named_like_a_mark_comes_back_from_an_export_as_a_field() {
    start();
    import("c", "email\nann@lead.test");
    let own = json!({"unsubscribed": "yes", "status": "bounced", "work_email": "a@b.test",
        "location": "Germany", "stage": "Seed", "consent": "opt in", "employer": "Acme"});
    ok("people.update", json!({"id": ANN, "fields": own}));
    activate("d");
    import("d", text(&ok("people.export", json!({"campaign": "c"}))["csv"]));
    let [before, after] = ["c", "d"].map(|campaign| {
        let it = &people(campaign)[0];
        json!([it["fields"], it["country"], it["company"], it["consent"], it["suppressed"]])
    });
    assert_eq!(after, before);
}

#[test]
fn a_column_is_left_out_on_request_and_an_overlong_cell_is_named() {
    start();
    let csv = format!("Email,Salary,Bio\nann@lead.test,9,{}", "x".repeat(1001));
    let preview = |column| json!({"campaign": "c", "csv": csv, "leave_out": [column]});
    let report = ok("people_import", preview("salary"));
    let outline = json!([report["ignored"], report["overlong"], report["sample"][0]["fields"]]);
    assert_eq!(outline, json!([["Salary"], ["Bio"], null]));
    refused(&agent(), "people_import", preview("Wage"), Code::InvalidArguments, "Wage");
}

#[test]
fn a_letter_uses_a_field_and_is_held_without_it() {
    start();
    let steps = json!({"id": "c", "steps": [{"subject": "In {{city}}", "body_text": "Hi"}]});
    refused(&agent(), "campaigns.sequence_put", steps, Code::InvalidArguments, "city");
    import("c", FILE);
    enrol_with("In {{City}}", "All {{employees|of you}}");
    let letter = |id: u64| ok("inbox.draft_get", json!({"id": letters_to(&id.into())[0]["id"]}));
    assert_eq!([&letter(ANN)["subject"], &letter(ANN)["body_text"]], ["In Cork", "All 0"]);
    assert_eq!(letter(ANN + 2)["hold"]["reason"], "missing_field");
    ok("people.update", json!({"id": ANN + 2, "fields": {"city": "{{email}}"}}));
    let freed = letter(ANN + 2);
    assert_eq!(
        [&freed["status"], &freed["subject"], &freed["body_text"]],
        ["queued", "In {{email}}", "All of you"]
    );
}

#[test]
fn a_leads_text_never_becomes_a_header() {
    start_unhindered(&[MAILBOX]);
    let smuggled = "x\r\nBcc: a@b.test\u{2028}Cc: a@b.test\n\n=?utf-8?q?=0D=0ABcc:?=";
    import(
        "c",
        &format!("Email,First Name,Country,City\nann@lead.test,\"{smuggled}\",IE,\"{smuggled}\""),
    );
    ok("people.update", json!({"id": ANN, "fields": {"town": smuggled}}));
    enrol_with("{{city}} {{town}}", "Hi");
    approve_the_queue();
    let parcel = &deliver(MAILBOX)[0];
    let read = message(parcel);
    assert!(read.bcc().is_none() && read.cc().is_none(), "{parcel}");
    let subject = read.subject().unwrap();
    assert!(subject.matches("Bcc: a@b.test").count() == 2 && !subject.contains('\n'), "{subject}");
    assert_eq!(read.to().unwrap().iter().count(), 1);
    assert!(read.body_text(0).unwrap().starts_with("Hi"));
}

#[test]
fn an_update_shows_its_differences_and_a_blank_cell_changes_nothing() {
    start();
    import("c", FILE);
    enrol_with("In {{city|town}}", "Hi");
    approve_the_queue();
    let newer = "Email,First Name,city,Tier\nANN@lead.test,,Cobh,Gold\ncy@lead.test,Cy,,\ndi@lead.test,Di,,";
    let unasked = ok("people_import", json!({"campaign": "c", "csv": newer}));
    assert_eq!([&unasked["updated"], &unasked["accepted"]], [0, 1]);
    let forged = json!({"campaign": "c", "csv": newer, "update": true, "dry_run": false});
    refused(&agent(), "people_import", forged, Code::Refused, "preview it first");

    let preview = update(newer);
    let outline = |it: &Value| json!([it["email"], it["field"], it["from"], it["to"]]);
    assert_eq!(
        Value::from_iter(preview["changes"].as_array().unwrap().iter().map(outline)),
        json!([["ann@lead.test", "city", "Cork", "Cobh"], ["ann@lead.test", "tier", null, "Gold"]])
    );
    assert_eq!([&preview["updated"], &preview["accepted"]], [1, 1]);
    assert_eq!([&people("c")[0]["first_name"], &people("c")[0]["country"]], ["Ann", "IE"]);
    assert_eq!(
        [ANN, ANN + 2].map(|id| standing(&letters_to(&id.into())[0]["id"])),
        ["queued", "approved"]
    );
}

#[test]
fn an_update_undoes_no_opt_out_and_lifts_no_need_for_consent() {
    start();
    import("c", FILE);
    ok("people.consent", json!({"id": ANN, "basis": "withdrawn", "evidence": "Said so"}));
    let before = people("c");
    let report = update(
        "Email,Country,Opted Out,Consent Basis,Consent Evidence\n\
         ann@lead.test,IE,no,opt_in,A form\nbob@lead.test,IE,no,,\ncy@lead.test,IE,yes,,",
    );
    assert_eq!([&report["updated"], &report["suppressed"]], [0, 1]);
    assert_eq!(people("c")[..2], before[..2]);
    assert_eq!(people("c")[2]["suppressed"], true);

    // Not even once an owner has lifted the entry.
    wired("suppressions.lift", json!({"scope": "address", "value": "ann@lead.test"}));
    update("Email,City,Consent Basis,Consent Evidence\nann@lead.test,Cobh,opt_in,A form");
    assert_eq!(people("c")[0]["consent"]["basis"], "withdrawn");
}
