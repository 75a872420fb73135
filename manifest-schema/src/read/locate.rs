//! Byte offsets in well-formed JSON.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

/// Where the value at `path` starts. Of a repeated key the last counts, as it does when reading.
pub fn offset_of(text: &str, path: &[String]) -> usize {
    let root = text.trim_start();
    let value = path.iter().try_fold(root, |parent, step| child(parent, step)).unwrap_or(root);
    value.as_ptr().addr() - text.as_ptr().addr()
}

fn child<'a>(parent: &'a str, step: &str) -> Option<&'a str> {
    let child: &RawValue = if parent.starts_with('[') {
        serde_json::from_str::<Vec<_>>(parent).ok()?.into_iter().nth(step.parse().ok()?)?
    } else {
        serde_json::from_str::<BTreeMap<String, _>>(parent).ok()?.remove(step)?
    };
    Some(child.get())
}

/// Where the key starts, of the member whose value starts at `value`.
pub fn key_before(text: &str, value: usize) -> usize {
    let mut quotes = text[..value].rmatch_indices('"').map(|(at, _)| at).skip(1);
    quotes.find(|at| !text[..*at].ends_with('\\')).unwrap_or(value)
}
