use std::{
    collections::BTreeSet,
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::fs::PermissionsExt,
    process::{Output, Stdio},
    thread,
};

use neutron_tests::{
    cli::{Dev, json_of, stdout_of},
    mcp::rpc,
    project_path,
};
use serde_json::{Value, json};

use super::{Machine, piped, printed};

fn event(moment: &str, tool: &str, input: &Value) -> String {
    let tool = format!("mcp__neutron__{tool}");
    json!({"session_id": "s", "hook_event_name": moment, "tool_name": tool, "tool_input": input})
        .to_string()
}

impl Machine {
    fn hook(&self, name: &str, event: &str) -> Output {
        let mut hook = self.command(format!("revenue-engine/hooks/neutron-{name}.sh"), &[]);
        // No jq, nor any other program.
        piped(hook.env("PATH", "/nowhere"), event)
    }
}

#[test]
fn over_every_route_the_guard_refuses_what_the_gate_refuses_and_nothing_else() {
    let machine = Machine::new();
    let dev = Dev::start(&machine.home);
    let (gateway, bearer) = (dev.gateway(), dev.bearer());
    let mut calls = vec![("POST".to_owned(), "/api/admin/tokens".to_owned(), json!({}), true)];
    for tool in json_of(&mut machine.neutron(&["tools"]))["tools"].as_array().unwrap() {
        let marks = &tool["annotations"];
        let is_marked = marks["neutron:owner"] == true || marks["neutron:wire"].is_object();
        let name = tool["name"].as_str().unwrap();
        let when = &marks["neutron:wire"]["when"];
        let by_name = machine.hook("wire-guard", &event("PreToolUse", name, &json!({})));
        assert_eq!(!by_name.status.success(), is_marked && when.is_null(), "{name}");

        let Some(path) = marks["neutron:route"]["path"].as_str() else { continue };
        let path = path.split('/').map(|part| if part.starts_with('{') { "404" } else { part });
        let (method, path) =
            (marks["neutron:route"]["method"].as_str().unwrap(), Vec::from_iter(path).join("/"));
        let mut add =
            |body, is_refused| calls.push((method.into(), path.clone(), body, is_refused));
        add(json!({}), is_marked && when.is_null());
        for case in when["anyOf"].as_array().cloned().unwrap_or(vec![when.clone()]) {
            if let Some(field) = case["required"][0].as_str() {
                add(json!({field: true}), true);
                add(json!({field: true}).to_string().into(), true);
            }
        }
    }
    let refused = calls.iter().filter(|(.., is_refused)| *is_refused).count();
    assert!(calls.len() > 80 && refused > 20, "{refused} of {}", calls.len());

    for (method, path, body, is_refused) in calls {
        let input = json!({"method": method, "path": path, "body": body});
        let guard = machine.hook("wire-guard", &event("PreToolUse", "api_request", &input));
        assert_eq!(guard.status.code(), Some(if is_refused { 2 } else { 0 }), "{input} {guard:?}");
        let answer = gateway.call(&bearer, "api_request", input.clone());
        let code = answer["_meta"]["neutron/code"].as_str().unwrap_or_default();
        let gate_refused = ["needs_wire", "owner_only", "cannot_mint"].contains(&code);
        assert_eq!(gate_refused, is_refused, "{input} {answer}");
    }
}

#[test]
fn a_guard_blocks_and_says_why_whatever_becomes_of_its_program() {
    let machine = Machine::new();
    let harmless = event("PreToolUse", "held_queue", &json!({}));
    let program = machine.tree.join("dist/neutron-hook");
    let assert_blocked = |input: &str, cause: &str| {
        for guard in ["wire-guard", "import-guard"] {
            let output = machine.hook(guard, input);
            assert!(
                output.status.code() == Some(2) && printed(&output).contains(cause),
                "{output:?}"
            );
        }
        assert!(machine.hook("ledger", input).status.success());
    };
    let passed = machine.hook("wire-guard", &harmless);
    assert!(passed.status.success() && printed(&passed).is_empty(), "{passed:?}");
    assert_blocked(&harmless[..40], "not a hook event");
    let through_neutron = piped(&mut machine.neutron(&["hook", "wire"]), &harmless[..40]);
    assert_eq!(through_neutron.status.code(), Some(2));

    // Its input never ends.
    let mut waiting = machine.command("dist/neutron-hook", &["wire"]);
    let mut waiting = waiting.stdin(Stdio::piped()).spawn().unwrap();
    let _held_open = waiting.stdin.take();
    assert_eq!(waiting.wait().unwrap().code(), Some(2));

    fs::remove_file(&program).unwrap();
    assert_blocked(&harmless, "is missing");
    machine.write("dying", "#!/bin/sh\nkill -9 $$\n");
    fs::set_permissions(machine.home.join("dying"), fs::Permissions::from_mode(0o755)).unwrap();
    // Copied by another process: a file that this one has had open for writing may not run yet.
    assert!(machine.command("/bin/cp", &["dying"]).arg(&program).status().unwrap().success());
    assert_blocked(&harmless, "status 137");
}

#[test]
fn parallel_calls_each_leave_one_whole_line() {
    let machine = Machine::new();
    thread::scope(|scope| {
        for writer in 0..16 {
            let machine = &machine;
            scope.spawn(move || {
                for call in 0..10 {
                    let event =
                        event("PostToolUse", "deal_advance", &json!({"deal": [writer, call]}));
                    assert_eq!(printed(&machine.hook("ledger", &event)), "");
                }
            });
        }
    });
    let ledger = machine.read(".local/state/neutron/ledger.jsonl");
    let hash = |line| serde_json::from_str::<Value>(line).unwrap()["arguments_sha256"].to_string();
    assert_eq!(ledger.lines().map(hash).collect::<BTreeSet<_>>().len(), 160);
    assert_eq!(ledger.lines().count(), 160);
}

#[test]
fn an_app_that_is_not_bundled_is_guarded_once_the_bridge_has_seen_it() {
    let machine = Machine::new();
    let _dev = Dev::start(&machine.home);
    stdout_of(&mut machine.neutron(&["connect", "claude"]));
    let package = project_path("dist/test-apps/probe.neutron");
    stdout_of(machine.neutron(&["app", "install", "--yes"]).arg(package));
    let guard = |tool| machine.hook("wire-guard", &event("PreToolUse", tool, &json!({})));
    assert!(guard("send").status.success());

    let profile = machine.home.join(".config/neutron/agents/neutron.json");
    let client = json!({"name": "test", "version": "0"});
    let opening =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let requests = [
        rpc("initialize", opening),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        rpc("tools/call", json!({"name": "api_describe", "arguments": {"query": "send"}})),
    ];
    let mut bridge = machine.neutron(&["mcp", "--profile"]);
    let bridge = bridge.arg(profile).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut bridge = bridge.spawn().unwrap();
    requests.iter().for_each(|it| writeln!(bridge.stdin.as_ref().unwrap(), "{it}").unwrap());
    assert_eq!(BufReader::new(bridge.stdout.take().unwrap()).lines().take(2).count(), 2);
    bridge.wait().unwrap();
    assert!(printed(&guard("send")).contains("Only a person may make this call"));
    assert!(guard("count").status.success());
    assert!(printed(&guard("crm_sends_approve")).starts_with("An agent may draft."));
}
