//! What an import says of a file, added up over its parts.

use std::collections::BTreeMap;

use revenue_formats::{
    Lead,
    import::{Mapping, Part, Question},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::output::{table, visible};

/// What the tool says of one part, or all of that added up.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Report {
    dry_run: bool,
    pub mapping: Mapping,
    marks: Vec<String>,
    ignored: Vec<String>,
    #[serde(skip_serializing)]
    pub questions: Vec<Question>,
    pub rows: u64,
    pub accepted: u64,
    with_consent: u64,
    suppressed: u64,
    pub skipped: Vec<Skipped>,
    sample: Vec<Lead>,
    #[serde(skip_serializing)]
    batch: Option<Value>,
    batches: Vec<Value>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Skipped {
    pub line: u64,
    reason: String,
}

impl Report {
    /// Counts lines from the top of the file, and skips what repeats an earlier part, which a
    /// preview of this part alone cannot know.
    pub fn in_whole_file(mut self, part: &Part, repeats: &BTreeMap<u64, u64>) -> Self {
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

    pub fn total(mut parts: impl Iterator<Item = Self>, dry_run: bool) -> Self {
        let mut total = Self { dry_run, ..parts.next().unwrap_or_default() };
        total.batches.extend(total.batch.take());
        for part in parts {
            total.rows += part.rows;
            total.accepted += part.accepted;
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
        self.accepted + self.suppressed > 0
    }

    pub fn opt_outs(&self, label: &str) -> String {
        if self.suppressed > 0 { format!("{label}: {}\n", self.suppressed) } else { String::new() }
    }

    pub fn describe(&self) -> String {
        let columns = self.mapping.iter().map(|(field, name)| [field.to_string(), name.clone()]);
        let mut text = table(["FIELD", "COLUMN"], columns) + "\n";
        if !self.marks.is_empty() {
            text += &format!("Read for opt-outs: {}\n", self.marks.join(", "));
        }
        if !self.ignored.is_empty() {
            text += &format!("Ignored columns: {}\n", self.ignored.join(", "));
        }
        text += &skipped_lines(self.skipped.iter());
        text += &self.opt_outs("To be added to the do-not-contact list");
        if self.with_consent > 0 {
            text += &format!("With a record of consent: {}\n", self.with_consent);
        }
        visible(&format!("{text}{} of {} rows can be imported.", self.accepted, self.rows))
    }
}

pub fn skipped_lines<'a>(rows: impl Iterator<Item = &'a Skipped>) -> String {
    rows.map(|row| format!("Skipped line {}: {}\n", row.line, visible(&row.reason))).collect()
}
