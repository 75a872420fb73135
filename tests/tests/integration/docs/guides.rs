//! The guides that need only a local instance. Those on mail and on deploying are run beside their subjects' tests.

use neutron_tests::{cli::Dev, outcalls};
use serde_json::{Value, json};

use super::reader::{Reader, page};

fn payments(_: &[String], request: &[u8]) -> String {
    let message: Value = serde_json::from_slice(request).unwrap();
    let tool = |name, reads| {
        let schema = json!({"type": "object", "properties": {"amount": {"type": "integer"}}});
        json!({"name": name, "inputSchema": schema, "annotations": {"readOnlyHint": reads}})
    };
    let result = match message["method"].as_str().unwrap() {
        "server/discover" => json!({"supportedVersions": ["2026-07-28"]}),
        "tools/list" => json!({"tools": [tool("balance", true), tool("refund", false)]}),
        _ => json!({"content": [{"type": "text", "text": "Refunded."}]}),
    };
    json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string()
}

#[test]
fn a_newcomer_connects_an_agent_guards_a_server_adds_a_colleague_and_undoes() {
    let home = tempfile::tempdir().unwrap();
    let _dev = Dev::start_mapping(home.path(), &[("mcp.example.com", outcalls::serve(payments))]);
    let mut reader = Reader::new(home.path(), String::new());
    for setting in ["HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"] {
        reader.export(setting, home.path().to_str().unwrap());
    }
    reader.export("PAY_KEY", "a-key-of-some-length");
    // A refund cannot be undone, so it comes last.
    for guide in ["connect-an-agent", "add-a-colleague", "undo", "guard-an-outside-tool"] {
        reader.follow(&page(&format!("guide/{guide}.md")));
    }
    assert!(reader.run("cat .claude.json").contains("neutron"));
    assert!(!reader.run("neutron call notes_search").contains("Prices"));
    let large = r#"! neutron call pay_refund '{"amount": 400}' --as dev 2>&1"#;
    assert!(reader.run(large).contains("needs_wire"));
}
