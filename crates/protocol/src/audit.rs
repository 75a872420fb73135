//! The audit log's entries, the rows that readers see, and the check of the chain.
//!
//! An entry is JSON that names the hash of the entry before it. The kernel certifies the [`Head`].

use candid::{CandidType, Principal};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{AppId, Code, Digest, Refusal, identity::CallerKind, time::Millis, word::words};

pub const PROVIDER_CALL: &str = "provider.call";
/// To a server that an owner named. Tokens set these off, so they are not archived.
pub const SERVER_CALL: &str = "server.call";

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    pub seq: u64,
    pub previous: Digest,
    pub at_ms: Millis,
    pub event: Event,
    /// On the first entry after old ones were dropped: the [`folded`] hash of all that were archived.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<Digest>,
}

pub fn folded(so_far: Digest, entry: &[u8]) -> Digest {
    Digest::of([&so_far.0, entry].concat())
}

/// Entries from before the head's `first`, oldest first.
#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct ArchivePage {
    /// The [`folded`] hash of those that the archive itself has dropped.
    pub dropped: Digest,
    pub entries: Vec<ByteBuf>,
    pub next: Option<u64>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Begins the row that has this entry's number. The gate's refusals end here too.
    Opened { subject: Subject, ending: Option<Ending> },
    Closed {
        row: u64,
        ending: Ending,
        #[serde(flatten)]
        trail: Trail,
    },
    /// A refusal happened this many times in all.
    Repeated { row: u64, count: u64 },
}

impl Event {
    /// The row that it closes, or counts the repeats of.
    pub fn completes(&self) -> Option<u64> {
        match self {
            Self::Opened { .. } => None,
            Self::Closed { row, .. } | Self::Repeated { row, .. } => Some(*row),
        }
    }
}

/// Who did what.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Subject {
    pub actor_kind: CallerKind,
    pub actor_id: String,
    pub actor_name: String,
    /// The name of the person who acted, or whose token did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    /// The device that signed, where that is not the actor's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Principal>,
    /// Such as `tool.call` or `token.mint`.
    pub action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<AppId>,
    pub target: String,
    pub arguments_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments_sha256: Option<Digest>,
}

impl Subject {
    pub fn actor_key(&self) -> String {
        self.actor_kind.key(&self.actor_id)
    }

    pub fn is_by(&self, name: &str) -> bool {
        let names = [&self.actor_name, &self.actor_id].into_iter().chain(&self.person);
        names.into_iter().any(|it| it.to_lowercase() == name.trim().to_lowercase())
    }

    /// A person's act, a decision, or a call to a provider.
    pub fn is_lasting(&self) -> bool {
        self.actor_kind.is_person()
            || ["approval.approve", "approval.reject", PROVIDER_CALL].contains(&&*self.action)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Ending {
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
}

impl Ending {
    pub const OK: Self = Self { outcome: Outcome::Ok, code: None };
    pub const UNKNOWN: Self = Self { outcome: Outcome::Unknown, code: None };

    pub fn of<T>(result: &Result<T, Refusal>) -> Self {
        let code = result.as_ref().err().map(|refusal| refusal.code);
        let outcome = match code {
            None => Outcome::Ok,
            Some(Code::AppFailed | Code::BadResult | Code::ScriptFailed) => Outcome::Failed,
            Some(Code::OutcomeUnknown) => Outcome::Unknown,
            Some(_) => Outcome::Refused,
        };
        Self { outcome, code }
    }
}

/// What a run did. Its reads are not kept.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Trail {
    /// Those that were made, or may have been.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Step>,
    /// Calls that the gate refused, and writes that an app did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<Step>,
}

impl Trail {
    pub fn len(&self) -> usize {
        self.writes.len() + self.refused.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Step {
    /// `?` if no tool has the name or route that was called.
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments_sha256: Option<Digest>,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
}

words! {
    pub enum Outcome else Unknown {
        Running = "running",
        Ok = "ok",
        /// An earlier result was returned for a repeated idempotency key.
        Replayed = "replayed",
        /// The gate or the app said no.
        Refused = "refused",
        /// The app trapped, a run stopped at an error, or a read gave a result that its schema forbids.
        Failed = "failed",
        /// It may or may not have happened.
        Unknown = "unknown",
    }
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Row {
    pub id: u64,
    pub at_ms: Millis,
    pub subject: Subject,
    pub outcome: Outcome,
    pub code: Option<Code>,
    pub duration_ms: Option<Millis>,
    /// More than 1 for a refusal that was repeated.
    pub count: u64,
    /// A run's [`Trail`].
    pub writes: Vec<Step>,
    pub refused: Vec<Step>,
}

#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct RowQuery {
    /// The `next` of the page before.
    pub before: Option<u64>,
    pub limit: Option<u32>,
    /// An actor's name or id. A person's name also finds the rows of their tokens.
    pub actor_name: Option<String>,
    pub outcome: Option<Outcome>,
}

/// Newest first. A filtered page may be short or empty and still have a `next`.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct RowPage {
    pub rows: Vec<Row>,
    pub next: Option<u64>,
}

/// The log holds the entries `first..next`, and the last of them hashes to `digest`.
#[derive(CandidType, Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct Head {
    pub first: u64,
    pub next: u64,
    pub digest: Digest,
}

impl Head {
    /// The head as a leaf of the certified tree.
    pub fn to_leaf(self) -> Vec<u8> {
        [&self.first.to_be_bytes()[..], &self.next.to_be_bytes(), &self.digest.0].concat()
    }
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct CertifiedHead {
    pub head: Head,
    pub certificate: ByteBuf,
    /// A CBOR hash tree with the head at `audit`, whose root is the kernel's certified data.
    pub witness: ByteBuf,
}

/// The number of an entry that is not as it was written.
#[derive(Debug, PartialEq, Eq)]
pub struct Tampered(pub u64);

/// Follows the chain from the oldest entry to a certified head.
pub struct Verifier {
    head: Head,
    next: u64,
    previous: Option<Digest>,
    archive: Digest,
}

impl Verifier {
    pub fn new(head: Head) -> Self {
        // The entry before the oldest is gone, unless the log is whole.
        let previous = (head.first == 0).then(Digest::default);
        Self { head, next: head.first, previous, archive: Digest::default() }
    }

    /// Once the head is reached: what the archive's entries must fold to.
    pub fn archive(&self) -> Digest {
        self.archive
    }

    /// The entry to give to [`Verifier::accept`], until the head is reached.
    pub fn wanted(&self) -> Option<u64> {
        (self.next < self.head.next).then_some(self.next)
    }

    pub fn accept(&mut self, bytes: &[u8]) -> Result<(), Tampered> {
        let seq = self.next;
        let entry = serde_json::from_slice::<Entry>(bytes).ok().filter(|entry| entry.seq == seq);
        let entry = entry.ok_or(Tampered(seq))?;
        if self.previous.is_some_and(|previous| previous != entry.previous) {
            return Err(Tampered(seq.saturating_sub(1)));
        }
        self.archive = entry.archive.unwrap_or(self.archive);
        let digest = Digest::of(bytes);
        (self.next, self.previous) = (seq + 1, Some(digest));
        if self.next == self.head.next && digest != self.head.digest {
            return Err(Tampered(seq));
        }
        Ok(())
    }
}
