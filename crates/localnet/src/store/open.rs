//! Opening a state directory, and what becomes of a journal that is not whole.

use std::fs::{self, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::journal::{Flaw, Journal, Replay};
use super::lock::DirectoryLock;
use super::{Key, Store, decode};
use crate::StartError;
use crate::node::wall_time;
use crate::replica::State;

const JOURNAL: &str = "journal";

impl Store {
    pub fn open(dir: &Path) -> Result<Self, StartError> {
        let (lock, path) = (claim(dir)?, dir.join(JOURNAL));
        let replay = Replay::of(&path).map_err(unusable(dir))?;
        if let Some(flaw) = replay.flaw {
            let (at, whole_until) = (replay.intact_bytes, whole_until(&replay));
            if flaw == Flaw::Damaged || whole_until.is_none() {
                return Err(StartError::Damaged { journal: path, at, whole_until });
            }
            eprintln!(
                "localnet: {} ends in an unfinished write, which is dropped. After a crash, \
                 nothing that was answered is lost. If it is a copy, the copy was cut short.",
                path.display()
            );
        }
        Ok(Self { journal: Journal::resume(path, replay).map_err(unusable(dir))?, _lock: lock })
    }
}

/// Takes the state back to the last moment before the damage in its journal, and so **loses what
/// was answered after that**. Gives the name under which it keeps the file, if that was damaged.
pub fn repair(dir: &Path) -> Result<Option<PathBuf>, StartError> {
    let (_lock, path) = (claim(dir)?, dir.join(JOURNAL));
    let replay = Replay::of(&path).map_err(unusable(dir))?;
    if replay.flaw.is_none() {
        return Ok(None);
    }
    if whole_until(&replay).is_none() {
        let at = replay.intact_bytes;
        return Err(StartError::Damaged { journal: path, at, whole_until: None });
    }
    let kept = path.with_extension(format!("damaged-{}", wall_time()));
    fs::copy(&path, &kept).and_then(|_| Journal::resume(path, replay)).map_err(unusable(dir))?;
    Ok(Some(kept))
}

/// The state holds whatever secrets canisters do, so nobody else may look inside.
fn claim(dir: &Path) -> Result<DirectoryLock, StartError> {
    let private = |()| fs::set_permissions(dir, Permissions::from_mode(0o700));
    fs::create_dir_all(dir).and_then(private).map_err(unusable(dir))?;
    DirectoryLock::take(dir).map_err(|error| match error {
        TryLockError::WouldBlock => StartError::DirectoryInUse(dir.to_owned()),
        TryLockError::Error(reason) => unusable(dir)(reason),
    })
}

/// A rewrite spreads one moment over many batches, which are of no use unless both ends are there.
fn whole_until(Replay { entries, .. }: &Replay<Key>) -> Option<u64> {
    let state = entries.get(&Key::MasterKeys).and(entries.get(&Key::State))?;
    decode(state).ok().map(|state: State| state.time)
}

fn unusable(dir: &Path) -> impl FnOnce(io::Error) -> StartError {
    |reason| StartError::State { dir: dir.to_owned(), reason }
}
