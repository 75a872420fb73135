//! The list of a repository's setup manifests. It is for providers: installing never reads it.

use serde::Serialize;

use super::{
    DOCUMENT_BYTES, INDEX_MANIFESTS, ManifestId, SETUP_PACKAGES, SetupManifest,
    json::{self, Member, Object},
    parse_digest,
};
use crate::{Code, Digest, Refusal, limits::JSON_INTEGER};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Index {
    /// In ascending order of id.
    pub manifests: Vec<Summary>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Summary {
    pub id: ManifestId,
    pub revision: u64,
    pub name: String,
    pub digest: Digest,
    pub package_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl Index {
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        let manifests = json::read("index", bytes, DOCUMENT_BYTES, |index| {
            index.required("manifests")?.objects(0..=INDEX_MANIFESTS, Summary::read)
        })?;
        if !manifests.is_sorted_by(|earlier, later| earlier.id < later.id) {
            return Err(Code::InvalidSchema
                .because("the index must list each manifest once, in ascending order of id"));
        }
        Ok(Self { manifests })
    }

    pub fn write(&self) -> String {
        json::write(self)
    }
}

impl Summary {
    /// Sums up a manifest whose bytes hash to `digest`.
    pub fn of(manifest: SetupManifest, digest: Digest) -> Self {
        let SetupManifest { id, revision, name, packages, description } = manifest;
        Self { id, revision, name, digest, package_count: packages.len() as u64, description }
    }

    fn read(summary: &mut Object) -> Result<Self, Refusal> {
        Ok(Self {
            id: summary.required("id")?.parse(str::parse)?,
            revision: summary.required("revision")?.integer(0..=JSON_INTEGER)?,
            name: summary.required("name")?.name()?,
            digest: summary.required("digest")?.parse(parse_digest)?,
            package_count: summary.required("package_count")?.integer(1..=SETUP_PACKAGES as u64)?,
            description: summary.optional("description", Member::description)?,
        })
    }
}
