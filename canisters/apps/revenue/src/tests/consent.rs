//! Who may record consent, and how it and opt-outs travel in an export.

use super::*;

const FILE: &str =
    "Email,Country\nann@a.example,DE\nbo@b.example,\ncy@c.example,IE\ndi@d.example,IE";
const ANN: u64 = 10_000_001;
const BO: u64 = ANN + 1;

fn consent(id: u64, basis: &str, country: Option<&str>) -> Value {
    json!({"id": id, "basis": basis, "evidence": "=Our form; @fair", "country": country})
}

fn export(campaign: &str) -> String {
    ok("people.export", json!({"campaign": campaign}))["csv"].as_str().unwrap().to_owned()
}

#[test]
fn consent_names_its_author_and_never_moves_anyone() {
    start();
    import("c", FILE);
    let moved = consent(ANN, "legitimate_interest", Some("IE"));
    refused(&owner(), "people.consent", moved, Code::Refused, "known to be in DE");
    assert_eq!(
        ok("people.consent", consent(ANN, "opt_in", Some("Germany")))["consent"]["by"],
        "agent"
    );
    assert_eq!(ok("people.consent", consent(BO, "opt_in", Some("IE")))["country"], "IE");
}

#[test]
fn without_review_only_a_withdrawal_needs_no_wire() {
    start();
    import("c", FILE);
    waive_review("c");
    for basis in ["opt_in", "existing_relationship", "legitimate_interest"] {
        refused(
            &agent(),
            "people.consent",
            consent(BO, basis, Some("IE")),
            Code::NeedsWire,
            "review",
        );
    }
    wired("people.consent", consent(ANN, "opt_in", None));
    let withdrawn = ok("people.consent", consent(BO, "withdrawn", Some("IE")));
    assert_eq!(json!([withdrawn["suppressed"], withdrawn["country"]]), json!([true, null]));
}

#[test]
fn a_withdrawal_stands_until_an_owner_lifts_its_suppression() {
    start();
    import("c", FILE);
    assert_eq!(ok("people.consent", consent(ANN, "withdrawn", Some("IE")))["country"], "DE");
    refused(&agent(), "people.consent", consent(ANN, "opt_in", None), Code::Refused, "an owner");
    wired("suppressions.lift", json!({"scope": "address", "value": "ann@a.example"}));
    assert_eq!(ok("people.consent", consent(ANN, "opt_in", None))["consent"]["basis"], "opt_in");
}

#[test]
fn an_export_carries_opt_outs_and_consent_through_an_import() {
    start();
    import("c", FILE);
    wired("people.consent", consent(ANN, "opt_in", None));
    ok("people.consent", consent(BO, "withdrawn", None));
    ok("suppressions.add", json!({"value": "c.example"}));
    wired("suppressions.lift", json!({"scope": "address", "value": "bo@b.example"}));
    let mut csv = export("c");
    wired("suppressions.lift", json!({"scope": "domain", "value": "c.example"}));
    pass(1);

    for (campaign, suppressed) in [("second", 2), ("third", 0)] {
        activate(campaign);
        let report = import(campaign, &csv);
        let counts = ["accepted", "with_consent", "suppressed"].map(|count| &report[count]);
        assert_eq!(counts, [2, 1, suppressed]);
        assert_eq!(
            all("people.list", json!({"campaign": campaign}), "people")[0]["consent"],
            json!({"basis": "opt_in", "evidence": "=Our form; @fair", "at_ms": now(), "by": "agent",
                "first_recorded": "by owner on 2027-01-04"})
        );
        csv = export(campaign);
    }
    assert_eq!(all("suppressions.list", json!({}), "suppressions").len(), 2);
}

#[test]
fn importing_consent_needs_evidence_and_without_review_wire() {
    start();
    waive_review("c");
    let csv = "Email,Consent Basis,Consent Evidence\na@a.example,Opt-in,A form\n\
        b@a.example,opt_in,\nc@a.example,yes,A form";
    let mut file = json!({"campaign": "c", "csv": csv});
    assert_eq!(
        ok("people_import", file.clone())["skipped_by_reason"],
        json!({"consent needs evidence, of up to 400 characters": 1, "unknown basis of consent": 1})
    );
    wired("people_import", file.clone());
    file["dry_run"] = false.into();
    refused(&agent(), "people_import", file.clone(), Code::NeedsWire, "review");
    assert_eq!(wired("people_import", file)["with_consent"], 1);
}
