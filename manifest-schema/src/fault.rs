//! What is wrong with a manifest, where, and how to put it right.

use std::{fmt, slice, vec};

use neutron_protocol::{Code, Refusal};
use serde::Serialize;

/// Checking stops after this many faults.
pub const MOST_FAULTS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fault {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// A JSON pointer, empty for the whole file. A long or invisible key is cut or blanked in it.
    pub pointer: String,
    pub message: String,
    pub fix: String,
}

impl Fault {
    /// A fault at byte `offset` of `text`.
    pub(crate) fn at(text: &str, offset: usize, message: &str, fix: &str) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        Self {
            line: before.matches('\n').count() + 1,
            column: before.chars().rev().take_while(|c| *c != '\n').count() + 1,
            pointer: String::new(),
            message: message.to_owned(),
            fix: fix.to_owned(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, pointer, message, fix } = self;
        write!(f, "{line}:{column}: ")?;
        if !pointer.is_empty() {
            write!(f, "{pointer}: ")?;
        }
        write!(f, "{message}; {fix}")
    }
}

/// One fault or more, in the order of the file. Displays as a line for each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Faults(pub(crate) Vec<Fault>);

impl Faults {
    pub fn iter(&self) -> slice::Iter<'_, Fault> {
        self.0.iter()
    }
}

impl From<Fault> for Faults {
    fn from(fault: Fault) -> Self {
        Self(vec![fault])
    }
}

impl IntoIterator for Faults {
    type Item = Fault;
    type IntoIter = vec::IntoIter<Fault>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.iter().map(|fault| format!("neutron.json:{fault}")).collect();
        f.write_str(&lines.join("\n"))?;
        if lines.len() == MOST_FAULTS {
            write!(f, "\nchecking stopped after {MOST_FAULTS} faults")?;
        }
        Ok(())
    }
}

impl std::error::Error for Faults {}

impl From<Faults> for Refusal {
    fn from(faults: Faults) -> Self {
        Code::InvalidManifest.because(faults.to_string())
    }
}
