//! What is known of a lead beyond the usual, such as their city.

use std::collections::BTreeMap;

use crate::{
    is_placeholder,
    text::{fold, key, tidy},
};

/// By [`name`].
pub type Fields = BTreeMap<String, String>;

/// Of one lead.
pub const MOST: usize = 60;
/// In characters.
pub const LONGEST_VALUE: usize = 1000;
const LONGEST_NAME: usize = 40;
/// Begins the header of each in an export, so that none is read back as anything else.
pub(crate) const PREFIX: &str = "Field: ";
/// The keys of what a letter or a record already means by these names.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "email", "firstname", "lastname", "name", "company", "title", "website", "linkedinurl",
    "country", "sendername", "postaladdress",
];

/// `# Employees` is `employees`, and `Deal Size` is `deal_size`.
pub fn name(header: &str) -> Option<String> {
    let folded = fold(header);
    let words = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = String::from_iter(Vec::from_iter(words).join("_").chars().take(LONGEST_NAME));
    let name = name.trim_end_matches('_').to_owned();
    (!name.is_empty() && !RESERVED.contains(&key(&name).as_str())).then_some(name)
}

/// Whether two names are one field's, as `dealSize` and `deal_size` are.
pub fn is_same(one: &str, other: &str) -> bool {
    key(one) == key(other)
}

/// On one line. Unlike a name, a field may be `0`.
pub fn value(cell: &str) -> Option<String> {
    Some(tidy(cell)).filter(|text| text == "0" || !is_placeholder(text))
}

pub fn fits(value: &str) -> bool {
    value.chars().count() <= LONGEST_VALUE
}
