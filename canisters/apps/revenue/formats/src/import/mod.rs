//! Reading lead files and do-not-contact lists as people export them.

mod columns;
mod countries;
mod field;
mod header;
mod job;
mod leads;
pub mod list;
mod looks;
mod marks;
mod others;
mod parts;
mod quotes;
mod records;
mod report;
mod table;
mod words;
pub mod workbook;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{
    field::{Field, Mapping},
    job::{Choices, Job},
    leads::{Row, Sheet, read},
    parts::{Part, split},
    report::{Change, Report, Skipped},
};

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

/// A choice of column, which an entry in the mapping answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Question<F = Field> {
    pub field: F,
    pub candidates: Vec<String>,
    pub question: String,
}
