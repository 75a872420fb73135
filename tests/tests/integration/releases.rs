//! The two promises: what each release stored still opens, and what it offered is still offered.
//!
//! `tests/releases/VERSION` holds a release's stable memories, its Candid files, its tools, and the
//! answers that it gave on that data. `./x record release` writes this version's, which then never changes.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use candid::Principal;
use candid_parser::utils::{CandidSource, service_compatible};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use neutron_package::{Limits, Package};
use neutron_protocol::{
    admin::TokenInfo,
    approval::{Approval, ApprovalDetail, State},
    call::Credential,
    connection::Connection,
    history::{Activity, ActivityRequest, Filter},
    identity::Bearer,
    install::Section,
    layout::{Layout, tidied},
    maintenance::Restored,
    people::{PersonInfo, Role},
    repository::{INFO_PATH, release_path},
    rule::{NewRule, Rule, Verdict},
};
use neutron_tests::{
    TRILLION, connectors::modern, draft::Draft, instance::Instance, module, project_path,
};
use pocket_ic::common::rest::BlobCompression;
use serde_json::{Value, json};

use crate::{
    READ_WRITE, SCRIPTS,
    brokers::{
        rig::{KEY, WEBHOOK_SECRET},
        sending::{self, resend::Resend},
    },
    oauth,
    people::colleague,
    repository::Repository,
};

const READS: &[&str] = &[
    "crm.campaigns.list",
    "crm.claims.list",
    "crm.costs.get",
    "crm.deals.list",
    "crm.domains.list",
    "crm.identities.list",
    "crm.inbox.list",
    "crm.people.list",
    "crm.sends.list",
    "crm.suppressions.list",
    "notes_search",
    "work.items.list",
    "work.projects.list",
];
const INTERFACES: [&str; 5] = ["app", "kernel", "mcp", "repository", "runner"];
/// When each release's data is made, and opened again. Later, letters and requests would expire.
const MOMENT: Duration = Duration::from_secs(1_798_000_000);

struct Estate {
    instance: Instance,
    repository: Principal,
}

impl Estate {
    /// Every release sets up in this order, and so gives its canisters the same ids.
    fn set_up() -> Self {
        let instance = Instance::start_at(None, None, SystemTime::UNIX_EPOCH + MOMENT);
        let repository = instance.deploy("repository");
        sending::set_up(&instance);
        instance.install(&Draft::work());
        instance.pic.add_cycles(instance.kernel, TRILLION);
        instance.install(&Draft::connectors());
        Self { instance, repository }
    }

    fn canisters(&self) -> [(&str, Principal); 7] {
        let Self { instance, repository } = self;
        let app = |id| (id, instance.app(id).canister.unwrap());
        let [kernel, mcp] = [("kernel", instance.kernel), ("mcp", instance.proxy)];
        let [notes, revenue, work, connectors] =
            ["notes", "revenue", "work", "connectors"].map(app);
        [kernel, mcp, ("repository", *repository), notes, revenue, work, connectors]
    }

    fn answers(&self, bearer: &Bearer) -> Value {
        let Self { instance, repository } = self;
        let mcp = |tool: &str, arguments| {
            let result = instance.mcp_call(bearer, tool, arguments)["structuredContent"].take();
            assert!(result.is_object(), "{tool} failed");
            (tool.to_owned(), result)
        };
        let reads = READS.iter().map(|tool| mcp(tool, json!({})));
        let keyed = mcp("notes_create", json!({"title": "Once", "idempotency_key": "kept"}));
        let tokens: Vec<TokenInfo> = instance.query(instance.owner, "token_list", ()).unwrap();
        let approvals: Vec<Approval> =
            instance.query(instance.owner, "approval_list", (None::<Credential>,)).unwrap();
        let connections: Vec<Connection> =
            instance.query(instance.owner, "connection_list", ()).unwrap();
        let served =
            |path: &str| String::from_utf8(instance.get(*repository, path).body.into_vec());
        let (owner, everything) =
            (instance.owner, ActivityRequest { credential: None, filter: Filter::default() });
        json!({
            "activity": instance.admin::<Activity>("activity", (everything,)).unwrap().entries,
            "mailboxes": instance.run("crm.fleet.mailboxes", json!({})),
            "people": instance.query::<Vec<PersonInfo>>(owner, "person_list", ()).unwrap().into_iter().map(|it| json!([it.person, it.apps])).collect::<Value>(),
            "rules": instance.query::<Vec<Rule>>(owner, "rule_list", ()).unwrap(),
            "reviews": instance.call_serving(owner, "connectors.get", json!({"server": "shop"}), None, modern(2)).ok().map(|mut it| it["tools"].take()),
            "tools": serde_json::Map::from_iter(reads.chain([keyed])),
            "tokens": Vec::from_iter(tokens.iter().map(|it| json!([it.id, it.name, it.scopes]))),
            "approvals": approvals,
            "connections": connections,
            "first_rows": instance.rows()[..30],
            "published": [served(INFO_PATH).unwrap(), served(&release_path(&"shop".parse().unwrap())).unwrap()],
        })
    }

    fn fill(self) -> (Self, Bearer) {
        let Self { instance, repository } = self;
        for demo in ["revenue", "work"] {
            let script = project_path(&format!("crates/cli/src/demo/{demo}.lua"));
            instance.script(instance.owner, &fs::read_to_string(script).unwrap()).unwrap();
        }
        let engine = sending::Engine::on(instance);
        engine.fill(3);
        let letter = engine.crm("sends.list", json!({"campaign": "c"}))["sends"][0]["id"].take();
        engine.crm("sends.approve", json!({"id": letter}));
        engine.wait(sending::TIMER);
        assert_eq!(engine.mails(), 1);

        engine.crm(
            "fleet.mailbox_connect",
            json!({"address": "sam@own.test", "display_name": "Sam"}),
        );
        engine.wait(sending::TIMER);

        let instance = engine.rig.0;
        instance.add_server("shop", "https://shop.example/mcp", Some("key-0123456789"));
        instance.accept_tools("shop", modern(2));
        let ask = NewRule { tool: "notes_delete".into(), verdict: Verdict::Ask, when: None };
        instance.admin::<Option<Rule>>("rule_set", (ask,)).unwrap();
        colleague(&instance, Role::Reviewer, &["revenue"]);
        oauth::update(&instance, oauth::redeeming(&oauth::code_for(&instance, READ_WRITE), &[]))
            .unwrap();
        let bearer = instance.token("agent", SCRIPTS);
        instance.mcp_call(
            &bearer,
            "notes_create",
            json!({"title": "Once", "idempotency_key": "kept"}),
        );
        let queued = instance.run("crm.sends.list", json!({"status": "queued"}));
        let ask =
            json!({"tool": "crm.sends.approve", "arguments": {"id": queued["sends"][0]["id"]}});
        assert_ne!(instance.mcp_call(&bearer, "approval_request", ask)["isError"], true);
        Repository { instance: &instance, id: repository }.offer(&Draft::empty("shop").archive());
        (Self { instance, repository }, bearer)
    }

    fn descriptors(&self) -> Value {
        let catalog = self.instance.catalog(self.instance.owner);
        catalog.descriptors().map(|(_, tool)| (tool.name.clone(), json!(tool))).collect()
    }

    /// Puts a release's memories under this build's code, as an upgrade would.
    fn open(&self, release: &Path) {
        let Instance { pic, owner, kernel, .. } = &self.instance;
        let canisters = self.canisters();
        let drafts = [Draft::notes(), Draft::revenue(), Draft::work(), Draft::connectors()];
        let confined = drafts.iter().map(|draft| {
            let package = Package::open(draft.archive(), Limits::LOCAL).unwrap();
            let backend = package.backend().unwrap().unwrap();
            (backend.confine(package.manifest(), *kernel).unwrap(), *kernel)
        });
        let modules = canisters[..3].iter().map(|(name, _)| (module(name), *owner)).chain(confined);
        pic.stop_canister(*kernel, Some(*owner)).unwrap();
        let known = canisters.into_iter().take(canisters_of(release).len());
        for ((name, canister), (module, controller)) in known.zip(modules) {
            pic.set_stable_memory(
                canister,
                memory_of(release, name),
                BlobCompression::NoCompression,
            );
            // The memory has come without the cycles that its canister would hold for it.
            pic.add_cycles(canister, TRILLION / 2);
            pic.upgrade_canister(canister, module, Vec::new(), Some(controller)).unwrap();
        }
        pic.start_canister(*kernel, Some(*owner)).unwrap();
        pic.add_cycles(*kernel, 3 * TRILLION);
        self.instance.pic.advance_time(sending::TIMER);
        let mut resend = Resend::default();
        self.instance.serve_outcalls(|outcall| resend.answer(outcall));
    }
}

/// A later release may have more.
fn canisters_of(release: &Path) -> Vec<Value> {
    serde_json::from_value(read_json(release.join("release.json"))["canisters"].take()).unwrap()
}

fn memory_of(release: &Path, canister: &str) -> Vec<u8> {
    let mut memory = Vec::new();
    let image = File::open(release.join(format!("{canister}.stable.gz"))).unwrap();
    GzDecoder::new(image).read_to_end(&mut memory).unwrap();
    memory
}

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir(project_path("tests/releases")).unwrap();
    let folders = Vec::from_iter(folders.map(|folder| folder.unwrap().path()));
    assert!(!folders.is_empty());
    folders
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Applies to a release's record the changes that `CHANGELOG.md` has told its users of.
fn amended(mut facts: Value) -> Value {
    facts["descriptors"].as_object_mut().unwrap().remove("crm.integrations.webhook_secret");
    let tools = &mut facts["answers"]["tools"];
    for letter in tools["crm.sends.list"]["sends"].as_array_mut().unwrap() {
        if let Some("daily_cap" | "domain_paused") = letter["hold"]["reason"].as_str() {
            letter["delay"] = json!({"reason": letter["hold"].take()["reason"]});
            letter["status"] = "queued".into();
        }
    }
    let inbox = &mut tools["crm.inbox.list"];
    inbox["unanswered"]["UNSUBSCRIBE"].take();
    let threads = inbox["threads"].as_array_mut().unwrap().iter_mut();
    threads
        .filter(|it| it["label"] == "UNSUBSCRIBE")
        .for_each(|it| it["unanswered"] = false.into());
    facts
}

/// A later release may add members to an object, and nothing else.
#[track_caller]
fn assert_kept(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(members), Value::Object(_)) => {
            for (key, old) in members {
                assert_kept(old, &new[key], &format!("{place}/{key}"));
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (at, (old, new)) in old.iter().zip(new).enumerate() {
                assert_kept(old, new, &format!("{place}/{at}"));
            }
        }
        _ => assert_eq!(old, new, "at {place}"),
    }
}

/// What a program relies on: that the tool is there, on its route, and takes the same arguments.
fn assert_offered(name: &str, old: &Value, new: &Value) {
    assert!(new.is_object(), "{name} is gone");
    let route = |tool: &Value| tool["annotations"]["neutron:route"].clone();
    assert!(route(old).is_null() || route(old) == route(new), "{name} has moved");
    for schema in ["inputSchema", "outputSchema"] {
        for member in old[schema]["properties"].as_object().into_iter().flat_map(|it| it.keys()) {
            assert!(!new[schema]["properties"][member].is_null(), "{name} has lost {member}");
        }
    }
    let required =
        |tool: &Value| tool["inputSchema"]["required"].as_array().cloned().unwrap_or_default();
    assert!(required(new).iter().all(|it| required(old).contains(it)), "{name} requires more");
}

fn record(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    let (estate, bearer) = Estate::set_up().fill();
    for (name, canister) in estate.canisters() {
        let file = File::create(folder.join(format!("{name}.stable.gz"))).unwrap();
        let mut gzip = GzEncoder::new(file, Compression::best());
        gzip.write_all(&estate.instance.pic.get_stable_memory(canister)).unwrap();
        gzip.finish().unwrap();
    }
    for name in INTERFACES {
        fs::copy(project_path(&format!("candid/{name}.did")), folder.join(format!("{name}.did")))
            .unwrap();
    }
    let facts = json!({
        "canisters": estate.canisters(),
        "bearer": bearer.expose(),
        "answers": estate.answers(&bearer),
        "descriptors": estate.descriptors(),
    });
    fs::write(folder.join("release.json"), facts.to_string()).unwrap();
}

#[test]
fn each_releases_data_opens_whole_and_its_tools_are_still_offered() {
    let own = project_path(concat!("tests/releases/", env!("CARGO_PKG_VERSION")));
    if std::env::var_os("NEUTRON_RECORD").is_some() {
        record(&own);
    }
    assert!(own.exists(), "this version has no record yet: run ./x record release");
    for release in releases() {
        let (estate, facts) = (Estate::set_up(), amended(read_json(release.join("release.json"))));
        let canisters = estate.canisters().map(|it| json!(it));
        assert!(canisters.starts_with(&canisters_of(&release)), "the set-up gave other ids");
        estate.open(&release);
        let bearer = Bearer::presented(facts["bearer"].as_str().unwrap());
        assert_kept(&facts["answers"], &estate.answers(&bearer), &release.display().to_string());
        estate.instance.verify_audit();
        let owner = estate.instance.owner;
        let people: Vec<PersonInfo> = estate.instance.query(owner, "person_list", ()).unwrap();
        let tokens: Vec<TokenInfo> = estate.instance.query(owner, "token_list", ()).unwrap();
        // The first release had no people, and its one owner becomes one.
        let recorded = facts["answers"]["people"].as_array().map_or(1, Vec::len);
        assert_eq!((people.len(), people[0].devices[0].principal), (recorded, owner));
        assert_eq!(tokens[0].person.as_ref(), Some(&people[0].person));
        let plan: Vec<Section> =
            estate.instance.query(estate.instance.owner, "app_plan", ("revenue",)).unwrap();
        let [leaving, public, lasting] = [0, 1, 2].map(|at| plan[at].sentences.join(" "));
        assert!(leaving.contains("resend") && public.contains("unsubscribe"), "{plan:?}");
        assert!(lasting.contains("crm.sends.approve"), "{plan:?}");
        let first = (None::<Credential>, 1_u64);
        let waiting: ApprovalDetail = estate.instance.query(owner, "approval_get", first).unwrap();
        let [letter] = &waiting.calls[..] else { panic!("the request has one call") };
        assert_eq!((letter.state, &letter.wire), (State::Pending, &waiting.approval.wire));
        assert_eq!(letter.preview.as_ref().unwrap().lines[0].label, "To");

        estate
            .instance
            .install_together(&[&Draft::notes(), &Draft::revenue(), &Draft::work()])
            .unwrap();
        assert_eq!(estate.instance.run("notes_create", json!({"title": "Next"}))["id"], 2);
        let tools = estate.descriptors();
        for (name, old) in facts["descriptors"].as_object().unwrap() {
            assert_offered(name, old, &tools[name]);
        }
    }
}

#[test]
fn a_backup_of_the_first_release_holds_no_key_and_wakes_with_those_of_today() {
    let release = project_path("tests/releases/0.1.0");
    let secrets_in = |memory: &[u8]| {
        let text = String::from_utf8_lossy(memory);
        [KEY, WEBHOOK_SECRET].map(|secret| text.contains(secret))
    };
    assert_eq!(secrets_in(&memory_of(&release, "kernel")), [true; 2]);
    let saved =
        tidied(memory_of(&release, "kernel"), Some(Layout::of_first_kernel())).ok().unwrap();
    assert_eq!(secrets_in(&saved), [false; 2]);
    for other in ["mcp", "notes", "revenue", "work"] {
        assert_eq!(secrets_in(&memory_of(&release, other)), [false; 2], "in {other}");
    }

    let estate = Estate::set_up();
    estate.open(&release);
    let instance @ Instance { pic, owner, kernel, .. } = &estate.instance;
    let connections =
        || json!(instance.query::<Vec<Connection>>(*owner, "connection_list", ()).unwrap());
    let (before, keys) = (connections(), instance.admin("maintenance_keys", ()).unwrap());
    let restored =
        Restored { people: None, owners: vec![*owner], canisters: Vec::new(), keys: Some(keys) };
    pic.stop_canister(*kernel, Some(*owner)).unwrap();
    pic.set_stable_memory(*kernel, saved, BlobCompression::NoCompression);
    let argument = candid::encode_one(restored).unwrap();
    pic.upgrade_canister(*kernel, module("kernel"), argument, Some(*owner)).unwrap();
    pic.start_canister(*kernel, Some(*owner)).unwrap();
    assert!(before[0]["key_at_ms"].is_number());
    assert_eq!(connections(), before);
}

#[test]
fn each_releases_candid_clients_still_work() {
    for release in releases() {
        for name in INTERFACES.map(|name| format!("{name}.did")) {
            let (old, new) = (release.join(&name), project_path(&format!("candid/{name}")));
            let compatible = service_compatible(CandidSource::File(&new), CandidSource::File(&old));
            compatible.unwrap_or_else(|fault| panic!("{}: {fault}", old.display()));
        }
    }
}
