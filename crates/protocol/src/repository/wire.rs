//! A repository's Candid types.

use candid::{CandidType, Nat};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use crate::Digest;

/// Asks `repo_info` or `repo_manifests` for a chunk, counted from 0.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct IndexRequest {
    pub index: Nat,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct ManifestRequest {
    pub id: String,
    pub index: Nat,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct PackageRequest {
    pub sha256: String,
    pub index: Nat,
}

/// One chunk with the proof of the whole resource's digest, or the proof that there is none.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Reply {
    pub certificate: ByteBuf,
    pub witness: ByteBuf,
    pub asset: Option<Asset>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Asset {
    pub content: ByteBuf,
    /// How many chunks the resource has. This is not certified.
    pub chunks: Nat,
}

/// Begins publishing an archive, which then follows in chunks.
#[derive(CandidType, Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub struct Announcement {
    pub sha256: Digest,
    pub size: u64,
}
