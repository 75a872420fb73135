//! Arguments that a modern server wants repeated in headers.

use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MARK: &str = "x-mcp-header";
const MOST: usize = 32;

#[derive(Clone, Deserialize, Serialize)]
pub struct Mirror {
    /// Into the arguments.
    pointer: String,
    header: String,
}

/// A fault completes "the tool …".
pub fn mirrors(schema: &Value) -> Result<Vec<Mirror>, &'static str> {
    let mut found = Vec::new();
    collect(schema, "", &mut found)?;
    let headers = BTreeSet::from_iter(found.iter().map(|it| &it.header));
    (headers.len() == found.len() && found.len() <= MOST)
        .then_some(found)
        .ok_or("names a header twice, or too many")
}

fn collect(schema: &Value, pointer: &str, found: &mut Vec<Mirror>) -> Result<(), &'static str> {
    for (name, own) in schema["properties"].as_object().into_iter().flatten() {
        let pointer = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
        collect(own, &pointer, found)?;
        let Some(mark) = own.get(MARK) else { continue };
        let is_plain = |it: &&str| {
            (1..=48).contains(&it.len())
                && it.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
        };
        let is_scalar = matches!(own["type"].as_str(), Some("string" | "integer" | "boolean"));
        let header = mark.as_str().filter(is_plain).filter(|_| is_scalar);
        let header = header.ok_or("asks for a header that cannot be sent")?.to_ascii_lowercase();
        found.push(Mirror { pointer, header: format!("mcp-param-{header}") });
    }
    Ok(())
}

impl Mirror {
    pub fn header(&self, arguments: &Value) -> Option<(String, String)> {
        let value = match arguments.pointer(&self.pointer)? {
            Value::Null => return None,
            Value::String(text) => encode(text),
            other => other.to_string(),
        };
        Some((self.header.clone(), value))
    }
}

/// What a header could not carry as it is, or would be taken for this wrapping, is wrapped.
pub fn encode(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    if is_plain && !text.starts_with("=?base64?") {
        return text.into();
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
}
