//! How large an archive may be.

use neutron_protocol::{Code, Refusal};

use crate::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub archive_bytes: u64,
    pub files: u64,
    pub path_bytes: u64,
    /// One file, unpacked.
    pub file_bytes: u64,
    /// All files, unpacked.
    pub unpacked_bytes: u64,
}

impl Limits {
    /// For a package from a repository or an update source.
    pub const REMOTE: Self = Self {
        archive_bytes: 32 << 20,
        files: 4_096,
        path_bytes: 512,
        file_bytes: 16 << 20,
        unpacked_bytes: 64 << 20,
    };

    /// For a file that the owner supplies.
    pub const LOCAL: Self = Self {
        archive_bytes: 128 << 20,
        files: 16_384,
        path_bytes: 4_096,
        file_bytes: 64 << 20,
        unpacked_bytes: 256 << 20,
    };

    pub fn check_archive_size(self, bytes: u64) -> Result<(), Refusal> {
        within(bytes, self.archive_bytes, || {
            format!("the archive has {bytes} bytes: leave files out or make them smaller")
        })
    }

    pub(crate) fn check_file_count(self, files: u64) -> Result<(), Refusal> {
        within(files, self.files, || {
            format!("the archive has {files} files: bundle some or leave them out")
        })
    }

    /// Checks a file that unpacks to `bytes`, and brings the archive's sum to `total`.
    pub(crate) fn check_file(self, path: &str, bytes: u64, total: u64) -> Result<(), Refusal> {
        within(path.len() as u64, self.path_bytes, || {
            format!("the path {} has {} bytes: shorten it", quoted(path), path.len())
        })?;
        within(bytes, self.file_bytes, || {
            format!("{} unpacks to {bytes} bytes: make it smaller", quoted(path))
        })?;
        within(total, self.unpacked_bytes, || {
            format!("the files unpack to at least {total} bytes: leave some out")
        })
    }
}

pub(crate) fn within(found: u64, most: u64, say: impl FnOnce() -> String) -> Result<(), Refusal> {
    if found <= most {
        return Ok(());
    }
    Err(Code::SizeLimit.because(format!("{} (the limit is {most})", say())))
}
