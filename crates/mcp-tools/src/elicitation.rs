//! Having the client open a request's link for its person, where it can (MCP 2026-07-28).
//!
//! What the client answers proves nothing and is never read: the kernel has the decision.

use neutron_protocol::approval::State;
use serde_json::{Map, Value, json};

use crate::approvals::{INBOX, REQUEST};

pub const INPUT_REQUIRED: &str = "input_required";

/// Makes a `tools/call` through `call`. A request that waits becomes a URL elicitation if the client's
/// `capabilities` have that. Its retry, which has `state`, reads that request and files no other.
pub async fn around<E, Answer: Future<Output = Result<Value, E>>>(
    name: String,
    arguments: Map<String, Value>,
    state: Option<&str>,
    capabilities: &Value,
    call: impl FnOnce(String, Map<String, Value>) -> Answer,
) -> Result<Value, E> {
    if name != REQUEST {
        return call(name, arguments).await;
    }
    // The state is only an id, so a forged one reads no more than the inbox would give.
    if let Some(id) = state {
        return call(INBOX.into(), Map::from_iter([("id".into(), id.into())])).await;
    }
    let result = call(name, arguments).await?;
    let filed = &result["structuredContent"];
    if !capabilities["elicitation"]["url"].is_object() || filed["state"] != State::Pending.as_str()
    {
        return Ok(result);
    }
    let message = format!("Request {} waits for you in Neutron. Open it to decide.", filed["id"]);
    let params = json!({"mode": "url", "message": message, "url": filed["link"]});
    Ok(json!({
        "resultType": INPUT_REQUIRED,
        "inputRequests": {"approval": {"method": "elicitation/create", "params": params}},
        "requestState": filed["id"].to_string(),
    }))
}
