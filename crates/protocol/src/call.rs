//! Listing and calling tools, and calling functions.

use candid::CandidType;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{AppId, Digest, descriptor::Descriptor, identity::Bearer};

/// The installation behind one of the shell's ports.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Frame {
    pub app: AppId,
    /// So that a frame of a replaced release is refused.
    pub release: u64,
    /// The person has let this one request reach another app.
    pub consented: bool,
}

/// Makes a call a token's or a frame's rather than the signer's.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub enum Credential {
    /// From the proxy, or from a person.
    #[serde(rename = "bearer")]
    Bearer(Bearer),
    /// From a person, to see what a token would get.
    #[serde(rename = "token_name")]
    TokenName(String),
    /// From a person.
    #[serde(rename = "frame")]
    Frame(Frame),
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq)]
pub enum Target {
    #[serde(rename = "tool")]
    Tool(String),
    #[serde(rename = "route")]
    Route { method: String, path: String },
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct CallRequest {
    pub credential: Option<Credential>,
    pub target: Target,
    /// A JSON object.
    pub arguments: String,
    pub idempotency_key: Option<String>,
    /// Calls without the `wire` scope, so that a person can be asked before it is used.
    pub withhold_wire: Option<bool>,
    /// From the proxy, which stops waiting at some time.
    pub patience: Option<crate::late::Patience>,
}

impl CallRequest {
    /// A call by whoever signs it.
    pub fn new(target: Target, arguments: String) -> Self {
        Self {
            credential: None,
            target,
            arguments,
            idempotency_key: None,
            withhold_wire: None,
            patience: None,
        }
    }
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct CallResult {
    pub json: String,
    /// The writes had been made before under this idempotency key, and were not made again.
    pub replayed: bool,
    /// What a procedure or script printed, if anything.
    pub printed: Option<String>,
    /// Of the audit log, by which a write is undone.
    pub row: Option<u64>,
}

impl CallResult {
    pub fn of(json: String) -> Self {
        Self { json, replayed: false, printed: None, row: None }
    }
}

#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct ToolsRequest {
    pub credential: Option<Credential>,
    /// Only the tools that belong in MCP's `tools/list`, without their results' schemas.
    pub listed_only: Option<bool>,
    /// Only this app's.
    pub app: Option<AppId>,
    /// Only the tools of these names, or else the first 200 that mention the most of these words.
    pub words: Option<String>,
    /// The versions of catalogs that the caller has kept. One of these comes back with no tools.
    pub known: Option<Vec<Digest>>,
}

/// The tools that a caller may use, in order of app and then of name.
#[derive(CandidType, Clone, Debug, Default, Deserialize)]
pub struct Catalog {
    pub tools: Vec<CatalogEntry>,
    pub unavailable: Vec<Unavailable>,
    /// Those that a token may only ask a person for.
    pub askable: Option<Vec<CatalogEntry>>,
    /// How many more match the query.
    pub left_out: Option<u64>,
    /// For a token. Two catalogs of one version are the same.
    pub version: Option<Digest>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct CatalogEntry {
    pub app: AppId,
    /// A [`Descriptor`] as JSON.
    pub descriptor: String,
}

impl CatalogEntry {
    pub fn new(app: AppId, descriptor: &Descriptor) -> Self {
        Self { app, descriptor: serde_json::to_string(descriptor).expect("a descriptor is JSON") }
    }

    pub fn read(&self) -> Option<(&AppId, Descriptor)> {
        Some((&self.app, serde_json::from_str(&self.descriptor).ok()?))
    }
}

impl Catalog {
    pub fn descriptors(&self) -> impl Iterator<Item = (&AppId, Descriptor)> {
        self.tools.iter().filter_map(CatalogEntry::read)
    }
}

/// An app whose tools are left out.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Unavailable {
    pub app: AppId,
    pub reason: String,
}

/// A call of a `func` in an app's manifest.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct FunctionCall {
    /// From a person, the app's id. From an app, its own alias for a dependency.
    pub app: String,
    pub function: String,
    /// Candid, as is the result.
    pub arguments: ByteBuf,
    /// From a person: the call is this frame's, and reaches only its own app.
    pub frame: Option<Frame>,
}

impl FunctionCall {
    /// A call by whoever signs it.
    pub fn new(app: impl ToString, function: &str, arguments: impl Into<Vec<u8>>) -> Self {
        let arguments = ByteBuf::from(arguments);
        Self { app: app.to_string(), function: function.into(), arguments, frame: None }
    }
}
