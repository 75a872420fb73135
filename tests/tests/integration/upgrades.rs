//! Upgrading an app, and going back.

use neutron_protocol::{Code, admin::AppInfo, audit::Outcome, install::Origin};
use neutron_tests::{TRILLION, draft::Draft, instance::Instance, raw_app::RawApp};
use serde_json::{Value, json};

use crate::{HOUR, endings, start_hold};

fn with_a_note() -> (Instance, Value) {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, TRILLION);
    let note = instance.run("notes_create", json!({"title": "Kept"}));
    (instance, note)
}

/// A release of `notes` whose `post_upgrade` overwrites the data, and then does `next`.
fn vandal(next: &str) -> RawApp {
    RawApp::new("notes", json!([])).field(&format!(
        r#"(func (export "canister_post_upgrade")
            (call $stable_write (i64.const 0) (i64.const 600000) (i64.const 65536)) {next})"#
    ))
}

fn snapshots(instance: &Instance) -> usize {
    instance.pic.list_canister_snapshots(instance.notes, Some(instance.kernel)).unwrap().len()
}

#[test]
fn an_upgrade_shows_what_changes_keeps_data_and_disturbs_no_other_app() {
    let (instance, probe) = Instance::with_probe();
    let note = instance.run("notes_create", json!({"title": "Kept"}));
    let next = Draft::notes()
        .version(300)
        .with("tray", json!({"title": "Notes", "path": "tray.html", "icon": "icon.svg"}))
        .file("web/tray.html", "<p>Notes");
    let review = instance.review(&next.archive(), Origin::File).unwrap();
    let replaced = review.replaces.clone().unwrap();
    let comparison: Value = serde_json::from_str(&replaced.comparison).unwrap();
    assert_eq!(
        [&comparison["entries"][0]["id"], &comparison["entries"][0]["change"]],
        ["tray_endpoint", "added"]
    );
    assert_eq!((replaced.added.len(), replaced.removed.len()), (1, 0));

    instance.pic.add_cycles(probe, TRILLION);
    let held = start_hold(&instance, instance.owner, None);
    let app = instance.confirm(&[review]).unwrap().remove(0);
    assert_eq!((app.version.packed(), app.canister), (300, Some(instance.notes)));
    assert_eq!(instance.run("notes_get", json!({"id": 1})), note);

    instance.call_function::<()>("probe", "release", ()).unwrap();
    assert_eq!(instance.finish(held).unwrap().json, "1", "the probe's call ran on throughout");
    assert_eq!(instance.try_install(&Draft::notes()).unwrap_err().code, Code::Conflict);
}

#[test]
fn a_release_that_fails_leaves_the_old_one_serving_with_its_data() {
    let (instance, note) = with_a_note();
    let before = instance.app("notes");
    for (release, code) in [
        (vandal("unreachable"), Code::AppFailed),
        // This upgrade itself succeeds, so only the snapshot can bring the data back.
        (vandal("").replying(b"not Candid"), Code::BadResult),
    ] {
        assert_eq!(instance.try_install(&release.draft().version(201)).unwrap_err().code, code);
        assert_eq!(instance.run("notes_get", json!({"id": 1})), note);
        let after = instance.app("notes");
        assert_eq!((after.provenance, after.tools), (before.provenance.clone(), before.tools));
        assert_eq!(snapshots(&instance), 0);
    }
    assert_eq!(
        instance.try_install(&Draft::empty("notes").version(201)).unwrap_err().code,
        Code::Conflict
    );
}

#[test]
fn a_failure_late_in_a_batch_takes_back_the_earlier_upgrades() {
    let (instance, note) = with_a_note();
    let broken = RawApp::new("broken", json!([])).replying(b"not Candid").draft();
    let batch = instance.install_together(&[&vandal("").draft().version(201), &broken]);
    assert_eq!(batch.unwrap_err().code, Code::BadResult);
    assert_eq!(instance.run("notes_get", json!({"id": 1})), note);
}

#[test]
fn a_rollback_brings_back_code_data_and_files_and_can_be_undone() {
    let (instance, note) = with_a_note();
    let rollback = || instance.admin::<AppInfo>("app_rollback", ("notes",));
    assert_eq!(rollback().unwrap_err().code, Code::NotFound);
    instance.install(&Draft::notes().version(201).file("web/v", "201"));
    instance.install(&Draft::notes().version(202).file("web/v", "202"));
    instance.run("notes_create", json!({"title": "Later"}));
    let state = || {
        let notes = instance.run("notes_search", json!({}))["matches"].as_array().unwrap().len();
        (instance.get(instance.kernel, "/app/notes/v").body.into_vec(), notes, snapshots(&instance))
    };

    assert_eq!((rollback().unwrap().version.packed(), state()), (201, (b"201".into(), 1, 1)));
    assert_eq!((rollback().unwrap().version.packed(), state()), (202, (b"202".into(), 2, 1)));

    instance.install(&vandal("").draft().version(203));
    assert_eq!(
        instance.call(instance.owner, "notes_get", json!({"id": 1})),
        Err(Code::UnknownTool)
    );
    rollback().unwrap();
    assert_eq!(instance.run("notes_get", json!({"id": 1})), note);
}

#[test]
fn an_app_that_will_not_stop_is_left_as_it_was() {
    let (instance, _) = Instance::with_probe();
    let review = instance.review(&Draft::probe().version(101).archive(), Origin::File).unwrap();
    start_hold(&instance, instance.owner, None);
    let message = instance.submit_confirmation(&[review]);
    instance.tick_until(|| instance.call(instance.owner, "count", json!({})) == Err(Code::Busy));

    instance.pass(HOUR / 3600);
    instance.pass(HOUR / 30);
    instance.pic.await_call(message).unwrap();
    assert_eq!(endings(&instance, "probe").last(), Some(&(Outcome::Failed, Some(Code::AppFailed))));
    assert_eq!(
        (instance.run("count", json!({})), instance.app("probe").version.packed()),
        (json!(1), 100)
    );
}
