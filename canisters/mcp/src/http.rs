//! The HTTP gateway's request and response.
//!
//! `ic-http-certification` has these too, but decodes a body one byte at a time.

use candid::{CandidType, DecoderConfig};
use neutron_protocol::Refusal;
use serde::Deserialize;
use serde_bytes::ByteBuf;
use serde_json::json;

/// Bearers are never ambient, so any origin may read answers. The screen decides who may ask.
const COMMON_HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("access-control-allow-origin", "*"),
    ("access-control-expose-headers", "*"),
];

#[derive(CandidType, Deserialize)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: ByteBuf,
}

impl Request {
    pub fn decode(argument: &[u8]) -> Option<Self> {
        candid::decode_one_with_config(argument, DecoderConfig::new().set_skipping_quota(100)).ok()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let header = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        header.map(|(_, value)| value.trim())
    }

    pub fn path(&self) -> &str {
        self.url.split('?').next().unwrap_or_default()
    }

    /// The body, less the byte-order mark that some Windows tools save JSON with.
    pub fn json(&self) -> Option<&str> {
        str::from_utf8(&self.body).ok().map(|text| text.trim_start_matches('\u{FEFF}'))
    }

    pub fn size(&self) -> usize {
        let headers = self.headers.iter().map(|(name, value)| name.len() + value.len() + 2);
        self.method.len() + self.url.len() + headers.sum::<usize>() + self.body.len()
    }
}

#[derive(CandidType, Clone)]
pub struct Response {
    pub status_code: u16,
    pub headers: Vec<(String, String)>,
    pub body: ByteBuf,
    pub upgrade: Option<bool>,
}

impl Response {
    pub fn empty(status_code: u16) -> Self {
        let headers = COMMON_HEADERS.map(|(name, value)| (name.into(), value.into())).into();
        Self { status_code, headers, body: ByteBuf::new(), upgrade: None }
    }

    pub fn json(status_code: u16, json: String) -> Self {
        Self { body: json.into_bytes().into(), ..Self::empty(status_code) }
            .with_header("content-type", "application/json")
    }

    pub fn refusal(status_code: u16, refusal: &Refusal) -> Self {
        Self::json(status_code, json!({"error": refusal.message, "code": refusal.code}).to_string())
    }

    pub fn upgrade() -> Self {
        Self { status_code: 200, headers: Vec::new(), body: ByteBuf::new(), upgrade: Some(true) }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}
