//! Between the kernel and an app. Both of an app's exports take a [`Dispatch`] and give an [`Answer`].

use candid::CandidType;
use serde::Deserialize;

use crate::{Digest, Refusal, identity::Caller};

/// Reads go to the query export in batches; a write goes to the update export alone. A dispatch
/// with no calls is discovery.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Dispatch {
    /// The digest of the descriptors against which the kernel gated these calls.
    pub digest: Digest,
    pub calls: Vec<Invocation>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Invocation {
    pub caller: Caller,
    pub tool: String,
    /// A JSON object.
    pub arguments: String,
    pub idempotency_key: Option<String>,
    /// Only for a tool that is marked as having a preview.
    pub preview: Option<Previewing>,
}

#[derive(CandidType, Clone, Copy, Debug, Deserialize)]
pub enum Previewing {
    /// To the query export: give the preview's lines as the result, and do nothing.
    #[serde(rename = "show")]
    Show,
    /// Act only if the preview still has this digest, which a person approved.
    #[serde(rename = "expect")]
    Expect(Digest),
}

#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct Answer {
    /// One for each call, or none at all if the digest was stale and so nothing ran.
    pub results: Vec<Result<Output, Refusal>>,
    /// A JSON array, present when it no longer has the dispatch's digest.
    pub descriptors: Option<String>,
    /// The app's Candid service, for a dispatch whose digest is all zeros. Packing asks for it.
    pub interface: Option<String>,
    /// What the calls took. A caller with a budget pays for them, and the app's cap does not.
    pub instructions: Option<u64>,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Output {
    pub json: String,
    /// The write had been made before under this idempotency key, and was not made again.
    pub replayed: bool,
}
