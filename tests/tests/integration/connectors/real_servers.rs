//! The command line, a local instance, and other people's servers on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Lines},
    process::{Child, ChildStdout, Command, Stdio},
};

use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    mcp::{rpc, send},
    project_path,
};
use serde_json::{Value, json};

const KEY: &str = "shop-key-0123456789";

struct Running {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    port: u16,
}

impl Running {
    fn start(program: impl AsRef<std::ffi::OsStr>, script: &str) -> Self {
        let mut command = Command::new(program);
        // One of the reference server's tools gives its environment.
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.arg(project_path("tests/clients").join(script));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let port = lines.find_map(|line| line.unwrap().parse().ok()).expect("it prints its port");
        Self { process, lines, port }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn two_real_servers_are_added_reviewed_ruled_and_called() {
    let everything = Running::start("node", "everything-server.ts");
    let mut shop =
        Running::start(project_path("tests/harnesses/.venv/bin/python"), "shop-server.py");
    let folder = tempfile::tempdir().unwrap();
    let dev = Dev::start_mapping(
        folder.path(),
        &[("all.example", everything.port), ("shop.example", shop.port)],
    );
    let cli = |line: &str| neutron(folder.path(), &Vec::from_iter(line.split(' ')));
    let failure = |command: &mut Command| error_of(command)["error"].as_str().unwrap().to_owned();
    let add_shop = |key: &str| {
        fs::write(folder.path().join("key"), format!("\u{FEFF}{key}\r\n")).unwrap();
        let mut add = cli("connector add shop https://shop.example/mcp --header X-API-Key --yes");
        add.stdin(fs::File::open(folder.path().join("key")).unwrap());
        add
    };
    let minted = json_of(&mut cli("token mint agent --scopes read,write,scripts"));
    let (gateway, bearer) =
        (dev.gateway(), serde_json::from_value(minted["token"].clone()).unwrap());
    let listed = || send(gateway.post_mcp(&bearer).json(&rpc("tools/list", json!({})))).json;
    let post = |route: &str, body: Value| {
        let request =
            json!({"method": "POST", "path": format!("/api/connectors/{route}"), "body": body});
        gateway.call(&bearer, "api_request", request)
    };
    let before = listed();

    for (url, cause) in [
        ("http://localhost:3001/mcp", "--map-host"),
        ("https://all.example/", "no Streamable HTTP address"),
        ("https://down.example/mcp", "could not be reached"),
    ] {
        assert!(
            failure(&mut cli(&format!("connector add all {url} --yes"))).contains(cause),
            "{url}"
        );
    }
    assert!(failure(&mut cli("connector add all https://all.example/mcp")).contains("stay off"));
    assert_eq!(
        post("all/echo", json!({"message": "Hi"}))["_meta"]["neutron/code"],
        "unknown_route"
    );
    let shown = json_of(&mut cli("connector sync all --yes"));
    assert!(
        shown["tools"].as_array().unwrap().len() > 10 && shown["left_out"] == json!([]),
        "{shown}"
    );
    assert!(failure(&mut add_shop("a-wrong-key")).contains("refuses the key"));
    assert!(stdout_of(&mut add_shop(KEY)).contains("shop_refund"));
    assert!(failure(&mut add_shop("a-wrong-key")).contains("name is taken"));
    assert_eq!(listed(), before);

    let found = gateway.call(&bearer, "api_describe", json!({"query": "shop customer"}));
    let refund = &found["structuredContent"]["tools"][0];
    assert_eq!(
        (&refund["route"], &refund["needs_person"]),
        (&json!("POST /api/connectors/shop/refund"), &json!(true))
    );
    assert_eq!(
        post("all/echo", json!({"message": "Hi"}))["structuredContent"],
        json!({"server": "all", "text": "Echo: Hi"})
    );
    assert_eq!(
        post("all/get-tiny-image", json!({}))["structuredContent"]["content"][0]["type"],
        "image"
    );
    let script = r#"local lib = require("_lib"); local c = lib.client
        local cents = lib.must(c:tool("shop_balance", {})).data.EUR
        local sum = lib.must(c:tool("all_get-sum", {a = cents, b = 34})).text
        return {lib.must(c:tool("notes_create", {title = sum})).id, sum, (select(2, c:tool("shop_refund", {amount = 1})))}"#;
    let ran = gateway.call(&bearer, "run", json!({"script": script}));
    assert_eq!(
        ran["structuredContent"]["result"],
        json!([1, "The sum of 1200 and 34 is 1234.", 403]),
        "{ran}"
    );

    assert!(
        stdout_of(&mut cli("rule set shop_refund ask --when amount>100"))
            .contains("ask when amount>100; otherwise allow")
    );
    assert_eq!(post("shop/refund", json!({"amount": 101}))["_meta"]["neutron/code"], "needs_wire");
    assert_eq!(
        post("shop/refund", json!({"amount": 100}))["structuredContent"]["text"],
        "Refunded."
    );
    assert_eq!(shop.lines.next().unwrap().unwrap(), "refund 100");

    let seen = ["audit", "connector list", "connector list shop", "connection list", "rule list"];
    let seen = String::from_iter(seen.map(|line| stdout_of(&mut cli(line))));
    assert!(seen.contains("server shop mcp") && !seen.contains(KEY));
    stdout_of(&mut cli("connector remove shop --yes"));
    assert_eq!(post("shop/balance", json!({}))["_meta"]["neutron/code"], "unknown_route");
    assert!(!stdout_of(&mut cli("connection list")).contains("shop"));
}
