//! What a team writes down about a person. It is no touch, and moves nothing.

use neutron_sdk::Millis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::Prose;

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Note {
    pub id: u64,
    pub person_id: u64,
    pub text: Prose<4000>,
    /// Who last wrote it, and when.
    pub by: String,
    pub at_ms: Millis,
}
