//! Facts that outlive a rewind. The kernel reads them from an app's later data, and writes them to
//! the earlier data that takes its place. Only the app knows what they mean.

use candid::CandidType;
use serde::Deserialize;

use crate::{Refusal, limits::MIB, origin::Nonce, time::Millis};

pub const PAGE_BYTES: usize = MIB;

/// The second argument of a dispatch that has no calls. An app with no such facts ignores it.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub enum Step {
    /// To the query export. The earlier data is of `since_ms`, and knows what came before.
    #[serde(rename = "read")]
    Read { since_ms: Millis, cursor: Option<String> },
    /// To the update export, with the `facts` of each page in turn.
    #[serde(rename = "write")]
    Write(String),
    /// Last, and again while the answer has a `next`. Unless `is_whole`, some facts are missing.
    #[serde(rename = "finish")]
    Finish { is_whole: bool, cursor: Option<String> },
}

/// The second result of such a dispatch.
pub type Answer = Option<Result<Page, Refusal>>;

#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct Page {
    pub facts: String,
    /// Whether the earlier data would do harm without these.
    pub has_news: bool,
    pub next: Option<String>,
}

/// For a kernel that has woken from a backup, while its apps still hold their later data.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Collection {
    /// When the backup was taken, or earlier.
    pub since_ms: Millis,
    /// The apps that ran just before. Any other installation lacks the history since the backup.
    pub installations: Vec<Nonce>,
}
