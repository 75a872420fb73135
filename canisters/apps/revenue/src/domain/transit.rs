//! How a letter leaves, and what its provider or its relay has said of it.

use neutron_sdk::Millis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Fixed at approval, since the app cannot see whether a person has downloaded a letter.
#[derive(
    Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Serialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Hand,
    Provider,
    Mailbox,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
pub struct Transit {
    /// When the provider was first asked to send it.
    pub handed_at_ms: Millis,
    /// The relay's mark of the attempt, if it left from a mailbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// The provider's id for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider_id: Option<String>,
    /// The Message-ID that the provider gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fate: Option<Fate>,
    /// Whether its reader marked it as spam.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub complained: bool,
    /// Why it failed, is in doubt, or did not arrive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// The later of these outranks the earlier, in whatever order they are reported.
#[derive(
    Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Serialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    SoftBounce,
    /// The provider took it, and then did not send it.
    Dropped,
    /// The same, since the provider itself bars the address.
    Barred,
    Delivered,
    HardBounce,
}

impl Transit {
    pub fn begun(now: Millis) -> Self {
        Self { handed_at_ms: now, ..Self::default() }
    }
}

/// The request to the provider. There is one for each letter that is `sending`.
#[derive(Clone, Deserialize, Serialize)]
pub struct Submission {
    pub letter_id: u64,
    pub key: String,
    pub body: String,
    pub attempts: usize,
    pub due_at_ms: Millis,
    /// From then on a repeat could send it twice.
    pub deadline_ms: Millis,
}
