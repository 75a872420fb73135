//! Who calls, and with what.

use std::{collections::BTreeSet, fmt};

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{Digest, word::words};

words! {
    pub enum Scope {
        Read = "read",
        Write = "write",
        /// Running scripts.
        Scripts = "scripts",
        /// Acts that cannot be recalled.
        Wire = "wire",
        /// Deciding approvals.
        Approvals = "approvals",
    }
}

pub type Scopes = BTreeSet<Scope>;

words! {
    pub enum CallerKind else Other {
        Owner = "owner",
        Token = "token",
        App = "app",
        /// An app's page in an owner's shell. Its id is the app's.
        Frame = "frame",
        /// A procedure or script. Its id is the key of whoever started it, such as `token:3`.
        Run = "run",
        /// A kind that a later kernel knows and this code does not.
        Other = "other",
    }
}

impl CallerKind {
    /// Tells the caller with this id from every other, of any kind.
    pub fn key(self, id: impl fmt::Display) -> String {
        format!("{self}:{id}")
    }
}

/// A caller as the kernel knows it. It is never taken from a payload.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Caller {
    pub kind: CallerKind,
    /// An owner's principal, a token's number or an app's id. Numbers are never reused.
    pub id: String,
    /// What people call it: a token's name, else the id again.
    pub name: String,
    pub scopes: Scopes,
}

impl Caller {
    pub fn key(&self) -> String {
        self.kind.key(&self.id)
    }

    /// Who a change is put down to, such as `token:dev`. A run's is whoever started it.
    pub fn actor(&self) -> String {
        format!("{}:{}", self.origin().split(':').next().unwrap_or_default(), self.name)
    }

    /// Its key or, for a run, the key of whoever started it.
    pub fn origin(&self) -> String {
        if self.kind == CallerKind::Run { self.id.clone() } else { self.key() }
    }
}

/// A token's secret. It prints as a placeholder; reading it takes [`Bearer::expose`].
#[derive(CandidType, Clone, Deserialize, PartialEq, Eq)]
pub struct Bearer(String);

impl Bearer {
    pub const PREFIX: &str = "nck_";

    pub fn from_entropy(entropy: [u8; 32]) -> Self {
        Self(format!("{}{}", Self::PREFIX, hex::encode(entropy)))
    }

    /// What a caller presented, which may be anything.
    pub fn presented(text: &str) -> Self {
        Self(text.to_owned())
    }

    /// The only form in which a bearer is stored.
    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Bearer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}…", Self::PREFIX)
    }
}
