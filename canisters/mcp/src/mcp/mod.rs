//! `POST /mcp`: a tools-only MCP server with no sessions and no streams, for both eras.

mod envelope;
mod rpc;
mod tools;

use neutron_mcp_tools::INSTRUCTIONS;
use serde_json::{Map, Value, json};

use self::{
    envelope::{Era, Message},
    rpc::{Fault, Reply},
};
use crate::{
    fixed::Fixed,
    http::{self, Request, Response},
    kernel::Kernel,
};

const BATCH_MESSAGES: usize = 16;
/// Within the 2 MiB of an update's reply.
const RESPONSE_BYTES: usize = 2_000_000;

pub fn not_json() -> Response {
    let fault = Fault::new(rpc::PARSE_ERROR, "the body is not JSON, or nests 128 levels or deeper");
    Reply::new(Value::Null, Err(fault.with_status(400))).into()
}

/// The body, if it asks for an answer.
pub fn read(request: &Request) -> Result<Value, Fixed> {
    let body = request.json().and_then(|json| serde_json::from_str(json).ok());
    let body: Value = body.ok_or(Fixed::NotJson)?;
    let messages = match &body {
        Value::Array(batch) if envelope::allows_batches(request) => batch.as_slice(),
        single => std::slice::from_ref(single),
    };
    if !messages.is_empty() && messages.iter().all(envelope::is_notification) {
        return Err(Fixed::Accepted);
    }
    Ok(body)
}

pub async fn answer(kernel: &Kernel, request: &Request) -> Result<Response, Fixed> {
    let batch = match read(request)? {
        Value::Array(batch)
            if envelope::allows_batches(request) && (1..=BATCH_MESSAGES).contains(&batch.len()) =>
        {
            batch
        }
        Value::Array(_) => {
            let rule = format!("only 2025-03-26 has batches, of 1 to {BATCH_MESSAGES} messages");
            let fault = Fault::new(rpc::INVALID_REQUEST, rule).with_status(400);
            return Ok(Reply::new(Value::Null, Err(fault)).into());
        }
        single => return Ok(reply(kernel, request, single).await?.within(RESPONSE_BYTES).into()),
    };
    let (mut replies, mut room) = (Vec::new(), RESPONSE_BYTES);
    for message in batch.into_iter().filter(|message| !envelope::is_notification(message)) {
        let json = reply(kernel, request, message).await?.within(room).json;
        room = room.saturating_sub(json.len());
        replies.push(json);
    }
    Ok(http::json(200, format!("[{}]", replies.join(","))))
}

async fn reply(kernel: &Kernel, request: &Request, message: Value) -> Result<Reply, Fixed> {
    let id = envelope::id_of(&message).cloned().unwrap_or_default();
    let result = match Message::read(request, message) {
        Ok(message) => run(kernel, message).await,
        Err(fault) => Err(fault),
    };
    match result {
        Err(fault) if fault.status == 401 => Err(Fixed::BadToken),
        result => Ok(Reply::new(id, result)),
    }
}

async fn run(kernel: &Kernel, Message { era, method, params }: Message) -> Result<Value, Fault> {
    let mut result = match (era, method.as_str()) {
        (Era::Legacy, "initialize") => initialize(&params),
        (Era::Legacy, "ping") => json!({}),
        (Era::Modern, "server/discover") => json!({
            "supportedVersions": envelope::MODERN,
            "capabilities": {"tools": {}},
            "instructions": INSTRUCTIONS,
        }),
        (_, "tools/list") => tools::list(kernel, &params).await?,
        (_, "tools/call") => tools::call(kernel, era, params).await?,
        _ => {
            let fault =
                Fault::new(rpc::METHOD_NOT_FOUND, "unknown method: this server has only tools");
            return Err(fault.with_status(if era == Era::Modern { 404 } else { 200 }));
        }
    };
    if era == Era::Modern {
        if result["resultType"].is_null() {
            result["resultType"] = "complete".into();
        }
        result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
        if method != "tools/call" {
            // The list depends on the token, and apps change it while they run.
            result["cacheScope"] = "private".into();
            result["ttlMs"] = 0.into();
        }
    }
    Ok(result)
}

fn initialize(params: &Map<String, Value>) -> Value {
    let asked = params.get("protocolVersion").and_then(Value::as_str);
    let supported = asked.filter(|revision| envelope::LEGACY.contains(revision));
    json!({
        "protocolVersion": supported.unwrap_or(envelope::LEGACY[0]),
        "capabilities": {"tools": {}},
        "serverInfo": server_info(),
        "instructions": INSTRUCTIONS,
    })
}

fn server_info() -> Value {
    json!({"name": "neutron", "version": env!("CARGO_PKG_VERSION")})
}
