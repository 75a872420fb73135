//! A setup manifest: a named group of packages, each pinned by its digest.

use serde::Serialize;

use super::{
    DOCUMENT_BYTES, Link, ManifestId, PACKAGE_BYTES, SETUP_BYTES, SETUP_PACKAGES,
    json::{self, Member, Object},
    parse_digest, parse_package_id,
};
use crate::{AppId, Code, Digest, Refusal, Version, limits::JSON_INTEGER};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SetupManifest {
    pub id: ManifestId,
    pub revision: u64,
    pub name: String,
    pub packages: Vec<ListedPackage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ListedPackage {
    pub id: AppId,
    pub version: Version,
    pub sha256: Digest,
    pub size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publisher: Option<Publisher>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Publisher {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub website: Option<String>,
}

impl SetupManifest {
    /// The manifest that `link` names. Other bytes are refused unread.
    pub fn pinned_by(link: &Link, bytes: &[u8]) -> Result<Self, Refusal> {
        if Digest::of(bytes) != link.digest {
            return Err(Code::HashMismatch.because(format!(
                "the setup manifest `{}` is not the one that the link names: ask for a new link",
                link.manifest
            )));
        }
        let manifest = Self::parse(bytes)?;
        if manifest.id != link.manifest {
            return Err(Code::InvalidManifestId.because(format!(
                "the link names `{}`, and its setup manifest is `{}`: ask for a new link",
                link.manifest, manifest.id
            )));
        }
        Ok(manifest)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        let manifest = json::read("setup manifest", bytes, DOCUMENT_BYTES, Self::read)?;
        manifest.check_packages()?;
        Ok(manifest)
    }

    pub fn write(&self) -> String {
        json::write(self)
    }

    fn read(setup: &mut Object) -> Result<Self, Refusal> {
        Ok(Self {
            id: setup.required("id")?.parse(str::parse)?,
            revision: setup.required("revision")?.integer(0..=JSON_INTEGER)?,
            name: setup.required("name")?.name()?,
            packages: setup
                .required("packages")?
                .objects(1..=SETUP_PACKAGES, ListedPackage::read)?,
            description: setup.optional("description", Member::description)?,
        })
    }

    fn check_packages(&self) -> Result<(), Refusal> {
        for (at, ListedPackage { id, sha256, .. }) in self.packages.iter().enumerate() {
            let earlier = &self.packages[..at];
            let fault = if id.is_reserved() {
                "is not an app"
            } else if earlier.iter().any(|other| other.id == *id || other.sha256 == *sha256) {
                "repeats an earlier package's id or digest"
            } else {
                continue;
            };
            return Err(Code::InvalidSchema
                .because(format!("in the setup manifest, `{id}` {fault}: remove it")));
        }
        let total: u64 = self.packages.iter().map(|package| package.size).sum();
        if total > SETUP_BYTES {
            return Err(Code::SizeLimit.because(format!(
                "the setup's packages have {total} bytes, and the limit is {SETUP_BYTES}: split it"
            )));
        }
        Ok(())
    }
}

impl ListedPackage {
    fn read(package: &mut Object) -> Result<Self, Refusal> {
        Ok(Self {
            id: package.required("id")?.parse(parse_package_id)?,
            version: package.required("version")?.version()?,
            sha256: package.required("sha256")?.parse(parse_digest)?,
            size: package.required("size")?.integer(1..=PACKAGE_BYTES)?,
            publisher: package.optional("publisher", |member| member.object(Publisher::read))?,
            source: package.optional("source", Member::link)?,
        })
    }
}

impl Publisher {
    fn read(publisher: &mut Object) -> Result<Self, Refusal> {
        Ok(Self {
            name: publisher.required("name")?.name()?,
            website: publisher.optional("website", Member::link)?,
        })
    }
}
