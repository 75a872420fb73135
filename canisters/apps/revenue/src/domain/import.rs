//! What is kept of an import, and of the preview that must come before it.

use std::ops::Range;

use neutron_sdk::{Digest, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::{Line, Slug};

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Batch {
    pub id: u64,
    pub campaign: Slug,
    pub filename: Option<Line<200>>,
    pub sha256: String,
    pub by: String,
    pub at_ms: Millis,
    /// Its people's ids run on from this one.
    pub first_person_id: u64,
    pub imported: u64,
    pub undone: bool,
}

impl Batch {
    pub fn person_ids(&self) -> Range<u64> {
        self.first_person_id..self.first_person_id + self.imported
    }
}

/// Leave to write one file once.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Preview {
    /// Of the caller, the campaign, the filename, the mapping and the file.
    pub digest: Digest,
    pub number: u64,
}
