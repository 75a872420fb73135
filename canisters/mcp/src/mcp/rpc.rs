//! JSON-RPC replies, each with the HTTP status that MCP gives it.

use serde_json::{Value, json};

use crate::http::{self, Response};

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
pub const HEADER_MISMATCH: i32 = -32020;
pub const UNSUPPORTED_VERSION: i32 = -32022;

/// A broken request. What a model can act on is an `isError` result instead.
pub struct Fault {
    pub status: u16,
    error: Value,
}

impl Fault {
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { status: 200, error: json!({"code": code, "message": message.into()}) }
    }

    pub fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn with_data(mut self, data: Value) -> Self {
        self.error["data"] = data;
        self
    }
}

pub struct Reply {
    id: Value,
    status: u16,
    pub json: String,
}

impl Reply {
    pub fn new(id: Value, result: Result<Value, Fault>) -> Self {
        let (status, member, value) = match result {
            Ok(result) => (200, "result", result),
            Err(fault) => (fault.status, "error", fault.error),
        };
        // MCP has no null id, and strict clients refuse a reply with one.
        let named = if id.is_null() { String::new() } else { format!(r#""id":{id},"#) };
        Self { status, json: format!(r#"{{"jsonrpc":"2.0",{named}"{member}":{value}}}"#), id }
    }

    /// This reply, or a short error if it is longer than `bytes`.
    pub fn within(self, bytes: usize) -> Self {
        if self.json.len() <= bytes {
            return self;
        }
        let advice = "the request ran, but its result is too large to send: ask for less at a time";
        Self::new(self.id, Err(Fault::new(INTERNAL_ERROR, advice)))
    }
}

impl From<Reply> for Response {
    fn from(reply: Reply) -> Self {
        http::json(reply.status, reply.json)
    }
}
