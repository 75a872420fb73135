//! Where people hear of what needs them.

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{connection::Secret, people::Person, time::Millis, word::words};

words! {
    /// What takes a target's messages, and so their format.
    pub enum Service {
        Ntfy = "ntfy",
        Slack = "slack",
        Discord = "discord",
        /// Any server that takes JSON.
        Hook = "hook",
    }
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct NewTarget {
    pub url: Secret,
    /// Without one, it is told from the URL.
    pub service: Option<Service>,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct TargetInfo {
    pub id: u64,
    pub person: Person,
    pub service: Service,
    /// Enough of the URL to know it by, and too little to use it.
    pub address: String,
    pub added_at_ms: Millis,
    pub last_delivery: Option<Delivery>,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Delivery {
    pub at_ms: Millis,
    /// Why the message did not arrive, for a person.
    pub failure: Option<String>,
}
