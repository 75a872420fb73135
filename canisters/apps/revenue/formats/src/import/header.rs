//! Finding the separator and the header, below whatever notes a file begins with.

use std::cmp::Reverse;

use super::{
    Field,
    records::{Record, holds_address, records},
};
use crate::{Domain, text::key};

/// In order of preference.
const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many records are searched.
const DEPTH: usize = 50;

pub struct Layout {
    pub separator: u8,
    /// Where the header begins, if there is one.
    pub header: Option<usize>,
}

/// The separator that Excel's `sep=` line declares, and the text after it on that line and below.
pub fn declared(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.split_at(text.find(['\r', '\n'])?);
    let (name, value) = line.trim_start_matches([' ', '"']).split_once('=')?;
    let separator = value.bytes().next().filter(|byte| SEPARATORS.contains(byte))?;
    name.eq_ignore_ascii_case("sep").then_some((separator, rest))
}

/// The header is the record with the most names that `is_known` knows by their keys.
pub fn find(text: &str, declared: Option<u8>, is_known: impl Fn(&str) -> bool) -> Layout {
    let tops: Vec<(u8, Vec<Record>)> = (SEPARATORS.into_iter())
        .filter(|separator| declared.is_none_or(|declared| declared == *separator))
        .map(|separator| (separator, records(text, separator, 1).take(DEPTH).collect()))
        .collect();
    let all = || tops.iter().flat_map(|(by, top)| top.iter().map(move |one| (*by, top, one)));
    let has_address = |record: &Record| record.filled().any(holds_address);

    let rows = all().filter(|(.., record)| has_address(record));
    let first_row = rows.min_by_key(|(.., row)| (row.line, Reverse(row.width())));

    let named = all().filter(|(.., record)| !has_address(record)).map(|(separator, _, record)| {
        let keys: Vec<String> = record.filled().map(key).collect();
        // Below an address, a company called Cargo must not turn the rows above it into notes.
        let may_head = first_row.is_none_or(|(.., row)| record.line < row.line)
            || keys.iter().any(|key| Field::Email.rank(key).is_some());
        (keys.iter().filter(|key| may_head && is_known(key)).count(), separator, record)
    });
    let best = named.min_by_key(|(known, _, record)| (Reverse(*known), Reverse(record.width())));
    if let Some((1.., separator, record)) = best {
        return Layout { separator, header: Some(record.span.start) };
    }

    // With no familiar name, the header is a record as full as the first one with an address.
    let Some((separator, top, row)) = first_row else {
        let widest = all().min_by_key(|(.., record)| Reverse(record.width()));
        return Layout {
            separator: widest.map_or(b',', |(separator, ..)| separator),
            header: None,
        };
    };
    let header = top.iter().take_while(|record| record.line < row.line).find(|record| {
        record.filled().count() >= row.filled().count()
            && record.filled().all(|cell| !cell.contains('@') && cell.parse::<Domain>().is_err())
    });
    Layout { separator, header: header.map(|record| record.span.start) }
}
