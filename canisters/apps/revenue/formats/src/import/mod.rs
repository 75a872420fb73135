//! Reading lead files as people export them.

mod columns;
mod field;
mod header;
mod parts;
mod quotes;
mod records;
mod table;
mod values;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::{columns::Columns, table::Table};
pub use self::{
    field::{Field, Mapping},
    parts::{Part, split},
    values::values,
};
use crate::Lead;

pub const MOST_ROWS: usize = 5000;
/// Leaves an eighth of a call's 512 KiB for JSON's escapes and the other arguments.
pub const MOST_BYTES: usize = 448 * 1024;

/// Why nothing at all was read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Invalid(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    /// The columns used.
    pub mapping: Mapping,
    /// The headers of the other columns.
    pub ignored: Vec<String>,
    /// While there is a question there are no rows.
    pub questions: Vec<Question>,
    pub rows: Vec<Row>,
}

/// A choice of column, which an entry in the mapping answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub field: Field,
    pub candidates: Vec<String>,
    pub question: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Where the row begins in the file, counted from 1.
    pub line: u64,
    /// Or why the row is skipped, in at most 50 characters.
    pub lead: Result<Lead, String>,
}

/// Reads `csv`, finding by its header each column that `mapping` does not name.
pub fn read(csv: &str, mapping: &Mapping) -> Result<Sheet, Unreadable> {
    const ADVICE: &str = "`neutron import` splits a file into parts that fit";
    let table = Table::within_limits(csv, ADVICE, mapping, Field::is_known)?;
    let (columns, questions) = Columns::choose(&table, mapping)?;
    let records = if questions.is_empty() { table.records.as_slice() } else { &[] };
    let rows = records.iter().map(|record| {
        let lead = match table.overflows(record) {
            true => Err("more cells than the header: quote the separators"),
            false => Lead::read(|field| columns.of(field).map_or("", |at| record.cell(at))),
        };
        Row { line: record.line, lead: lead.map_err(String::from) }
    });
    Ok(Sheet {
        mapping: columns.mapping(&table.names),
        ignored: columns.ignored(&table.names),
        questions,
        rows: rows.collect(),
    })
}
