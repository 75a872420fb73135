//! Text as people type it, brought to one form so that equal text compares equal.

use icu_normalizer::ComposingNormalizerBorrowed;
use jiff::civil::Date;
use neutron_sdk::{Code, Refusal, Result};

/// Text of any number of lines, which may be empty.
pub fn prose(field: &str, text: &str) -> Result<String> {
    if let Some(control) = text.chars().find(|c| c.is_control() && !"\t\n\r".contains(*c)) {
        return Err(Code::InvalidArguments.because(format!(
            "`{field}` holds the control character U+{:04X}: remove it",
            u32::from(control)
        )));
    }
    // macOS often gives `ü` as two code points, and most keyboards as one.
    let text =
        ComposingNormalizerBorrowed::new_nfc().normalize(text.trim_start_matches('\u{FEFF}'));
    // The first line keeps its indent, which may be code's.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").trim_end().trim_start_matches('\n').into())
}

/// One line with single spaces, unless the text is blank.
pub fn line(field: &str, text: &str) -> Result<Option<String>> {
    let line = prose(field, text)?.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Some(line).filter(|line| !line.is_empty()))
}

pub fn required_line(field: &str, text: &str) -> Result<String> {
    line(field, text)?.ok_or_else(|| blank(field))
}

pub fn required_prose(field: &str, text: &str) -> Result<String> {
    Some(prose(field, text)?).filter(|text| !text.is_empty()).ok_or_else(|| blank(field))
}

/// In the one form that sorts as text and that no country reads otherwise, unless the text is blank.
pub fn day(field: &str, text: &str) -> Result<Option<String>> {
    let is_day = |text: &str| {
        text.parse::<Date>().is_ok_and(|day| day.year() > 0 && day.to_string() == text)
    };
    match line(field, text)? {
        Some(text) if !is_day(&text) => Err(Code::InvalidArguments
            .because(format!("`{field}` must be a day of the calendar, written as 2027-01-31"))),
        day => Ok(day),
    }
}

fn blank(field: &str) -> Refusal {
    Code::InvalidArguments.because(format!("`{field}` must not be blank"))
}
