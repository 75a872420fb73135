//! What calls have changed, and taking that back. An app keeps its own history, and the kernel joins them.

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{
    AppId,
    call::{Credential, Unavailable},
    identity::actor_key,
    time::Millis,
};

/// Which calls are meant. What is absent does not narrow them.
#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct Filter {
    /// As an [`Entry`] has it. The kernel gives an app a person's number too, as in
    /// [`Caller::actor`](crate::identity::Caller::actor).
    pub actor: Option<String>,
    pub app: Option<AppId>,
    pub since_ms: Option<Millis>,
    /// Of the audit log.
    pub row: Option<u64>,
    /// Only what lies before this position: the `next` of the page before.
    pub before: Option<u64>,
}

impl Filter {
    pub fn admits_actor(&self, actor: &str) -> bool {
        self.actor.as_ref().is_none_or(|wanted| actor_key(wanted) == actor_key(actor))
    }

    pub fn passes(&self, entry: &Entry) -> bool {
        self.admits_actor(&entry.actor)
            && self.since_ms.is_none_or(|since| entry.at_ms >= since)
            && self.row.is_none_or(|row| row == entry.row)
            && self.before.is_none_or(|before| entry.position < before)
    }
}

/// Positions are this much finer than milliseconds, so those of different apps can be compared.
pub const POSITIONS_IN_A_MS: u64 = 1000;
pub const ENTRIES_IN_A_PAGE: usize = 30;

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct ActivityRequest {
    pub credential: Option<Credential>,
    pub filter: Filter,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct UndoRequest {
    /// It names a row, or an actor and a time.
    pub filter: Filter,
    /// Only says what would go back.
    pub is_trial: bool,
}

/// Newest first. After an undo, an entry with no obstacle has gone back, or in a trial would.
#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct Activity {
    pub entries: Vec<Entry>,
    pub next: Option<u64>,
    pub unavailable: Vec<Unavailable>,
}

/// One call, or one run.
#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct Entry {
    pub position: u64,
    pub row: u64,
    pub at_ms: Millis,
    pub actor: String,
    pub apps: Vec<AppId>,
    pub tools: Vec<String>,
    /// Such as: Deleted the note “Milk”.
    pub summary: String,
    /// The first few.
    pub changes: Vec<Change>,
    pub more_changes: u64,
    pub is_undone: bool,
    /// Why it cannot go back. Without a trial, only what is known at a glance.
    pub obstacle: Option<String>,
    /// The later calls that would have to go back first.
    pub in_the_way: Vec<LaterCall>,
    /// What stays though the rest goes back.
    pub remarks: Vec<String>,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct LaterCall {
    pub row: u64,
    pub actor: String,
    pub summary: String,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Change {
    pub summary: String,
    pub fields: Vec<Field>,
}

/// A long value is cut to the place where the two differ.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Field {
    /// A path such as `steps.1.subject`. One that ends in `_ms` is a time.
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Whether they may also differ in what is left out. A filter that names the row gets more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
}

/// Without a table, it asks which there are.
#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct ExportRequest {
    pub table: Option<String>,
    pub cursor: Option<String>,
}

#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct ExportPage {
    /// Each name, with the JSON Schema of its records.
    pub tables: Vec<(String, String)>,
    /// JSON Lines.
    pub records: String,
    pub next: Option<String>,
}

impl Entry {
    pub fn bytes(&self) -> usize {
        serde_json::to_vec(self).map_or(0, |json| json.len())
    }

    /// Takes in an earlier part of the same run.
    pub fn join(&mut self, mut other: Self) {
        self.summary = format!("{} {}", self.summary, other.summary);
        self.apps.append(&mut other.apps);
        self.tools.append(&mut other.tools);
        self.changes.append(&mut other.changes);
        self.more_changes += other.more_changes;
        self.is_undone &= other.is_undone;
        self.obstacle = self.obstacle.take().and(other.obstacle);
    }
}
