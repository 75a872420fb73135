//! An update source's pointer to the newest package of one app.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{PACKAGE_BYTES, RELEASE_BYTES, json, parse_digest, parse_package_id};
use crate::{AppId, Code, Digest, Refusal, Version};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Release {
    pub id: AppId,
    pub version: Version,
    pub sha256: Digest,
    pub size: u64,
}

/// How an update source stands to what is installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Update,
    /// The source has a lower version, which is never offered.
    Behind,
    UpToDate,
}

/// A derived reader refuses a repeated key, where a `Value` keeps the last.
#[derive(Deserialize)]
#[expect(dead_code, reason = "only whether it can be read matters")]
struct EachKeyOnce {
    protocol: IgnoredAny,
    id: IgnoredAny,
    version: IgnoredAny,
    sha256: IgnoredAny,
    size: IgnoredAny,
}

impl Release {
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        let release = json::read("release", bytes, RELEASE_BYTES, |release| {
            Ok(Self {
                id: release.required("id")?.parse(parse_package_id)?,
                version: release.required("version")?.version()?,
                sha256: release.required("sha256")?.parse(parse_digest)?,
                size: release.required("size")?.integer(1..=PACKAGE_BYTES)?,
            })
        })?;
        serde_json::from_slice::<EachKeyOnce>(json::without_byte_order_mark(bytes)).map_err(
            |fault| Code::InvalidSchema.because(format!("the release has a {fault}: keep one")),
        )?;
        Ok(release)
    }

    pub fn write(&self) -> String {
        json::write(self)
    }

    /// Compares this release with the installed one, and the digest recorded for its package.
    pub fn judge(
        &self,
        app: &AppId,
        installed: Version,
        recorded: Option<Digest>,
    ) -> Result<Finding, Refusal> {
        if self.id != *app {
            return Err(Code::InvalidResponse.because(format!(
                "asked for {app}, the source answered with {}: tell its publisher",
                self.id
            )));
        }
        match self.version.cmp(&installed) {
            Ordering::Greater => Ok(Finding::Update),
            Ordering::Less => Ok(Finding::Behind),
            Ordering::Equal if recorded == Some(self.sha256) => Ok(Finding::UpToDate),
            Ordering::Equal => Err(Code::HashMismatch.because(format!(
                "the source's {app} {installed} is not the package recorded for that version \
                 here: ask its publisher for a higher version"
            ))),
        }
    }
}
