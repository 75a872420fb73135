//! Other people's MCP clients, against what `neutron dev` prints.

use std::process::Command;

use neutron_tests::{
    cli::{Dev, json_of, neutron, stdout_of},
    project_path,
};
use rmcp::{
    model::{CallToolRequestParams, ProtocolVersion},
    service::{ClientLifecycleMode, ClientServiceExt},
    transport::{
        StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde_json::{Value, json};

fn node_test(dev: &Dev, file: &str) -> Command {
    let mut node = Command::new("node");
    node.current_dir(project_path("tests/clients")).args(["--test", file]);
    node.env("MCP_URL", dev.field("mcp_url")).env("MCP_TOKEN", dev.field("token"));
    node
}

#[test]
fn the_typescript_clients_of_both_eras_create_search_and_read_a_note() {
    let folder = tempfile::tempdir().unwrap();
    let dev = Dev::start(folder.path());
    stdout_of(&mut node_test(&dev, "notes.test.ts"));

    let rows =
        json_of(&mut neutron(folder.path(), &["audit", "--actor", "dev", "--outcome", "ok"]));
    let targets: Vec<_> = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["subject"]["target"].as_str().unwrap())
        .collect();
    assert_eq!(targets, ["notes_create", "notes_search", "notes_get"].repeat(3));
}

#[test]
fn the_conformance_scenarios_for_a_tools_only_server_pass() {
    let folder = tempfile::tempdir().unwrap();
    let dev = Dev::start(folder.path());
    let mut node = node_test(&dev, "conformance.test.ts");
    stdout_of(
        node.env("NEUTRON", project_path("dist/neutron"))
            .env("NEUTRON_DIR", folder.path().join(".neutron")),
    );
}

#[tokio::test]
async fn rmcp_creates_searches_and_reads_a_note_in_both_eras() {
    let folder = tempfile::tempdir().unwrap();
    let dev = Dev::start(folder.path());
    let modern =
        ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    for (word, lifecycle) in [("legacy", ClientLifecycleMode::Initialize), ("modern", modern)] {
        let config = StreamableHttpClientTransportConfig::with_uri(dev.field("mcp_url"))
            .auth_header(dev.field("token"));
        let transport = StreamableHttpClientTransport::from_config(config);
        let client = ().serve_with_lifecycle(transport, lifecycle).await.unwrap();
        let tools = client.list_all_tools().await.unwrap();
        assert!(tools.iter().any(|tool| tool.name == "notes_search"));

        let call = async |name: &'static str, arguments: Value| {
            let request = CallToolRequestParams::new(name)
                .with_arguments(arguments.as_object().unwrap().clone());
            client.call_tool(request).await.unwrap().structured_content.unwrap()
        };
        let note = call("notes_create", json!({"title": "From rmcp", "body": word})).await;
        let found = call("notes_search", json!({"query": word})).await;
        assert_eq!(
            found["matches"],
            json!([{"id": note["id"], "title": "From rmcp", "excerpt": word}])
        );
        assert_eq!(call("notes_get", json!({"id": note["id"]})).await, note);
        client.cancel().await.unwrap();
    }
}
