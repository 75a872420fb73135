//! `{{field}}` and `{{field|fallback}}` in a letter's wording.

use std::collections::BTreeSet;

use super::{Result, invalid, person::Person};

const FIELDS: [&str; 7] =
    ["first_name", "last_name", "name", "company", "title", "email", "sender_name"];

/// The values of one letter's fields, and the names of those that were wanted and missing.
pub struct Filler<'a> {
    pub person: &'a Person,
    pub sender_name: &'a str,
    pub missing: BTreeSet<String>,
}

impl Filler<'_> {
    /// A missing field stays as it was written. A value is never searched for fields in turn.
    pub fn fill(&mut self, template: &str) -> String {
        let mut text = String::new();
        for piece in pieces(template) {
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
        match field {
            "first_name" => lead.first_name.clone(),
            "last_name" => lead.last_name.clone(),
            "name" => self.person.name(),
            "company" => lead.company.clone(),
            "title" => lead.title.clone(),
            "email" => Some(lead.email.to_string()),
            _ => Some(self.sender_name.to_owned()),
        }
    }
}

/// Refuses a template that would leave braces in a letter.
pub fn check(template: &str) -> Result<()> {
    let mut fields = 0;
    for piece in pieces(template) {
        match piece {
            Piece::Text(_) => {}
            Piece::Field { .. } => fields += 1,
            Piece::Broken(text) => {
                let (text, known) = (text.chars().take(40).collect::<String>(), FIELDS.join(", "));
                return Err(invalid(format!(
                    "`{text}` is no field: write {{{{name}}}} with one of {known}"
                )));
            }
        }
    }
    // Each can grow to the length of a name, and a letter must stay small.
    if fields > 30 { Err(invalid("a text has at most 30 fields")) } else { Ok(()) }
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
        let (name, fallback) =
            inside.split_once('|').map_or((inside, None), |(name, it)| (name, Some(it.trim())));
        // Other tools spell it `firstName` or `First Name`.
        let letters = name.to_lowercase().replace([' ', '_'], "");
        let field = FIELDS.iter().find(|field| field.replace('_', "") == letters);
        let fallback = fallback.filter(|fallback| !fallback.is_empty());
        pieces.push(Piece::Text(&rest[..start]));
        pieces.push(field.map_or(Piece::Broken(written), |name| Piece::Field {
            name: (*name).into(),
            fallback,
        }));
        rest = &rest[end..];
    }
    pieces.push(Piece::Text(rest));
    pieces
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_missing_field_is_named_and_never_left_blank() {
        let lead = json!({"email": "a@b.example", "first_name": "{{company}}"});
        let campaign = "test".to_owned().try_into().unwrap();
        let person = Person::found(1, campaign, serde_json::from_value(lead).unwrap(), 1);
        let mut filler = Filler { person: &person, sender_name: "", missing: BTreeSet::new() };
        let text = filler.fill("{{ firstName }} of {{company|your firm}}, {{title|}}");
        assert_eq!(text, "{{company}} of your firm, {{title}}");
        assert_eq!(filler.missing, ["title".to_owned()].into());
    }

    #[test]
    fn braces_that_are_no_field_are_refused() {
        assert!(check("Hi {{First Name}} {single}").is_ok());
        for broken in ["{{frist_name}}", "Hi {{name", "{{}}", "{{{name}}}"] {
            assert!(check(broken).is_err(), "{broken}");
        }
    }
}
