//! What owners send to the kernel and get back.

use candid::{CandidType, Principal};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{
    AppId, Digest,
    identity::{Bearer, Scopes},
    time::Millis,
};

#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct MintRequest {
    pub name: String,
    /// `read` and `write` if absent.
    pub scopes: Option<Scopes>,
    /// Every app, now and later, if absent.
    pub apps: Option<Vec<AppId>>,
    pub expires_at_ms: Option<Millis>,
    /// In cycles.
    pub daily_budget: Option<u64>,
    /// Binds the token to this signer. Such a token has no bearer.
    pub principal: Option<Principal>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Minted {
    pub token: TokenInfo,
    /// Shown this once. The kernel keeps only its hash.
    pub bearer: Option<Bearer>,
    pub warning: Option<String>,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct TokenInfo {
    pub id: u64,
    pub name: String,
    pub scopes: Scopes,
    pub apps: Option<Vec<AppId>>,
    pub principal: Option<Principal>,
    pub created_at_ms: Millis,
    pub expires_at_ms: Option<Millis>,
    pub daily_budget: u64,
    pub spent_today: u64,
}

/// Absent settings stay as they are.
#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct Configuration {
    pub proxy: Option<Principal>,
    /// The web origins whose pages may call the proxy.
    pub allowed_origins: Option<Vec<String>>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct InstallRequest {
    pub app: AppId,
    /// Wasm, gzipped or not.
    pub module: ByteBuf,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct AppInfo {
    pub id: AppId,
    pub canister: Principal,
    pub module_sha256: Digest,
    /// Identifies the descriptors behind `tools` and `withheld`. An approval names it.
    pub tools_digest: Digest,
    pub tools: u64,
    pub withheld: Vec<Withheld>,
    pub grants: Vec<Grant>,
    /// In cycles, as are the next two. The kernel reads them from the platform, not from the app.
    pub daily_cap: u64,
    pub spent_today: u64,
    pub balance: u128,
    pub frozen: bool,
}

/// A tool that an app offers and the kernel does not route.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Withheld {
    pub tool: String,
    pub reason: String,
    /// An owner's approval would admit it. Otherwise the app has to change.
    pub awaits_owner: bool,
}

/// Leave for an app to call one tool of another.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Grant {
    pub app: AppId,
    pub tool: String,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Status {
    pub version: String,
    pub balance: u128,
    /// Below its reserve the kernel installs and funds nothing, and serves owners first.
    pub below_reserve: bool,
    pub proxy: Option<Principal>,
    /// Absent when the proxy does not answer.
    pub proxy_balance: Option<u128>,
    pub allowed_origins: Vec<String>,
    pub owners: u64,
    pub tokens: u64,
    pub audit_entries: u64,
    pub apps: Vec<AppInfo>,
}
