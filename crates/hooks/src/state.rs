//! The folders that the hooks read and write.

use std::{
    env,
    fs::{self, DirBuilder},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// Holds the profiles of `neutron connect`, and the marks beside them.
pub fn profiles() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("neutron/agents"))
}

/// Holds the permits and the ledger.
pub fn folder() -> Result<PathBuf> {
    let usual = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("neutron"));
    let named = env::var_os("NEUTRON_STATE_DIR").filter(|path| !path.is_empty());
    named
        .map(PathBuf::from)
        .or_else(usual)
        .context("there is no home folder: set NEUTRON_STATE_DIR")
}

pub fn create(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// A parallel hook may have been quicker.
pub fn remove(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
