//! What a server answered, as JSON or as an event stream, or why there is no answer.

use std::fmt;

use neutron_sdk::{
    Code, Refusal,
    brokers::{OutcallReply, may_have_left},
    text::one_line,
};
use serde_json::Value;

const QUOTED_CHARACTERS: usize = 700;

#[derive(Clone, Debug)]
pub enum Failure {
    /// The broker's.
    Broker(Refusal),
    Unauthorised {
        lacks_permission: bool,
    },
    SessionLost,
    /// A status with no message of MCP's.
    Status(u16),
    /// A success that holds no answer.
    Unreadable,
    /// JSON-RPC's.
    Error {
        code: i64,
        message: String,
        data: Value,
    },
    /// An answer that is of no use. It completes "the server …".
    Odd(&'static str),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Broker(refusal)
    }
}

impl Failure {
    /// Whether a server was reached, and let the request in.
    pub fn is_an_answer(&self) -> bool {
        !matches!(self, Self::Broker(_) | Self::Unauthorised { .. })
    }

    /// Whether the server may have acted all the same.
    pub fn is_unclear(&self) -> bool {
        match self {
            Self::Broker(refusal) => may_have_left(refusal),
            Self::Status(status) => *status >= 500 || *status == 408,
            Self::Unreadable => true,
            _ => false,
        }
    }

    pub fn is_refused_key(&self) -> bool {
        matches!(self, Self::Unauthorised { lacks_permission: false })
    }

    pub fn needs_owner(&self) -> bool {
        matches!(
            self,
            Self::Unauthorised { .. } | Self::Broker(Refusal { code: Code::NotConnected, .. })
        )
    }
}

/// A sentence about "the server".
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broker(Refusal { code: Code::ReplyLimit, .. }) => {
                f.write_str("the server's answer is larger than 480 KiB")
            }
            Self::Broker(Refusal { code: Code::TooLarge, .. }) => {
                f.write_str("a request to the server has at most 64 KiB")
            }
            Self::Broker(refusal) => f.write_str(&refusal.message),
            Self::Unauthorised { lacks_permission: true } => {
                f.write_str("the server wants more permission than its key or sign-in has")
            }
            Self::Unauthorised { .. } => {
                f.write_str("the server wants a key or a sign-in that it accepts")
            }
            Self::SessionLost => {
                f.write_str("the server refused the request, even in a new session")
            }
            Self::Status(status @ (404 | 405)) => write!(
                f,
                "the server answered {status}, so this is no Streamable HTTP address: most end in /mcp"
            ),
            Self::Status(429) => f.write_str("the server answered 429, for too many requests"),
            Self::Status(status) => write!(f, "the server answered {status}"),
            Self::Unreadable => f.write_str("the server's answer is not MCP's, or was cut short"),
            Self::Error { message, .. } => {
                write!(f, "the server gave an error: {}", quoted(message))
            }
            Self::Odd(fault) => write!(f, "the server {fault}"),
        }
    }
}

/// A server's own words, which cannot close their quotes and pass for ours.
pub fn quoted(text: &str) -> String {
    format!("“{}”", one_line(text.trim(), QUOTED_CHARACTERS).replace(['“', '”', '„', '‟'], "\""))
}

/// The result of the request `id`.
pub fn read(reply: &OutcallReply, id: u64) -> Result<Value, Failure> {
    if let 401 | 403 = reply.status {
        return Err(Failure::Unauthorised { lacks_permission: reply.status == 403 });
    }
    let body = String::from_utf8_lossy(&reply.body);
    let body = body.trim_start_matches('\u{FEFF}');
    let is_stream =
        reply.header("content-type").is_some_and(|it| it.to_lowercase().contains("event-stream"));
    let texts = if is_stream { events(body) } else { vec![body.to_owned()] };
    let mut messages = texts.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
    // An error of the transport names no request, and a server's own request has a method.
    let is_ours =
        |it: &Value| it.get("method").is_none() && (it["id"] == id || !reply.is_success());
    let mut message = messages.find(is_ours).filter(Value::is_object).unwrap_or_default();
    match (message["result"].take(), message["error"].take()) {
        _ if reply.status >= 500 => Err(Failure::Status(reply.status)),
        (_, mut error) if let Some(code) = error["code"].as_i64() => {
            let message = error["message"].as_str().unwrap_or_default().to_owned();
            Err(Failure::Error { code, message, data: error["data"].take() })
        }
        _ if !reply.is_success() => Err(Failure::Status(reply.status)),
        (result @ Value::Object(_), _) => Ok(result),
        _ => Err(Failure::Unreadable),
    }
}

/// The data of each event.
fn events(stream: &str) -> Vec<String> {
    let stream = stream.replace("\r\n", "\n").replace('\r', "\n");
    let data = |event: &str| {
        Vec::from_iter(event.lines().filter_map(|it| it.strip_prefix("data:"))).join("\n")
    };
    stream.split("\n\n").map(data).collect()
}
