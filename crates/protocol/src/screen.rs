//! What the kernel tells the proxy, so that it can turn strangers away before consensus.

use candid::CandidType;
use serde::Deserialize;

use crate::{Digest, time::Millis};

/// Replaces the last one whole. Requests between two canisters keep their order.
#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct Screen {
    pub passes: Vec<Pass>,
    pub allowed_origins: Vec<String>,
}

/// A live bearer, by its hash. The kernel takes only bearers, so a pass confers nothing.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Pass {
    pub digest: Digest,
    pub expires_at_ms: Option<Millis>,
    /// Set while the token's daily budget is spent.
    pub paused_until_ms: Option<Millis>,
}
