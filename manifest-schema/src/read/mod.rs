//! From the bytes of a file to JSON, and from a place in that JSON back to the file.

mod locate;
mod syntax;
mod tree;

use serde::de::DeserializeSeed;
use serde_json::{Deserializer, Value};

pub use self::locate::{key_before, offset_of};
use crate::{Fault, MOST_BYTES};

/// The text of a file, without its byte-order mark.
pub fn text(bytes: &[u8]) -> Result<&str, Fault> {
    const SAVE: &str = "save it as UTF-8";
    if bytes.len() > MOST_BYTES {
        let message = format!("the file has {} bytes", bytes.len());
        return Err(Fault::at("", 0, &message, &format!("keep it within {MOST_BYTES}")));
    }
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, _, ..] | [_, 0, ..] = bytes {
        return Err(Fault::at("", 0, "the file is UTF-16", SAVE));
    }
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    str::from_utf8(bytes).map_err(|error| {
        let sound = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
        Fault::at(&sound, sound.len(), "the file is not UTF-8", SAVE)
    })
}

pub fn json(text: &str) -> Result<Value, Fault> {
    let mut reader = Deserializer::from_str(text);
    (tree::Tree::ROOT.deserialize(&mut reader))
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|error| syntax::explain(text, &error))
}
