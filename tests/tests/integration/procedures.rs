//! Procedures as a package's tools.

use std::fs;

use neutron_protocol::{Code, admin::AppInfo, audit::Outcome, identity::Scope, install::Origin};
use neutron_tests::{
    cli::{error_of, neutron},
    draft::Draft,
    instance::Instance,
    mcp::rpc,
};
use serde_json::json;

use crate::{READ_WRITE, procedure};

#[test]
fn a_header_becomes_an_mcp_tool_whose_run_is_one_row() {
    let instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    let (_, list) =
        instance.finish_mcp(instance.submit_mcp(&bearer, &rpc("tools/list", json!({}))).unwrap());
    let tools = list["result"]["tools"].as_array().unwrap();
    let gather = tools.iter().find(|tool| tool["name"] == "notes_gather").unwrap();
    assert_eq!(gather["inputSchema"]["required"], json!(["query"]));
    assert_eq!(gather["annotations"]["readOnlyHint"], true);

    let call =
        |name, arguments| instance.mcp_call(&bearer, name, arguments)["structuredContent"].take();
    let before = instance.rows().len();
    let created =
        call("notes_create_many", json!({"titles": ["Milk", "Rye", "Oat milk"], "body": "Buy"}));
    let found = call("notes_gather", json!({"query": "milk"}));
    assert_eq!(found, json!({"notes": [created["notes"][2], created["notes"][0]], "more": false}));

    let rows = instance.rows().split_off(before);
    let summary = |row: &neutron_protocol::audit::Row| {
        assert!(row.duration_ms.is_some() && row.subject.actor_name == "agent");
        (row.subject.action.clone(), row.outcome, row.writes.len())
    };
    let run = |writes| ("procedure.run".to_owned(), Outcome::Ok, writes);
    assert_eq!(rows.iter().map(summary).collect::<Vec<_>>(), [run(3), run(0)]);
    assert_eq!(call("notes_gather", json!({"query": "tea"}))["notes"], json!([]));
    assert_eq!(
        instance.call(instance.owner, "notes_gather", json!({})),
        Err(Code::InvalidArguments)
    );

    let reader = instance.holding(&instance.token("reader", &[Scope::Read]));
    assert!(instance.call(reader.clone(), "notes_gather", json!({"query": ""})).is_ok());
    assert_eq!(
        instance.call(reader, "notes_create_many", json!({"titles": []})),
        Err(Code::MissingScope)
    );
}

#[test]
fn packing_and_installing_refuse_a_bad_procedure_by_file_and_line() {
    let (instance, folder) = (Instance::start(), tempfile::tempdir().unwrap());
    fs::create_dir(folder.path().join("procedures")).unwrap();
    let manifest = json!({"format": 3, "id": "pages", "name": "Pages", "version": 100});
    fs::write(folder.path().join("neutron.json"), manifest.to_string()).unwrap();
    let first = procedure("first", "read-only", "return 1");
    fs::write(folder.path().join("procedures/a.lua"), &first).unwrap();

    for (source, line, cause) in [
        (procedure("second", "readonly", "return 1"), 3, "`read-only` or `mutating`"),
        (procedure("second", "mutating", "").replace("_lib", "assay.url"), 4, "require(\"_lib\")"),
        (procedure("second", "mutating", "\nreturn 1 +* 2"), 5, "'*'"),
        (procedure("first", "mutating", ""), 1, "taken"),
        (procedure("run", "mutating", ""), 1, "reserved"),
        (procedure("api_request", "mutating", ""), 1, "reserved"),
    ] {
        fs::write(folder.path().join("procedures/b.lua"), &source).unwrap();
        let packing = error_of(&mut neutron(folder.path(), &["pack"]))["error"].take();
        let draft = Draft::empty("pages")
            .file("procedures/a.lua", &*first)
            .file("procedures/b.lua", source);
        let installing = instance.try_install(&draft).unwrap_err().message;
        assert_eq!(packing, installing);
        let place = format!("procedures/b.lua:{line}: ");
        assert!(installing.starts_with(&place) && installing.contains(cause), "{installing}");
    }
    let thief =
        Draft::empty("pages").file("procedures/a.lua", procedure("notes_get", "read-only", ""));
    assert!(
        instance
            .try_install(&thief)
            .unwrap_err()
            .message
            .contains("a.lua:1: it cannot be called notes_get")
    );
    assert_eq!(instance.app_ids(), ["notes"]);

    let long = procedure(&"a".repeat(49), "read-only", "return 1");
    fs::write(folder.path().join("procedures/b.lua"), long).unwrap();
    let packing = error_of(&mut neutron(folder.path(), &["pack"]));
    assert!(packing["error"].as_str().unwrap().contains("48 characters"), "{packing}");
}

#[test]
fn procedures_follow_their_release_and_outlast_the_apps_own_changes() {
    let (instance, _) = Instance::with_probe();
    let release = |version: u64| {
        let source = procedure("version", "read-only", &format!("return {version}"));
        Draft::probe().version(version).file("procedures/version.lua", source.replace('\n', "\r\n"))
    };
    let review = instance.review(&release(101).archive(), Origin::File).unwrap();
    assert!(
        review.replaces.unwrap().added[0]
            .starts_with("Offers version in every agent's list. It reads.")
    );
    instance.install(&release(101));
    instance.install(&release(102));
    assert_eq!(instance.run("version", json!({})), 102);
    instance.admin::<AppInfo>("app_rollback", ("probe",)).unwrap();
    assert_eq!(instance.run("version", json!({})), 101);

    instance.run("offer", json!({"name": "version"}));
    assert_eq!(instance.app("probe").withheld[0].tool, "version");
    instance.upgrade(instance.kernel, "kernel");
    assert_eq!(instance.run("version", json!({})), 101);

    instance.admin::<()>("app_remove", ("probe",)).unwrap();
    assert_eq!(instance.call(instance.owner, "version", json!({})), Err(Code::UnknownTool));
}
