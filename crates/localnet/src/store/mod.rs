//! The state directory: a replica as entries of a [`Journal`], and a lock.

mod journal;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::Arc;

use candid::Principal;
use serde::{Deserialize, Serialize};

use self::journal::Journal;
use crate::StartError;
use crate::encoding::Hash;
use crate::replica::{Canister, History, Replica, RequestId, State};
use crate::wasm;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Key {
    State,
    Request(RequestId),
    Canister(Principal, Part),
}

/// The large pieces of a canister, each written only when it changes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Part {
    Module,
    Chunk(Hash),
    HeapPage(u64),
    StablePage(u64),
}

pub struct Store {
    journal: Journal<Key>,
    /// The system releases it however the process ends.
    _lock: File,
}

impl Store {
    pub fn open(dir: &Path) -> Result<Self, StartError> {
        let unusable = |reason| StartError::State { dir: dir.to_owned(), reason };
        let lock = fs::create_dir_all(dir)
            .and_then(|()| File::create(dir.join("lock")))
            .map_err(unusable)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StartError::DirectoryInUse(dir.to_owned()),
            TryLockError::Error(reason) => unusable(reason),
        })?;
        Ok(Self { journal: Journal::open(dir.join("journal")).map_err(unusable)?, _lock: lock })
    }

    /// `None` if nothing has been saved yet.
    pub fn load(&self, module_cache: Option<&Path>) -> io::Result<Option<(State, History)>> {
        let Some(state) = self.journal.entries().get(&Key::State) else { return Ok(None) };
        let mut state: State = postcard::from_bytes(state).map_err(io::Error::other)?;
        let mut history = History::default();
        for (key, value) in self.journal.entries() {
            match *key {
                Key::State => {}
                Key::Request(id) => {
                    history.insert(id, postcard::from_bytes(value).map_err(io::Error::other)?)
                }
                Key::Canister(id, part) => {
                    let orphan = || io::Error::other(format!("canister {id} is only partly there"));
                    let canister = state.canisters.get_mut(&id).ok_or_else(orphan)?;
                    restore(canister, part, value.clone(), module_cache)?;
                }
            }
        }
        history.take_changed();
        Ok(Some((state, history)))
    }

    /// Writes what has changed since the last save, given the `requests` that have.
    pub fn save(&mut self, replica: &Replica, requests: BTreeSet<RequestId>) -> io::Result<()> {
        let mut changes = vec![(Key::State, Some(encode(&replica.state)?))];
        for id in requests {
            changes.push((Key::Request(id), replica.history.get(&id).map(encode).transpose()?));
        }

        // Parts are never modified while shared, so one that is the same allocation is unchanged.
        let mut current: BTreeMap<_, _> =
            replica.state.canisters.values().flat_map(parts).collect();
        let first_part = Key::Canister(Principal::management_canister(), Part::Module);
        for (key, saved) in self.journal.entries().range(first_part..) {
            match current.remove(key) {
                Some(part) if Arc::ptr_eq(part, saved) => {}
                part => changes.push((*key, part.cloned())),
            }
        }
        changes.extend(current.into_iter().map(|(key, part)| (key, Some(part.clone()))));
        self.journal.commit(changes)
    }
}

fn encode(value: &impl Serialize) -> io::Result<Arc<[u8]>> {
    postcard::to_allocvec(value).map(Arc::from).map_err(io::Error::other)
}

fn parts(canister: &Canister) -> impl Iterator<Item = (Key, &Arc<[u8]>)> {
    (canister.code.iter().map(|code| (Part::Module, &code.source)))
        .chain(canister.chunks.iter().map(|(hash, chunk)| (Part::Chunk(*hash), chunk)))
        .chain(canister.memory.heap.iter().map(|(index, page)| (Part::HeapPage(index), page)))
        .chain(canister.memory.stable.iter().map(|(index, page)| (Part::StablePage(index), page)))
        .map(|(part, bytes)| (Key::Canister(canister.id, part), bytes))
}

fn restore(
    canister: &mut Canister,
    part: Part,
    bytes: Arc<[u8]>,
    cache: Option<&Path>,
) -> io::Result<()> {
    match part {
        Part::Module => canister.code = Some(wasm::load(&bytes, cache).map_err(io::Error::other)?),
        Part::Chunk(hash) => drop(canister.chunks.insert(hash, bytes)),
        Part::HeapPage(index) => canister.memory.heap.insert(index, bytes),
        Part::StablePage(index) => canister.memory.stable.insert(index, bytes),
    }
    Ok(())
}
