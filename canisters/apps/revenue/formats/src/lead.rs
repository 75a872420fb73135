//! What a file says about one person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Country,
    address::{Mailbox, entries},
    export::unguarded_within,
    import::Field,
    text::{key, tidy, trim},
};

/// In characters.
const LONGEST_TEXT: usize = 200;
/// What stands around a name without being part of it.
const HONORIFICS: [&str; 14] =
    ["mr", "mrs", "ms", "mx", "dr", "prof", "herr", "frau", "jr", "sr", "iii", "phd", "mba", "cpa"];
/// The keys of what people write for a country that they do not know.
const NO_COUNTRY: [&str; 6] = ["", "na", "none", "null", "unknown", "novalue"];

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
    pub(crate) fn read<'a>(cell: impl Fn(Field) -> &'a str) -> Result<Self, &'static str> {
        let Mailbox { name, address } = first_mailbox(cell(Field::Email))?;
        let text = |field| short_text(&unguarded_within(cell(field)));
        let full_name = text(Field::FullName).or_else(|| short_text(name)).unwrap_or_default();
        let (first, last) = split_name(&full_name);
        Ok(Self {
            email: address,
            first_name: text(Field::FirstName).or_else(|| short_text(first)),
            last_name: text(Field::LastName).or_else(|| short_text(last)),
            company: text(Field::Company),
            title: text(Field::Title),
            website: text(Field::Website),
            linkedin_url: text(Field::LinkedinUrl),
            country: country(cell(Field::Country))?,
        })
    }
}

/// The first and the last name in `Ann van Doe`, `Doe, Ann` or `Dr. Ann Doe, PhD`.
pub(crate) fn split_name(name: &str) -> (&str, &str) {
    let is_honorific = |word: &str| HONORIFICS.contains(&key(word).as_str());
    let mut name = trim(name);
    while let Some((word, rest)) = name.split_once(' ')
        && is_honorific(word)
    {
        name = trim(rest);
    }
    while let Some((rest, word)) = name.rsplit_once([' ', ','])
        && is_honorific(word)
    {
        name = rest.trim_end_matches([' ', ',']);
    }
    if let Some((before, after)) = name.split_once(',') {
        let is_credential = after.chars().filter(|c| c.is_uppercase()).count()
            > after.chars().filter(|c| c.is_lowercase()).count()
            && before.contains(' ');
        if !is_credential {
            return (trim(after), before);
        }
        name = before;
    }
    name.split_once(' ').unwrap_or((name, ""))
}

/// The first address in the cell that is valid, or else what is wrong with the cell.
fn first_mailbox(cell: &str) -> Result<Mailbox<'_>, &'static str> {
    if trim(cell).is_empty() {
        return Err("no email address");
    }
    Mailbox::parse(cell)
        .or_else(|fault| entries(cell).find_map(|entry| Mailbox::parse(entry).ok()).ok_or(fault))
}

/// A country that cannot be read is not a missing one, which an import's default would replace.
fn country(cell: &str) -> Result<Option<Country>, &'static str> {
    match Country::find(cell) {
        None if !NO_COUNTRY.contains(&key(cell).as_str()) => {
            Err("unknown country: write its two-letter code")
        }
        country => Ok(country),
    }
}

fn short_text(cell: &str) -> Option<String> {
    let mut text = tidy(cell);
    if text.len() > LONGEST_TEXT
        && let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT)
    {
        text.truncate(text[..end].trim_end().len());
    }
    (!text.is_empty()).then_some(text)
}
