//! Asking a person to make a call that the requester may not.

use std::fmt;

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{
    AppId, Refusal,
    call::{Credential, Target},
    identity::{Caller, CallerKind},
    limits::KIB,
    people::Person,
    preview::{Omission, Outcome, Preview, PreviewLine},
    time::Millis,
    word::words,
};

pub const CALLS_PER_REQUEST: usize = 8;
/// Of all the calls of a request. Nobody can read more than this before deciding.
pub const ARGUMENT_BYTES: usize = 64 * KIB;
pub const PREVIEW_BYTES: usize = 256 * KIB;
/// A requester's note, and a decider's reason.
pub const NOTE_CHARACTERS: usize = 500;

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct ApprovalRequest {
    pub credential: Option<Credential>,
    pub target: Target,
    /// A JSON object.
    pub arguments: String,
    /// The requester's own words, for the person.
    pub note: Option<String>,
    /// More calls, to be made in order after the first.
    pub then: Option<Vec<Asked>>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Asked {
    pub target: Target,
    /// A JSON object.
    pub arguments: String,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Decision {
    pub credential: Option<Credential>,
    pub id: u64,
    pub approve: bool,
    /// Why it is rejected, or parts are left out, for the requester.
    pub reason: Option<String>,
    /// The parts that are not approved. Several calls are approved only with a list, even an empty
    /// one, so that a client which shows one call cannot approve more.
    pub left_out: Option<Vec<PartOfCall>>,
}

/// Both count from 0.
#[derive(CandidType, Clone, Copy, Debug, Deserialize)]
pub struct PartOfCall {
    pub call: u32,
    pub part: u32,
}

words! {
    pub enum State else Unknown {
        Pending = "pending",
        Running = "running",
        Done = "done",
        /// It was approved, and the call was refused or broke.
        Failed = "failed",
        /// It was approved, and no answer came. It is never tried again.
        Unknown = "unknown",
        Rejected = "rejected",
        Expired = "expired",
        /// Its requester was revoked, or an app that it concerns was replaced or removed.
        Void = "void",
        /// It was approved, and the calls that remain wait as a new request.
        Continued = "continued",
        /// Of a call: its request ended without it.
        Skipped = "skipped",
    }
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Party {
    pub kind: CallerKind,
    pub id: String,
    pub name: String,
    /// Who was acting, or whose token it is.
    pub person: Option<Person>,
}

impl Party {
    pub fn of(Caller { kind, id, name, person, .. }: &Caller) -> Self {
        Self { kind: *kind, id: id.clone(), name: name.clone(), person: person.clone() }
    }

    /// Whether it is this person, a page of theirs or a token of theirs.
    pub fn belongs_to(&self, person: u64) -> bool {
        self.person.as_ref().is_some_and(|it| it.id == person)
    }

    pub fn is(&self, kind: CallerKind, id: &str) -> bool {
        self.kind == kind && self.id == id
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            CallerKind::Owner | CallerKind::Person => f.write_str(&self.name),
            CallerKind::Frame if self.person.is_some() => write!(f, "{} in {}", self.name, self.id),
            kind => write!(f, "{kind} {}", self.name),
        }
    }
}

/// Its app, tool, title and description are those of its first call.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Approval {
    pub id: u64,
    pub requester: Party,
    pub app: AppId,
    pub tool: String,
    pub title: Option<String>,
    /// Left out of lists.
    pub description: Option<String>,
    /// What it is about, in one line. Only for those who may see its previews.
    pub subject: Option<String>,
    /// The calls after the first.
    pub then: Option<Vec<LaterCall>>,
    pub note: Option<String>,
    pub writes: bool,
    /// Why one of its calls cannot be recalled.
    pub wire: Option<String>,
    /// True if no reviewer can approve it.
    pub needs_owner: Option<bool>,
    /// Whether its reader may decide it.
    pub is_yours_to_decide: Option<bool>,
    pub created_at_ms: Millis,
    pub expires_at_ms: Millis,
    pub state: State,
    pub decider: Option<Party>,
    pub decided_at_ms: Option<Millis>,
    /// Why it was rejected, failed or became void.
    pub reason: Option<String>,
    /// A call that was made fell short, or leaves a person something to do.
    pub needs_attention: Option<bool>,
    /// The request whose remaining calls these are.
    pub continues: Option<u64>,
    pub continued_as: Option<u64>,
    /// Opens it in the shell.
    pub link: String,
}

impl Approval {
    /// The app and the tool of each call.
    pub fn tools(&self) -> impl Iterator<Item = (&AppId, &str)> {
        let later = self.then.iter().flatten().map(|call| (&call.app, call.tool.as_str()));
        std::iter::once((&self.app, self.tool.as_str())).chain(later)
    }

    pub fn apps(&self) -> impl Iterator<Item = &AppId> {
        self.tools().map(|(app, _)| app)
    }
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct LaterCall {
    pub app: AppId,
    pub tool: String,
}

/// Its arguments, preview and result are those of its first call.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct ApprovalDetail {
    pub approval: Approval,
    pub calls: Vec<Call>,
    /// The frozen arguments, as canonical JSON.
    pub arguments: String,
    /// With the lines of every part.
    pub preview: Option<Vec<PreviewLine>>,
    /// JSON, once it is done, unless it was too large to keep.
    pub result: Option<String>,
}

/// One call of a request.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Call {
    pub app: AppId,
    pub tool: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub writes: bool,
    /// Why the act cannot be recalled. Without this, the call is made without `wire`.
    pub wire: Option<String>,
    /// Canonical JSON, as it was asked for. The call is made without the `omitted` parts.
    pub arguments: String,
    /// Only for those who may see it.
    pub preview: Option<Preview>,
    /// Why its app cannot show it until earlier calls have run. It is never made unseen.
    pub unshown: Option<String>,
    pub omitted: Vec<Omission>,
    pub state: State,
    /// Why it failed, or is unknown.
    pub refusal: Option<Refusal>,
    pub outcome: Option<Outcome>,
    /// JSON, once it is done, unless it was too large to keep.
    pub result: Option<String>,
}

impl Call {
    /// One that waits, of which nothing more is known.
    pub fn new(app: AppId, tool: String, arguments: String) -> Self {
        Self {
            app,
            tool,
            title: None,
            description: None,
            writes: true,
            wire: None,
            arguments,
            preview: None,
            unshown: None,
            omitted: Vec::new(),
            state: State::Pending,
            refusal: None,
            outcome: None,
            result: None,
        }
    }
}
