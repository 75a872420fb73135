//! MCP's `tools/list` and `tools/call`, as calls to the kernel. The proxy canister and the stdio
//! bridge differ only in how they reach it, so an agent sees the same tools through either.

mod activity;
mod approvals;
mod builtin;
pub mod elicitation;
mod kernel;
mod list;
pub mod marks;
mod portable;
mod signature;

use neutron_protocol::{
    Code, Refusal,
    call::{CallResult, Target},
    descriptor::{IDEMPOTENCY_KEY, tidy},
};
use serde_json::{Map, Value, json};

pub use self::{
    approvals::{
        DECIDE as APPROVAL_DECIDE, INBOX as APPROVALS_INBOX, REQUEST as APPROVAL_REQUEST,
        call as call_approvals,
    },
    builtin::{ADMIN_REQUEST, API_DESCRIBE, API_REQUEST, RouteRequest},
    kernel::{Kernel, call_target, handle_of},
    list::list,
};

pub const OWN_TOOLS: &[&str] = &[
    API_DESCRIBE,
    API_REQUEST,
    ADMIN_REQUEST,
    APPROVAL_REQUEST,
    APPROVALS_INBOX,
    APPROVAL_DECIDE,
    activity::NAME,
];

pub const INSTRUCTIONS: &str = "These are the tools of a Neutron instance's apps. The common ones are \
    listed; api_describe finds the rest, several at a time, and api_request calls their routes. Give each write an \
    idempotency_key, and reuse it if you retry. A refusal says what to do next. Some acts are left \
    to people: when one is refused, file approval_request and give the person its link, rather \
    than looking for another way.";

pub fn own_entries() -> impl Iterator<Item = Value> {
    builtin::entries().into_iter().chain(approvals::entries()).chain([activity::entry()])
}

/// The gate does this for every other tool.
fn tidied(name: &str, mut arguments: Map<String, Value>) -> Map<String, Value> {
    if let Some(tool) = own_entries().find(|tool| tool["name"] == name) {
        tidy::tidy_members(&tool["inputSchema"], &mut arguments);
        arguments.retain(|_, value| value != "");
    }
    arguments
}

/// A refusal that a model can act on is a result with `isError`. The rest are the protocol's errors.
pub async fn call(
    kernel: &impl Kernel,
    name: String,
    mut arguments: Map<String, Value>,
) -> Result<Value, Refusal> {
    let result = async {
        let key = take_idempotency_key(&mut arguments)?;
        match name.as_str() {
            marks::REQUEST => marks::list(kernel).await,
            activity::NAME => activity::call(kernel, tidied(&name, arguments)).await,
            API_DESCRIBE => builtin::describe(kernel, tidied(&name, arguments)).await,
            API_REQUEST | ADMIN_REQUEST => {
                let (target, body) = builtin::route(&name, arguments)?;
                call_target(kernel, target, body, key).await.map_err(builtin::with_advice)
            }
            approvals::REQUEST | approvals::INBOX | approvals::DECIDE => {
                approvals::call(kernel, &name, arguments).await
            }
            _ => {
                call_target(kernel, Target::Tool(name), Value::from(arguments).to_string(), key)
                    .await
            }
        }
    };
    match result.await {
        Ok(output) => Ok(success(output)),
        Err(refusal) if matches!(refusal.code, Code::UnknownTool | Code::Unauthenticated) => {
            Err(refusal)
        }
        // No `structuredContent`: some clients hold it to the tool's schema even here.
        Err(refusal) => Ok(json!({
            "isError": true,
            "content": [{"type": "text", "text": refusal.to_string()}],
            "_meta": {"neutron/code": refusal.code},
        })),
    }
}

fn take_idempotency_key(arguments: &mut Map<String, Value>) -> Result<Option<String>, Refusal> {
    let mut key = arguments.remove(IDEMPOTENCY_KEY).filter(|key| key != "").unwrap_or_default();
    tidy::tidy(&builtin::idempotency_key_schema(), &mut key);
    serde_json::from_value(key).map_err(|_| {
        Code::InvalidArguments.because("give `idempotency_key` as text, such as a UUID")
    })
}

fn success(CallResult { json, replayed, printed, .. }: CallResult) -> Value {
    // Before 2026-07-28, structured content has to be an object.
    let (mut structured, text) = match serde_json::from_str(&json).unwrap_or_default() {
        object @ Value::Object(_) => (object, json),
        other => (Value::from_iter([("result", other)]), format!(r#"{{"result":{json}}}"#)),
    };
    // Some harnesses show the model no text beside structured content.
    if let Some(printed) = &printed {
        structured["_printed"] = printed.as_str().into();
    }
    let texts = [Some(text), printed.map(|printed| format!("It printed:\n{printed}"))];
    let block = |text: String| Value::from_iter([("type", "text".to_owned()), ("text", text)]);
    let content = Value::from_iter(texts.into_iter().flatten().map(block));
    let mut result = Value::from_iter([("content", content), ("structuredContent", structured)]);
    if replayed {
        result["_meta"]["neutron/replayed"] = true.into();
    }
    result
}

/// Those that have a value.
fn members<const N: usize>(all: [(&str, Option<Value>); N]) -> Map<String, Value> {
    all.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}
