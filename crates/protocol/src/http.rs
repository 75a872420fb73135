//! The HTTP gateway's request and response.
//!
//! `ic-http-certification` has these too, but decodes a body one byte at a time.

use candid::{CandidType, DecoderConfig};
use serde::Deserialize;
use serde_bytes::ByteBuf;

#[derive(CandidType, Clone, Debug, Deserialize)]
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

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Response {
    pub status_code: u16,
    pub headers: Vec<(String, String)>,
    pub body: ByteBuf,
    pub upgrade: Option<bool>,
}

impl Response {
    pub fn new(status_code: u16, headers: &[(&str, &str)], body: impl Into<Vec<u8>>) -> Self {
        let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self { status_code, headers, body: ByteBuf::from(body), upgrade: None }
    }

    /// Has the gateway repeat the request as an update.
    pub fn upgrade() -> Self {
        Self { upgrade: Some(true), ..Self::new(200, &[], []) }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}
