//! Activity, undo, export and erasure, across apps and through the command line.

use std::{collections::BTreeSet, fs, io::Read, path::Path, time::Duration};

use flate2::read::GzDecoder;
use neutron_protocol::{
    Code,
    connection::Connection,
    descriptor::Schema,
    history::{Activity, ActivityRequest, Entry, Filter, UndoRequest},
};
use neutron_tests::{
    cli::{Terminal, error_of, json_of, stdout_of},
    draft::Draft,
    instance::{Actor, Instance},
};
use serde_json::{Value, json};

use crate::{
    READ_WRITE, SCRIPTS,
    brokers::{
        rig::{KEY, WEBHOOK_SECRET},
        sending::{Engine, address},
    },
    lua,
};

fn activity(instance: &Instance, actor: impl Into<Actor>, filter: Filter) -> Activity {
    let Actor { signer, credential } = actor.into();
    instance.update(signer, "activity", (ActivityRequest { credential, filter },)).unwrap()
}

fn undo(instance: &Instance, filter: Filter) -> Vec<Entry> {
    let (mut request, mut entries) = (UndoRequest { filter, is_trial: false }, Vec::new());
    loop {
        let page: Activity = instance.admin("undo", (&request,)).unwrap();
        assert!(page.unavailable.is_empty(), "{page:?}");
        entries.extend(page.entries);
        request.filter.before = page.next;
        if page.next.is_none() {
            return entries;
        }
    }
}

fn by(token: &str) -> Filter {
    Filter { actor: Some(format!("token:{token}")), since_ms: Some(0), ..Filter::default() }
}

#[test]
fn a_run_across_apps_is_one_entry_and_pages_miss_nothing() {
    let instance = Instance::start();
    instance.install(&Draft::work());
    let [agent, other] = ["agent", "other"].map(|name| instance.token(name, SCRIPTS));
    let script = r#"
        lib.must(c:tool("notes_create", {title = "Plan"}))
        lib.must(c:tool("work.projects.create", {id = "shop", name = "Shop"}))"#;
    lua(&instance, instance.holding(&agent), script);
    instance.pass(Duration::from_millis(1));
    for number in 0..20 {
        let title = format!("Number {number}");
        instance.call(instance.holding(&other), "notes_create", json!({"title": title})).unwrap();
        // Only the clock orders two apps' calls.
        instance.pass(Duration::from_millis(1));
        instance.run("work.items.create", json!({"project_id": "shop", "title": title}));
        instance.pass(Duration::from_millis(1));
    }

    let (mut filter, mut entries) = (Filter::default(), Vec::new());
    for is_last in [false, true] {
        let page = activity(&instance, instance.owner, filter.clone());
        assert_eq!(page.next.is_none(), is_last);
        filter.before = page.next;
        entries.extend(page.entries);
    }
    assert_eq!(
        (entries.len(), BTreeSet::from_iter(entries.iter().map(|it| it.row)).len()),
        (41, 41)
    );
    assert!(entries.is_sorted_by(|later, earlier| later.row > earlier.row));
    let run = entries.last().unwrap();
    assert_eq!((run.apps.len(), run.row), (2, instance.rows_for("run")[0].id));

    // A token reads its own, whatever it asks for.
    let own = activity(&instance, instance.holding(&agent), by("other")).entries;
    assert_eq!(Vec::from_iter(own.iter().map(|it| it.row)), [run.row]);
    let over_mcp = instance.mcp_call(&agent, "my_activity", json!({"row": run.row}));
    assert!(over_mcp["structuredContent"]["entries"][0]["changes"].to_string().contains("Plan"));

    // Its project has a person's items now, and its note goes back all the same.
    let outcome = undo(&instance, Filter { row: Some(run.row), ..Filter::default() });
    let went_back =
        BTreeSet::from_iter(outcome.iter().map(|it| (it.apps[0].as_str(), it.is_undone)));
    assert_eq!(went_back, [("work", false), ("notes", true)].into());
    assert_eq!(instance.call(instance.owner, "notes_get", json!({"id": 1})), Err(Code::NotFound));
}

#[test]
fn an_import_of_5000_rows_goes_back_even_once_the_app_is_over_its_cap() {
    let instance = Instance::start();
    instance.install(&Draft::revenue());
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    instance.run("crm.campaigns.create", json!({"name": "big"}));
    let status = || instance.run("campaign_status", json!({"campaign": "big"}));
    let before = status();
    let rows =
        String::from_iter((0..5000).map(|it| format!("p{it}@firm{it}.example,Ann,Firm {it},IE\n")));
    for dry_run in [true, false] {
        let file = json!({"campaign": "big", "csv": format!("Email,First Name,Company,Country\n{rows}"), "dry_run": dry_run});
        instance.call(agent.clone(), "people_import", file).unwrap();
    }
    assert_ne!(status(), before);

    let cap = |cycles: u64| instance.admin::<()>("app_set_cap", ("revenue", cycles)).unwrap();
    cap(0);
    let [entry] = &undo(&instance, by("agent"))[..] else { panic!("the import is one entry") };
    assert!(entry.is_undone && entry.summary.contains("5000 people"), "{entry:?}");
    cap(u64::MAX / 2);
    assert_eq!(status(), before);
    assert_eq!(instance.run("crm.people.list", json!({"q": "firm"}))["people"], json!([]));
}

#[test]
fn the_command_line_shows_what_changed_and_takes_it_back() {
    let mut instance = Instance::start();
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    for title in ["Milk", "Bread"] {
        instance.run("notes_create", json!({"title": title, "body": "Two"}));
    }
    instance
        .call(
            agent.clone(),
            "notes_update",
            json!({"id": 1, "body": "None", "expected_revision": 1}),
        )
        .unwrap();
    instance.call(agent, "notes_delete", json!({"id": 2})).unwrap();
    instance.run("notes_update", json!({"id": 1, "title": "Oat milk", "expected_revision": 2}));
    let rows = Vec::from_iter(instance.rows_for("notes_update").iter().map(|row| row.id));
    let terminal = Terminal::at(&mut instance);
    let said = |line: &str| stdout_of(&mut terminal.neutron(line));

    let listed = said("activity --actor agent --since 1d");
    assert!(
        listed.lines().count() == 2 && listed.contains("Deleted the note “Bread”."),
        "{listed}"
    );
    assert!(said(&format!("activity {}", rows[0])).contains("body: Two → None"));

    let unasked =
        error_of(&mut terminal.neutron("undo --actor agent --since 1d"))["error"].to_string();
    assert!(unasked.contains("These will go back") && unasked.contains("--yes"), "{unasked}");
    assert_eq!(instance.call(instance.owner, "notes_get", json!({"id": 2})), Err(Code::NotFound));

    let partly = terminal.neutron("undo --actor agent --since 1d --yes").output().unwrap();
    let text = String::from_utf8(partly.stdout).unwrap();
    assert!(
        !partly.status.success() && text.contains(&format!("In the way: row {}", rows[1])),
        "{text}"
    );
    assert_eq!(instance.run("notes_get", json!({"id": 2}))["body"], "Two");
    rows.iter().rev().for_each(|row| _ = said(&format!("undo {row} --yes")));
    let note = instance.run("notes_get", json!({"id": 1}));
    assert_eq!([&note["title"], &note["body"]], ["Milk", "Two"]);
    assert!(said("undo --actor agent --since 1d --yes").contains("nothing to undo"));
    for slip in ["undo --actor agnet --since 1d --yes", "undo 9999 --yes", "activity --actor Agent"]
    {
        assert!(
            error_of(&mut terminal.neutron(slip))["error"].to_string().contains("kept"),
            "{slip}"
        );
    }
    assert!(said("app logs notes").contains("logged nothing"));
    assert_eq!(error_of(&mut terminal.neutron("app run notes sweep"))["code"], "not_found");
}

/// Every file under `folder`, unzipped and in small letters.
fn bytes_in(folder: &Path) -> Vec<(String, String)> {
    let read = |path: &Path| {
        let mut bytes = fs::read(path).unwrap();
        if path.extension().is_some_and(|it| it == "gz") {
            GzDecoder::new(&*std::mem::take(&mut bytes)).read_to_end(&mut bytes).unwrap();
        }
        bytes.retain(|byte| *byte != 0);
        (
            path.display().to_string(),
            String::from_utf8_lossy(&bytes.to_ascii_lowercase()).into_owned(),
        )
    };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| !path.to_string_lossy().ends_with("module.gz"));
    paths.flat_map(|path| if path.is_dir() { bytes_in(&path) } else { vec![read(&path)] }).collect()
}

#[test]
fn no_backup_export_or_history_holds_an_erased_person_a_bearer_or_a_key() {
    let mut engine = Engine::start_now(2);
    let (erased, words) = (address(0), "my xylophone is out of tune");
    let bearer = engine.rig.token("agent", SCRIPTS);
    let mcp = |tool, arguments| {
        let mut result = engine.rig.mcp_call(&bearer, tool, arguments);
        assert_ne!(result["isError"], true, "{result}");
        result["structuredContent"].take()
    };
    let person = mcp("crm.people.list", json!({"q": erased}))["people"][0]["id"].take();
    mcp("approval_request", json!({"tool": "crm.sends.approve", "arguments": {"id": 1}}));
    let consent =
        json!({"id": person, "basis": "opt_in", "evidence": words, "idempotency_key": "once"});
    let note = json!({"id": person, "channel": "email", "direction": "inbound", "body_text": words, "idempotency_key": "too"});
    let keyed = [("crm.people.consent", consent), ("crm.people.touch", note)];
    keyed.iter().for_each(|(tool, arguments)| _ = mcp(tool, arguments.clone()));
    let told = |engine: &Engine| {
        json!(activity(&engine.rig, engine.rig.owner, Filter::default())).to_string()
    };
    assert!(told(&engine).contains(words));
    engine.crm("people.erase", json!({"id": person}));
    assert!(!told(&engine).contains(words) && !told(&engine).contains(&erased));
    for (tool, arguments) in keyed {
        let repeat = engine.rig.mcp_call(&bearer, tool, arguments).to_string();
        assert!(repeat.contains("has been erased") && !repeat.contains(words), "{repeat}");
    }

    let terminal = Terminal::at(&mut engine.rig.0);
    let run = |line: &str| json_of(&mut terminal.neutron(line));
    assert_eq!(run("approvals show 1")["approval"]["state"], "void");
    run("backup saved");
    let exported = run("export records");
    let secrets =
        [&erased, words, bearer.expose(), KEY, WEBHOOK_SECRET].map(str::to_ascii_lowercase);
    for folder in ["saved", "records"] {
        let files = bytes_in(&terminal.folder.path().join(folder));
        assert!(files.iter().any(|(_, text)| text.contains(&address(1))), "{folder} is unreadable");
        for (name, text) in files {
            assert_eq!(secrets.iter().find(|secret| text.contains(*secret)), None, "in {name}");
        }
    }

    assert_eq!(exported["records"]["revenue/people.jsonl"], 1);
    for name in exported["records"].as_object().unwrap().keys() {
        let read = |name: &str| {
            fs::read_to_string(terminal.folder.path().join("records").join(name)).unwrap()
        };
        let schema: Value = read(&name.replace(".jsonl", ".schema.json")).parse().unwrap();
        let schema = Schema::compile(&schema).unwrap();
        read(name).lines().for_each(|line| schema.validate(&line.parse().unwrap()).unwrap());
    }

    // The instance keeps the keys that it has, and names those that it has not.
    let connections = run("connection list");
    assert_eq!(run("restore saved --yes")["warnings"].as_array().unwrap().len(), 2);
    assert_eq!(run("connection list"), connections);
    engine.rig.admin::<Connection>("connection_remove", ("revenue", "resend")).unwrap();
    let warnings = run("restore saved --yes")["warnings"].to_string();
    assert!(warnings.contains("the key of resend for revenue: enter it again"), "{warnings}");
}
