//! The tools with which an agent asks a person, and learns the answer.

use neutron_protocol::{
    Code, Refusal,
    approval::{Approval, ApprovalDetail, ApprovalRequest, Decision, NOTE_CHARACTERS, State},
    call::{CallResult, Target},
    descriptor::decode,
    path::Method,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Kernel;

pub const REQUEST: &str = "approval_request";
pub const INBOX: &str = "approvals_inbox";
pub const DECIDE: &str = "approval_decide";

/// Keeps a long history out of a model's context.
const SETTLED_LISTED: usize = 20;

pub fn entries() -> [Value; 3] {
    let entry = |name: &str, description: &str, properties: Value, required: &[&str]| {
        json!({
            "name": name,
            "description": description,
            "inputSchema": {
                "type": "object",
                "properties": properties,
                "required": required,
                "additionalProperties": false,
            },
            "annotations": {"readOnlyHint": name == INBOX, "destructiveHint": name == DECIDE},
        })
    };
    let short_text = |description: &str| json!({"type": "string", "maxLength": NOTE_CHARACTERS, "description": description});
    [
        entry(
            REQUEST,
            "Asks a person to make a call that was refused to you. Give a tool and its arguments, \
             or a method, path and body. Returns a link to pass to your person.",
            json!({
                "tool": {"type": "string"},
                "arguments": {"type": "object"},
                "method": {"type": "string", "enum": Method::ALL},
                "path": {"type": "string"},
                "body": {"type": "object"},
                "note": short_text("Why, for the person."),
            }),
            &[],
        ),
        entry(
            INBOX,
            "Lists your requests, and any that you may decide. With an id, returns that one \
             with its result or the reason for its rejection.",
            json!({"id": {"type": "integer"}}),
            &[],
        ),
        entry(
            DECIDE,
            "Approves or rejects another token's request. Needs the approvals scope.",
            json!({
                "id": {"type": "integer"},
                "approve": {"type": "boolean"},
                "reason": short_text("Why it is rejected."),
            }),
            &["id", "approve"],
        ),
    ]
}

pub async fn call(
    kernel: &impl Kernel,
    tool: &str,
    arguments: Map<String, Value>,
) -> Result<CallResult, Refusal> {
    let result = match tool {
        REQUEST => request(kernel, arguments).await?,
        DECIDE => decide(kernel, arguments).await?,
        _ => inbox(kernel, arguments).await?,
    };
    Ok(CallResult::of(result.to_string()))
}

async fn request(kernel: &impl Kernel, arguments: Map<String, Value>) -> Result<Value, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        tool: Option<String>,
        method: Option<String>,
        path: Option<String>,
        #[serde(default)]
        arguments: Map<String, Value>,
        #[serde(default)]
        body: Map<String, Value>,
        note: Option<String>,
    }
    let shape = "either a tool and its arguments, or a method, a path and a body";
    let Arguments { tool, method, path, mut arguments, body, note } = decode(arguments.into())?;
    let is_one = arguments.is_empty() || body.is_empty();
    let target = match (tool, method, path) {
        (Some(tool), None, None) if is_one => Target::Tool(tool),
        (None, Some(method), Some(path)) if is_one => {
            Target::Route { method: method.to_ascii_uppercase(), path }
        }
        _ => return Err(Code::InvalidArguments.because(format!("send {shape}"))),
    };
    arguments.extend(body);
    let arguments = Value::Object(arguments).to_string();
    let billed_bytes = Some(arguments.len());
    let request = ApprovalRequest { credential: kernel.credential(), target, arguments, note };
    kernel.send("approval_request", (request,), billed_bytes).await.map(in_detail)
}

async fn decide(kernel: &impl Kernel, arguments: Map<String, Value>) -> Result<Value, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        id: u64,
        approve: bool,
        reason: Option<String>,
    }
    let Arguments { id, approve, reason } = decode(arguments.into())?;
    let decision = Decision { credential: kernel.credential(), id, approve, reason };
    kernel.send("approval_decide", (decision,), Some(0)).await.map(in_detail)
}

async fn inbox(kernel: &impl Kernel, arguments: Map<String, Value>) -> Result<Value, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        id: Option<u64>,
    }
    if let Some(id) = decode::<Arguments>(arguments.into())?.id {
        return kernel.send("approval_get", (kernel.credential(), id), None).await.map(in_detail);
    }
    let all: Vec<Approval> = kernel.send("approval_list", (kernel.credential(),), None).await?;
    let (pending, settled): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|approval| approval.state == State::Pending);
    let listed = pending.into_iter().chain(settled.into_iter().take(SETTLED_LISTED));
    Ok(json!({"approvals": Vec::from_iter(listed.map(|approval| summary(approval, [])))}))
}

fn in_detail(ApprovalDetail { approval, arguments, preview, result }: ApprovalDetail) -> Value {
    let read = |json: &str| serde_json::from_str::<Value>(json).ok();
    let next = match approval.state {
        State::Pending => Some(format!("A person decides at the link. {INBOX} gives the outcome.")),
        State::Done if result.is_none() => Some("Its result was too large to keep.".into()),
        State::Unknown => Some("It may have run: read to find out before asking again.".into()),
        _ => None,
    };
    let more = [
        ("arguments", read(&arguments)),
        ("preview", preview.map(|preview| json!(preview))),
        ("result", result.as_deref().and_then(read)),
        ("next", next.map(Value::from)),
    ];
    summary(approval, more)
}

fn summary<const N: usize>(approval: Approval, more: [(&str, Option<Value>); N]) -> Value {
    let members = [
        ("id", Some(approval.id.into())),
        ("state", Some(json!(approval.state))),
        ("tool", Some(approval.tool.into())),
        ("requester", Some(approval.requester.to_string().into())),
        ("link", Some(approval.link.into())),
        (
            "expires_at_ms",
            (approval.state == State::Pending).then(|| approval.expires_at_ms.into()),
        ),
        ("wire", approval.wire.map(Value::from)),
        ("note", approval.note.map(Value::from)),
        ("reason", approval.reason.map(Value::from)),
    ];
    members.into_iter().chain(more).filter_map(|(key, value)| Some((key, value?))).collect()
}
