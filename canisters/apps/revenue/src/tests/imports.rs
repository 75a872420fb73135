use super::*;

const FILE: &str = "Email,Name\nann@a.example,Ann Doe\nnot an address,Bob\nANN@a.example,Ann\ncy@sub.no.example,Cy";

#[test]
fn only_what_the_same_caller_previewed_is_written_and_only_once() {
    start();
    activate("other");
    ok("suppressions.add", json!({"value": "no.example"}));
    let file = json!({"campaign": "c", "csv": FILE, "filename": "a.csv"});
    let with = |changes: Value| {
        let mut arguments = file.clone();
        arguments["dry_run"] = false.into();
        arguments.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        arguments
    };
    let is_refused = |caller, changes| {
        refused(&caller, "people_import", with(changes), Code::Refused, "previewed")
    };
    is_refused(agent(), json!({}));
    for flag in [json!("false"), json!(0), json!(null), json!(true)] {
        assert_eq!(ok("people_import", with(json!({"dry_run": flag})))["dry_run"], true);
    }
    assert!(all("people.list", json!({}), "people").is_empty());
    is_refused(owner(), json!({}));
    for change in [
        json!({"campaign": "other"}),
        json!({"filename": "b.csv"}),
        json!({"csv": format!("{FILE}\n")}),
        json!({"mapping": {"company": "Name"}}),
        json!({"country": "IE"}),
    ] {
        is_refused(agent(), change);
    }

    let run = Caller { kind: CallerKind::Run, id: agent().key(), ..agent() };
    let report = call(&run, "people_import", with(json!({}))).unwrap();
    let skipped = json!([
        {"line": 3, "reason": "the address has no @"},
        {"line": 4, "reason": "the address is in an earlier row"},
        {"line": 5, "reason": "on the do-not-contact list"},
    ]);
    assert_eq!([&report["accepted"], &report["skipped"]], [&json!(1), &skipped]);
    is_refused(agent(), json!({}));
    assert_eq!(import("c", FILE)["skipped"][0]["reason"], "already in the campaign");
    assert_eq!(import("other", FILE)["accepted"], 1);
}

#[test]
fn an_open_question_or_a_large_file_writes_nothing() {
    start();
    let mut file = json!({"campaign": "c", "csv": "Email,Email\na@a.example,b@b.example"});
    assert_eq!(ok("people_import", file.clone())["questions"][0]["field"], "email");
    file["dry_run"] = false.into();
    refused(&agent(), "people_import", file, Code::InvalidArguments, "Email");
    let large = json!({"campaign": "c", "csv": format!("email\n{}", "a@b.example\n".repeat(5001))});
    refused(&agent(), "people_import", large, Code::TooLarge, "neutron import");
}

#[test]
fn undoing_an_import_ends_its_letters_and_keeps_whoever_may_have_heard_from_us() {
    start();
    let rows = ["a", "b", "c", "d"].map(|name| format!("{name}@x.example,{name},X,IE\n")).concat();
    let batch = import("c", &format!("email,first name,company,country\n{rows}"))["batch"].take();
    ok("people.verify", json!({"campaign": "c"}));
    ok("campaigns.enrol", json!({"id": "c"}));
    send(&json!(1));
    wired("sends.approve", json!({"id": 2}));
    assert_eq!(
        ok("people.import_delete", json!({"batch": batch})),
        json!({"removed": 2, "kept": 2})
    );
    assert_eq!(
        ok("campaigns.overview", json!({"id": "c"}))["letters"],
        json!({"withdrawn": 1, "sent": 1})
    );
    // It was handed out, so it may have gone all the same. No step follows either.
    wired("sends.mark_sent", json!({"id": 2}));
    pass(30);
    assert_eq!(ok("campaigns.overview", json!({"id": "c"}))["letters"], json!({"sent": 2}));
}

#[test]
fn erasing_keeps_only_a_hash_which_still_suppresses() {
    start();
    activate("other");
    let id = contacted("ann");
    import("other", "email\nann@lead.example");
    ok(
        "people.touch",
        json!({"id": id, "channel": "email", "direction": "inbound", "body_text": "Unsubscribe"}),
    );
    assert_eq!(wired("people.erase", json!({"id": id}))["person_ids"], json!([id, 20_000_001]));
    for tool in ["people.list", "sends.list", "inbox.list", "suppressions.list"] {
        assert!(!ok(tool, json!({})).to_string().contains("ann"), "{tool}");
    }
    assert_eq!(import("c", "email\nAnn@Lead.example")["accepted"], 0);
    wired("suppressions.lift", json!({"scope": "address", "value": "ann@lead.example"}));
    assert_eq!(import("c", "email\nAnn@Lead.example")["accepted"], 1);
}

#[test]
fn an_export_imports_again_unchanged_and_pages_miss_nobody() {
    start();
    activate("other");
    let rows: String =
        (0..7).map(|n| format!("p{n}@bücher.example,=1+{n},\"A, \"\"B\"\"\",DE\n")).collect();
    import("c", &format!("email,first name,company,country\n{rows}"));
    let export = |campaign| {
        ok("people.export", json!({"campaign": campaign}))["csv"].as_str().unwrap().to_owned()
    };
    assert!(export("c").contains("\"'=1+0\""));
    import("other", &export("c"));
    assert_eq!(export("other").replace("\"other\"", "\"c\""), export("c"));
    let found = |filters| all("people.list", filters, "people").len();
    assert_eq!(found(json!({"limit": 3})), 14);
    assert_eq!(found(json!({"limit": 3, "campaign": "other", "state": "FOUND"})), 7);
    assert_eq!(found(json!({"q": "P3@Bücher.example"})), 2);
    assert_eq!(found(json!({"q": "a, =1+3", "campaign": "c"})), 1);
}

#[test]
fn a_do_not_contact_list_is_read_as_people_keep_one() {
    start();
    let (_, letter) = enrolled("ann");
    let report = ok(
        "suppressions.import",
        json!({"csv": "Ann <ANN@lead.example>\r\nann@lead.example\r\n*.old.example\r\nnobody"}),
    );
    assert_eq!(
        json!([report["added"], report["already_listed"], report["skipped"]]),
        json!([2, 1, [{"line": 4, "reason": "no address or domain"}]])
    );
    assert_eq!(standing(&letter), "suppressed");
    assert_eq!(
        ok("suppressions.list", json!({"value": "a@b.old.example"}))["suppressions"][0]["value"],
        "old.example"
    );
}

fn listed() -> Vec<Value> {
    let entries = all("suppressions.list", json!({}), "suppressions");
    entries.into_iter().map(|mut entry| entry["value"].take()).collect()
}

#[test]
fn a_do_not_contact_list_is_previewed_and_never_written_with_an_open_question() {
    start();
    let mut file =
        json!({"csv": "Email,Referrer,Domain\na@a.example,b@b.example,a.example\n,,c.example"});
    refused(&agent(), "suppressions.import", file.clone(), Code::InvalidArguments, "mapping.email");
    file["dry_run"] = true.into();
    assert_eq!(ok("suppressions.import", file.clone())["questions"][0]["field"], "email");
    file["mapping"] = json!({"email": "Email"});
    let preview = ok("suppressions.import", file.clone());
    assert_eq!(
        json!([preview["domains"], preview["sample"]]),
        json!([1, ["c.example", "a@a.example"]])
    );
    assert!(listed().is_empty());
    file["dry_run"] = false.into();
    ok("suppressions.import", file);
    assert_eq!(listed(), ["a@a.example", "c.example"]);
}

#[test]
fn a_marked_row_is_suppressed_by_the_write_wherever_else_its_address_is() {
    start();
    let (_, letter) = enrolled("ann");
    let erased = enrolled("gone").0;
    wired("people.erase", json!({"id": erased}));
    let csv = "Email,Email Opt Out\nann@lead.example,1\nbo@lead.example,\nbo@lead.example,1\n\
        cy@lead.example,perhaps\ndi@lead.example,0\ngone@lead.example,1";
    let preview = ok("people_import", json!({"campaign": "c", "csv": csv}));
    assert_eq!([&preview["accepted"], &preview["suppressed"]], [1, 2]);
    assert_eq!((listed().len(), standing(&letter).as_str()), (1, "queued"));
    import("c", csv);
    assert_eq!(listed()[..2], ["ann@lead.example", "bo@lead.example"]);
    assert_eq!((listed().len(), standing(&letter).as_str()), (3, "suppressed"));
}

#[test]
fn many_skipped_rows_give_a_short_answer_unless_all_are_asked_for() {
    start();
    let mut file =
        json!({"campaign": "c", "csv": format!("Email\n{}a@a.example", "nobody\n".repeat(3000))});
    let short = ok("people_import", file.clone());
    assert!(short.to_string().len() < 2000, "{short}");
    assert_eq!(short["skipped"].as_array().unwrap().len(), 20);
    assert_eq!(short["skipped_by_reason"], json!({"the address has no @": 3000}));
    (file["all_skipped"], file["dry_run"]) = (true.into(), false.into());
    assert_eq!(ok("people_import", file)["skipped"].as_array().unwrap().len(), 3000);
}

#[test]
fn an_opt_out_in_a_remark_or_under_a_curt_header_skips_its_row() {
    start();
    let accepted = |header: &str, cell: &str| {
        let csv = format!("Email,{header}\na@a.example,{cell}");
        ok("people_import", json!({"campaign": "c", "csv": csv}))["accepted"] == 1
    };
    for remark in ["asked to be removed", "remove from list", "wants no further contact", "STOP"] {
        assert!(!accepted("Notes", remark) && !accepted("Status", remark), "{remark}");
    }
    assert!(accepted("Notes", "A one-stop shop that may remove its old tills"));
    for (header, out, stays) in
        [("Remove", "yes", "no"), ("Exclude", "x", ""), ("Send emails", "no", "yes")]
    {
        assert!(!accepted(header, out) && accepted(header, stays), "{header}");
    }
    let firms =
        ok("people_import", json!({"campaign": "c", "csv": "Email,Name\na@a.example,Acme GmbH"}));
    assert_eq!(firms["sample"][0]["first_name"], Value::Null);
}

#[test]
fn only_a_person_blocks_a_domain_that_strangers_share_and_only_by_itself() {
    start();
    for shared in ["co.uk", "*.COM.AU", "github.io", "@gmail.com", "yahoo.co.uk"] {
        refused(
            &agent(),
            "suppressions.add",
            json!({"value": shared}),
            Code::NeedsWire,
            "anyone at",
        );
        refused(
            &agent(),
            "suppressions.import",
            json!({"csv": shared}),
            Code::NeedsWire,
            "anyone at",
        );
    }
    let by_address = json!({"value": "ann@gmail.com", "scope_kind": "domain"});
    refused(&agent(), "suppressions.add", by_address, Code::NeedsWire, "anyone at gmail.com");

    let csv = "acme.co.uk\nco.uk\nann@gmail.com\ngmail.com\nlive.acme.com";
    let report = wired("suppressions.import", json!({"csv": csv}));
    assert_eq!(report["sample"], json!(["acme.co.uk", "live.acme.com", "ann@gmail.com"]));
    assert_eq!([0, 1].map(|at| report["skipped"][at]["line"].clone()), [2, 4]);
    wired("suppressions.add", json!({"value": "gmail.com"}));
    ok("suppressions.add", json!({"value": "gmail.com"}));
}
