//! The board's rules. Nothing here stores anything or reads a clock.

pub mod comment;
pub mod item;
pub mod plan;
pub mod project;
pub mod text;

use neutron_sdk::{Code, Millis, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// Who did something, and when.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Stamp {
    pub by: String,
    pub at_ms: Millis,
}

/// The `revision` that you last read. If the record has changed since, the edit is a conflict.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Expected(pub u64);

impl Expected {
    pub fn check(self, record: &str, id: u64, revision: u64) -> Result<()> {
        let Self(expected) = self;
        if expected == revision {
            return Ok(());
        }
        Err(Code::Conflict.because(format!(
            "an edit needs the current revision, and {record} {id} is at {revision}, not \
             {expected}: read it again"
        )))
    }
}
