//! What may be asked of a person.

use neutron_protocol::{
    Code,
    approval::{ApprovalDetail, ApprovalRequest, Decision},
    call::{Credential, Target},
    limits::KIB,
};
use neutron_tests::{
    instance::{Actor, Instance, Reply},
    raw_app::RawApp,
};
use serde_json::{Value, json};

use super::refusal;
use crate::READ_WRITE;

pub fn agent(instance: &Instance, name: &str) -> Actor {
    instance.holding(&instance.token(name, READ_WRITE))
}

pub fn request(actor: &Actor, tool: &str, arguments: Value) -> ApprovalRequest {
    let (target, arguments) = (Target::Tool(tool.into()), arguments.to_string());
    ApprovalRequest { credential: actor.credential.clone(), target, arguments, note: None }
}

pub fn ask(instance: &Instance, request: ApprovalRequest) -> Reply<u64> {
    instance.admin::<ApprovalDetail>("approval_request", (request,)).map(|it| it.approval.id)
}

fn decide(instance: &Instance, id: u64, approve: bool, reason: &str) -> Reply<ApprovalDetail> {
    let decision = Decision { credential: None, id, approve, reason: Some(reason.into()) };
    instance.admin("approval_decide", (decision,))
}

#[test]
fn requests_waiting_and_kept() {
    let instance = Instance::start();
    let fill = |names: [&str; 4]| {
        for agent in names.map(|name| agent(&instance, name)) {
            for id in 0..32 {
                ask(&instance, request(&agent, "notes_delete", json!({"id": id}))).unwrap();
            }
        }
    };
    let revoke = |name| instance.admin::<()>("token_revoke", (name,)).unwrap();
    let last = request(&agent(&instance, "last"), "notes_delete", json!({"id": 1}));
    let kept = |id: u64| {
        let arguments = (None::<Credential>, id);
        instance.query::<ApprovalDetail>(instance.owner, "approval_get", arguments).is_ok()
    };

    fill(["a", "b", "c", "d"]);
    assert_eq!(refusal(ask(&instance, last.clone())), Some(Code::LimitReached));

    decide(&instance, 2, false, "No").unwrap();
    ["a", "b", "c", "d"].into_iter().for_each(revoke);
    fill(["e", "f", "g", "h"]);
    revoke("e");
    assert!(kept(1));
    assert_eq!(ask(&instance, last.clone()), Ok(257));
    assert_eq!([1, 3].map(kept), [false, true]);

    // What a person decided stays.
    for id in [2, 3] {
        let arguments = json!({"id": id}).to_string();
        ask(&instance, ApprovalRequest { arguments, ..last.clone() }).unwrap();
    }
    assert_eq!([2, 3, 4].map(kept), [true, false, true]);
}

#[test]
fn a_note_and_a_reason() {
    let instance = Instance::start();
    let plain = request(&agent(&instance, "agent"), "notes_delete", json!({"id": 1}));
    let noting = |n| ask(&instance, ApprovalRequest { note: Some("é".repeat(n)), ..plain.clone() });
    assert_eq!([501, 500].map(noting).map(refusal), [Some(Code::TooLarge), None]);
    let rejecting = |n| decide(&instance, 1, false, &"é".repeat(n));
    assert_eq!([501, 500].map(rejecting).map(refusal), [Some(Code::TooLarge), None]);
}

#[test]
fn a_preview() {
    let instance = Instance::start();
    let agent = agent(&instance, "agent");
    let showing = |bytes: usize| {
        let (name, lines) = (format!("show_{bytes}"), |text| json!([{"label": "A", "text": text}]));
        let preview = lines("x".repeat(bytes - lines(String::new()).to_string().len()));
        let annotations = json!({"neutron:preview": true});
        let tool =
            json!({"name": name, "inputSchema": {"type": "object"}, "annotations": annotations});
        instance
            .install(&RawApp::new(&name, json!([tool])).answering(&preview.to_string()).draft());
        refusal(ask(&instance, request(&agent, &name, json!({}))))
    };
    assert_eq!([256 * KIB, 256 * KIB + 1].map(showing), [None, Some(Code::TooLarge)]);
}

#[test]
fn a_result_that_is_kept() {
    let instance = Instance::start();
    let agent = agent(&instance, "agent");
    let bulk = "é".repeat(30_000);
    let base = instance.run("notes_create", json!({"title": "A", "body": bulk})).to_string().len();
    let kept = |bytes: usize| {
        instance.run(
            "notes_update",
            json!({"id": 1, "body": bulk.clone() + &"a".repeat(bytes - base)}),
        );
        let id = ask(&instance, request(&agent, "notes_get", json!({"id": 1}))).unwrap();
        decide(&instance, id, true, "").unwrap().result.map(|json| json.len())
    };
    assert_eq!([64 * KIB, 64 * KIB + 1].map(kept), [Some(64 * KIB), None]);
}
