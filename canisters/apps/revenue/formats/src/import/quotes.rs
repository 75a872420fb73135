//! The two faults of quoting that the CSV reader would pass over in silence.

/// `text` without the spaces that hide a cell's opening quote, as in `Ann, "Doe, Inc"`.
///
/// Fails with the offset of a quote that is never closed, or that only a quote in the middle of a
/// later line's cell closes: either way it would swallow rows.
pub fn checked(text: &str, separator: char) -> Result<String, usize> {
    let ends_cell = |c: char| c == separator || c == '\r' || c == '\n';
    let pads = |c: char| c.is_whitespace() && !ends_cell(c);
    let mut checked = String::with_capacity(text.len());
    let mut done = 0;
    while let Some(open) = text[done..].find('"').map(|at| done + at) {
        let before = text[done..open].trim_end_matches(pads);
        if !(before.ends_with(ends_cell) || done == 0 && before.is_empty()) {
            checked.push_str(&text[done..=open]);
            done = open + 1;
            continue;
        }
        done = open + quoted_length(&text[open..]).ok_or(open)?;
        let quoted = &text[open..done];
        let is_whole = text[done..].trim_start_matches(pads).chars().next().is_none_or(ends_cell);
        if !is_whole && quoted.contains(['\r', '\n']) {
            return Err(open);
        }
        checked.extend([before, quoted]);
    }
    Ok(checked + &text[done..])
}

/// From the quote that begins `text` through the one that closes it. A doubled quote does not.
fn quoted_length(text: &str) -> Option<usize> {
    let mut length = 0;
    while text[length..].starts_with('"') {
        length += text[length + 1..].find('"')? + 2;
    }
    Some(length)
}
