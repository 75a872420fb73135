//! Evidence that a letter may cite, once a person has approved it and until its review day.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    calendar::Day,
    text::{Line, Locale, Prose},
};

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Claim {
    pub id: u64,
    pub claim: Prose<1000>,
    pub proof_source: Line<500>,
    pub locale: Option<Locale>,
    pub status: Status,
    /// The last day on which it may be cited. Null unless it is approved.
    pub review_by: Option<Day>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Proposed,
    Approved,
    Retired,
}

impl Claim {
    pub fn why_not_citable(&self, today: &Day) -> Option<String> {
        let id = self.id;
        match (self.status, &self.review_by) {
            (Status::Approved, Some(last)) if last >= today => None,
            (Status::Approved, Some(last)) => Some(format!("Claim {id} was citable until {last}.")),
            (Status::Retired, _) => Some(format!("Claim {id} is retired.")),
            _ => Some(format!("Claim {id} waits for a person's approval.")),
        }
    }
}
