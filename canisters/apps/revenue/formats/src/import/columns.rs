//! Deciding which column holds which field.

use std::{collections::BTreeMap, fmt::Display};

use neutron_protocol::text::one_line;

use super::{Field, Mapping, Question, Unreadable, field::UNREAD, records::Record, table::Table};
use crate::{export, fields, text::key};

/// The column of each field, and those that an export gave to a lead's other fields.
pub struct Columns(BTreeMap<Field, usize>, Vec<usize>);

impl Columns {
    /// Follows `mapping`, then the headers, and asks about what is still open.
    pub fn choose(table: &Table, mapping: &Mapping) -> Result<(Self, Vec<Question>), Unreadable> {
        let exported = table.columns().filter(|at| table.names[*at].starts_with(fields::PREFIX));
        let mut columns = Self(BTreeMap::new(), exported.collect());
        for (&field, name) in mapping {
            if field == Field::Email || !["", UNREAD].contains(&name.as_str()) {
                columns.0.insert(field, column_named(table, field, name)?);
            }
        }
        let keys = keys(table);
        let mut questions = Vec::new();
        // Another tool's basis, with no evidence beside it, is not a record of consent.
        let has_evidence = table.column(export::EVIDENCE).is_some();
        let is_sought = |field: &Field| {
            !mapping.contains_key(field) && (*field != Field::Consent || has_evidence)
        };
        for field in Field::ALL.iter().copied().filter(is_sought) {
            let free = || (0..keys.len()).filter(|column| !columns.uses(*column));
            let best = free().filter_map(|column| field.rank(&keys[column])).min();
            let fitting: Vec<usize> = match best {
                Some(_) => free().filter(|column| field.rank(&keys[*column]) == best).collect(),
                None if field == Field::Email => with_addresses(table)?,
                None => continue,
            };
            match fitting[..] {
                // Under a strange header, the only addresses may be those of a contact's owner.
                [only] if best.is_some() || table.header.is_none() || keys.len() == 1 => {
                    columns.0.insert(field, only);
                }
                _ => questions.push(question(table, field, &fitting)),
            }
        }
        columns.place_bare_name(table, mapping);
        Ok((columns, questions))
    }

    /// Beside `Vorname`, `Name` is the last name, and beside `Apellidos`, `Nombre` is the first:
    /// unless its cells repeat the other column's, as whole names do.
    fn place_bare_name(&mut self, table: &Table, mapping: &Mapping) {
        let (beside, missing) = match (self.of(Field::FirstName), self.of(Field::LastName)) {
            (Some(first), None) => (first, Field::LastName),
            (None, Some(last)) => (last, Field::FirstName),
            _ => return,
        };
        let is_named = [Field::FullName, missing].iter().any(|field| mapping.contains_key(field));
        let is_bare = |at: &usize| Field::FullName.rank(&key(&table.names[*at])) > Some(0);
        let Some(name) = self.of(Field::FullName).filter(|at| !is_named && is_bare(at)) else {
            return;
        };
        let pairs = table.records.iter().map(|row| (row.cell(name), row.cell(beside)));
        let (whole, partial): (Vec<_>, Vec<_>) = pairs
            .filter(|(name, part)| !name.is_empty() && !part.is_empty())
            .partition(|(name, part)| name.contains(' ') && key(name).contains(&key(part)));
        if whole.len() <= partial.len() {
            self.0.remove(&Field::FullName);
            self.0.insert(missing, name);
        }
    }

    pub fn cell<'a>(&self, field: Field, record: &'a Record) -> &'a str {
        self.of(field).map_or("", |column| record.cell(column))
    }

    pub fn of(&self, field: Field) -> Option<usize> {
        self.0.get(&field).copied()
    }

    pub fn mapping(&self, names: &[String]) -> Mapping {
        self.0.iter().map(|(field, column)| (*field, names[*column].clone())).collect()
    }

    pub fn uses(&self, column: usize) -> bool {
        self.0.values().chain(&self.1).any(|used| *used == column)
    }

    pub fn exported(&self) -> &[usize] {
        &self.1
    }
}

/// The key of each header. LinkedIn's own export calls a profile just `URL`.
fn keys(table: &Table) -> Vec<String> {
    let header = |column| table.header.as_ref().map_or("", |header| header.cell(column));
    let mut keys: Vec<String> = (0..table.names.len()).map(|column| key(header(column))).collect();
    if let Some(url) = keys.iter().position(|key| key == "url")
        && (keys.iter().any(|key| key == "connectedon")
            || table.records.iter().any(|record| record.cell(url).contains("linkedin.com/in/")))
    {
        keys[url] = key(Field::LinkedinUrl.as_ref());
    }
    keys
}

pub fn column_named(table: &Table, field: impl Display, name: &str) -> Result<usize, Unreadable> {
    let (names, wanted) = (&table.names, key(name));
    let exact = names.iter().position(|header| header == name);
    let alike = || names.iter().position(|header| !wanted.is_empty() && key(header) == wanted);
    exact.or_else(alike).ok_or_else(|| {
        Unreadable::Invalid(format!(
            "{field} is mapped to \"{}\", which is not a column: choose {}",
            one_line(name, 80),
            choice(names)
        ))
    })
}

fn with_addresses(table: &Table) -> Result<Vec<usize>, Unreadable> {
    let columns = table.with_addresses();
    if columns.is_empty() {
        return Err(Unreadable::Invalid(
            "no column holds email addresses: export a CSV file with one headed Email".into(),
        ));
    }
    Ok(columns)
}

pub fn question(table: &Table, field: Field, columns: &[usize]) -> Question {
    let candidates = table.headers(columns.iter().copied());
    let question = match &candidates[..] {
        [only] => format!("Does the column \"{only}\" hold each person's {field}?"),
        _ => format!("Which column holds {field}: {}?", choice(&candidates)),
    };
    Question { field, candidates, question }
}

pub fn choice(names: &[String]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => {
            format!("\"{}\" or \"{last}\"", others.join("\", \""))
        }
        _ => format!("\"{}\"", names.concat()),
    }
}
