//! The tools with which an agent asks a person, and learns the answer.

use neutron_protocol::{
    Code, Refusal,
    approval::{
        Approval, ApprovalDetail, ApprovalRequest, Asked, Call, Decision, NOTE_CHARACTERS, State,
    },
    call::{CallResult, Target},
    descriptor::decode,
    path::Method,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Kernel, members};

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
                "then": {"type": "array", "items": {"type": "object"}, "description": "More such calls, to run in order."},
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
    let arguments = crate::tidied(tool, arguments);
    let result = match tool {
        REQUEST => request(kernel, arguments).await?,
        DECIDE => decide(kernel, arguments).await?,
        _ => inbox(kernel, arguments).await?,
    };
    Ok(CallResult::of(result.to_string()))
}

async fn request(kernel: &impl Kernel, mut first: Map<String, Value>) -> Result<Value, Refusal> {
    #[derive(Deserialize)]
    struct Rest {
        #[serde(default)]
        then: Vec<Map<String, Value>>,
        note: Option<String>,
    }
    let rest = ["then", "note"].into_iter().filter_map(|key| first.remove_entry(key));
    let Rest { then, note } = decode(rest.collect())?;
    let Asked { target, arguments } = asked(first)?;
    let then = then.into_iter().map(|call| asked(crate::tidied(REQUEST, call)));
    let then = then.collect::<Result<Vec<_>, _>>()?;
    let billed_bytes = then.iter().map(|it| it.arguments.len()).sum::<usize>() + arguments.len();
    let (credential, then) = (kernel.credential(), Some(then));
    let request = ApprovalRequest { credential, target, arguments, note, then };
    kernel.send("approval_request", (request,), Some(billed_bytes)).await.map(in_detail)
}

fn asked(call: Map<String, Value>) -> Result<Asked, Refusal> {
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
    }
    let shape = "either a tool and its arguments, or a method, a path and a body";
    let Arguments { tool, method, path, mut arguments, body } = decode(call.into())?;
    let is_one = arguments.is_empty() || body.is_empty();
    let target = match (tool, method, path) {
        (Some(tool), None, None) if is_one => Target::Tool(tool),
        (None, Some(method), Some(path)) if is_one => {
            Target::Route { method: method.to_ascii_uppercase(), path }
        }
        _ => return Err(Code::InvalidArguments.because(format!("for each call, send {shape}"))),
    };
    arguments.extend(body);
    Ok(Asked { target, arguments: Value::Object(arguments).to_string() })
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
    let (credential, left_out) = (kernel.credential(), Some(Vec::new()));
    let decision = Decision { credential, id, approve, reason, left_out };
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
    Ok(json!({"approvals": Vec::from_iter(listed.map(summary))}))
}

fn in_detail(ApprovalDetail { approval, calls, .. }: ApprovalDetail) -> Value {
    let is_too_large = |call: &Call| call.state == State::Done && call.result.is_none();
    let next = match (approval.state, approval.continued_as) {
        (State::Pending, _) => {
            Some(format!("A person decides at the link. {INBOX} gives the outcome."))
        }
        (_, Some(id)) => Some(format!("The calls that remain wait for a person as request {id}.")),
        (State::Unknown, _) => {
            Some("It may have run: read to find out before asking again.".into())
        }
        _ => calls.iter().any(is_too_large).then(|| "Its result was too large to keep.".into()),
    };
    let mut detail = match <[Call; 1]>::try_from(calls) {
        Ok([only]) => of_call(only),
        Err(calls) => members([("calls", Some(calls.into_iter().map(of_call).collect()))]),
    };
    detail.extend(summary(approval).into_iter().chain(members([("next", next.map(Value::from))])));
    detail.into()
}

fn of_call(call: Call) -> Map<String, Value> {
    let read = |json: &str| serde_json::from_str::<Value>(json).ok();
    let left_out = call.omitted.iter().map(|it| {
        json!({"index": it.part, "why": it.obstacle.as_deref().unwrap_or("the person's choice")})
    });
    members([
        ("tool", Some(call.tool.into())),
        ("state", Some(json!(call.state))),
        ("arguments", read(&call.arguments)),
        ("preview", call.preview.map(|it| json!(it.into_lines()))),
        ("not_shown_yet", call.unshown.map(Value::from)),
        ("left_out", (!call.omitted.is_empty()).then(|| left_out.collect())),
        ("outcome", call.outcome.map(|it| it.text.into())),
        ("result", call.result.as_deref().and_then(read)),
    ])
}

fn summary(approval: Approval) -> Map<String, Value> {
    members([
        ("id", Some(approval.id.into())),
        ("state", Some(json!(approval.state))),
        ("tool", Some(approval.tool.into())),
        ("subject", approval.subject.map(Value::from)),
        ("requester", Some(approval.requester.to_string().into())),
        ("link", Some(approval.link.into())),
        (
            "expires_at_ms",
            (approval.state == State::Pending).then(|| approval.expires_at_ms.into()),
        ),
        ("wire", approval.wire.map(Value::from)),
        ("note", approval.note.map(Value::from)),
        ("reason", approval.reason.map(Value::from)),
        ("continued_as", approval.continued_as.map(Value::from)),
    ])
}
