//! Reports every way in which a value departs from its shape.

use std::collections::BTreeSet;

use neutron_protocol::{Version, text};
use serde_json::{Map, Value};

use super::{Key, Member, Order, Pattern, Presence, Shape, Span};
use crate::{
    Faults, read,
    report::{Report, quoted, suggest},
};

impl Shape {
    /// The JSON in `text`, if it has this shape.
    pub fn read(&self, text: &str) -> Result<Value, Faults> {
        let value = read::json(text)?;
        let mut report = Report::default();
        self.check(&value, &mut report);
        report.finish(&value, text)?;
        Ok(value)
    }

    pub fn check<'a>(&self, value: &'a Value, report: &mut Report<'a>) {
        match (*self, value) {
            _ if report.is_full() => {}
            (Self::Unchecked, _) | (Self::Boolean | Self::BooleanOr(_), Value::Bool(_)) => {}
            (Self::BooleanOr(word), _) if value == word => {}
            (Self::Integer(Span { least, most }), _)
                if value.as_u64().is_some_and(|number| (least..=most).contains(&number)) => {}
            (Self::Version, _) if value.as_u64().is_some_and(|n| Version::try_from(n).is_ok()) => {}
            (Self::Words(words), Value::String(word)) if words.contains(&word.as_str()) => {}
            (Self::Spelled(pattern), Value::String(text)) if pattern.matches(text) => {}
            (Self::Text(longest), Value::String(text)) if !text.is_empty() => {
                if let Err(fault) = text::safe(text, longest) {
                    report.fault(value, format_args!("the text {fault}"), self.fix(value, report));
                }
            }
            (Self::Array(shape, count, order), Value::Array(items)) => {
                check_count(value, items.len(), count, report);
                items.iter().for_each(|item| shape.check(item, report));
                check_distinct(items, order, report);
            }
            (Self::Map(keys, shape, count), Value::Object(members)) => {
                check_count(value, members.len(), count, report);
                for (key, member) in members {
                    if !keys.matches(key) {
                        let message = format!("{} cannot be a name here", quoted(key));
                        report.key_fault(member, message, format!("write {}", keys.wanted()));
                    }
                    shape.check(member, report);
                }
            }
            (Self::Object(known), Value::Object(members)) => {
                check_members(value, members, known, report);
            }
            (Self::Ruled(shape, rule), _) => {
                shape.check(value, report);
                rule(value, report);
            }
            _ => report.fault(value, self.complaint(value), self.fix(value, report)),
        }
    }

    fn complaint(&self, value: &Value) -> String {
        let found = match value {
            Value::String(text) if text.is_empty() => "an empty string".into(),
            Value::String(text) => format!("the string {}", quoted(text)),
            Value::Array(_) => "an array".into(),
            Value::Object(_) => "an object".into(),
            scalar => format!("`{scalar}`"),
        };
        match (self, value) {
            (Self::Version, _) => format!("a version is one integer, from 100, and not {found}"),
            (Self::Integer(_), Value::Number(_)) => format!("{found} is out of range"),
            _ => format!("{found} is not allowed here"),
        }
    }

    fn fix(&self, value: &Value, report: &Report<'_>) -> String {
        let exact = match (*self, value) {
            (Self::Version, Value::String(text)) => {
                let dotted = text.trim_start_matches('v').parse::<Version>();
                let version = dotted.ok().or_else(|| text.parse::<u64>().ok()?.try_into().ok());
                version.map(|version| format!("write {}, which is {version}", version.packed()))
            }
            (Self::Words(words), Value::String(word)) => {
                let nearest = report.nearest(word, words.iter().copied());
                Some(suggest(nearest, format_args!("write {}", self.wanted())))
            }
            (Self::Integer(_) | Self::Boolean, Value::String(_)) => {
                Some(format!("write {}, without quotes", self.wanted()))
            }
            _ => None,
        };
        exact.unwrap_or_else(|| format!("write {}", self.wanted()))
    }

    fn wanted(&self) -> String {
        match *self {
            Self::Unchecked => "a value".into(),
            Self::Boolean => "`true` or `false`".into(),
            Self::BooleanOr(word) => format!("`true`, `false` or `\"{word}\"`"),
            Self::Integer(span) if span.least == span.most => span.to_string(),
            Self::Integer(span) => format!("an integer from {span}"),
            Self::Version => "major × 10000 + minor × 100 + patch, such as 100 for 0.1.0".into(),
            Self::Words([word]) => format!("`{word}`"),
            Self::Words(words) => format!("one of `{}`", words.join("`, `")),
            Self::Spelled(pattern) => pattern.wanted(),
            Self::Text(longest) => format!("1 to {longest} visible characters on one line"),
            Self::Array(..) => "an array, between `[` and `]`".into(),
            Self::Map(..) | Self::Object(_) => "an object, between `{` and `}`".into(),
            Self::Ruled(shape, _) => shape.wanted(),
        }
    }
}

impl Pattern {
    pub fn wanted(&self) -> String {
        format!("{} ({} characters)", self.wants, self.length)
    }
}

fn check_count<'a>(value: &'a Value, found: usize, count: Span, report: &mut Report<'a>) {
    if !count.contains(found) {
        let message =
            if found == 0 { "this is empty".into() } else { format!("this has {found} entries") };
        report.fault(value, message, format_args!("give it {count}"));
    }
}

fn check_distinct<'a>(items: &'a [Value], order: Order, report: &mut Report<'a>) {
    let mut seen = BTreeSet::new();
    for item in items {
        let key = order.key(item);
        if key[0] == Key::Absent || seen.insert(key) {
            continue;
        }
        match order.members() {
            [] => report.fault(item, "this is listed twice", "remove one"),
            members => {
                let message = format!("an earlier item has the same `{}`", members.join("` and `"));
                report.fault(item, message, "change or remove one of them");
            }
        }
    }
}

fn check_members<'a>(
    object: &'a Value,
    members: &'a Map<String, Value>,
    known: &[Member],
    report: &mut Report<'a>,
) {
    let absent = || known.iter().filter(|member| !members.contains_key(member.name));
    let mut misspelt = Vec::new();
    for (name, value) in members {
        match known.iter().find(|member| member.name == name) {
            Some(member) => member.shape.check(value, report),
            None if report.is_full() => return,
            None => {
                let nearest = report.nearest(name, absent().map(|member| member.name));
                let fix = suggest(nearest, instead_of(name, known));
                report.key_fault(value, format!("{} is not a member here", quoted(name)), fix);
                misspelt.extend(nearest);
            }
        }
    }
    for Member { name, presence, about, .. } in known {
        let is_missing = *presence == Presence::Required && !members.contains_key(*name);
        if is_missing && !misspelt.contains(name) {
            let fix = format_args!("add it{}{about}", if about.is_empty() { "" } else { ". " });
            report.fault(object, format_args!("`{name}` is missing"), fix);
        }
    }
}

fn instead_of(unknown: &str, known: &[Member]) -> String {
    if unknown == "$schema" {
        return "remove it, and name the schema in your editor's settings".into();
    }
    let names: Vec<&str> = known.iter().map(|member| member.name).collect();
    format!("remove it; the members are `{}`", names.join("`, `"))
}
