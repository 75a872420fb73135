//! The people of an instance, and the devices from which they sign.

use candid::{CandidType, Principal};
use serde::{Deserialize, Serialize};

use crate::{
    AppId,
    identity::{Scope, Scopes},
    time::Millis,
    word::words,
};

words! {
    #[derive(Default)]
    pub enum Role else Member {
        /// May do everything.
        Owner = "owner",
        /// Uses the apps that are named for them, and makes or approves those apps' `wire` calls.
        Reviewer = "reviewer",
        /// Uses the apps that are named for them, and has to ask for a `wire` call.
        #[default]
        Member = "member",
    }
}

impl Role {
    /// What the person holds, and so the most that a token of theirs can.
    pub fn scopes(self) -> Scopes {
        match self {
            Self::Owner | Self::Reviewer => Scope::ALL.iter().copied().collect(),
            Self::Member => [Scope::Read, Scope::Write, Scope::Scripts].into(),
        }
    }
}

#[derive(CandidType, Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct Person {
    /// Never reused.
    pub id: u64,
    pub name: String,
    pub role: Role,
}

/// What an owner says of a person.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Terms {
    pub name: String,
    pub role: Role,
    /// An owner has them all, whatever this says.
    pub apps: Vec<AppId>,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct PersonInfo {
    pub person: Person,
    /// Empty for an owner.
    pub apps: Vec<AppId>,
    pub added_at_ms: Millis,
    /// None, until they have opened their invitation.
    pub devices: Vec<Device>,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Device {
    pub principal: Principal,
    pub label: String,
    pub added_at_ms: Millis,
    /// Of its last update, to within an hour.
    pub used_at_ms: Option<Millis>,
}

/// A link that makes the first browser to open it a device of `person`.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Pairing {
    pub link: String,
    pub expires_at_ms: Millis,
    /// Absent from a kernel that knows only owners.
    pub person: Option<Person>,
}
