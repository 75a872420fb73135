//! A file as named columns and records.

use std::{collections::BTreeMap, ops::Range};

use neutron_protocol::text::one_line;

use super::{
    MOST_BYTES, MOST_ROWS, Unreadable,
    header::{self, Layout},
    quotes,
    records::{Record, holds_address, line_breaks, records},
};
use crate::text::{key, tidy};

pub const MOST_COLUMNS: usize = 1000;
const LONGEST_NAME: usize = 100;
const EMPTY: &str = "the file is empty: export it again, with its rows";

pub struct Table {
    /// The file from its header on, which the records' spans refer to.
    pub text: String,
    /// The separator, if a `sep=` line named it.
    pub declared: Option<u8>,
    pub header: Option<Record>,
    /// One for each column: a repeated header is `Email (2)`, and a missing one `Column 3`.
    pub names: Vec<String>,
    pub records: Vec<Record>,
}

impl Table {
    /// Refuses, with `advice`, a file that is too much for one call.
    pub fn within_limits<'a>(
        csv: &str,
        advice: &str,
        mapped: impl Iterator<Item = &'a String>,
        is_known: fn(&str) -> bool,
    ) -> Result<Self, Unreadable> {
        let too_large = |most: String| {
            Unreadable::TooLarge(format!("the file is over one call's limit of {most}: {advice}"))
        };
        if csv.len() > MOST_BYTES {
            return Err(too_large(format!("{} KiB", MOST_BYTES / 1024)));
        }
        let mapped: Vec<String> = mapped.map(|name| key(name)).collect();
        let is_mapped = |key: &str| !key.is_empty() && mapped.iter().any(|name| name == key);
        let table = Self::read(csv, MOST_ROWS + 1, |key| is_known(key) || is_mapped(key))?;
        if table.records.len() > MOST_ROWS {
            return Err(too_large(format!("{MOST_ROWS} rows")));
        }
        Ok(table)
    }

    /// Reads at most `most` records.
    pub fn read(
        csv: &str,
        most: usize,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<Self, Unreadable> {
        if csv.contains('\0') {
            return Err(invalid("the file is not UTF-8 text: save it as \"CSV UTF-8\""));
        }
        let csv = csv.trim_start_matches('\u{feff}');
        let (declared, rest) = header::declared(csv).unzip();
        let csv = rest.unwrap_or(csv);
        if csv.chars().all(|c| c.is_whitespace() || ",;|\"".contains(c)) {
            return Err(invalid(EMPTY));
        }
        let Layout { separator, header } = header::find(csv, declared, is_known);
        let start = header.unwrap_or(0);
        let line_at = |offset: usize| 1 + line_breaks(&csv[..offset]);
        let text = quotes::checked(&csv[start..], separator.into()).map_err(|open| {
            let line = line_at(start + open);
            invalid(format!(
                "line {line} opens a quote (\") that is not closed: close or remove it"
            ))
        })?;

        let mut all = records(&text, separator, line_at(start));
        let header = header.and_then(|_| all.next());
        let records: Vec<Record> = all.take(most).collect();
        let widest = || records.iter().map(Record::width).max();
        let names = match header.as_ref().map(Record::width).or_else(widest) {
            None => Err(invalid(EMPTY)),
            Some(width) if width > MOST_COLUMNS => Err(invalid(format!(
                "the file has over {MOST_COLUMNS} columns: remove some, or put each row on a line"
            ))),
            Some(width) => Ok(names(header.as_ref(), width)),
        }?;
        Ok(Self { text, declared, header, names, records })
    }

    pub fn column(&self, header: &str) -> Option<usize> {
        let wanted = key(header);
        self.names.iter().position(|name| key(name) == wanted)
    }

    pub fn columns(&self) -> Range<usize> {
        0..self.names.len()
    }

    pub fn headers(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns.into_iter().map(|column| self.names[column].clone()).collect()
    }

    /// The columns in which some cell passes `test`.
    pub fn columns_with(&self, test: impl Fn(usize, &str) -> bool) -> Vec<usize> {
        let mut found = vec![false; self.names.len()];
        for record in &self.records {
            for (column, (found, cell)) in found.iter_mut().zip(record.cells()).enumerate() {
                *found = *found || (!cell.is_empty() && test(column, cell));
            }
        }
        self.columns().filter(|column| found[*column]).collect()
    }

    pub fn with_addresses(&self) -> Vec<usize> {
        self.columns_with(|_, cell| holds_address(cell))
    }

    /// Whether an unquoted separator has pushed cells past the last column, and so out of place.
    pub fn overflows(&self, record: &Record) -> bool {
        (self.names.len()..record.width()).any(|column| !record.cell(column).is_empty())
    }
}

fn names(header: Option<&Record>, width: usize) -> Vec<String> {
    let mut seen = BTreeMap::<String, usize>::new();
    let name = |column: usize| {
        let name = one_line(&tidy(header.map_or("", |header| header.cell(column))), LONGEST_NAME);
        match *seen.entry(name.to_lowercase()).and_modify(|times| *times += 1).or_insert(1) {
            _ if name.is_empty() => format!("Column {}", column + 1),
            1 => name,
            times => format!("{name} ({times})"),
        }
    };
    (0..width).map(name).collect()
}

fn invalid(message: impl Into<String>) -> Unreadable {
    Unreadable::Invalid(message.into())
}
