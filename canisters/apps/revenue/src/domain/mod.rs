//! The records and their rules. Nothing here touches storage or a clock.

pub mod backoff;
pub mod calendar;
pub mod campaign;
pub mod claim;
pub mod conditions;
pub mod deal;
pub mod fleet;
pub mod import;
pub mod letter;
pub mod mail;
pub mod mailbox;
pub mod money;
pub mod note;
pub mod person;
pub mod results;
pub mod sequence;
pub mod suppression;
pub mod template;
pub mod text;
pub mod touch;
pub mod transit;

pub use neutron_sdk::Result;
use neutron_sdk::{Caller, Code, Refusal, Scope};
use serde::Serialize;

/// Who approves the letters of a campaign that has no review.
const WAIVER: &str = "the review policy";

/// Proof that a caller may send. Approving a letter takes one, so no other path can.
pub struct Wire(String);

impl Wire {
    /// `reason` says what cannot be recalled.
    pub fn of(caller: &Caller, reason: &str) -> Result<Self> {
        match caller.scopes.contains(&Scope::Wire) {
            true => Ok(Self(caller.name.clone())),
            false => Err(Code::NeedsWire.because(reason)),
        }
    }

    /// What a person with `wire` left behind when they waived a campaign's review.
    pub fn of_waiver(campaign: &campaign::Campaign) -> Option<Self> {
        campaign.sends_without_review().then(|| Self(WAIVER.into()))
    }
}

/// A state as JSON spells it.
pub fn word(state: impl Serialize) -> String {
    serde_json::json!(state).as_str().unwrap_or_default().to_owned()
}

pub fn invalid(why: impl Into<String>) -> Refusal {
    Code::InvalidArguments.because(why)
}

/// The refusal of something that a rule forbids.
pub fn rule(why: impl Into<String>) -> Refusal {
    Code::Refused.because(why)
}
