//! What the Revenue Engine and its mail relay say to each other.

use std::collections::BTreeMap;

use neutron_protocol::{Digest, time::Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Address;

pub const LONGEST_SUBJECT: usize = 400;
pub const LONGEST_TEXT: usize = 30_000;
/// Of a [`fingerprint`]. The relay asks about so little that the app learns nothing of other mail.
pub const PREFIX_LENGTH: usize = 3;
pub const PREFIXES_IN_A_CALL: usize = 20;

/// Stands for an address or a Message-ID.
pub fn fingerprint(text: &str) -> String {
    Digest::of(text).to_string()[..24].into()
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Orders {
    /// When the app's data last went back in time. What was read since must be read again.
    pub rewound_at_ms: Millis,
    pub mailboxes: BTreeMap<String, Order>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Order {
    /// Older mail stays where it is.
    pub connected_at_ms: Millis,
    /// When all of its mail had last been read.
    pub read_at_ms: Millis,
    pub has_letter: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Found {
    pub message_id: String,
    pub at_ms: Millis,
    pub what: Finding,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Reply {
        from: Option<Address>,
        subject: String,
        /// Absent if it could not be read.
        text: Option<String>,
        headers: BTreeMap<String, String>,
    },
    Bounce {
        /// The Message-IDs that it names.
        of: Vec<String>,
        recipient: Option<Address>,
        failure: Failure,
    },
    /// By the mailbox's own person.
    Written { to: Vec<Address>, subject: String, text: String },
    /// Under Sent, of the letter with this Message-ID.
    Copy { of: String },
}

/// Why a server would not take a letter.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    NoSuchAddress,
    /// Such as a full mailbox.
    Passing,
    Other,
}

/// The relay stores one before it asks for a letter, and keeps it until the app has heard of it.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Attempt {
    pub ticket: String,
    pub outcome: Outcome,
}

/// Each text but a Message-ID says why.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It did not leave, and may at once.
    Untried,
    /// It did not leave, and may later.
    Postponed(String),
    /// It did not leave, and never will as it is.
    Refused(Failure),
    InDoubt(String),
    Sent(String),
}

/// Leave to take one letter.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Taking {
    #[schemars(length(min = 1, max = 64))]
    pub ticket: String,
    /// Of the [`Orders`] under which the mailbox has just been read.
    pub rewound_at_ms: Millis,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
pub struct Synced {
    pub letter: Option<Parcel>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Parcel {
    pub to: Address,
    pub message_id: String,
    /// RFC 5322 text.
    pub message: String,
}

/// Of one mailbox, in a sign of life.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Health {
    pub address: Address,
    pub problem: Option<String>,
    /// The `rewound_at_ms` of the [`Orders`] under which all of its mail has just been read.
    pub read_under: Option<Millis>,
}
