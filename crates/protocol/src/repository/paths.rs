//! Where a repository keeps each resource, and the ids that those paths are made of.

use std::str::FromStr;

use crate::{AppId, Code, Digest, Refusal, word::travels_as_text};

pub const INFO_PATH: &str = "/repo/v1/info.json";
pub const INDEX_PATH: &str = "/repo/v1/manifests.json";

pub fn manifest_path(id: &ManifestId) -> String {
    format!("/repo/v1/manifests/{id}.json")
}

pub fn release_path(app: &AppId) -> String {
    format!("/repo/v1/releases/{app}.json")
}

pub fn package_path(sha256: &Digest) -> String {
    format!("/repo/v1/packages/{sha256}.neutron")
}

/// A setup manifest's name within its repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ManifestId(String);

impl FromStr for ManifestId {
    type Err = Refusal;

    fn from_str(id: &str) -> Result<Self, Refusal> {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
        if matches!(id.len(), 1..=64) && id.bytes().all(is_allowed) && !id.starts_with(['_', '-']) {
            return Ok(Self(id.to_owned()));
        }
        Err(Code::InvalidManifestId.because(
            "write a manifest id as 1 to 64 small letters, digits, `_` and `-`, with a letter or \
             digit first",
        ))
    }
}

travels_as_text!(ManifestId(String));

pub fn parse_digest(text: &str) -> Result<Digest, Refusal> {
    text.parse().map_err(|rule| Code::InvalidDigest.because(format!("{rule}: copy it again")))
}

/// An id that a repository may publish: an app's, or `kernel`.
pub fn parse_package_id(text: &str) -> Result<AppId, Refusal> {
    let id: AppId = text.parse().map_err(|rule| Code::InvalidSchema.because(rule))?;
    if id.is_reserved() && id.as_str() != "kernel" {
        return Err(Code::InvalidSchema.because(format!("`{id}` is reserved: choose another id")));
    }
    Ok(id)
}
