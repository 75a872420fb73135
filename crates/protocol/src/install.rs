//! Installing packages: upload, review, confirm.

use candid::{CandidType, Principal};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{AppId, Digest, Version, http::Response, limits::MIB, time::Millis, word::words};

/// Every chunk of an upload but the last has this size.
pub const CHUNK_BYTES: usize = MIB;

/// Announces an archive, which then follows in chunks.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Offer {
    pub sha256: Digest,
    pub size: u64,
    pub origin: Origin,
}

/// Where an archive comes from. The kernel verifies a remote origin's proof for itself.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub enum Origin {
    #[serde(rename = "file")]
    File,
    /// Bundled with the `neutron` command.
    #[serde(rename = "provisioned")]
    Provisioned,
    #[serde(rename = "repository")]
    Repository(SetupProof),
    #[serde(rename = "update_source")]
    UpdateSource(ReleaseProof),
}

/// A setup link, and the manifest that its repository certified within the last five minutes.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct SetupProof {
    pub repository: Principal,
    pub manifest_id: String,
    pub manifest_digest: Digest,
    pub manifest: ByteBuf,
    pub certificate: ByteBuf,
    pub witness: ByteBuf,
}

/// What the app's update source answered for its release, within the last five minutes.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct ReleaseProof {
    pub app: AppId,
    pub response: Response,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Chunk {
    pub sha256: Digest,
    pub index: u32,
    pub content: ByteBuf,
}

/// What an owner reads before confirming.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Review {
    pub app: AppId,
    pub name: String,
    pub description: Option<String>,
    pub version: Version,
    pub sha256: Digest,
    pub provenance: Provenance,
    /// The capability plan as canonical JSON, and its digest.
    pub plan: String,
    pub fingerprint: Digest,
    /// All that the app may do, in plain words.
    pub allows: Vec<String>,
    /// The same sentences, under headings.
    pub sections: Vec<Section>,
    pub replaces: Option<Replaced>,
}

/// A part of a plan. Those that matter most come first.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Section {
    pub title: String,
    /// Its sentences are shown only on request.
    pub is_folded: bool,
    pub sentences: Vec<String>,
}

/// The installed release, and how the reviewed one differs from it.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Replaced {
    pub version: Version,
    pub provenance: Provenance,
    /// The two plans compared, as JSON.
    pub comparison: String,
    /// The sentences of `allows` that are new, and those that no longer hold.
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// An owner's yes to one [`Review`].
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Confirmation {
    pub app: AppId,
    pub sha256: Digest,
    pub fingerprint: Digest,
}

impl Review {
    pub fn confirmation(&self) -> Confirmation {
        Confirmation { app: self.app.clone(), sha256: self.sha256, fingerprint: self.fingerprint }
    }
}

words! {
    #[derive(Default)]
    pub enum ProvenanceKind else Manual {
        Repository = "repository",
        UpdateSource = "update_source",
        #[default]
        Manual = "manual",
        Provisioned = "provisioned",
    }
}

/// Where an installed release came from. Each kind has its own members, and lacks the others'.
#[derive(CandidType, Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct Provenance {
    pub kind: ProvenanceKind,
    pub package_digest: Digest,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<Principal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest_digest: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_canister: Option<Principal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release_digest: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acquisition: Option<String>,
}

impl Provenance {
    pub fn new(kind: ProvenanceKind, package_digest: Digest) -> Self {
        Self { kind, package_digest, ..Self::default() }
    }

    /// The canister that the package was fetched from.
    pub fn remote(&self) -> Option<Principal> {
        self.repository.or(self.source_canister)
    }
}
