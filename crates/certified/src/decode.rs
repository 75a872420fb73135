//! The optional step after a read. `limit` bounds the result, whether or not it was packed.

use neutron_protocol::{Code, Refusal, gzip};
use serde::de::DeserializeOwned;

use crate::trust::{brief, within};

/// Unpacks content that begins as gzip, and takes any other as it is.
pub fn bytes(content: Vec<u8>, limit: usize) -> Result<Vec<u8>, Refusal> {
    if content.starts_with(&[0x1f, 0x8b]) {
        return gzip::unpack(&content, limit as u64);
    }
    within("the resource", content.len(), limit)?;
    Ok(content)
}

pub fn text(content: Vec<u8>, limit: usize) -> Result<String, Refusal> {
    String::from_utf8(bytes(content, limit)?)
        .map_err(|why| Code::TextDecode.because(format!("the resource is not UTF-8: {why}")))
}

/// A leading byte-order mark is skipped.
pub fn json<T: DeserializeOwned>(content: Vec<u8>, limit: usize) -> Result<T, Refusal> {
    serde_json::from_str(text(content, limit)?.trim_start_matches('\u{FEFF}')).map_err(|why| {
        Code::JsonDecode.because(format!("the resource is not the JSON expected: {}", brief(why)))
    })
}
