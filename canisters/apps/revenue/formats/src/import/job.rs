//! Importing a file of any size through `people_import`. Every part is previewed, and then exactly
//! that is written. The command and the screen both drive this, and make the calls that it names.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Field, Mapping, Part, Report, Unreadable, read};
use crate::Address;

/// Every part is previewed before any is written, and the app keeps this many previews.
const MOST_PARTS: usize = 500;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Choices {
    pub campaign: String,
    pub filename: String,
    #[serde(default)]
    pub mapping: Mapping,
    pub country: Option<String>,
    #[serde(default)]
    pub update: bool,
    #[serde(default)]
    pub leave_out: Vec<String>,
    /// The job's own: a part's lines that repeat an earlier part.
    #[serde(default)]
    pub skip_lines: Vec<u64>,
}

struct Previewed {
    /// A write is accepted only with the arguments of its preview.
    choices: Choices,
    /// For each line whose address is also further up, the line that has it first.
    repeats: BTreeMap<u64, u64>,
    report: Report,
}

pub struct Job {
    parts: Vec<Part>,
    choices: Choices,
    first_lines: HashMap<Address, u64>,
    previews: Vec<Previewed>,
    /// A part's report, while it has a question.
    asking: Option<Report>,
    /// How many parts are behind us, once writing has begun.
    written: Option<usize>,
}

impl Job {
    pub fn new(parts: Vec<Part>, choices: Choices) -> Result<Self, Unreadable> {
        if parts.len() > MOST_PARTS {
            return Err(Unreadable::TooLarge("it has too many rows: cut it in two".into()));
        }
        let (first_lines, previews, asking, written) = Default::default();
        Ok(Self { parts, choices, first_lines, previews, asking, written })
    }

    /// How many parts are done with, previewing or writing, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.written.unwrap_or(self.previews.len()), self.parts.len())
    }

    /// The arguments of the next call. After the last, or at a question, there is a [`Job::report`].
    pub fn next_call(&self) -> Option<Value> {
        let (at, _) = self.progress();
        let part = self.parts.get(at).filter(|_| self.asking.is_none())?;
        let mut call = json!(self.previews.get(at).map_or(&self.choices, |it| &it.choices));
        call["csv"] = part.csv.as_str().into();
        (call["dry_run"], call["all_skipped"]) = (self.written.is_none().into(), true.into());
        Some(call)
    }

    /// Takes the result of [`Job::next_call`].
    pub fn answer(&mut self, report: Report) -> Result<(), Unreadable> {
        let (at, _) = self.progress();
        if let Some(previewed) = self.previews.get_mut(at) {
            previewed.report = report.in_whole_file(&self.parts[at], &previewed.repeats);
            self.write_from(at + 1);
        } else if report.questions.is_empty() {
            let (choices, repeats) = (self.choices.clone(), self.repeats(at)?);
            // A repeat would pass for an update of the row before, so the part is previewed without it.
            let lines = Vec::from_iter(repeats.keys().map(|it| it - self.parts[at].line_offset));
            if choices.update && at > 0 && choices.skip_lines != lines {
                self.choices.skip_lines = lines;
                return Ok(());
            }
            self.choices.skip_lines.clear();
            let report = report.in_whole_file(&self.parts[at], &repeats);
            // Later parts use the same columns, whatever their own rows suggest.
            self.choices.mapping.extend(report.mapping.clone());
            self.previews.push(Previewed { choices, repeats, report });
        } else {
            self.asking = Some(report);
        }
        Ok(())
    }

    /// Answers a question. An empty header leaves the field out.
    pub fn choose(&mut self, field: Field, header: String) {
        self.choices.mapping.insert(field, header);
        self.asking = None;
    }

    /// Goes from previewing to writing, or on with it after a failure.
    pub fn confirm(&mut self) {
        self.write_from(self.written.unwrap_or(0));
    }

    /// Of the parts that are done with.
    pub fn report(&self) -> Report {
        let done = self.previews[..self.progress().0].iter().map(|it| it.report.clone());
        let total = || Report { dry_run: self.written.is_none(), ..Report::total(done) };
        self.asking.clone().unwrap_or_else(total)
    }

    fn write_from(&mut self, at: usize) {
        let idle = self.previews[at..].iter().take_while(|it| !it.report.writes()).count();
        self.written = Some(at + idle);
    }

    fn repeats(&mut self, at: usize) -> Result<BTreeMap<u64, u64>, Unreadable> {
        let (part, Choices { mapping, country, .. }) = (&self.parts[at], &self.choices);
        let country = country.as_ref().and_then(|country| country.parse().ok());
        let repeats =
            read(&part.csv, mapping, country.as_ref())?.rows.into_iter().filter_map(|row| {
                let line = row.line + part.line_offset;
                let first = *self.first_lines.entry(row.lead.ok()?.email).or_insert(line);
                (first != line).then_some((line, first))
            });
        Ok(repeats.collect())
    }
}
