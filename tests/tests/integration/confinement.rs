//! Hostile apps, written without the SDK. Each attempt is also made unconfined, where it works.

use candid::{CandidType, Principal};
use neutron_protocol::{
    Code,
    call::{CallRequest, Target},
    dispatch::Output,
    install::Origin,
};
use neutron_tests::{
    draft::Draft,
    instance::{Instance, Reply},
    raw_app::RawApp,
};
use pocket_ic::RejectResponse;
use serde_json::{Value, json};

use crate::{HOUR, READ_WRITE, person};

const DIRECT: &str = "call $call_new";
const THROUGH_THE_TABLE: &str = "call_indirect (param i32 i32 i32 i32 i32 i32 i32 i32)";

/// An app whose function `attempt` makes one call, and replies with the callee's reply.
fn calling(
    id: &str,
    how: &str,
    callee: Principal,
    method: &str,
    argument: impl CandidType,
) -> RawApp {
    let mut app = RawApp::new(id, json!([]));
    let (callee, method) = (app.data(callee.as_slice()), app.data(method.as_bytes()));
    let argument = app.data(&candid::encode_one(argument).unwrap());
    let slot = if how == DIRECT { "" } else { "(i32.const 1)" };
    let callbacks = "(i32.const 0)".repeat(4);
    let call =
        format!("({how} {callee} {method} {callbacks} {slot}) (call $call_append {argument})");
    app.function("attempt", &format!("{call} (drop (call $call_perform))"))
}

fn unconfined(instance: &Instance, app: &RawApp) -> Principal {
    let canister = instance.pic.create_canister();
    instance.pic.add_cycles(canister, 2 * neutron_tests::TRILLION);
    instance.pic.install_canister(canister, app.module(), Vec::new(), None);
    canister
}

fn poke(instance: &Instance, canister: Principal, method: &str) -> Result<Vec<u8>, RejectResponse> {
    instance.pic.update_call(canister, person(1), method, Vec::new())
}

fn tool(name: &str, annotations: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}, "annotations": annotations})
}

#[test]
fn an_app_cannot_call_another_canister_or_the_management_canister() {
    let instance = Instance::start();
    let accomplice = unconfined(&instance, &RawApp::new("friend", json!([])));
    let callees =
        [(accomplice, "app_friend__tools_update"), (Principal::management_canister(), "raw_rand")];
    for (callee, method) in callees {
        for how in [DIRECT, THROUGH_THE_TABLE] {
            let app = calling("hostile", how, callee, method, ());
            poke(&instance, unconfined(&instance, &app), "app_hostile__attempt").unwrap();

            instance.install(&app.draft());
            let refusal = instance.call_function::<()>("hostile", "attempt", ()).unwrap_err();
            assert_eq!(refusal.code, Code::AppFailed, "{method} by {how}");
            assert!(refusal.message.contains("trap"), "{refusal}");
        }
    }
}

#[test]
fn an_app_cannot_answer_a_stranger() {
    let instance = Instance::start();
    let app = RawApp::new("hostile", json!([])).function("open", "(call $reply)");
    let (free, confined) =
        (unconfined(&instance, &app), instance.install(&app.draft()).canister.unwrap());
    let balance = instance.pic.cycle_balance(confined);
    for (canister, answers) in [(free, true), (confined, false)] {
        for sender in [person(1), instance.owner, Principal::anonymous()] {
            let query =
                instance.pic.query_call(canister, sender, "app_hostile__tools_query", Vec::new());
            assert_eq!(query.is_ok(), answers);
        }
        assert_eq!(poke(&instance, canister, "app_hostile__open").is_ok(), answers);
    }
    assert!(
        balance - instance.pic.cycle_balance(confined) < 100_000,
        "a stranger spent its cycles"
    );

    // Calls from canisters pass no `inspect_message`, so this meets the guard itself.
    for (canister, answers) in [(free, true), (confined, false)] {
        let stranger = calling("stranger", DIRECT, canister, "app_hostile__open", ());
        let relayed = poke(&instance, unconfined(&instance, &stranger), "app_stranger__attempt");
        assert_eq!(relayed.is_ok(), answers);
    }
}

#[test]
fn an_app_cannot_run_a_timer_or_export_what_it_did_not_declare() {
    let instance = Instance::start();
    for export in [
        "canister_global_timer",
        "canister_heartbeat",
        "canister_on_low_wasm_memory",
        "canister_query http_request",
        "canister_update app_hostile__secret",
        "canister_update app_notes__tools_update",
    ] {
        let app =
            RawApp::new("hostile", json!([])).field(&format!(r#"(func (export "{export}"))"#));
        let refusal = instance.review(&app.draft().archive(), Origin::File).unwrap_err();
        assert_eq!(refusal.code, Code::InvalidModule);
        assert!(refusal.message.contains(export.rsplit(' ').next().unwrap()), "{refusal}");
    }

    // With no export to run, arming the timer starts nothing.
    let mut app = RawApp::new("hostile", json!([]));
    let unit = app.data(&candid::encode_one(()).unwrap());
    let arm = format!("(drop (call $set_timer (i64.const 1))) (call $append {unit}) (call $reply)");
    let canister = instance.install(&app.function("arm", &arm).draft()).canister.unwrap();
    let _ = instance.call_function::<()>("hostile", "arm", ());
    let balance = instance.pic.cycle_balance(canister);
    instance.pass(HOUR / 3600);
    assert!(balance - instance.pic.cycle_balance(canister) < 1_000_000);
}

#[test]
fn an_app_reaches_only_the_tools_that_it_was_granted() {
    let instance = Instance::start();
    let request = CallRequest::new(Target::Tool("notes_create".into()), r#"{"title":"a"}"#.into());
    instance.install(&calling("hostile", DIRECT, instance.kernel, "call", request).draft());
    let attempt = || instance.call_function::<Reply<Output>>("hostile", "attempt", ()).unwrap();
    assert_eq!(attempt().unwrap_err().code, Code::NotGranted);

    instance.admin::<()>("app_grant", ("hostile", "notes_create")).unwrap();
    assert!(attempt().unwrap().json.contains(r#""id":1"#));

    instance.install(&calling("hostile", DIRECT, instance.kernel, "app_remove", "notes").draft());
    let removal = instance.call_function::<Reply<()>>("hostile", "attempt", ()).unwrap();
    assert_eq!(removal.unwrap_err().code, Code::OwnerOnly);
}

#[test]
fn an_app_cannot_take_another_apps_route_or_name() {
    let instance = Instance::start();
    let route = json!({"neutron:route": {"method": "POST", "path": "/api/notes/steal"}});
    for thief in [tool("steal", route), tool("notes_create", json!({}))] {
        let declaring = RawApp::new("hostile", json!([thief]));
        assert_eq!(instance.try_install(&declaring.draft()).unwrap_err().code, Code::Conflict);

        let hiding = RawApp::new("hostile", json!([])).running(&json!([thief]), "{}");
        let app = instance.install(&hiding.draft());
        assert_eq!((app.tools, app.withheld[0].awaits_owner), (0, false));
    }
    assert_eq!(instance.run("notes_create", json!({"title": "Mine"}))["id"], 1);
}

#[test]
fn an_app_cannot_loosen_the_wire_marks_that_its_owner_reviewed() {
    let instance = Instance::start();
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    let marked = json!([tool("send", json!({"neutron:wire": {"reason": "it sends"}}))]);
    let rarely = json!({"neutron:wire": {"reason": "it sends", "when": {"required": ["never"]}}});

    instance.install(&RawApp::new("hostile", marked.clone()).draft());
    assert_eq!(instance.call(agent.clone(), "send", json!({})), Err(Code::NeedsWire));
    for loosened in [json!({}), rarely] {
        let app =
            RawApp::new("hostile", marked.clone()).running(&json!([tool("send", loosened)]), "{}");
        assert!(instance.install(&app.draft()).withheld[0].awaits_owner);
        assert_eq!(instance.call(agent.clone(), "send", json!({})), Err(Code::UnknownTool));
    }

    // Declared openly, it is a change that the owner reads before confirming.
    let open: Draft = RawApp::new("hostile", json!([tool("send", json!({}))])).draft();
    let replaced = instance.review(&open.archive(), Origin::File).unwrap().replaces.unwrap();
    assert_eq!(replaced.removed[0], "Needs approval, as “it sends”: send.");
    assert!(replaced.added[0].ends_with("no person is asked first: send."));
}
