//! What a file says about one person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Country, address::Mailbox, export::unguarded_within, fields::Fields, import::Field,
    is_placeholder, name, text::tidy,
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
    /// A file's other columns. A letter can use each, as in {{city}}.
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub fields: Fields,
}

/// The names of [`Lead::texts_mut`].
pub const TEXTS: [&str; 6] =
    ["first_name", "last_name", "company", "title", "website", "linkedin_url"];

impl Lead {
    pub fn at(email: Address) -> Self {
        Self::read(Mailbox { name: "", address: email }, None, Fields::new(), |_| "")
    }

    pub fn texts_mut(&mut self) -> [&mut Option<String>; 6] {
        let Self { first_name, last_name, company, title, website, linkedin_url, .. } = self;
        [first_name, last_name, company, title, website, linkedin_url]
    }

    /// Takes all that `newer` has but its address, and says what that changed: the name, and the
    /// value before and after. What `newer` lacks stays.
    pub fn take_from(&mut self, mut newer: Self) -> Vec<(String, Option<String>, String)> {
        let mut changes = Vec::new();
        let mut note = |name: &str, old: Option<String>, new: String| {
            if old.as_ref() != Some(&new) {
                changes.push((name.to_owned(), old, new));
            }
        };
        for ((name, own), new) in TEXTS.into_iter().zip(self.texts_mut()).zip(newer.texts_mut()) {
            if let Some(new) = new.take() {
                note(name, own.replace(new.clone()), new);
            }
        }
        if let Some(new) = newer.country {
            note(
                "country",
                self.country.replace(new.clone()).map(|it| it.to_string()),
                new.to_string(),
            );
        }
        for (name, new) in newer.fields {
            note(&name, self.fields.insert(name.clone(), new.clone()), new);
        }
        changes
    }

    /// The lead in a row, given the row's `cell` for each field.
    pub(crate) fn read<'a>(
        mailbox: Mailbox,
        country: Option<Country>,
        fields: Fields,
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
            fields,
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
