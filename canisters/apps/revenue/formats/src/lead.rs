//! What a file says about one person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Country, address::Mailbox, export::unguarded_within, import::Field, is_placeholder,
    name, text::tidy,
};

/// In characters.
const LONGEST_TEXT: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lead {
    pub email: Address,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub company: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub website: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub linkedin_url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub country: Option<Country>,
}

impl Lead {
    /// The lead in a row, given the row's `cell` for each field.
    pub(crate) fn read<'a>(
        mailbox: Mailbox,
        country: Option<Country>,
        cell: impl Fn(Field) -> &'a str,
    ) -> Self {
        let text = |field| short_text(&unguarded_within(cell(field)));
        let full_name = text(Field::FullName).or_else(|| short_text(mailbox.name));
        let (first, last) = full_name.as_deref().map(name::split).unwrap_or_default();
        Self {
            email: mailbox.address,
            first_name: text(Field::FirstName).or_else(|| short_text(&first)),
            last_name: text(Field::LastName).or_else(|| short_text(&last)),
            company: text(Field::Company),
            title: text(Field::Title),
            website: text(Field::Website),
            linkedin_url: text(Field::LinkedinUrl),
            country,
        }
    }
}

fn short_text(cell: &str) -> Option<String> {
    let mut text = tidy(cell);
    if text.len() > LONGEST_TEXT
        && let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT)
    {
        text.truncate(text[..end].trim_end().len());
    }
    (!is_placeholder(&text)).then_some(text)
}
