//! Text as people type it, brought to one form so that equal text compares equal.

use icu_normalizer::ComposingNormalizerBorrowed;
use neutron_sdk::{Code, Refusal};

/// Text of any number of lines, which may be empty.
pub fn prose(field: &str, text: &str) -> Result<String, Refusal> {
    if let Some(control) = text.chars().find(|c| c.is_control() && !"\t\n\r".contains(*c)) {
        return Err(Code::InvalidArguments.because(format!(
            "`{field}` holds the control character U+{:04X}: remove it",
            u32::from(control)
        )));
    }
    let text = composed(text.trim_start_matches('\u{FEFF}'));
    // The first line keeps its indent, which may be code's.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").trim_end().trim_start_matches('\n').into())
}

/// One line with single spaces, unless the text is blank.
pub fn line(field: &str, text: &str) -> Result<Option<String>, Refusal> {
    let line = prose(field, text)?.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Some(line).filter(|line| !line.is_empty()))
}

pub fn required_line(field: &str, text: &str) -> Result<String, Refusal> {
    line(field, text)?.ok_or_else(|| blank(field))
}

pub fn blank(field: &str) -> Refusal {
    Code::InvalidArguments.because(format!("`{field}` must not be blank"))
}

/// Words that must all occur, in any letter case.
pub struct Search(Vec<String>);

impl Search {
    pub fn new(query: &str) -> Self {
        Self(composed(query).to_lowercase().split_whitespace().map(str::to_owned).collect())
    }

    pub fn finds(&self, texts: &[&str]) -> bool {
        self.0.is_empty() || {
            let text = texts.join("\n").to_lowercase();
            self.0.iter().all(|word| text.contains(word))
        }
    }
}

/// macOS often gives `ü` as two code points, and most keyboards as one.
fn composed(text: &str) -> String {
    ComposingNormalizerBorrowed::new_nfc().normalize(text).into_owned()
}
