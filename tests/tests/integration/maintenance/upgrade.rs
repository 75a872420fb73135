use neutron_package::sections;
use neutron_protocol::{Digest, identity::Bearer, install::Origin};
use neutron_tests::{
    TRILLION,
    cli::{Terminal, error_of, json_of},
    draft::Draft,
    instance::Instance,
    module,
    raw_app::RawApp,
};
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use super::custody;
use crate::{HOUR, SCRIPTS};

/// The same program under another hash.
pub fn earlier(name: &str) -> Vec<u8> {
    let mut module = module(name);
    // The time in the gzip header.
    module[4] = 1;
    module
}

fn provision(instance: &Instance, draft: &Draft) {
    instance.pic.add_cycles(instance.kernel, TRILLION);
    instance.confirm(&[instance.review(&draft.archive(), Origin::Provisioned).unwrap()]).unwrap();
}

/// An instance of an earlier build, with a note.
pub fn outdated() -> (Instance, Bearer) {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, 3 * TRILLION);
    let (pic, owner) = (&instance.pic, Some(instance.owner));
    // The proxy first, since an upgraded kernel calls it at once.
    for (canister, name) in [(instance.proxy, "mcp"), (instance.kernel, "kernel")] {
        pic.stop_canister(canister, owner).unwrap();
        pic.upgrade_canister(canister, earlier(name), vec![], owner).unwrap();
        pic.start_canister(canister, owner).unwrap();
    }
    instance.pass(HOUR / 3600);
    instance.admin::<()>("runner_install", (ByteBuf::from(earlier("runner")),)).unwrap();
    let notes = Draft::notes();
    let mut module = notes.files.iter().find(|it| it.0.starts_with("wasm/")).unwrap().1.clone();
    sections::append(&mut module, "icp:private build", b"earlier");
    provision(&instance, &notes.module(module));
    instance.run("notes_create", json!({"title": "Kept"}));
    let bearer = instance.token("agent", SCRIPTS);
    (instance, bearer)
}

pub fn hashes(instance: &Instance) -> [Vec<u8>; 4] {
    [instance.kernel, instance.proxy, instance.runner, instance.notes].map(|canister| {
        let controller = instance.pic.get_controllers(canister)[0];
        instance.pic.canister_status(canister, Some(controller)).unwrap().module_hash.unwrap()
    })
}

pub fn first_note(terminal: &Terminal, bearer: &Bearer) -> Value {
    let arguments = json!({"query": "Kept"});
    terminal.gateway.call(bearer, "notes_gather", arguments)["structuredContent"].take()
}

#[test]
fn upgrade_replaces_each_part_once_and_keeps_data_and_tokens() {
    let (mut instance, bearer) = outdated();
    let (terminal, before) = (Terminal::at(&mut instance), hashes(&instance));
    let note = first_note(&terminal, &bearer);
    assert!(note.to_string().contains("Kept"), "{note}");

    let upgraded = json_of(&mut terminal.neutron("upgrade"))["upgraded"].take();
    assert_eq!(upgraded, json!(["kernel", "mcp", "(runner)", "notes"]));
    let after = hashes(&instance);
    assert_eq!(after[..3], ["kernel", "mcp", "runner"].map(|name| Digest::of(module(name)).0));
    assert_ne!(after[3], before[3]);
    assert_eq!(first_note(&terminal, &bearer), note);
    assert_eq!(instance.app_ids(), ["notes"]);
    // Only the snapshot for `app rollback` stays.
    assert_eq!(custody(&instance, instance.notes), (vec![instance.kernel], 1));
    assert_eq!(custody(&instance, instance.runner), (vec![instance.kernel], 0));
    assert_eq!(custody(&instance, instance.kernel).1, 0);

    assert_eq!(json_of(&mut terminal.neutron("upgrade"))["upgraded"], json!([]));
    instance.verify_audit();
}

#[test]
fn a_failure_at_the_last_app_takes_everything_back() {
    let (mut instance, bearer) = outdated();
    // The earlier `work` had no tools, and another app has since taken a name that the new one needs.
    provision(&instance, &RawApp::new("work", json!([])).draft());
    let taken = json!([{"name": "work_status", "inputSchema": {"type": "object"}}]);
    instance.install(&RawApp::new("squatter", taken).draft());
    let (terminal, before) = (Terminal::at(&mut instance), hashes(&instance));
    let (note, release) = (first_note(&terminal, &bearer), instance.app("notes").release);

    let error = error_of(&mut terminal.neutron("upgrade"))["error"].to_string();
    assert!(
        error.contains("the instance is as it was") && error.contains("work_status"),
        "{error}"
    );
    assert_eq!((hashes(&instance), instance.app("notes").release), (before, release));
    assert_eq!(first_note(&terminal, &bearer), note);
    assert_eq!(custody(&instance, instance.notes), (vec![instance.kernel], 1));
    instance.verify_audit();
    // The snapshot from before the upgrade that made it "earlier" is still the one that it names.
    json_of(&mut terminal.neutron("app rollback notes --yes"));
}
