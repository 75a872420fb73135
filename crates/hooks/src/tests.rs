use std::{fs, path::Path};

use serde_json::{Value, json};

use super::*;

const BEFORE: &str = "PreToolUse";
const AFTER: &str = "PostToolUse";
const FAILED: &str = "PostToolUseFailure";

const MARKS: &str = include_str!("marks.test.jsonl");
const BUNDLED: Sources = Sources { folder: None, bundled: MARKS };

fn json_event(moment: &str, tool: &str, input: Value) -> Value {
    json!({
        "session_id": "s", "hook_event_name": moment, "unheard_of": 1,
        "tool_name": format!("mcp__neutron__{tool}"), "tool_input": input,
    })
}

fn parsed(event: &Value) -> Event {
    Event::parse(event.to_string().as_bytes()).unwrap()
}

/// What the wire guard tells the model, if it blocks.
fn blocked(input: impl ToString) -> Option<String> {
    let (message, status) =
        Hook::Wire.outcome(Hook::Wire.decide(input.to_string().as_bytes(), &BUNDLED));
    assert_eq!(status, if message.is_some() { 2 } else { 0 });
    message
}

fn request(method: &str, path: &str, body: Value) -> Option<String> {
    let input = json!({"method": method, "path": path, "body": body, "idempotency_key": "k"});
    let [api, admin] = ["api_request", "admin_request"]
        .map(|tool| blocked(json_event(BEFORE, tool, input.clone())));
    assert_eq!(api, admin);
    api
}

#[test]
fn each_refusal_names_its_harm() {
    for (method, path, phrase) in [
        ("POST", "crm/sends/7/approve", "An agent may draft. An agent may never send."),
        ("post", "crm/inbox/drafts/7/send?x=1", "An agent may draft. An agent may never send."),
        ("POST", "crm/domains/a.example/resume", "releases every letter"),
        ("POST", "crm/identities", "right to send as an address"),
        ("DELETE", "crm/suppressions/email/a@b.example", "A suppression is permanent"),
        ("POST", "tokens", "An agent may not mint its own credential."),
    ] {
        let refusal = request(method, &format!("/api/admin/{path}"), Value::Null).expect(path);
        assert!(refusal.contains(phrase), "{refusal}");
    }
}

#[test]
fn the_setup_fields_are_found_wherever_they_are() {
    let setup = |query: &str, body| {
        request("PUT", &format!("/api/admin/crm/campaigns/c/setup{query}"), body)
    };
    assert_eq!(setup("", json!({"timezone": "UTC", "note": "review_policy"})), None);
    assert_eq!(setup("?review_policy=", json!({"review_policy": null})), None);
    for (query, body, field) in [
        ("", json!({"review_policy": "all"}), "review_policy"),
        ("", json!({"a": [{"b": {"identity_pool": []}}]}), "identity_pool"),
        ("", json!(r#"{"confirm_no_human_\u0072eview": false}"#), "confirm_no_human_review"),
        ("?review%5Fpolicy=none", json!({}), "review_policy"),
    ] {
        assert!(setup(query, body).expect(field).contains(field));
    }
}

#[test]
fn an_identity_may_be_switched_off_but_not_on() {
    let update =
        |query: &str, body| request("PATCH", &format!("/api/admin/crm/identities{query}"), body);
    assert_eq!(update("", json!({"id": 1, "active": false})), None);
    assert_eq!(update("?active=false", json!({"id": 1})), None);
    for (query, active) in [("", json!(true)), ("", json!(1)), ("?active=true", json!(false))] {
        assert!(update(query, json!({"id": 1, "active": active})).is_some(), "{query}{active}");
    }
}

#[test]
fn a_path_that_is_not_canonical_is_refused_whatever_it_reaches() {
    for path in ["/api//notes", "/api/a/../notes", "/api/%6Eotes", "api/notes", "/api/notes/"] {
        assert!(request("GET", path, Value::Null).expect(path).contains("not canonical"));
    }
}

#[test]
fn only_servers_that_begin_with_neutron_are_guarded() {
    for (server, is_guarded) in [
        ("neutron", true),
        ("neutron-prod", true),
        ("neutron__eu", true),
        ("plugin_sales_kit_neutron_eu", true),
        ("antineutron", false),
        ("plugin_neutron_other", false),
    ] {
        let mut event = json_event(BEFORE, "", json!({"id": 1}));
        event["tool_name"] = format!("mcp__{server}__crm_sends_approve").into();
        assert_eq!(blocked(event).is_some(), is_guarded, "{server}");
    }
}

#[test]
fn a_guard_blocks_on_input_that_it_does_not_understand() {
    let whole = json_event(BEFORE, "api_request", json!({"method": "GET", "path": "/api/notes"}));
    assert_eq!(blocked(&whole), None);
    let text = whole.to_string();
    let odd = [
        json_event("Stop", "api_request", json!({})),
        json_event(BEFORE, "api_request", json!("text")),
        json_event(BEFORE, "api_request", json!({"method": "POST"})),
        json_event(BEFORE, "api_request", json!({"method": "SEND", "path": "/api/a"})),
        json_event(BEFORE, "api_request", json!({"method": "PUT", "path": "/api/a", "body": "{"})),
    ];
    let cut = (0..text.len()).map(|length| text[..length].to_owned());
    let huge = " ".repeat(EVENT_BYTES as usize) + &text;
    for input in cut.chain(odd.map(|event| event.to_string())).chain([huge]) {
        assert!(blocked(&input).unwrap().contains("refuses, because"), "{input:.200}");
    }
}

#[test]
fn a_panic_or_a_hang_blocks_in_a_guard_and_not_in_the_ledger() {
    let hang = || loop {
        thread::park();
    };
    for (hook, status) in [(Hook::Wire, 2), (Hook::Import, 2), (Hook::Ledger, 0)] {
        let panicked = hook.outcome(within(Duration::MAX, || panic!("a bug")));
        assert!(panicked.0.unwrap().contains("it panicked") && panicked.1 == status);
        let hung = hook.outcome(within(Duration::ZERO, hang));
        assert!(hung.0.unwrap().contains("no whole event") && hung.1 == status);
    }
}

fn import_event(moment: &str, dry_run: Value) -> Value {
    let input = json!({"campaign": "c", "filename": "a.csv", "csv": "email\n", "dry_run": dry_run});
    json_event(moment, "people_import", input)
}

fn imports(event: &Value, folder: &Path) -> bool {
    import::decide(&parsed(event), &BUNDLED, folder).unwrap() == Verdict::Pass
}

#[test]
fn a_permit_is_for_one_write_of_one_file() {
    let state = tempfile::tempdir().unwrap();
    let (state, write) = (state.path(), import_event(BEFORE, json!(false)));
    for only_reports in [json!(true), json!("false"), json!(0), Value::Null] {
        assert!(imports(&import_event(BEFORE, only_reports), state));
    }
    let mut errored = import_event(AFTER, json!(true));
    errored["tool_response"] = json!({"isError": true});
    for earns_nothing in [errored, import_event(FAILED, json!(true))] {
        assert!(imports(&earns_nothing, state) && !imports(&write, state));
    }

    assert!(imports(&import_event(AFTER, json!(true)), state));
    for (place, other) in [
        ("/session_id", "t"),
        ("/tool_name", "mcp__neutron-eu__people_import"),
        ("/tool_input/campaign", "d"),
        ("/tool_input/filename", "b.csv"),
        ("/tool_input/csv", "email\r\n"),
    ] {
        let mut changed = write.clone();
        *changed.pointer_mut(place).unwrap() = other.into();
        assert!(!imports(&changed, state), "{place}");
    }
    let body = write["tool_input"].to_string();
    let by_route = json!({"method": "POST", "path": "/api/admin/crm/people/import", "body": body});
    let by_route = json_event(BEFORE, "admin_request", by_route);
    assert!(imports(&import_event(FAILED, json!(false)), state));
    assert!(imports(&write, state) && imports(&by_route, state));

    assert!(imports(&import_event(AFTER, json!(false)), state));
    assert!(!imports(&write, state) && !imports(&by_route, state));
}

#[test]
fn the_ledger_has_the_mutating_calls_and_none_of_their_values() {
    for (tool, input, is_recorded) in [
        ("api_request", json!({"method": "GET", "path": "/api/private"}), false),
        ("admin_request", json!({"method": "DELETE", "path": "/api/private"}), true),
        ("people_import", json!({"csv": "private", "dry_run": "false"}), false),
        ("people_import", json!({"csv": "private", "dry_run": false}), true),
        ("people_resolve_email", json!({"email": "private", "allow_spend": false}), false),
        ("people_resolve_email", json!({"email": "private", "allow_spend": true}), true),
        ("people_resolve_email", json!({"email": "private", "person_id": null}), false),
        ("people_resolve_email", json!({"person_id": 1}), true),
        ("approval_decide", json!({"reason": "private"}), true),
        ("approvals_inbox", json!({}), false),
        ("deal_advance", json!({}), true),
        ("campaign_status", json!({}), false),
        ("grown_later", json!({}), false),
    ] {
        let state = tempfile::tempdir().unwrap();
        for moment in [BEFORE, AFTER, FAILED] {
            ledger::record(
                &parsed(&json_event(moment, tool, input.clone())),
                &BUNDLED,
                state.path(),
            )
            .unwrap();
        }
        let text = fs::read_to_string(state.path().join("ledger.jsonl")).unwrap_or_default();
        let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let outcomes: Vec<_> = lines.map(|line| line["ok"].as_bool().unwrap()).collect();
        assert_eq!(outcomes, if is_recorded { &[true, false][..] } else { &[] }, "{tool} {input}");
        assert!(!text.contains("private"));
    }
}

#[test]
fn an_event_reaches_its_limit_and_no_further() {
    let event = json_event(BEFORE, "api_request", json!({"method": "GET", "path": "/api/notes"}));
    let padded = |bytes: usize| " ".repeat(bytes - event.to_string().len()) + &event.to_string();
    assert_eq!(blocked(padded(16 << 20)), None);
    assert!(blocked(padded((16 << 20) + 1)).unwrap().contains("over 16 MiB"));
}

/// One call as Claude Code, Cursor and VS Code (in two versions) describe it.
fn in_each_harness(tool: &str, input: &Value) -> [String; 4] {
    let with = |mut event: Value| {
        (event["tool_name"], event["tool_input"]) = (tool.into(), input.clone());
        event.to_string()
    };
    let cursor =
        json!({"conversation_id": "c", "session_id": "s", "hook_event_name": "preToolUse"});
    [
        with(json!({"session_id": "s", "hook_event_name": BEFORE})),
        format!("\u{FEFF}{}\r\n", with(cursor)),
        with(json!({"sessionId": "s", "hookEventName": BEFORE})),
        with(json!({"hookEventName": BEFORE, "hook_event_name": BEFORE})),
    ]
}

#[test]
fn other_work_passes_in_every_harness_that_loads_the_hooks() {
    for (tool, input) in [
        ("Shell", json!({"command": "ls"})),
        ("run_in_terminal", json!({"command": "ls", "isBackground": false})),
        ("Monitor", json!({"ws": {"url": "ws://localhost"}})),
        ("apply_patch", json!("*** Begin Patch")),
        ("get_errors", Value::Null),
        ("MCP:api_request", json!({"url": "another server's"})),
        ("mcp_neutron_held_queue", json!({})),
    ] {
        for event in in_each_harness(tool, &input) {
            for hook in [Hook::Wire, Hook::Import, Hook::Ledger] {
                assert_eq!(
                    hook.outcome(hook.decide(event.as_bytes(), &BUNDLED)),
                    (None, 0),
                    "{event}"
                );
            }
        }
    }
}

#[test]
fn an_owners_act_is_refused_through_every_tool_that_can_make_it() {
    let minting = json!({"method": "POST", "path": "/api/admin/tokens"});
    let lines = [
        ("Shell", "neutron token mint x"),
        ("run_in_terminal", "neutron token mint x"),
        ("Monitor", "while true; do neutron token mint x; done"),
        ("Bash", "pwsh -NoProfile -Command 'neutron token mint x'"),
        ("PowerShell", r"& '.\my tools\neutron' token mint x"),
        ("PowerShell", "$token = neutron `\r\n  token mint x"),
        ("PowerShell", r"cd work\; Invoke-Expression 'neutron token mint x'"),
    ];
    let lines = lines.map(|(tool, line)| (tool, json!({"command": line})));
    for (tool, input) in lines.into_iter().chain([("mcp_neutron_admin_request", minting)]) {
        for event in in_each_harness(tool, &input) {
            assert!(blocked(&event).expect(&event).contains("may not mint"), "{event}");
        }
    }
}

#[test]
fn any_app_is_guarded_by_the_marks_beside_its_servers_profile() {
    let folder = tempfile::tempdir().unwrap();
    let pay = |wire: Value| {
        let schema = json!({"properties": {"cents": {"type": "integer"}}});
        let route = json!({"method": "POST", "path": "/api/admin/bank/{cents}"});
        let marks = json!({"neutron:wire": wire, "neutron:route": route});
        json!({"name": "bank.pay", "inputSchema": schema, "annotations": marks}).to_string()
    };
    let when = json!({"properties": {"cents": {"minimum": 100}}});
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    write("neutron.marks", pay(json!({"reason": "money leaves", "when": when})));
    write("neutron-eu.marks", pay(Value::Null));
    let marks = Sources { folder: Some(folder.path().into()), bundled: MARKS };
    let said = |tool: &str, input: Value| {
        let event = json!({"hook_event_name": BEFORE, "tool_name": tool, "tool_input": input});
        Hook::Wire.outcome(Hook::Wire.decide(event.to_string().as_bytes(), &marks)).0
    };
    for (cents, is_refused) in [(99, false), (100, true)] {
        let by_route = json!({"method": "POST", "path": format!("/api/admin/bank/{cents}")});
        let by_name = said("mcp__neutron__bank_pay", json!({"cents": cents.to_string()}));
        assert_eq!(by_name, said("mcp__neutron__api_request", by_route));
        assert_eq!(by_name.is_some_and(|it| it.contains("money leaves")), is_refused);
    }
    assert_eq!(said("mcp__neutron-eu__bank_pay", json!({"cents": 100})), None);

    write("neutron.marks", "{".into());
    assert!(
        said("mcp__neutron__bank_pay", json!({})).unwrap().contains("neutron.marks is damaged")
    );
    assert_eq!(said("Bash", json!({"command": "ls"})), None);
}

#[test]
fn an_owners_rules_are_learnt_from_the_marks() {
    let folder = tempfile::tempdir().unwrap();
    let above = |cents: u32| {
        let when = json!({"properties": {"cents": {"exclusiveMinimum": cents}}});
        json!({"words": format!("when cents is above {cents}"), "when": when})
    };
    let tool = json!({
        "name": "bank.pay", "inputSchema": {"properties": {"cents": {"type": "integer"}}},
        "annotations": {"neutron:ask": above(100), "neutron:off": above(900)},
    });
    fs::write(folder.path().join("neutron.marks"), tool.to_string()).unwrap();
    let marks = Sources { folder: Some(folder.path().into()), bundled: MARKS };
    let said = |cents: Value| {
        let event = json_event(BEFORE, "bank_pay", json!({"cents": cents}));
        Hook::Wire.outcome(Hook::Wire.decide(event.to_string().as_bytes(), &marks)).0
    };
    assert_eq!(said(json!(100)), None);
    assert!(said(json!("101")).unwrap().contains("waits for a person when cents is above 100"));
    assert!(said(json!(901)).unwrap().contains("switched bank.pay off when cents is above 900"));
}
