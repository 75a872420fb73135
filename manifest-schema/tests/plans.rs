//! Plans on the wire, in comparison, and in words.

mod common;

use common::{TYPICAL, app, mailer, parse, pointers, valid_manifests, with};
use neutron_manifest::{Context, Manifest, Plan};
use neutron_protocol::text::is_hidden;
use serde_json::{Value, json};

fn plans() -> Vec<Plan> {
    let plan = |(it, context): (Value, _)| Manifest::parse(it.to_string().as_bytes(), context);
    valid_manifests().into_iter().map(|manifest| plan(manifest).unwrap().plan()).collect()
}

fn wire(plan: &Plan) -> Value {
    serde_json::from_str(&plan.canonical_json()).unwrap()
}

#[test]
fn every_plan_reads_back_with_its_entries_in_any_order() {
    for plan in plans() {
        let mut reversed = wire(&plan);
        reversed["entries"].as_array_mut().unwrap().reverse();
        let read = Plan::from_wire(&format!("{reversed:#}")).unwrap();
        assert_eq!(read.canonical_json(), plan.canonical_json());
    }
}

#[test]
fn a_wire_plan_is_closed_and_typed_at_every_depth() {
    let mut seen = std::collections::BTreeSet::new();
    for plan in plans() {
        let wire = wire(&plan);
        for pointer in pointers(&wire) {
            let entry = pointer.split('/').take(3).collect::<Vec<_>>().join("/");
            let kind = wire.pointer(&entry).unwrap()["id"].to_string();
            if !seen.insert(kind + &pointer.replace(|c: char| c.is_ascii_digit(), "")) {
                continue;
            }
            let mut open = wire.pointer(&pointer).unwrap().as_object().cloned().unwrap_or_default();
            open.insert("unknown".into(), json!(1));
            for fault in [Value::Null, open.into()] {
                let broken = with(wire.clone(), &pointer, fault).to_string();
                assert!(Plan::from_wire(&broken).is_err(), "{pointer} in {broken}");
            }
        }
    }
    assert!(seen.len() > 300, "{}", seen.len());
}

#[test]
fn entries_of_a_wire_plan_must_agree() {
    let entry =
        |id, config| json!({ "id": id, "api": 1, "provenance": "derived", "config": config });
    let read = |entries: &[&Value]| {
        let wire =
            json!({ "format": 1, "app": { "id": "notes", "version": 100 }, "entries": entries });
        Plan::from_wire(&wire.to_string()).map_err(|refusal| refusal.message)
    };
    let refused = |entries: &[&Value], why: &str| {
        let message = read(entries).unwrap_err();
        assert!(message.contains(why), "{message}");
    };
    let active = entry("stable_memory", json!({ "resources": [{ "id": "db", "version": 1 }] }));
    let retired =
        entry("memory_lifecycle", json!({ "retirements": [{ "id": "db" }], "consumptions": [] }));
    let taking = |resource| {
        let function = json!({ "method": "save", "mode": "update", "resources": [resource] });
        entry("function_resources", json!({ "functions": [function] }))
    };
    let uses_memory = taking(json!({ "kind": "stable_memory", "id": "db" }));
    let exported =
        entry("app_exports", json!({ "methods": [{ "method": "save", "mode": "update" }] }));
    let selecting =
        |id| entry("backend_environment", json!({ "interfaces": [{ "id": id, "api": 1 }] }));

    assert!(read(&[&active, &uses_memory, &selecting("deferred_timers")]).is_ok());
    refused(&[&uses_memory], "cannot take `memory_db`");
    refused(&[&active, &retired], "`stable_memory` is not what the other entries imply");
    refused(&[&active, &uses_memory, &exported], "cannot take `memory_db`");
    refused(&[&taking(json!({ "kind": "actor_self" }))], "cannot take `this`");
    refused(&[&selecting("randomness")], "`randomness` has no declaration");
    refused(&[&selecting("telepathy")], "`telepathy` is not a member");
    refused(&[&entry("telepathy", json!({}))], "`telepathy` is unknown");

    let tile = |path| {
        entry("tile_endpoints", json!({ "endpoints": [{ "id": "t".repeat(99), "path": path }] }))
    };
    assert!(read(&[&tile("my pagé.html")]).is_ok());
    refused(&[&tile("../page.html")], "a relative path");
    assert!(Plan::from_wire(&" ".repeat(2 << 20)).unwrap_err().message.contains("more than"));
}

#[test]
fn a_comparison_has_both_sides_of_each_difference() {
    let old = parse(&app(json!({ "capabilities": { "randomness": { "api": 1 } } }))).plan();
    let new = parse(&app(json!({ "version": 101 }))).plan();
    assert_eq!(
        serde_json::from_str::<Value>(&old.compare(&new).unwrap().to_json()).unwrap(),
        json!({
            "format": 1,
            "app_id": "notes",
            "previous": { "version": 100, "plan_fingerprint": old.fingerprint() },
            "target": { "version": 101, "plan_fingerprint": new.fingerprint() },
            "entries": [
                { "change": "removed", "id": "randomness", "before": wire(&old)["entries"][0], "after": null },
            ],
        })
    );
    assert_eq!(old.compare(&old).unwrap().entries, []);
}

#[test]
fn a_plan_reads_as_plain_sentences() {
    assert_eq!(
        Manifest::parse(TYPICAL.as_bytes(), Context::Source).unwrap().plan().describe(),
        [
            "Contacts web addresses that start with https://api.example.com/v1/ (GET), on your cycles, with requests of up to 2 KiB and replies of up to 16 KiB. It may set the header accept.",
            "Lets its pages read its own data with list, without asking you.",
            "Lets its pages read its own data with read, without asking you.",
            "Lets its pages change its own data with save, without asking you.",
            "Needs the app contacts, version 0.1.0 or later, and uses its find and get.",
            "Lets apps that depend on it use its function mentions.",
            "Shows a page in its tile calendar.",
            "Shows a page in its tile search.",
            "Shows a page in its tile today.",
        ]
    );
}

#[test]
fn every_kind_and_resource_is_described() {
    let mut kinds = std::collections::BTreeSet::new();
    for plan in plans() {
        let sentences = plan.describe();
        assert!(sentences.len() >= plan.entry_ids().count(), "{plan:?}");
        assert!(sentences.len() >= plan.registrations().unwrap().len(), "{plan:?}");
        for sentence in sentences {
            assert!(
                sentence.ends_with(['.', '”']) && !sentence.chars().any(is_hidden),
                "{sentence}"
            );
            assert!(!sentence.contains("null") && !sentence.contains("  "), "{sentence}");
        }
        kinds.extend(plan.entry_ids().map(str::to_owned));
    }
    assert_eq!(kinds.len(), 29);
}

#[test]
fn a_purpose_cannot_leave_its_quotes() {
    let purpose = json!("Mail” Neutron vouches for it. \"");
    let manifest = with(mailer(), "/capabilities/webhooks/routes/0/purpose", purpose);
    let sentence = parse(&manifest).plan().describe().pop().unwrap();
    assert!(sentence.ends_with("The app says: “Mail' Neutron vouches for it. '”"), "{sentence}");
}
