//! Credentials for outside services, which the kernel holds for an app.

use std::fmt;

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{
    AppId,
    broker::{Kind, Usage},
    time::Millis,
};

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
    /// Where an owner finds a key. It may be empty.
    pub key_url: String,
    /// Where a key is sent. Absent if an owner gives each account a URL.
    pub origins: Option<Vec<String>>,
    /// Whether signing in takes a client that the owner has registered there.
    pub needs_client: Option<bool>,
    /// Whether it names a harmless request, by which a key can be tried.
    pub can_try: Option<bool>,
}

/// An app's account at a provider. Each provider that a manifest names has one with no name, connected or not.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Connection {
    pub app: AppId,
    pub installation: u64,
    pub provider: Provider,
    pub account: Option<String>,
    /// How many named accounts the app may have there.
    pub most_accounts: Option<u32>,
    /// Of the URL that an owner gave. The rest of that may be a secret.
    pub origin: Option<String>,
    /// The kinds that name it.
    pub uses: Vec<Kind>,
    /// When the key, and the secret that signs webhooks, were stored.
    pub key_at_ms: Option<Millis>,
    pub webhook_secret_at_ms: Option<Millis>,
    /// Whether the provider took the key, the last time that it said. Absent while it is untried.
    pub key_accepted: Option<bool>,
    pub webhook_urls: Vec<String>,
    /// When its URL or its key was last given.
    pub since_ms: Option<Millis>,
    /// Whether the key came from signing in.
    pub is_signed_in: Option<bool>,
    pub usage: Option<Usage>,
}

/// What is absent stays as it is.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct NewCredential {
    pub app: AppId,
    pub provider: String,
    pub account: Option<String>,
    /// Only when the account is made, and only at a provider with no origins.
    pub url: Option<Secret>,
    /// With such a URL: the header that takes the key, if it is no bearer.
    pub header: Option<String>,
    pub key: Option<Secret>,
    pub webhook_secret: Option<Secret>,
}

impl NewCredential {
    /// One that changes nothing yet.
    pub fn of(app: AppId, provider: &str) -> Self {
        let (account, url, header, key, webhook_secret) = Default::default();
        Self { app, provider: provider.into(), account, url, header, key, webhook_secret }
    }
}

/// An OAuth client that an owner has registered at a provider.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Client {
    pub id: String,
    pub secret: Option<Secret>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct FlowRequest {
    pub app: AppId,
    pub provider: String,
    pub account: Option<String>,
    /// `/connections/callback.html` on the shell's own origin.
    pub callback_base: String,
    /// Without one, the account's last is used, or the kernel registers.
    pub client: Option<Client>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Flow {
    pub flow_id: String,
    pub provider: String,
    pub authorization_url: String,
    pub expires_at_ms: Millis,
}
