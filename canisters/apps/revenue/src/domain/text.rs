//! Text that has been bounded and tidied on its way in.

use std::{borrow::Cow, fmt, ops::Deref};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// Trimmed, not blank, at most `MOST` characters, and free of control characters but line breaks.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(try_from = "String")]
pub struct Text<const MOST: usize, const ON_ONE_LINE: bool>(String);

/// A name or a subject. A line break in it becomes a space, and so never a mail header.
pub type Line<const MOST: usize> = Text<MOST, true>;
pub type Locale = Line<20>;
pub type Prose<const MOST: usize> = Text<MOST, false>;

impl<const MOST: usize, const ON_ONE_LINE: bool> TryFrom<String> for Text<MOST, ON_ONE_LINE> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_kept = |c: char| !c.is_control() || (!ON_ONE_LINE && matches!(c, '\n' | '\t'));
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(|c| !is_kept(c), " ");
        match text.trim() {
            "" => Err("a text may not be blank".into()),
            long if long.chars().count() > MOST => Err(format!("a text is over {MOST} characters")),
            text => Ok(Self(text.to_owned())),
        }
    }
}

impl<const MOST: usize, const ON_ONE_LINE: bool> Deref for Text<MOST, ON_ONE_LINE> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<const MOST: usize, const ON_ONE_LINE: bool> fmt::Display for Text<MOST, ON_ONE_LINE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<const MOST: usize, const ON_ONE_LINE: bool> JsonSchema for Text<MOST, ON_ONE_LINE> {
    fn schema_name() -> Cow<'static, str> {
        format!("Text{MOST}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "minLength": 1, "maxLength": MOST})
    }
}

/// Somebody else's text as one line, cut to length.
pub fn clipped(text: &str, most: usize) -> String {
    text.chars().take(most).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

impl Locale {
    /// `da`, of `da-DK`.
    pub fn language(&self) -> String {
        self.0.split(['-', '_']).next().unwrap_or_default().to_lowercase()
    }
}

/// An id that people choose: small letters and digits, with `-` between words.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(try_from = "String")]
#[schemars(description = "", extend("minLength" = 1))]
pub struct Slug(String);

impl TryFrom<String> for Slug {
    type Error = &'static str;

    /// `Spring Launch` is `spring-launch`, wherever it is typed.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let slug = words.collect::<Vec<_>>().join("-");
        match slug.chars().count() {
            1..=64 => Ok(Self(slug)),
            _ => Err("an id has 1 to 64 letters and digits"),
        }
    }
}

impl Deref for Slug {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
