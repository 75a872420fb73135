//! Which apps can be installed together.

mod common;

use neutron_manifest::{Plan, check_dependencies};
use neutron_protocol::Code;
use serde_json::json;

/// An app at 1.0.0 that exposes `find`, and needs `find` of each of `providers`.
fn app(id: &str, providers: &[&str]) -> Plan {
    needing(id, providers, 10_000, "find")
}

fn needing(id: &str, providers: &[&str], version: u64, function: &str) -> Plan {
    let mut manifest = common::app(json!({
        "id": id,
        "version": 10_000,
        "func": { "find": { "type": "internal", "expose": "apps" }, "private": { "type": "internal" } },
    }));
    for provider in providers {
        manifest["dependencies"][provider] =
            json!({ "app": provider, "min_version": version, "functions": [function] });
    }
    common::parse(&manifest).plan()
}

fn refusal(plans: &[Plan]) -> String {
    let refusal = check_dependencies(plans).unwrap_err();
    assert_eq!(refusal.code, Code::Dependency);
    refusal.message
}

#[test]
fn a_provider_must_be_present_new_enough_and_expose_the_function() {
    assert_eq!(check_dependencies(&[app("mail", &["book"]), app("book", &[])]), Ok(()));
    assert_eq!(
        refusal(&[app("mail", &["book"])]),
        "mail needs book 1.0.0 or later, which would not be installed"
    );
    assert_eq!(
        refusal(&[needing("mail", &["book"], 10_001, "find"), app("book", &[])]),
        "mail needs book 1.0.1 or later, and would have 1.0.0"
    );
    assert_eq!(
        refusal(&[needing("mail", &["book"], 100, "private"), app("book", &[])]),
        "mail needs the function private of book, which book 1.0.0 does not expose"
    );
}

#[test]
fn a_cycle_is_named_without_the_apps_that_only_lead_to_it() {
    let plans = [
        app("agent", &["book"]),
        app("base", &[]),
        app("book", &["base", "mail"]),
        app("mail", &["sync"]),
        app("sync", &["book"]),
    ];
    assert_eq!(
        refusal(&plans),
        "apps cannot depend on each other: book needs mail needs sync needs book"
    );
}

#[test]
fn a_full_instance_with_many_shared_providers_has_no_cycle() {
    let ids: Vec<String> = (0..256).map(|n| format!("app{n:03}")).collect();
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    let plans: Vec<Plan> = (0..256).map(|n| app(ids[n], &ids[n + 1..(n + 9).min(256)])).collect();
    assert_eq!(check_dependencies(&plans), Ok(()));
}
