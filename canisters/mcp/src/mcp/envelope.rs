//! Checking a request's envelope, and telling its era. Each request is judged alone.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value, json};

use super::rpc::{self, Fault};
use crate::http::Request;

pub const MODERN: [&str; 1] = ["2026-07-28"];
/// Newest first.
pub const LEGACY: [&str; 3] = ["2025-11-25", "2025-06-18", FIRST_REVISION];
/// The only one with batches, and the only one that sends no version header.
const FIRST_REVISION: &str = "2025-03-26";

const VERSION_HEADER: &str = "MCP-Protocol-Version";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Era {
    /// A handshake first.
    Legacy,
    /// Each request describes itself.
    Modern,
}

pub struct Message {
    pub era: Era,
    pub method: String,
    pub params: Map<String, Value>,
}

pub fn allows_batches(request: &Request) -> bool {
    request.header(VERSION_HEADER).is_none_or(|revision| revision == FIRST_REVISION)
}

pub fn is_notification(message: &Value) -> bool {
    message["jsonrpc"] == "2.0" && message["method"].is_string() && message.get("id").is_none()
}

pub fn id_of(message: &Value) -> Option<&Value> {
    message.get("id").filter(|id| id.is_string() || id.is_number())
}

fn bad_request(code: i32, message: impl Into<String>) -> Fault {
    Fault::new(code, message).with_status(400)
}

impl Message {
    pub fn read(request: &Request, mut message: Value) -> Result<Self, Fault> {
        let (true, Some(_), Some(method)) =
            (message["jsonrpc"] == "2.0", id_of(&message), message["method"].as_str())
        else {
            let shape =
                r#"a request has "jsonrpc": "2.0", a method, and a text or number as its id"#;
            return Err(bad_request(rpc::INVALID_REQUEST, shape));
        };
        let method = method.to_owned();
        let params = match message["params"].take() {
            Value::Object(params) => params,
            Value::Null => Map::new(),
            _ => return Err(bad_request(rpc::INVALID_REQUEST, "params must be an object")),
        };
        let meta = params.get("_meta").unwrap_or(&Value::Null);
        let header = request.header(VERSION_HEADER).unwrap_or(FIRST_REVISION);
        let era = if meta.get(VERSION_KEY).is_some() || MODERN.contains(&header) {
            check_modern(request, &method, meta, params.get("name"))?;
            Era::Modern
        } else if LEGACY.contains(&header) {
            Era::Legacy
        } else {
            return Err(unsupported(header, &[&MODERN[..], &LEGACY].concat()));
        };
        Ok(Self { era, method, params })
    }
}

fn check_modern(
    request: &Request,
    method: &str,
    meta: &Value,
    name: Option<&Value>,
) -> Result<(), Fault> {
    let (Some(revision), true) = (meta[VERSION_KEY].as_str(), meta[CAPABILITIES_KEY].is_object())
    else {
        let missing = format!("params._meta needs {VERSION_KEY} and {CAPABILITIES_KEY}");
        return Err(bad_request(rpc::INVALID_PARAMS, missing));
    };
    check_mirror(VERSION_HEADER, request.header(VERSION_HEADER), revision)?;
    if !MODERN.contains(&revision) {
        return Err(unsupported(revision, &MODERN));
    }
    check_mirror("Mcp-Method", request.header("Mcp-Method"), method)?;
    match name.and_then(Value::as_str) {
        Some(name) if method == "tools/call" => {
            check_mirror("Mcp-Name", request.header("Mcp-Name").and_then(unwrap).as_deref(), name)
        }
        _ => Ok(()),
    }
}

fn check_mirror(header: &str, value: Option<&str>, in_body: &str) -> Result<(), Fault> {
    if value == Some(in_body) {
        return Ok(());
    }
    Err(bad_request(
        rpc::HEADER_MISMATCH,
        format!("the {header} header must repeat what the body says"),
    ))
}

/// A header's value, which may be wrapped as `=?base64?…?=`.
fn unwrap(value: &str) -> Option<String> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}

fn unsupported(requested: &str, supported: &[&str]) -> Fault {
    bad_request(rpc::UNSUPPORTED_VERSION, "unsupported protocol version")
        .with_data(json!({"requested": requested, "supported": supported}))
}
