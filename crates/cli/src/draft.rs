//! A private folder that gets its name only once it is whole.

use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use neutron_author::files::is_free;
use tempfile::TempDir;

const PREFIX: &str = ".unfinished-backup";

pub struct Draft {
    name: PathBuf,
    folder: TempDir,
    _lock: File,
}

impl Draft {
    pub fn new(name: PathBuf) -> Result<Self> {
        ensure!(is_free(&name), "{} is in use: name a new folder", name.display());
        let created = create(path::absolute(&name)?.parent().unwrap_or(Path::new("/")));
        let (folder, _lock) =
            created.with_context(|| format!("cannot create {}", name.display()))?;
        Ok(Self { name, folder, _lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn finish(self) -> Result<PathBuf> {
        let renamed = fs::rename(&self.folder, path::absolute(&self.name)?);
        renamed.with_context(|| format!("cannot create {}", self.name.display()))?;
        Ok(self.name)
    }
}

/// A draft is locked while it is in use. Those of commands that were killed hold data, and go.
fn create(parent: &Path) -> io::Result<(TempDir, File)> {
    fs::create_dir_all(parent)?;
    for entry in fs::read_dir(parent)?.flatten() {
        let is_draft = entry.file_name().to_string_lossy().starts_with(PREFIX);
        if is_draft && File::open(entry.path()).is_ok_and(|it| it.try_lock().is_ok()) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    let private = Permissions::from_mode(0o700);
    let draft = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
    let lock = File::open(&draft)?;
    lock.lock().map(|()| (draft, lock))
}
