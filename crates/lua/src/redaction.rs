//! Stripping secrets from what a run gives back.

use std::{mem, ops::Range};

use serde::Deserialize;
use serde_json::Value;

use crate::meter;

const REDACTED: &str = "[redacted]";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Redaction {
    /// How the key of a secret ends, in small letters and without separators.
    keys: Vec<String>,
    /// Words that a secret follows.
    schemes: Vec<String>,
    /// How a secret begins.
    prefixes: Vec<String>,
}

impl Redaction {
    /// A text that `is_stored` loses only our own bearers, or whoever saved it again would spoil it.
    pub fn value(&self, value: &mut Value, is_stored: &impl Fn(&str) -> bool) {
        match value {
            Value::String(text) if is_stored(text) => {
                *text = Self { prefixes: self.prefixes.clone(), ..Self::default() }.text(text);
            }
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item, is_stored)),
            Value::Object(fields) => {
                for (key, mut field) in mem::take(fields) {
                    if self.hides(&key, &field) {
                        field = REDACTED.into();
                    }
                    self.value(&mut field, is_stored);
                    fields.insert(self.text(&key), field);
                }
            }
            _ => {}
        }
    }

    /// `has_password = true` and `cost_per_token = 0.2` give nothing away.
    fn hides(&self, key: &str, value: &Value) -> bool {
        match value {
            Value::Null | Value::Bool(_) => false,
            Value::Number(_) => self.keys.iter().any(|word| key.eq_ignore_ascii_case(word)),
            _ => self.names_secret(key),
        }
    }

    fn names_secret(&self, key: &str) -> bool {
        let backwards = key.bytes().rev().filter(|byte| !b"_- ".contains(byte));
        let backwards = backwards.map(|byte| byte.to_ascii_lowercase());
        self.keys.iter().any(|word| backwards.clone().take(word.len()).eq(word.bytes().rev()))
    }

    pub fn text(&self, text: &str) -> String {
        let mut clean = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(start) = rest.find(is_word) {
            meter::check();
            let end = skip(rest, start, is_word);
            let secret = self.secret_at(rest, start..end);
            clean.push_str(&rest[..secret.as_ref().map_or(end, |secret| secret.start)]);
            clean.push_str(if secret.is_some() { REDACTED } else { "" });
            rest = &rest[secret.map_or(end, |secret| secret.end)..];
        }
        clean + rest
    }

    /// The secret that the word at `at` holds or announces.
    fn secret_at(&self, text: &str, at: Range<usize>) -> Option<Range<usize>> {
        let word = &text[at.clone()];
        let prefixed = self.prefixes.iter().find_map(|prefix| {
            let last_start = word.len().checked_sub(prefix.len() + 1)?;
            (0..=last_start).find(|&start| word[start..].starts_with(prefix.as_str()))
        });
        if let Some(start) = prefixed {
            return Some(at.start + start..at.end);
        }
        if self.is_scheme(word) && text[at.end..].starts_with(' ') {
            let value = value_at(text, skip(text, at.end, is_blank))?;
            return (!is_prose(text, &value)).then_some(value);
        }

        let sign = skip(text, at.end, |c| is_blank(c) || "\"'\\".contains(c));
        let is_colon = text[sign..].starts_with(':');
        if !(is_colon || text[sign..].starts_with('=')) || !self.names_secret(word) {
            return None;
        }
        let value = value_at(text, skip(text, sign + 1, is_blank))?;
        match &text[value.clone()] {
            "true" | "false" | "null" | "nil" | "=" => None,
            scheme if self.is_scheme(scheme) || scheme == "Basic" => {
                value_at(text, skip(text, value.end, is_blank))
            }
            _ => (!(is_colon && is_prose(text, &value))).then_some(value),
        }
    }

    fn is_scheme(&self, word: &str) -> bool {
        self.schemes.iter().any(|scheme| scheme.eq_ignore_ascii_case(word))
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn is_blank(c: char) -> bool {
    c == ' ' || c == '\t'
}

/// Where the characters that are `wanted` end, from `start` on.
fn skip(text: &str, start: usize, mut wanted: impl FnMut(char) -> bool) -> usize {
    text[start..].find(|c| !wanted(c)).map_or(text.len(), |length| start + length)
}

/// The inside of the quotation at `start`, or else the bare value there.
fn value_at(text: &str, start: usize) -> Option<Range<usize>> {
    let value = match text[start..].chars().next()? {
        quote @ ('"' | '\'') => {
            let mut escaped = false;
            let is_inside = |c: char| {
                let is_inside = escaped || c != quote;
                escaped = !escaped && c == '\\';
                is_inside
            };
            start + 1..skip(text, start + 1, is_inside)
        }
        _ => start..skip(text, start, |c| !c.is_whitespace() && !"&,;)}".contains(c)),
    };
    (!value.is_empty()).then_some(value)
}

/// A short, bare word with more after it, as in "no such token: mint one" or "bearer of news".
fn is_prose(text: &str, value: &Range<usize>) -> bool {
    let word = &text[value.clone()];
    word.len() <= 12 && word.chars().all(char::is_alphabetic) && text[value.end..].starts_with(' ')
}
