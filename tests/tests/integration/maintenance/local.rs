//! The instance of `neutron dev`: what it starts from, and what it takes of the machine.

use std::{
    fs::{self, Permissions},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::Path,
};

use candid::Principal;
use ic_agent::{Agent, identity::BasicIdentity};
use neutron_author::managed::Managed;
use neutron_protocol::Digest;
use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    module,
};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::upgrade::earlier;
use crate::person;

fn run(home: &Path, line: &str) -> Value {
    json_of(&mut neutron(home, &Vec::from_iter(line.split(' '))))
}

/// Acts on the proxy with the key of its controller.
fn on_proxy<T>(home: &Path, dev: &Dev, act: impl AsyncFnOnce(Managed<'_>) -> T) -> T {
    let key = BasicIdentity::from_pem(fs::read(home.join(".neutron/owner.pem")).unwrap()).unwrap();
    Runtime::new().unwrap().block_on(async {
        let agent = Agent::builder().with_url(dev.field("url")).with_identity(key).build().unwrap();
        agent.fetch_root_key().await.unwrap();
        act(Managed { agent: &agent, id: dev.field("proxy").parse().unwrap() }).await
    })
}

#[test]
fn a_folder_that_lost_a_file_says_so_and_is_left_as_it_is() {
    let home = tempfile::tempdir().unwrap();
    let (dev, home) = (Dev::start(home.path()), home.path());
    drop(dev);
    for name in ["instance.json", "owner.pem", "replica/journal"] {
        let (file, aside) = (home.join(".neutron").join(name), home.join("aside"));
        fs::rename(&file, &aside).unwrap();
        let error = error_of(&mut neutron(home, &["dev", "--port", "0"]))["error"].take();
        assert!(
            error.as_str().unwrap().contains(&format!("{name} is missing")) && !file.exists(),
            "{error}"
        );
        fs::rename(aside, file).unwrap();
    }
}

#[test]
fn it_starts_whatever_an_owner_removed_and_makes_its_folder_private() {
    let home = tempfile::tempdir().unwrap();
    let (dev, home) = (Dev::start(home.path()), home.path());
    let me = run(home, "owner list")[0].take();
    run(home, "app remove revenue --yes");
    run(home, "token revoke dev");
    run(home, &format!("owner add {}", person(1)));
    run(home, &format!("owner remove {}", me.as_str().unwrap()));
    drop(dev);
    let folders = [".neutron", ".neutron/replica"].map(|name| home.join(name));
    folders.iter().for_each(|it| fs::set_permissions(it, Permissions::from_mode(0o755)).unwrap());

    let dev = Dev::start_with(home, &["--demo"]);
    let note = dev.gateway().call(&dev.bearer(), "notes_create", json!({"title": "Served"}));
    assert_eq!(note["structuredContent"]["id"], 1);
    assert_eq!(run(home, "owner list").as_array().unwrap().len(), 2);
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(folders.map(|it| mode(&it)), [0o700; 2]);
    assert_eq!(mode(&home.join(".neutron/replica/journal")), 0o600);
}

#[test]
fn it_upgrades_only_behind_snapshots_and_serves_either_way() {
    #[derive(candid::CandidType, serde::Deserialize)]
    struct Snapshot {
        id: Vec<u8>,
    }
    #[derive(candid::CandidType)]
    struct Arguments {
        canister_id: Principal,
        snapshot_id: Vec<u8>,
    }
    let home = tempfile::tempdir().unwrap();
    let (dev, home) = (Dev::start(home.path()), home.path());
    // As many snapshots as a canister can hold leave no room for the way back.
    let last = on_proxy(home, &dev, async |proxy| {
        proxy.deploy(&earlier("mcp")).await.unwrap();
        let mut last = Arguments { canister_id: proxy.id, snapshot_id: Vec::new() };
        for _ in 0..10 {
            let taken = proxy.manage("take_canister_snapshot", &last).await.unwrap();
            last.snapshot_id = candid::decode_one::<Snapshot>(&taken).unwrap().id;
        }
        last
    });
    let restart = |dev: Dev| {
        drop(dev);
        let dev = Dev::start(home);
        let note = dev.gateway().call(&dev.bearer(), "notes_create", json!({"title": "Served"}));
        assert!(note["structuredContent"]["id"].is_u64(), "{note}");
        let hash = on_proxy(home, &dev, async |proxy| proxy.status().await.unwrap().module_hash);
        (dev, hash.unwrap())
    };

    let (dev, hash) = restart(dev);
    assert_eq!(hash, Digest::of(earlier("mcp")).0);
    on_proxy(home, &dev, async |it| it.manage("delete_canister_snapshot", last).await.unwrap());
    assert_eq!(restart(dev).1, Digest::of(module("mcp")).0);
}

#[test]
fn a_flaw_in_the_journal_is_told_and_a_repair_disarms_the_instance() {
    let home = tempfile::tempdir().unwrap();
    let (dev, home) = (Dev::start(home.path()), home.path());
    let (bearer, journal) = (dev.bearer(), home.join(".neutron/replica/journal"));
    let note = run(home, r#"call notes_create {"title":"Kept"}"#);
    let is_sending = || {
        let resources = run(home, "app resources revenue");
        let mut resources = resources["resources"].as_array().unwrap().iter();
        let send = resources.find(|it| it["name"]["id"] == "send").unwrap();
        send["enabled"].as_bool().unwrap()
    };
    assert!(is_sending());
    drop(dev);

    fs::File::options().append(true).open(&journal).unwrap().write_all(b"torn").unwrap();
    let log = home.join("log");
    let mut start = neutron(home, &["dev", "--port", "0", "--empty"]);
    drop(Dev::spawn(start.stderr(fs::File::create(&log).unwrap())));
    assert!(fs::read_to_string(log).unwrap().contains("unfinished write"));

    drop(Dev::start(home));
    let mut damaged = fs::read(&journal).unwrap();
    damaged.extend(vec![7; 1 << 20]);
    fs::write(&journal, damaged).unwrap();
    let error = error_of(&mut neutron(home, &["dev", "--port", "0"]))["error"].to_string();
    assert!(error.contains("`neutron dev --repair` goes back to 20"), "{error}");

    let dev = Dev::start_with(home, &["--repair"]);
    assert!(dev.bearer() != bearer && !is_sending());
    let read = dev.gateway().call(&dev.bearer(), "notes_get", json!({"id": 1}));
    assert_eq!(read["structuredContent"], note);
}

#[test]
fn calls_write_little_and_backups_leave_no_memory_behind() {
    let home = tempfile::tempdir().unwrap();
    let (dev, home) = (Dev::start(home.path()), home.path());
    // The journal is rewritten whole once it has doubled, which can fall in only one of the two.
    let written = dev.bytes_written_per_call().min(dev.bytes_written_per_call());
    assert!((100..=100_000).contains(&written), "{written}");

    let before = dev.resident_bytes();
    stdout_of(&mut neutron(home, &["backup", "monday"]));
    let after = dev.resident_bytes();
    assert!(after < before + before / 4, "from {before} to {after}");
}
