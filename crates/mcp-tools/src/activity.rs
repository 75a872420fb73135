//! The tool with which an agent reads what it has changed.

use neutron_protocol::{
    Code, Refusal,
    call::CallResult,
    descriptor::decode,
    history::{Activity, ActivityRequest, Entry, Filter},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Kernel;

pub const NAME: &str = "my_activity";

pub fn entry() -> Value {
    json!({
        "name": NAME,
        "description": "Lists what this token has changed, newest first. With a row, gives that call's values before and after. Only a person can undo one.",
        "inputSchema": {
            "type": "object",
            "properties": {"row": {"type": "integer"}, "cursor": {"type": "string"}},
            "additionalProperties": false,
        },
        "annotations": {"readOnlyHint": true, "openWorldHint": false},
    })
}

pub async fn call(
    kernel: &impl Kernel,
    arguments: Map<String, Value>,
) -> Result<CallResult, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        row: Option<u64>,
        cursor: Option<String>,
    }
    let Arguments { row, cursor } = decode(arguments.into())?;
    let before = cursor.map(|cursor| cursor.parse()).transpose();
    let before = before
        .map_err(|_| Code::InvalidArguments.because("`cursor` is the `next` of the page before"))?;
    let request = ActivityRequest {
        credential: kernel.credential(),
        filter: Filter { row, before, ..Filter::default() },
    };
    let Activity { entries, next, unavailable } =
        kernel.send("activity", (request,), Some(0)).await?;
    let shown = |entry: Entry| match row {
        Some(_) => json!(entry),
        None => {
            json!({"row": entry.row, "at_ms": entry.at_ms, "summary": entry.summary, "is_undone": entry.is_undone})
        }
    };
    let mut page = json!({"entries": Vec::from_iter(entries.into_iter().map(shown))});
    next.inspect(|next| page["next"] = next.to_string().into());
    if !unavailable.is_empty() {
        page["unavailable"] = json!(unavailable);
    }
    Ok(CallResult::of(page.to_string()))
}
