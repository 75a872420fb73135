//! What a valid manifest tells the packer and the kernel.

mod common;

use common::{TYPICAL, app, parse};
use neutron_manifest::{Context, Function, FunctionKind, Manifest};
use neutron_protocol::Digest;
use serde_json::{Value, json};

fn typical() -> Manifest {
    Manifest::parse(TYPICAL.as_bytes(), Context::Source).unwrap()
}

#[test]
fn the_fields_show_the_document_with_its_defaults() {
    let manifest = typical();
    assert_eq!((manifest.id.as_str(), manifest.version.to_string().as_str()), ("journal", "1.2.3"));
    assert_eq!(manifest.update_source.unwrap().to_text(), "ryjl3-tyaaa-aaaaa-aaaba-cai");
    let first = &manifest.tiles[0];
    assert_eq!((&*first.id, &*first.path, &first.icon), ("today", "index.html", &None));
    assert_eq!(manifest.functions["list"], Function { kind: FunctionKind::Query, exposed: false });
    assert_eq!(
        manifest.functions["mentions"],
        Function { kind: FunctionKind::Internal, exposed: true }
    );
    assert_eq!(manifest.dependencies["people"].app.as_str(), "contacts");
    assert!(!manifest.declares_memory());

    let untyped = parse(&app(json!({ "func": { "save": {} }, "memory": {} })));
    assert_eq!(untyped.functions["save"].kind, FunctionKind::Update);
    assert!(untyped.declares_memory());
}

#[test]
fn web_files_names_each_page_and_icon_once() {
    let manifest = parse(&app(json!({
        "tiles": [
            { "id": "a", "title": "A" },
            { "id": "b", "title": "B", "path": "b.html", "icon": "b.png" },
        ],
        "background": { "path": "bg.html" },
        "tray": { "title": "Tray", "path": "tray.html", "icon": "tray.png" },
    })));
    assert_eq!(
        manifest.web_files().collect::<Vec<_>>(),
        ["b.html", "b.png", "bg.html", "index.html", "tray.html", "tray.png"]
    );
}

#[test]
fn a_packaged_manifest_is_valid_in_a_package_and_keeps_its_plan() {
    let digest = Digest::of("module").to_string();
    for (entry, features) in [("none", &[][..]), (&digest, &["archive-only-legal-v1"])] {
        let bytes = typical().packaged(entry, features);
        let packaged = Manifest::parse(&bytes, Context::Package).unwrap();
        assert_eq!(packaged.entry.as_deref(), Some(entry));
        assert_eq!(packaged.package_features, features);
        assert_eq!(packaged.plan(), typical().plan());
        assert_eq!(packaged.packaged("none", &[]), typical().packaged("none", &[]));
        assert!(Manifest::parse(&bytes, Context::Source).is_err());
    }
}

#[test]
fn packaging_does_not_depend_on_how_the_source_was_written() {
    let written = |text: &str, functions: Value| {
        let needs = json!({ "app": "contacts", "min_version": 1e2, "functions": functions });
        parse(&app(json!({ "description": text, "dependencies": { "people": needs } })))
    };
    let packaged = written("Cafe\u{301}", json!(["get", "find"])).packaged("none", &[]);
    assert_eq!(packaged, written("Café", json!(["find", "get"])).packaged("none", &[]));
    assert_eq!(
        str::from_utf8(&packaged).unwrap(),
        r#"{"dependencies":{"people":{"app":"contacts","functions":["find","get"],"min_version":100}},"description":"Café","entry":"none","format":3,"id":"notes","name":"Notes","version":100}"#
    );
}

#[test]
fn the_manuals_examples_are_valid() {
    let manual = include_str!("../../docs/reference/manifest.md");
    let examples: Vec<_> = manual.split("```json\n").skip(1).collect();
    assert_eq!(examples.len(), 2);
    for example in examples {
        parse(&serde_json::from_str(example.split("```").next().unwrap()).unwrap());
    }
}

#[test]
fn a_task_may_do_without_calls_to_canisters() {
    let task = json!({
        "id": "tidy", "method": "tidy", "interval_seconds": 3600, "run_on_start": false,
        "max_backend_calls": 0,
    });
    let manifest = parse(&app(json!({
        "func": { "tidy": { "type": "internal" } },
        "capabilities": { "scheduled_tasks": { "api": 1, "tasks": [task] } },
    })));
    let sentence = "Runs its task tidy every hour, even while you are away.";
    assert_eq!(manifest.plan().describe(), [sentence]);
}
