//! Reading a manifest from a file, and showing its faults as a compiler would.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result};
use neutron_manifest::{Context, Fault, MOST_BYTES, Manifest};

use crate::files;

pub const FILE_NAME: &str = "neutron.json";

#[derive(Debug)]
pub struct Invalid {
    pub file: PathBuf,
    pub faults: Vec<Fault>,
}

pub fn read(file: &Path, context: Context) -> Result<Manifest> {
    let bytes = files::read_up_to(file, MOST_BYTES as u64)?;
    let manifest = Manifest::parse(&bytes, context)
        .map_err(|faults| Invalid { file: file.into(), faults: faults.into_iter().collect() })?;
    neutron_broker::provided::check(&manifest.plan())
        .with_context(|| format!("{} would be refused at install", file.display()))?;
    Ok(manifest)
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, count) = (self.file.display(), self.faults.len());
        write!(f, "{file} has {count} {}", if count == 1 { "fault" } else { "faults" })?;
        self.faults.iter().try_for_each(|Fault { line, column, message, fix, .. }| {
            write!(f, "\n\n{file}:{line}:{column}: {message}\n  fix: {fix}")
        })
    }
}

impl std::error::Error for Invalid {}
