//! The board's rules. Nothing here stores anything or reads a clock.

pub mod item;
pub mod plan;
pub mod project;
pub mod text;

use neutron_sdk::{Code, Millis, Refusal};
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
    fn check(self, record: &str, id: u64, revision: u64) -> Result<(), Refusal> {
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

/// A bound on how many records a place holds.
pub struct Capacity {
    place: &'static str,
    most: u64,
    records: &'static str,
}

impl Capacity {
    pub const PROJECTS: Self = Self { place: "the board", most: 200, records: "projects" };
    pub const ITEMS: Self = Self { place: "the board", most: 50_000, records: "items" };
    pub const COMMENTS: Self = Self { place: "the board", most: 100_000, records: "comments" };
    const PLANS_OF_PROJECT: Self = Self { place: "a project", most: 200, records: "plans" };
    const COMMENTS_OF_ITEM: Self = Self { place: "an item", most: 200, records: "comments" };

    /// The count with one more record. Nothing is ever deleted, so it can serve as that one's id.
    pub fn admit(&self, held: u64) -> Result<u64, Refusal> {
        let Self { place, most, records } = self;
        if held < *most {
            return Ok(held + 1);
        }
        Err(Code::LimitReached
            .because(format!("{place} holds at most {most} {records}, and has no room for more")))
    }
}
