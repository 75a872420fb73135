//! Credentials for outside services, which the kernel holds for an app.

use std::fmt;

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{AppId, broker::Kind, time::Millis};

/// A provider's key or signing secret. It prints as a placeholder.
#[derive(CandidType, Clone, Deserialize, PartialEq, Eq, Serialize)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("…")
    }
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Provider {
    pub id: String,
    pub name: String,
    pub description: String,
    /// Present if an owner can connect by signing in there. A key can always be pasted.
    pub authorization_origin: Option<String>,
    /// Where an owner finds a key.
    pub key_url: String,
}

/// A provider that an app's manifest names, connected or not.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Connection {
    pub app: AppId,
    pub installation: u64,
    pub provider: Provider,
    /// The kinds that name it.
    pub uses: Vec<Kind>,
    /// When the key, and the secret that signs webhooks, were stored.
    pub key_at_ms: Option<Millis>,
    pub webhook_secret_at_ms: Option<Millis>,
    /// Whether the provider took the key, the last time that it said. Absent while it is untried.
    pub key_accepted: Option<bool>,
    pub webhook_urls: Vec<String>,
}

/// What is absent stays as it is.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct NewCredential {
    pub app: AppId,
    pub provider: String,
    pub key: Option<Secret>,
    pub webhook_secret: Option<Secret>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct FlowRequest {
    pub app: AppId,
    pub provider: String,
    /// `/connections/callback.html` on the shell's own origin.
    pub callback_base: String,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Flow {
    pub flow_id: String,
    pub provider: String,
    pub authorization_url: String,
    pub expires_at_ms: Millis,
}
