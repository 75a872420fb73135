use std::process::Stdio;

use neutron_tests::{
    cli::{Dev, error_of, json_of, program, stdout_of},
    project_path,
};
use rmcp::{
    RoleClient,
    model::{CallToolRequestParams, ProtocolVersion},
    service::{ClientLifecycleMode, ClientServiceExt, RunningService},
};
use serde_json::{Value, json};

use super::{Machine, piped};

/// The bridge, started as the harness's file says, with a client on its pipes.
struct Harness {
    client: RunningService<RoleClient, ()>,
    _bridge: tokio::process::Child,
}

impl Harness {
    async fn start(machine: &Machine, lifecycle: ClientLifecycleMode) -> Self {
        let config: Value = serde_json::from_str(&machine.read(".cursor/mcp.json")).unwrap();
        let server = &config["mcpServers"]["neutron"];
        let arguments: Vec<_> =
            server["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        let command = machine.command(server["command"].as_str().unwrap(), &arguments);
        let mut command = tokio::process::Command::from(command);
        command.current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut bridge = command.spawn().unwrap();
        let pipes = (bridge.stdout.take().unwrap(), bridge.stdin.take().unwrap());
        Self { client: ().serve_with_lifecycle(pipes, lifecycle).await.unwrap(), _bridge: bridge }
    }

    async fn call(&self, name: &'static str, arguments: Value) -> Result<Value, String> {
        let request =
            CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone());
        self.client.call_tool(request).await.map(|it| json!(it)).map_err(|error| error.to_string())
    }

    async fn tool_names(&self) -> Vec<String> {
        let tools = self.client.list_all_tools().await.unwrap();
        tools.into_iter().map(|tool| tool.name.into()).collect()
    }
}

/// Runs `connect` twice, with an owner minting the new key's token in between.
fn connect_signed(machine: &Machine, arguments: &[&str], token: &str) {
    let waiting = error_of(&mut machine.neutron(arguments));
    let principal = waiting["error"].as_str().unwrap().rsplit(' ').next().unwrap();
    machine.mint(token, &["--principal", principal]);
    stdout_of(&mut machine.neutron(arguments));
}

fn calls_by(machine: &Machine, token: &str) -> usize {
    let audit = json_of(&mut machine.neutron(&["audit", "--actor", token, "--outcome", "ok"]));
    let rows = audit.as_array().unwrap().iter();
    rows.filter(|row| row["subject"]["target"] == "notes_create").count()
}

#[test]
fn a_client_that_can_open_links_is_asked_to_through_the_proxy_and_the_bridge() {
    let machine = Machine::new();
    let dev = Dev::start(&machine.home);
    stdout_of(&mut machine.neutron(&["connect", "cursor"]));
    let config: Value = serde_json::from_str(&machine.read(".cursor/mcp.json")).unwrap();
    let mut node = program("node", &project_path("tests/clients"));
    node.args(["--test", "elicitation.test.ts"]).env("NEUTRON", project_path("dist/neutron"));
    node.env("MCP_URL", dev.field("mcp_url")).env("MCP_TOKEN", dev.field("token"));
    node.env("BRIDGE", config["mcpServers"]["neutron"].to_string());
    stdout_of(node.env("AGENT_HOME", &machine.home));
}

#[tokio::test]
async fn a_signing_bridge_serves_both_eras_as_its_token_and_never_as_an_owner() {
    let machine = Machine::new();
    let dev = Dev::start(&machine.home);
    connect_signed(&machine, &["connect", "cursor", "--signed"], "signer");
    stdout_of(&mut machine.neutron(&["call", "crm.domains.add", r#"{"domain": "a.example"}"#]));
    let note = json!({"title": "Signed", "body": "", "idempotency_key": "once"});
    let modern =
        ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let mut notes = Vec::new();
    for lifecycle in [ClientLifecycleMode::Initialize, modern] {
        let harness = Harness::start(&machine, lifecycle).await;
        assert!(harness.tool_names().await.contains(&"held_queue".into()));
        notes.push(
            harness.call("notes_create", note.clone()).await.unwrap()["structuredContent"].take(),
        );

        let send = json!({"method": "POST", "path": "/api/admin/crm/domains/a.example/resume"});
        let refused = harness.call("admin_request", send.clone()).await.unwrap();
        assert_eq!(
            (&refused["isError"], &refused["_meta"]["neutron/code"]),
            (&json!(true), &json!("needs_wire"))
        );
        let asked = harness.call("approval_request", send).await.unwrap();
        let id = &asked["structuredContent"]["id"];
        let asked = harness.call("approvals_inbox", json!({"id": id})).await.unwrap();
        assert_eq!(asked["structuredContent"]["state"], "pending");
        assert!(harness.call("nothing", json!({})).await.unwrap_err().contains("no tool is named"));
    }
    assert!(notes[0]["id"].is_number() && notes[0] == notes[1], "{notes:?}");

    let harness = Harness::start(&machine, ClientLifecycleMode::Initialize).await;
    connect_signed(&machine, &["connect", "--rotate"], "next");
    stdout_of(&mut machine.neutron(&["token", "revoke", "signer"]));
    harness.call("notes_create", json!({"title": "Rotated", "body": ""})).await.unwrap();
    assert_eq!(calls_by(&machine, "next"), 1);

    let as_owner = error_of(&mut machine.neutron(&["mcp", "--identity", ".neutron/owner.pem"]));
    assert!(as_owner["error"].as_str().unwrap().contains("a person's"), "{as_owner}");
    assert!(error_of(&mut machine.neutron(&["mcp"]))["error"].to_string().contains("--identity"));
    drop(dev);
}

#[tokio::test]
async fn a_relaying_bridge_follows_a_rotation_and_says_when_the_instance_is_gone() {
    let machine = Machine::new();
    let dev = Dev::start(&machine.home);
    stdout_of(&mut machine.neutron(&["connect", "cursor"]));
    let harness = Harness::start(&machine, ClientLifecycleMode::Initialize).await;
    let create = || harness.call("notes_create", json!({"title": "Relayed", "body": ""}));
    create().await.unwrap();
    assert!(harness.call("nothing", json!({})).await.unwrap_err().contains("no tool is named"));

    stdout_of(&mut machine.neutron(&["token", "revoke", "dev"]));
    assert!(create().await.unwrap_err().contains("does not accept"));
    let next = machine.mint("next", &[]);
    assert!(piped(&mut machine.neutron(&["connect", "--rotate"]), &next).status.success());
    create().await.unwrap();
    assert_eq!(calls_by(&machine, "next"), 1);

    drop(dev);
    // The first try may find the connection that it had kept open.
    create().await.unwrap_err();
    assert!(create().await.unwrap_err().contains("nothing answers"));
}
