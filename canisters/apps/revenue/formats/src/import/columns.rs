//! Deciding which column holds which field.

use std::collections::BTreeMap;

use neutron_protocol::text::one_line;

use super::{Field, Mapping, Question, Unreadable, records::holds_address, table::Table};
use crate::text::key;

pub struct Columns(BTreeMap<Field, usize>);

impl Columns {
    /// Follows `mapping`, then the headers, and asks about what is still open.
    pub fn choose(table: &Table, mapping: &Mapping) -> Result<(Self, Vec<Question>), Unreadable> {
        let mut columns = Self(BTreeMap::new());
        for (&field, name) in mapping {
            if field == Field::Email || !name.is_empty() {
                columns.0.insert(field, column_named(table, field, name)?);
            }
        }
        let keys = keys(table);
        let mut questions = Vec::new();
        for field in Field::ALL.into_iter().filter(|field| !mapping.contains_key(field)) {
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
        Ok((columns, questions))
    }

    pub fn of(&self, field: Field) -> Option<usize> {
        self.0.get(&field).copied()
    }

    pub fn mapping(&self, names: &[String]) -> Mapping {
        self.0.iter().map(|(field, column)| (*field, names[*column].clone())).collect()
    }

    pub fn ignored(&self, names: &[String]) -> Vec<String> {
        let unused = (0..names.len()).filter(|column| !self.uses(*column));
        unused.map(|column| names[column].clone()).collect()
    }

    fn uses(&self, column: usize) -> bool {
        self.0.values().any(|used| *used == column)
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
        keys[url] = key(Field::LinkedinUrl.as_str());
    }
    keys
}

fn column_named(table: &Table, field: Field, name: &str) -> Result<usize, Unreadable> {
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
    let mut columns = vec![false; table.names.len()];
    for record in &table.records {
        for (found, cell) in columns.iter_mut().zip(record.cells()) {
            *found = *found || holds_address(cell);
        }
    }
    if !columns.contains(&true) {
        return Err(Unreadable::Invalid(
            "no column holds email addresses: export a CSV file with one headed Email".into(),
        ));
    }
    Ok((0..columns.len()).filter(|column| columns[*column]).collect())
}

fn question(table: &Table, field: Field, columns: &[usize]) -> Question {
    let candidates: Vec<String> = columns.iter().map(|at| table.names[*at].clone()).collect();
    let question = match &candidates[..] {
        [only] => format!("Does the column \"{only}\" hold each person's {field}?"),
        _ => format!("Which column holds {field}: {}?", choice(&candidates)),
    };
    Question { field, candidates, question }
}

fn choice(names: &[String]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => {
            format!("\"{}\" or \"{last}\"", others.join("\", \""))
        }
        _ => format!("\"{}\"", names.concat()),
    }
}
