//! Cutting a large file into files that each fit one call.

use super::{Field, MOST_BYTES, MOST_ROWS, Unreadable, records::line_breaks, table::Table};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub csv: String,
    /// Added to a line of this part, it gives the line in the whole file.
    pub line_offset: u64,
}

/// Parts that [`read`](super::read) accepts and that fit a call's arguments as JSON strings. Each
/// repeats the header. A file that fits is its own only part.
pub fn split(csv: &str) -> Result<Vec<Part>, Unreadable> {
    let table = Table::read(csv, usize::MAX, Field::is_known)?;
    if table.records.len() <= MOST_ROWS && escaped_length(csv) <= MOST_BYTES {
        return Ok(vec![Part { csv: csv.into(), line_offset: 0 }]);
    }
    let declaration = table.declared.map(|separator| format!("sep={}\n", char::from(separator)));
    let names = table.header.as_ref().map(|header| {
        format!("{}\n", table.text[header.span.clone()].trim_end_matches(['\r', '\n']))
    });
    let header: String = declaration.into_iter().chain(names).collect();
    let room = MOST_BYTES.saturating_sub(escaped_length(&header));
    let mut parts = Vec::new();
    let mut rest = table.records.as_slice();
    while let [first, ..] = rest {
        let (start, mut end, mut length, mut taken) = (first.span.start, first.span.start, 0, 0);
        for record in rest.iter().take(MOST_ROWS) {
            length += escaped_length(&table.text[end..record.span.end]);
            if length > room {
                break;
            }
            (end, taken) = (record.span.end, taken + 1);
        }
        if taken == 0 {
            return Err(Unreadable::TooLarge(format!(
                "the row on line {} is over {} KiB by itself: shorten it",
                first.line,
                MOST_BYTES / 1024
            )));
        }
        parts.push(Part {
            csv: [&header, &table.text[start..end]].concat(),
            line_offset: first.line - 1 - line_breaks(&header),
        });
        rest = &rest[taken..];
    }
    Ok(parts)
}

/// The length of `text` inside a JSON string.
fn escaped_length(text: &str) -> usize {
    let length = |byte: u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    text.bytes().map(length).sum()
}
