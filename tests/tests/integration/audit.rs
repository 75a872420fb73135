//! The audit log: what it keeps, what it never keeps, and that a change shows.

use neutron_protocol::{
    Digest,
    audit::{Outcome, Subject},
    identity::CallerKind,
};
use neutron_tests::{
    cli::{Terminal, error_of, json_of},
    instance::Instance,
};
use pocket_ic::common::rest::BlobCompression;
use serde_bytes::ByteBuf;
use serde_json::json;

use crate::READ_WRITE;

#[test]
fn a_call_leaves_one_row_with_who_what_and_a_hash_of_the_arguments() {
    let instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    instance.mcp_call(
        &bearer,
        "api_request",
        json!({"method": "POST", "path": "/api/notes?title=a", "body": {"body": "b"}}),
    );

    let rows = instance.rows();
    let actions: Vec<_> = rows.iter().map(|row| row.subject.action.as_str()).collect();
    assert_eq!(
        actions,
        [
            "configure",
            "runner.install",
            "package.upload",
            "app.review",
            "app.install",
            "token.mint",
            "tool.call"
        ]
    );
    let canonical = r#"{"body":"b","title":"a"}"#;
    let subject = Subject {
        actor_kind: CallerKind::Token,
        actor_id: "1".into(),
        actor_name: "agent".into(),
        person: Some("Owner".into()),
        via: None,
        action: "tool.call".into(),
        app: "notes".parse().ok(),
        target: "notes_create".into(),
        arguments_bytes: canonical.len() as u64,
        arguments_sha256: Some(Digest::of(canonical)),
    };
    assert_eq!((&rows[6].subject, rows[6].outcome), (&subject, Outcome::Ok));
    assert!(rows[6].duration_ms.is_some());
}

#[test]
fn no_entry_holds_a_bearer_or_an_argument() {
    let (instance, _) = Instance::with_probe();
    let bearer = instance.token("agent", READ_WRITE);
    let secret = bearer.expose();
    instance.mcp_call(&bearer, secret, json!({}));
    instance.mcp_call(
        &bearer,
        "api_request",
        json!({"method": "GET", "path": format!("/api/{secret}")}),
    );
    instance.mcp_call(
        &bearer,
        "api_request",
        json!({"method": "GET", "path": "/api/x?word=private"}),
    );
    instance.mcp_call(&bearer, "notes_create", json!({"title": "private"}));
    instance.mcp_call(&bearer, "check_pin", json!({"pin": "0000"}));
    assert!(instance.admin::<()>("token_revoke", (secret,)).is_err());

    let entries: Vec<ByteBuf> = instance.query(instance.owner, "audit_entries", (0_u64,)).unwrap();
    let log: String = entries.iter().map(|entry| String::from_utf8_lossy(entry)).collect();
    assert!(
        log.contains("GET /api/nck_…") && !log.contains(&secret[4..]) && !log.contains("private")
    );
    assert_eq!(instance.rows_for("check_pin")[0].subject.arguments_sha256, None);
}

#[test]
fn a_changed_entry_fails_audit_verify() {
    let mut instance = Instance::start();
    let bearer = instance.token("mallory", READ_WRITE);
    instance.mcp_call(&bearer, "notes_create", json!({"title": "Note"}));
    let row = instance.rows_for("notes_create")[0].id;

    let terminal = Terminal::at(&mut instance);
    assert_eq!(json_of(&mut terminal.neutron("audit --verify"))["head"]["next"], row + 2);

    let mut memory = instance.pic.get_stable_memory(instance.kernel);
    let (truth, lie) = (br#""actor_name":"mallory""#, br#""actor_name":"somebdy""#);
    let at = memory.windows(truth.len()).position(|window| window == truth).unwrap();
    memory[at..at + lie.len()].copy_from_slice(lie);
    instance.pic.set_stable_memory(instance.kernel, memory, BlobCompression::NoCompression);

    let error = error_of(&mut terminal.neutron("audit --verify"));
    assert_eq!(error["error"], format!("audit entry {row} was changed"));
}
