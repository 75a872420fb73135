//! Asking a person, on real Wasm.

use neutron_protocol::{
    Code,
    admin::Pulse,
    approval::{ApprovalDetail, ApprovalRequest, Decision, State},
    call::Target,
    identity::{CallerKind, Scope},
    preview::PreviewLine,
};
use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    draft::Draft,
    instance::{Actor, Instance},
};
use serde_json::{Value, json};

use crate::{HOUR, READ_WRITE, SCRIPTS};

fn ask(instance: &Instance, actor: &Actor, tool: &str, arguments: Value) -> Result<u64, Code> {
    let (target, arguments) = (Target::Tool(tool.into()), arguments.to_string());
    let request = ApprovalRequest {
        credential: actor.credential.clone(),
        target,
        arguments,
        note: None,
        then: None,
    };
    let detail = instance.update::<ApprovalDetail>(actor.signer, "approval_request", (request,));
    detail.map(|detail| detail.approval.id).map_err(|refusal| refusal.code)
}

fn decision(actor: &Actor, id: u64, approve: bool) -> Decision {
    Decision { credential: actor.credential.clone(), id, approve, reason: None, left_out: None }
}

fn approve(instance: &Instance, actor: impl Into<Actor>, id: u64) -> Result<State, Code> {
    let actor = actor.into();
    let decision = (decision(&actor, id, true),);
    let detail = instance.update::<ApprovalDetail>(actor.signer, "approval_decide", decision);
    detail.map(|detail| detail.approval.state).map_err(|refusal| refusal.code)
}

fn read(instance: &Instance, actor: impl Into<Actor>, id: u64) -> Result<ApprovalDetail, Code> {
    let Actor { signer, credential } = actor.into();
    instance.query(signer, "approval_get", (credential, id)).map_err(|refusal| refusal.code)
}

fn state(instance: &Instance, id: u64) -> State {
    read(instance, instance.owner, id).unwrap().approval.state
}

fn with_agent() -> (Instance, Actor) {
    let (instance, _) = Instance::with_probe();
    let agent = instance.holding(&instance.token("agent", SCRIPTS));
    (instance, agent)
}

#[test]
fn an_agent_is_told_how_to_ask_and_later_hears_the_result_or_the_reason() {
    let (instance, _) = Instance::with_probe();
    let bearer = instance.token("agent", READ_WRITE);
    let mcp = |name, arguments| instance.mcp_call(&bearer, name, arguments);
    let route = json!({"method": "POST", "path": "/api/admin/probe/send"});
    let refused = mcp("api_request", route.clone());
    assert!(refused["content"][0]["text"].as_str().unwrap().contains("approval_request"));

    let asked = mcp("approval_request", route)["structuredContent"].take();
    assert_eq!(asked["link"], format!("https://{}.icp0.io/#approval=1", instance.kernel));
    assert_eq!((&asked["state"], &asked["wire"]), (&json!("pending"), &json!("it sends")));
    let again = mcp("approval_request", json!({"tool": "send"}));
    assert_eq!(again["structuredContent"]["id"], 1, "a repeat is the same request");
    let own = mcp("approval_decide", json!({"id": 1, "approve": true}));
    assert_eq!(own["_meta"]["neutron/code"], "refused");
    let pulse: Pulse = instance.query(instance.owner, "pulse", ()).unwrap();
    assert_eq!((pulse.pending_approvals, instance.run("count", json!({}))), (vec![1], json!(0)));

    assert_eq!(approve(&instance, instance.owner, 1), Ok(State::Done));
    assert_eq!(mcp("approvals_inbox", json!({"id": 1}))["structuredContent"]["result"], 1);
    let rows = instance.rows();
    let story = rows[rows.len() - 2..].iter().map(|row| &row.subject);
    let story = story.map(|it| (it.actor_kind, it.action.as_str(), it.target.as_str()));
    assert_eq!(
        Vec::from_iter(story),
        [
            (CallerKind::Owner, "approval.approve", "1 send for token agent"),
            (CallerKind::Owner, "tool.call", "send"),
        ]
    );

    mcp("approval_request", json!({"tool": "send", "note": "Once\u{202E}more"}));
    let reason = Some("Not today".into());
    let rejection = Decision { reason, ..decision(&instance.owner.into(), 2, false) };
    instance.admin::<ApprovalDetail>("approval_decide", (rejection,)).unwrap();
    let newest = mcp("approvals_inbox", json!({}))["structuredContent"]["approvals"][0].take();
    assert_eq!(
        [&newest["state"], &newest["reason"], &newest["note"]],
        ["rejected", "Not today", "Once more"]
    );
    assert_eq!(approve(&instance, instance.owner, 2), Err(Code::Conflict));
    assert_eq!(instance.run("count", json!({})), 1);
}

#[test]
fn a_call_that_breaks_or_is_never_answered_is_not_tried_again() {
    let (instance, agent) = with_agent();
    let crash = ask(&instance, &agent, "crash", json!({})).unwrap();
    assert_eq!(approve(&instance, instance.owner, crash), Ok(State::Failed));

    let hold = ask(&instance, &agent, "hold", json!({})).unwrap();
    let yes = candid::encode_one(decision(&instance.owner.into(), hold, true)).unwrap();
    instance.pic.submit_call(instance.kernel, instance.owner, "approval_decide", yes).unwrap();
    instance.tick_until(|| instance.run("count", json!({})) == 1);
    instance.pass(HOUR / 60);
    assert_eq!(state(&instance, hold), State::Unknown);
    for id in [crash, hold] {
        assert_eq!(approve(&instance, instance.owner, id), Err(Code::Conflict));
    }
}

#[test]
fn what_changed_after_its_preview_is_not_done() {
    let (instance, agent) = with_agent();
    let stale = ask(&instance, &agent, "send_count", json!({})).unwrap();
    let shown = read(&instance, instance.owner, stale).unwrap().preview;
    assert_eq!(shown, Some(vec![PreviewLine::new("Count", 0)]));
    assert_eq!(read(&instance, agent.clone(), stale).unwrap().preview, None);

    instance.call(agent.clone(), "bump", json!({})).unwrap();
    let fresh = ask(&instance, &agent, "send_count", json!({})).unwrap();
    assert_eq!(approve(&instance, instance.owner, stale), Ok(State::Failed));
    assert_eq!(instance.run("count", json!({})), 1);
    assert_eq!(approve(&instance, instance.owner, fresh), Ok(State::Done));
    assert_eq!(instance.run("count", json!({})), 2);
}

#[test]
fn only_an_owner_decides_for_an_app_or_a_frame() {
    let (instance, _) = Instance::with_probe();
    let chief = instance.holding(&instance.token("chief", Scope::ALL));
    let note = json!({"name": "notes_create", "arguments": {"title": "Asked"}});
    let by_app = instance.run("ask", note).as_u64().unwrap();
    let by_frame = ask(&instance, &instance.frame_of("probe", false), "send", json!({})).unwrap();
    for id in [by_app, by_frame] {
        assert_eq!(approve(&instance, chief.clone(), id), Err(Code::NotFound));
        assert_eq!(approve(&instance, instance.owner, id), Ok(State::Done));
    }
    assert!(instance.run("asked", json!({"id": by_app})).as_str().unwrap().contains("Asked"));
}

#[test]
fn requests_outlast_the_kernels_upgrade_and_die_with_time_their_target_or_their_token() {
    let (instance, agent) = with_agent();
    let other = instance.holding(&instance.token("other", READ_WRITE));
    let note = || json!({"title": "Later"});
    let upgraded = ask(&instance, &agent, "send", json!({})).unwrap();
    let revoked = ask(&instance, &other, "notes_create", note()).unwrap();
    let forgotten = ask(&instance, &agent, "notes_create", note()).unwrap();
    instance.upgrade(instance.kernel, "kernel");
    let states = || [upgraded, revoked, forgotten].map(|id| state(&instance, id));
    assert_eq!(states(), [State::Pending; 3]);

    instance.install(&Draft::probe().version(101));
    instance.admin::<()>("token_revoke", ("other",)).unwrap();
    assert_eq!(states(), [State::Void, State::Void, State::Pending]);
    instance.pass(169 * HOUR);
    assert_eq!(state(&instance, forgotten), State::Expired);
    for id in [upgraded, revoked, forgotten] {
        assert_eq!(approve(&instance, instance.owner, id), Err(Code::Conflict));
    }
}

#[test]
fn an_owner_reads_a_letter_at_the_terminal_and_approves_it() {
    let home = tempfile::tempdir().unwrap();
    let command = |arguments: &[&str]| neutron(home.path(), arguments);
    let dev = Dev::start_with(home.path(), &["--demo"]);
    let mcp = |name, arguments| {
        dev.gateway().call(&dev.bearer(), name, arguments)["structuredContent"].take()
    };
    let queue = json_of(&mut command(&["call", "crm.sends.pending"]));
    let letters = queue["sends"].as_array().unwrap().iter();
    let queued = Vec::from_iter(letters.filter(|letter| letter["status"] == "queued"));
    let ask =
        |letter: &Value| json!({"tool": "crm.sends.approve", "arguments": {"id": letter["id"]}});
    mcp("approval_request", ask(queued[0]));
    let typed = ["call", "approval_request", &ask(queued[1]).to_string(), "--as", "dev"];
    assert_eq!(json_of(&mut command(&typed))["state"], "pending");
    assert_eq!(stdout_of(&mut command(&["approvals"])).matches("token dev").count(), 2);

    let unasked = error_of(&mut command(&["approvals", "approve", "1"]));
    let shown = unasked["error"].as_str().unwrap();
    let field = |name: &str| queued[0][name].as_str().unwrap();
    for part in [field("to"), field("subject"), "cannot be recalled"] {
        assert!(shown.contains(part), "{shown}");
    }
    stdout_of(&mut command(&["approvals", "approve", "1", "--yes"]));
    stdout_of(&mut command(&["approvals", "reject", "2", "--reason", "Too pushy"]));
    assert_eq!(mcp("approvals_inbox", json!({"id": 1}))["result"]["status"], "approved");
    assert_eq!(mcp("approvals_inbox", json!({"id": 2}))["reason"], "Too pushy");
    let typed = ["call", "approvals_inbox", r#"{"id": 2}"#, "--as", "dev"];
    assert_eq!(json_of(&mut command(&typed))["reason"], "Too pushy");
    assert!(json_of(&mut command(&["tools", "approvals_inbox"]))["inputSchema"].is_object());
    assert_eq!(json_of(&mut command(&["approvals"])), json!([]));
}

#[test]
fn several_calls_and_part_of_a_batch_are_approved_at_the_terminal() {
    let home = tempfile::tempdir().unwrap();
    let command = |arguments: &[&str]| neutron(home.path(), arguments);
    let dev = Dev::start_with(home.path(), &["--demo"]);
    let mcp = |name, arguments| {
        dev.gateway().call(&dev.bearer(), name, arguments)["structuredContent"].take()
    };
    let queued = || {
        let list = ["call", "crm.sends.list", r#"{"status": "queued"}"#];
        json_of(&mut command(&list))["sends"].as_array().unwrap().clone()
    };
    let letters = queued();
    let read = |it: &Value| json!({"id": it["id"], "revision": it["revision"]});
    let batch = json!({"ids": Vec::from_iter(letters[..3].iter().map(read))});
    let asked = mcp(
        "approval_request",
        json!({
            "tool": "crm.sends.approve_many",
            "arguments": batch,
            "then": [{"tool": "notes_create", "arguments": r#"{"title": "Sent"}"#}],
        }),
    );
    assert_eq!(asked["calls"][1]["arguments"], json!({"title": "Sent"}));
    let to = |at: usize| letters[at]["to"].as_str().unwrap();
    assert!(stdout_of(&mut command(&["approvals"])).contains(to(0)));

    let path = format!("/api/admin/crm/inbox/drafts/{}", letters[1]["id"]);
    mcp("admin_request", json!({"method": "PATCH", "path": path, "body": {"body_text": "Pay me"}}));
    let approve = ["approvals", "approve", "1", "--without", "3", "--reason", "Not yet", "--yes"];
    let said = stdout_of(&mut command(&approve));
    let changed = format!("Part 2 is left out: the letter to {} has changed", to(1));
    for words in ["1 letter is approved", &changed, "Part 3 is left out.", "Call 2 of 2: done"] {
        assert!(said.contains(words), "{said}");
    }
    let ids = |letters: &[Value]| Vec::from_iter(letters.iter().map(|it| it["id"].clone()));
    assert_eq!(ids(&queued()), ids(&letters[1..]));

    let heard = mcp("approvals_inbox", json!({"id": 1}));
    let (batch, note) = (&heard["calls"][0], &heard["calls"][1]);
    assert_eq!([&heard["state"], &heard["reason"]], ["done", "Not yet"]);
    assert_eq!([&batch["left_out"][0]["index"], &batch["left_out"][1]["index"]], [1, 2]);
    assert_eq!(batch["result"]["results"], json!([{"id": letters[0]["id"], "approved": true}]));
    assert_eq!(note["result"]["title"], "Sent");
}
