//! What the kernel tells the proxy, so that it can turn strangers away before consensus.

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{Digest, time::Millis};

/// Replaces the last one whole. Requests between two canisters keep their order.
#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct Screen {
    pub passes: Vec<Pass>,
    pub allowed_origins: Vec<String>,
    /// OAuth's codes and refresh tokens. Absent from a kernel that has no sign-in, as is the next.
    pub redeemable: Option<Vec<Pass>>,
    pub addresses: Option<Addresses>,
}

#[derive(CandidType, Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct Addresses {
    /// Where clients reach the proxy. Each is an issuer of its own.
    pub origins: Vec<String>,
    pub shell_url: String,
    /// The host of its custom domain.
    pub domain: Option<String>,
}

/// A live bearer, by its hash. The kernel takes only bearers, so a pass confers nothing.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Pass {
    pub digest: Digest,
    pub expires_at_ms: Option<Millis>,
    /// Set while the token's daily budget is spent.
    pub paused_until_ms: Option<Millis>,
}
