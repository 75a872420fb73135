//! The plan that an owner reads before an install, and again after it.

use neutron_protocol::install::Review;
use serde_json::{Value, json};

use crate::{
    app::{Draft, tool},
    world::World,
};

/// With more tools than a plan shows unfolded.
fn mailer(when: &Value, calls: u32) -> Draft {
    let undoable = (0..12).map(|n| tool(&format!("edit_{n}"), json!({"neutron:undo": "undoable"})));
    let wire = json!({"reason": "it goes live”. It reads", "when": when});
    let schedule = tool("schedule", json!({"neutron:wire": wire, "neutron:undo": "undoable"}));
    let tools = Draft::tally().backend.unwrap().tools.into_iter().chain(undoable).chain([schedule]);
    let endpoint = json!({
        "id": "mail", "provider": "resend", "purpose": "Sends letters", "path": "/emails",
        "methods": ["post"], "request_headers": [], "max_request_bytes": 1024,
        "max_response_bytes": 1024, "max_calls_per_day": calls,
    });
    let capabilities = json!({"provider_calls": {"api": 1, "endpoints": [endpoint]}});
    Draft::offering("mailer", tools).with("capabilities", capabilities)
}

fn review(world: &mut World, draft: &Draft) -> Review {
    let package = world.upload(draft);
    world.review(&[package]).unwrap().remove(0)
}

#[test]
fn a_long_plan_leads_with_what_matters_and_reads_the_same_after_the_install() {
    let (mut world, draft) = (World::with(&[]), mailer(&json!({"required": ["live"]}), 10));
    let Review { sections, allows, app, .. } = review(&mut world, &draft);
    let outline = sections.iter().map(|it| match it.is_folded {
        true => json!([it.title, it.sentences.len()]),
        false => json!([it.title, it.sentences]),
    });
    let expected = json!([
        [
            "What leaves your Neutron",
            ["Uses your resend account (POST /emails). The app says: “Sends letters”"]
        ],
        [
            "What cannot be undone",
            [
                "What these change cannot be undone, and no person is asked first: bump.",
                "Needs approval, as “it goes live'. It reads”: schedule (in some calls).",
                "Needs approval, as “it sends”: send.",
            ]
        ],
        ["Tools that write", 15],
        ["Tools that read", 1],
        ["Limits and other details", 3],
    ]);
    assert_eq!(Value::from_iter(outline), expected);
    assert_eq!(allows, Vec::from_iter(sections.iter().flat_map(|it| it.sentences.clone())));

    world.install(&draft).unwrap();
    world.upgrade_kernel();
    assert_eq!(world.kernel.installed_plan(&app).unwrap(), sections);
}

#[test]
fn a_short_plan_is_shown_whole() {
    let sections = review(&mut World::with(&[]), &Draft::tally()).sections;
    assert_eq!(Vec::from_iter(sections.iter().map(|it| it.is_folded)), [false; 4]);
}

#[test]
fn an_upgrade_shows_a_change_to_what_is_folded() {
    let live = json!({"required": ["live"]});
    let mut world = World::with(&[mailer(&live, 10)]);
    for (draft, change) in [
        (mailer(&live, 10), None),
        (mailer(&live, 11), Some("up to 11 calls a day")),
        (mailer(&json!({"required": ["never"]}), 10), Some("if the call gives never")),
        (mailer(&json!({"required": ["live"], "minProperties": 9}), 10), Some("its rule")),
    ] {
        let replaced = review(&mut world, &draft.version(101)).replaces.unwrap();
        assert_eq!([replaced.added.len(), replaced.removed.len()], [change.iter().len(); 2]);
        assert!(change.is_none_or(|it| replaced.added[0].contains(it)), "{:?}", replaced.added);
    }
}
