//! The records of a CSV text, each with its true place in it.

use std::{iter, ops::Range};

use csv::{ReaderBuilder, StringRecord};

use crate::{
    address::{Mailbox, entries},
    export::unguarded,
    text::trim,
};

pub struct Record {
    pub line: u64,
    /// Its bytes in the text.
    pub span: Range<usize>,
    cells: StringRecord,
}

impl Record {
    /// Empty past the end of a short row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| unguarded(trim(cell)))
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.cell(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }
}

/// The records that are not wholly blank, in a text that begins on `line`.
pub fn records(text: &str, separator: u8, mut line: u64) -> impl Iterator<Item = Record> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut cells, mut counted, mut end) = (StringRecord::new(), 0, 0);
    iter::from_fn(move || {
        while reader.read_record(&mut cells).expect("text in memory is flexible CSV") {
            // The reader's own count of lines misses those that it skips, and a lone CR.
            let start = text.len() - text[end..].trim_start_matches(['\r', '\n']).len();
            end = reader.position().byte() as usize;
            if cells.iter().any(|cell| !trim(cell).is_empty()) {
                line += line_breaks(&text[counted..start]);
                counted = start;
                // A clone would copy the whole buffer, which is as large as the largest row so far.
                let mut kept = StringRecord::with_capacity(cells.as_slice().len(), cells.len());
                kept.extend(&cells);
                return Some(Record { line, span: start..end, cells: kept });
            }
        }
        None
    })
}

/// LF, CRLF and CR each count once.
pub fn line_breaks(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let ends_line = |at: &usize| match bytes[*at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    (0..bytes.len()).filter(ends_line).count() as u64
}

pub fn holds_address(cell: &str) -> bool {
    entries(cell).next().is_some_and(|entry| Mailbox::parse(entry).is_ok())
}
