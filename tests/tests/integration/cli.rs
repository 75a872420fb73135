//! The `neutron` command, against `neutron dev`.

use std::{fs, os::unix::fs::PermissionsExt};

use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    project_path,
};
use serde_json::json;

use crate::person;

#[test]
fn an_answered_write_and_the_token_survive_kill_9() {
    let folder = tempfile::tempdir().unwrap();
    let dev = Dev::start(folder.path());
    let bearer = dev.bearer();
    let note =
        dev.gateway().call(&bearer, "notes_create", json!({"title": "Kept"}))["structuredContent"]
            .take();
    drop(dev);

    let stopped = error_of(&mut neutron(folder.path(), &["status"]));
    assert!(stopped["error"].as_str().unwrap().contains("is `neutron dev` running?"));

    let dev = Dev::start(folder.path());
    assert_eq!(dev.bearer(), bearer);
    assert_eq!(
        dev.gateway().call(&bearer, "notes_get", json!({"id": 1}))["structuredContent"],
        note
    );
    assert_eq!(json_of(&mut neutron(folder.path(), &["audit", "--verify"]))["verified"], true);
    for secret in ["owner.pem", "token"] {
        let mode =
            fs::metadata(folder.path().join(".neutron").join(secret)).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
}

#[test]
fn a_taken_folder_or_port_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let dev = Dev::spawn(&mut neutron(folder.path(), &["dev", "--port", "0", "--empty"]));
    let error = |arguments: &[&str]| {
        error_of(&mut neutron(folder.path(), arguments))["error"].as_str().unwrap().to_owned()
    };
    assert!(error(&["dev", "--port", "0"]).contains(".neutron"));
    let port = dev.field("url").rsplit(':').next().unwrap();
    assert!(error(&["dev", "--port", port, "--dir", "other"]).contains(port));
    assert!(error(&["tools", "--dir", "nowhere"]).contains("run `neutron dev`"));
}

#[test]
fn an_owner_manages_tokens_and_owners() {
    let folder = tempfile::tempdir().unwrap();
    let dev = Dev::start(folder.path());
    let run = |line: &str| neutron(folder.path(), &line.split(' ').collect::<Vec<_>>());

    let minted = json_of(&mut run(
        "token mint reader --scopes read --apps notes --expires-in 30d --budget 2B",
    ));
    assert_eq!(
        (&minted["scopes"], &minted["daily_budget"]),
        (&json!(["read"]), &json!(2_000_000_000))
    );
    let token = minted["token"].as_str().unwrap();
    let listed = stdout_of(&mut run("token list"));
    assert!(listed.contains("reader") && !listed.contains(token));
    assert_eq!(json_of(&mut run("tools --as reader"))["tools"].as_array().unwrap().len(), 3);
    for acting in ["reader", token] {
        let refused =
            error_of(&mut run(&format!(r#"call notes_create {{"title":"a"}} --as {acting}"#)));
        assert_eq!(refused["code"], "missing_scope");
    }
    assert!(stdout_of(&mut run("audit")).contains("refused: missing_scope ×2"));
    json_of(&mut run("token revoke reader"));
    assert_eq!(error_of(&mut run("tools --as reader"))["code"], "unauthenticated");

    json_of(&mut run(&format!("owner add {}", person(1))));
    assert_eq!(json_of(&mut run("status"))["owners"], 2);
    json_of(&mut run(&format!("owner remove {}", person(1))));
    assert!(stdout_of(&mut run("owner list")).trim_end().ends_with("(you)"));
    assert!(stdout_of(&mut run("status")).contains(dev.field("mcp_url")));
}

#[test]
fn an_owner_installs_an_app_and_is_asked_before_wire_and_approval() {
    let folder = tempfile::tempdir().unwrap();
    let _dev = Dev::start(folder.path());
    let run = |arguments: &[&str]| neutron(folder.path(), arguments);
    json_of(run(&["app", "install", "--yes"]).arg(project_path("dist/test-apps/probe.neutron")));

    for tool in ["send", "send_if_armed"] {
        assert!(error_of(&mut run(&["call", tool]))["error"].as_str().unwrap().contains("--yes"));
    }
    assert_eq!(json_of(&mut run(&["call", "GET /api/probe/count"])), 0);
    assert_eq!(
        [(); 2].map(|()| json_of(&mut run(&["call", "send", "--yes", "--key", "k"]))),
        [1, 1]
    );

    fs::write(
        folder.path().join("offer.json"),
        "\u{FEFF}{\r\n\"name\": \"echo\", \"listed\": true}\r\n",
    )
    .unwrap();
    json_of(
        run(&["call", "offer", "-"])
            .stdin(fs::File::open(folder.path().join("offer.json")).unwrap()),
    );
    assert!(
        error_of(&mut run(&["app", "approve", "probe"]))["error"]
            .as_str()
            .unwrap()
            .contains("echo: it would be listed")
    );
    json_of(&mut run(&["app", "approve", "probe", "--yes"]));
    assert_eq!(json_of(&mut run(&["tools", "echo"]))["app"], "probe");
}

#[test]
fn a_script_or_a_procedure_runs_from_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let _dev = Dev::start(folder.path());
    let run = |arguments: &[&str]| neutron(folder.path(), arguments);
    json_of(run(&["app", "install", "--yes"]).arg(project_path("dist/test-apps/probe.neutron")));
    let script = "\u{FEFF}local c = require('_lib').client\r\nprint('a\\27[2J')\r\nreturn (c:tool('send'))\r\n";
    fs::write(folder.path().join("send.lua"), script).unwrap();

    assert_eq!(json_of(&mut run(&["run", "send.lua"]))["code"], "needs_wire");
    let sent = run(&["run", "send.lua", "--yes", "--json"]).output().unwrap();
    assert_eq!((&sent.stdout[..], &sent.stderr[..]), (&b"1\n"[..], &b"a [2J\n"[..]));
    assert_eq!(error_of(&mut run(&["run", "send.lua", "--as", "dev"]))["code"], "missing_scope");

    json_of(&mut run(&["call", "notes_create_many", r#"{"titles": ["a", "b"]}"#, "--as", "dev"]));
    assert!(stdout_of(&mut run(&["audit"])).contains("wrote notes_create: ok ×2"));
}
