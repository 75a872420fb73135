//! What an import says of a file, added up over its parts.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mapping, Part, Question};
use crate::{Address, Lead};

/// What the tool says of one part, or all of that added up.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Report {
    pub dry_run: bool,
    pub mapping: Mapping,
    pub marks: Vec<String>,
    pub fields: BTreeMap<String, String>,
    pub overlong: BTreeSet<String>,
    pub ignored: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
    pub rows: u64,
    pub accepted: u64,
    pub updated: u64,
    pub changes: Vec<Change>,
    pub with_consent: u64,
    pub suppressed: u64,
    pub skipped: Vec<Skipped>,
    pub sample: Vec<Lead>,
    #[serde(skip_serializing)]
    pub batch: Option<u64>,
    pub batches: Vec<u64>,
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Skipped {
    pub line: u64,
    pub reason: String,
}

/// What an import changes of someone who is in the campaign already.
#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Change {
    pub email: Address,
    pub field: String,
    pub from: Option<String>,
    pub to: String,
}

impl Report {
    /// Counts lines from the top of the file, and skips what repeats an earlier part, which a
    /// preview of this part alone cannot know.
    pub(super) fn in_whole_file(mut self, part: &Part, repeats: &BTreeMap<u64, u64>) -> Self {
        let in_file = |row: Skipped| (row.line + part.line_offset, row.reason);
        let mut reasons: BTreeMap<u64, String> = self.skipped.drain(..).map(in_file).collect();
        for (line, first) in repeats {
            if reasons.insert(*line, format!("repeats the address on line {first}")).is_none() {
                self.accepted = self.accepted.saturating_sub(1);
            }
        }
        self.skipped.extend(reasons.into_iter().map(|(line, reason)| Skipped { line, reason }));
        self
    }

    pub(super) fn total(mut parts: impl Iterator<Item = Self>) -> Self {
        let mut total = parts.next().unwrap_or_default();
        total.batches.extend(total.batch.take());
        for part in parts {
            total.rows += part.rows;
            total.accepted += part.accepted;
            total.updated += part.updated;
            total.changes.extend(part.changes);
            total.overlong.extend(part.overlong);
            total.with_consent += part.with_consent;
            total.suppressed += part.suppressed;
            for header in part.marks {
                total.ignored.retain(|ignored| *ignored != header);
                if !total.marks.contains(&header) {
                    total.marks.push(header);
                }
            }
            total.skipped.extend(part.skipped);
            total.batches.extend(part.batch);
        }
        total
    }

    /// A file of nothing but opt-outs is written too.
    pub fn writes(&self) -> bool {
        self.accepted + self.updated + self.suppressed > 0
    }
}
