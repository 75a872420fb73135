//! `{{field}}` and `{{field|fallback}}` in a letter's wording.

mod foreign;

use std::collections::BTreeSet;

use revenue_formats::{fields, is_placeholder};

use super::{Result, invalid, person::Person, text::clipped};

const FIELDS: [&str; 8] =
    ["first_name", "last_name", "name", "company", "title", "email", "website", "sender_name"];
/// Of a campaign's own, in a refusal.
const MOST_NAMED: usize = 20;
/// After a `|`, Liquid and Jinja take these for something to do, and not for a fallback.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "default", "fallback", "capitalize", "upcase", "downcase", "upper", "lower", "title",
    "titlecase", "titleize", "capitalise", "uppercase", "lowercase", "strip", "trim", "escape",
    "safe", "first",
];

/// The values of one letter's fields, and the names of those that were wanted and missing.
pub struct Filler<'a> {
    pub person: &'a Person,
    pub sender_name: &'a str,
    pub missing: BTreeSet<String>,
}

impl Filler<'_> {
    /// A missing field stays as it was written. A value is never searched for fields in turn.
    pub fn fill(&mut self, template: &str) -> String {
        let (mut text, pieces) = (String::new(), pieces(template));
        // Wording that was stored unchecked may hold one, and its letter must not leave.
        self.missing.extend(stray_tag(&pieces));
        for piece in pieces {
            match piece {
                Piece::Text(plain) | Piece::Broken(plain) => text += plain,
                Piece::Field { name, fallback } => {
                    text +=
                        &self.value(&name).or(fallback.map(str::to_owned)).unwrap_or_else(|| {
                            let shown = format!("{{{{{name}}}}}");
                            self.missing.insert(name);
                            shown
                        });
                }
            }
        }
        text
    }

    fn value(&self, field: &str) -> Option<String> {
        let lead = &self.person.lead;
        let known = |value: &Option<String>| value.clone().filter(|it| !is_placeholder(it));
        match field {
            "first_name" => known(&lead.first_name),
            "last_name" => known(&lead.last_name),
            "name" => {
                let parts = [&lead.first_name, &lead.last_name].map(known).into_iter().flatten();
                parts.reduce(|first, last| format!("{first} {last}"))
            }
            "company" => known(&lead.company),
            "title" => known(&lead.title),
            "email" => Some(lead.email.to_string()),
            "website" => known(&lead.website),
            "sender_name" => Some(self.sender_name.to_owned()),
            other => self.person.field(other).map(str::to_owned),
        }
    }
}

/// Refuses a template that would leave a tag in a letter. `others` are the campaign's own fields.
pub fn check(template: &str, others: &BTreeSet<String>) -> Result<()> {
    let pieces = pieces(template);
    let known = || FIELDS.into_iter().chain(others.iter().map(String::as_str));
    let unknown = pieces.iter().find_map(|piece| match piece {
        Piece::Field { name, .. } if !known().any(|it| fields::is_same(it, name)) => {
            Some(format!("{{{{{name}}}}}"))
        }
        _ => None,
    });
    if let Some(tag) = stray_tag(&pieces).or(unknown) {
        return Err(invalid(format!(
            "`{tag}` is no field, and would be sent as it stands: write plain text, \
             {{{{first_name}}}} or {{{{first_name|a fallback}}}}, with one of {}, or first import \
             people with such a column",
            Vec::from_iter(known().take(FIELDS.len() + MOST_NAMED)).join(", ")
        )));
    }
    let fields = pieces.iter().filter(|piece| matches!(piece, Piece::Field { .. })).count();
    // Each can grow to 1,000 characters, and a letter must stay small.
    if fields > 30 { Err(invalid("a text has at most 30 fields")) } else { Ok(()) }
}

/// The first thing that is meant to be filled in and is no field.
fn stray_tag(pieces: &[Piece]) -> Option<String> {
    // Spintax may hold fields, so the text is searched whole.
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(plain) => text += plain,
            Piece::Field { fallback, .. } => text += &format!("…{}…", fallback.unwrap_or_default()),
            Piece::Broken(tag) => return Some(clipped(tag, 40)),
        }
    }
    foreign::tag(&text).map(|tag| clipped(tag, 40))
}

enum Piece<'a> {
    Text(&'a str),
    Field { name: String, fallback: Option<&'a str> },
    Broken(&'a str),
}

fn pieces(mut rest: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(start) = rest.find("{{") {
        let end = rest[start..].find("}}").map_or(rest.len(), |length| start + length + 2);
        let written = &rest[start..end];
        let inside = written[2..].strip_suffix("}}").unwrap_or_default();
        pieces.push(Piece::Text(&rest[..start]));
        pieces.push(field(inside).unwrap_or(Piece::Broken(written)));
        rest = &rest[end..];
    }
    pieces.push(Piece::Text(rest));
    pieces
}

fn field(inside: &str) -> Option<Piece<'_>> {
    let (name, rest) = inside.split_once('|').unwrap_or((inside, ""));
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    let name =
        field_named(name).map(String::from).or_else(|| fields::name(name).filter(|_| is_plain))?;
    let fallback = fallback(rest.strip_prefix('|').unwrap_or(rest).trim(), &name)?;
    Some(Piece::Field { name, fallback: Some(fallback).filter(|it| !it.is_empty()) })
}

/// Other tools spell it `firstName`, `First Name` or `contact.firstname`.
fn field_named(name: &str) -> Option<&'static str> {
    let letters = name.to_lowercase().replace([' ', '_'], "");
    let letters = letters.strip_prefix("contact.").unwrap_or(&letters);
    FIELDS.into_iter().find(|field| field.replace('_', "") == letters)
}

/// The text in `there`, `"there"`, `default: "there"` or `default("there")`. `None` if it may be a
/// filter, another field or a list of choices.
fn fallback<'a>(written: &'a str, of: &str) -> Option<&'a str> {
    let word_end = written.find(|c: char| !c.is_alphanumeric() && c != '_');
    let (word, rest) = written.split_at(word_end.unwrap_or(written.len()));
    if ["default", "fallback"].contains(&word.to_lowercase().as_str()) {
        let call = rest.trim_start().strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        let argument =
            call.map(|it| it.trim_end().trim_end_matches("true").trim_end_matches([' ', ',']));
        return quoted(argument.or(rest.trim_start().strip_prefix([':', '=']))?.trim());
    }
    let is_code = written.contains(['|', '{', '"', '“', '_'])
        || rest.starts_with([':', '(', '='])
        || FILTERS.contains(&written)
        || field_named(written).is_some_and(|other| other != of);
    quoted(written).or((!is_code).then_some(written))
}

fn quoted(text: &str) -> Option<&str> {
    let inside = |(open, close): (char, char)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|it| !it.contains([close, '{']))
    };
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('„', '“')].into_iter().find_map(inside)
}

#[cfg(test)]
mod tests;
