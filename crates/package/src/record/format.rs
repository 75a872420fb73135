//! The members of `legal/package-record.v1.json`. No others are allowed.

#![expect(dead_code, reason = "what people alone read is parsed only to check its shape")]

use std::collections::BTreeSet;

use neutron_protocol::{AppId, Digest, Version};
use serde::{Deserialize, de::IgnoredAny};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub format: u64,
    pub features: Option<[Feature; 1]>,
    pub package: Subject,
    pub license: License,
    pub source: Source,
    pub dependencies: Vec<Dependency>,
    pub notices: Vec<FileRef>,
    pub memory: Option<IgnoredAny>,
    build: Build,
}

#[derive(Deserialize)]
pub enum Feature {
    #[serde(rename = "archive-only-legal-v1")]
    ArchiveOnlyLegal,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileRef {
    pub path: String,
    pub sha256: Digest,
    pub bytes: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subject {
    pub id: AppId,
    pub version: Version,
    pub manifest: FileRef,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct License {
    id: String,
    pub texts: Vec<LicenseText>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LicenseText {
    id: String,
    path: String,
    sha256: Digest,
    bytes: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase", tag = "kind")]
pub enum Source {
    Embedded { revision: String, path: String, sha256: Digest, bytes: u64 },
    Https { revision: String, url: String, sha256: Digest, bytes: u64 },
    Status { status: Status },
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    NotProvided,
    NotRequired,
    Unknown,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dependency {
    pub alias: String,
    pub app: AppId,
    pub min_version: Version,
    pub functions: BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Build {
    /// Files within the source, which is never opened here.
    inputs: Vec<IgnoredAny>,
    commands: Vec<Command>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Command {
    purpose: String,
    cwd: String,
    argv: Vec<String>,
}

impl Record {
    /// Every file of the archive that the record vouches for.
    pub fn into_files(self) -> impl Iterator<Item = FileRef> {
        let texts = self.license.texts.into_iter();
        let texts = texts.map(|it| FileRef { path: it.path, sha256: it.sha256, bytes: it.bytes });
        let source = match self.source {
            Source::Embedded { path, sha256, bytes, .. } => Some(FileRef { path, sha256, bytes }),
            Source::Https { .. } | Source::Status { .. } => None,
        };
        texts.chain([self.package.manifest]).chain(source).chain(self.notices)
    }
}
