//! Tidying and comparing the text that people type.

use icu_normalizer::DecomposingNormalizerBorrowed;
use neutron_protocol::text::is_hidden;

/// `text` on one line, with single spaces and no stray invisible characters.
pub fn tidy(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let mut gap = false;
    let is_joinable = |c: char| !c.is_ascii() && !c.is_whitespace() && !is_hidden(c);
    for (at, c) in text.char_indices() {
        // A joiner is part of the spelling in Persian, in Indic scripts and in emoji.
        let joins = matches!(c, '\u{200c}' | '\u{200d}')
            && text[..at].ends_with(is_joinable)
            && text[at + c.len_utf8()..].starts_with(is_joinable);
        if c.is_whitespace() || c.is_control() {
            gap = !line.is_empty();
        } else if joins || !is_hidden(c) {
            if std::mem::take(&mut gap) {
                line.push(' ');
            }
            line.push(c);
        }
    }
    line
}

/// Without the spaces and zero-width characters that come along when text is pasted.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_hidden(c))
}

/// In lower case, and with Latin letters stripped of their accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(text);
    for c in decomposed.chars().flat_map(char::to_lowercase) {
        match c {
            '\u{300}'..='\u{36f}' => {}
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ß' => folded.push_str("ss"),
            'þ' => folded.push_str("th"),
            'ð' | 'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ł' => folded.push('l'),
            'ø' => folded.push('o'),
            _ => folded.push(c),
        }
    }
    folded
}

/// What two spellings of a name share: `E-mail address` and `EMAIL_ADDRESS` have one key.
pub fn key(text: &str) -> String {
    let mut key = fold(text);
    key.retain(char::is_alphanumeric);
    key
}

/// Makes a type with `as_str` and `FromStr` a plain string to `Display`, serde and JSON Schema.
macro_rules! plain_string {
    ($type:ident) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "minLength": 1})
            }
        }
    };
}
pub(crate) use plain_string;
