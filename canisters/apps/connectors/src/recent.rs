//! Each server's latest calls, for its screen. The audit log has them all.

use std::{
    cell::RefCell,
    collections::{BTreeMap, VecDeque},
};

use neutron_sdk::{Caller, Code, Millis, Refusal, now, text::one_line};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

const KEPT: usize = 20;

#[derive(Clone, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Done,
    Failed,
    Unknown,
}

#[derive(Clone, JsonSchema, Serialize)]
pub struct Call {
    tool: String,
    /// The start of its arguments.
    about: String,
    by: String,
    at_ms: Millis,
    outcome: Outcome,
}

thread_local! {
    static CALLS: RefCell<BTreeMap<String, VecDeque<Call>>> = RefCell::default();
}

pub fn summary(arguments: &Map<String, Value>) -> String {
    let brief = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name}: {}", one_line(text, 60)),
        Value::Array(_) | Value::Object(_) => format!("{name}: …"),
        _ => format!("{name}: {value}"),
    };
    one_line(&Vec::from_iter(arguments.iter().take(8).map(brief)).join(", "), 200)
}

pub fn note(server: &str, tool: String, about: String, caller: Caller, refusal: Option<&Refusal>) {
    let outcome = match refusal.map(|it| it.code) {
        None => Outcome::Done,
        Some(Code::OutcomeUnknown) => Outcome::Unknown,
        Some(_) => Outcome::Failed,
    };
    CALLS.with_borrow_mut(|all| {
        let calls = all.entry(server.into()).or_default();
        calls.truncate(KEPT - 1);
        calls.push_front(Call { tool, about, by: caller.name, at_ms: now(), outcome });
    });
}

pub fn of(server: &str) -> Vec<Call> {
    CALLS.with_borrow(|all| all.get(server).into_iter().flatten().cloned().collect())
}

pub fn forget(server: &str) {
    CALLS.with_borrow_mut(|all| all.remove(server));
}
