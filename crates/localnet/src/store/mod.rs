//! The state directory: a replica as entries of a [`Journal`], and a lock.

mod edit;
mod journal;
mod lock;
mod open;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use candid::Principal;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use self::journal::{Change, Journal};
use self::lock::DirectoryLock;
pub use self::open::repair;
use crate::encoding::Hash;
use crate::replica::{Canister, History, Replica, RequestId, Snapshot, SnapshotId, State};
use crate::wasm::{self, Memory};

/// Journals depend on the order of the variants, and each entry loads after the one it belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Key {
    State,
    Request(RequestId),
    Canister(Principal, Part),
    Snapshot(SnapshotId),
    SnapshotPart(SnapshotId, Part),
    Outcalls,
    MasterKeys,
    SnapshotUpload(SnapshotId),
    Ledger,
}

/// The large pieces of a canister or a snapshot, each written only when it changes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Part {
    Module,
    Chunk(Hash),
    HeapPage(u64),
    StablePage(u64),
}

const FIRST_PRINCIPAL: Principal = Principal::from_slice(&[]);
const FIRST_PART: Key = Key::Canister(FIRST_PRINCIPAL, Part::Module);
const FIRST_SNAPSHOT_ID: SnapshotId = SnapshotId { owner: FIRST_PRINCIPAL, serial: 0 };
const FIRST_SNAPSHOT: Key = Key::Snapshot(FIRST_SNAPSHOT_ID);
const FIRST_SNAPSHOT_PART: Key = Key::SnapshotPart(FIRST_SNAPSHOT_ID, Part::Module);

pub struct Store {
    journal: Journal<Key>,
    _lock: DirectoryLock,
}

impl Store {
    /// `None` if nothing has been saved yet.
    pub fn load(&self, module_cache: Option<&Path>) -> io::Result<Option<(State, History)>> {
        let Some(state) = self.journal.entries().get(&Key::State) else { return Ok(None) };
        let mut state: State = decode(state)?;
        let mut history = History::default();
        for (key, value) in self.journal.entries() {
            match *key {
                Key::State => {}
                Key::Outcalls => state.outcalls = decode(value)?,
                Key::MasterKeys => state.master_keys = decode(value)?,
                Key::Ledger => state.ledger = decode(value)?,
                Key::Request(id) => history.insert(id, decode(value)?),
                Key::Canister(id, part) => {
                    restore(canister(&mut state, id)?, part, value.clone(), module_cache)?;
                }
                Key::Snapshot(id) => {
                    let snapshot = decode(value)?;
                    canister(&mut state, id.owner)?.snapshots.insert(id, snapshot);
                }
                Key::SnapshotPart(id, part) => {
                    restore_snapshot(snapshot(&mut state, id)?, part, value.clone());
                }
                Key::SnapshotUpload(id) => snapshot(&mut state, id)?.upload = Some(decode(value)?),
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
        let State { outcalls, master_keys, ledger, .. } = &replica.state;
        for (key, value) in [
            (Key::Outcalls, encode(outcalls)?),
            (Key::MasterKeys, encode(master_keys)?),
            (Key::Ledger, encode(ledger)?),
        ] {
            if self.journal.entries().get(&key) != Some(&value) {
                changes.push((key, Some(value)));
            }
        }
        changes.extend(self.changed_parts(&replica.state));
        changes.extend(self.changed_snapshots(&replica.state)?);
        self.journal.commit(changes)
    }

    /// Parts are never modified while shared, so one that is the same allocation is unchanged.
    fn changed_parts(&self, state: &State) -> Vec<Change<Key>> {
        let mut current = BTreeMap::new();
        for Canister { id, code, chunks, memory, snapshots, .. } in state.canisters.values() {
            let own = parts(code.as_ref().map(|code| &code.source), chunks, memory);
            current.extend(own.map(|(part, bytes)| (Key::Canister(*id, part), bytes)));
            for (id, Snapshot { module, chunks, memory, .. }) in snapshots {
                let kept = parts(Some(module), chunks, memory);
                current.extend(kept.map(|(part, bytes)| (Key::SnapshotPart(*id, part), bytes)));
            }
        }
        let (entries, mut changes) = (self.journal.entries(), Vec::new());
        let saved = entries.range(FIRST_PART..FIRST_SNAPSHOT);
        for (key, saved) in saved.chain(entries.range(FIRST_SNAPSHOT_PART..Key::Outcalls)) {
            match current.remove(key) {
                Some(part) if Arc::ptr_eq(part, saved) => {}
                part => changes.push((*key, part.cloned())),
            }
        }
        changes.extend(current.into_iter().map(|(key, part)| (key, Some(part.clone()))));
        changes
    }

    /// Only a snapshot's parts change, so the rest is written when it appears and removed when it is gone.
    fn changed_snapshots(&self, state: &State) -> io::Result<Vec<Change<Key>>> {
        let mut current: BTreeMap<_, _> =
            state.canisters.values().flat_map(|canister| &canister.snapshots).collect();
        let mut changes = Vec::new();
        for (key, _) in self.journal.entries().range(FIRST_SNAPSHOT..) {
            let Key::Snapshot(id) = *key else { break };
            if current.remove(&id).is_none() {
                changes.extend([(*key, None), (Key::SnapshotUpload(id), None)]);
            }
        }
        for (&id, snapshot) in current {
            changes.push((Key::Snapshot(id), Some(encode(snapshot)?)));
            let upload = snapshot.upload.as_ref().map(encode).transpose()?;
            changes.push((Key::SnapshotUpload(id), upload));
        }
        Ok(changes)
    }
}

fn encode(value: &impl Serialize) -> io::Result<Arc<[u8]>> {
    postcard::to_allocvec(value).map(Arc::from).map_err(io::Error::other)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    postcard::from_bytes(bytes).map_err(io::Error::other)
}

fn parts<'a>(
    module: Option<&'a Arc<[u8]>>,
    chunks: &'a BTreeMap<Hash, Arc<[u8]>>,
    memory: &'a Memory,
) -> impl Iterator<Item = (Part, &'a Arc<[u8]>)> {
    (module.into_iter().map(|module| (Part::Module, module)))
        .chain(chunks.iter().map(|(hash, chunk)| (Part::Chunk(*hash), chunk)))
        .chain(memory.heap.iter().map(|(index, page)| (Part::HeapPage(index), page)))
        .chain(memory.stable.iter().map(|(index, page)| (Part::StablePage(index), page)))
}

fn canister(state: &mut State, id: Principal) -> io::Result<&mut Canister> {
    state.canisters.get_mut(&id).ok_or_else(|| orphan(id))
}

fn snapshot(state: &mut State, id: SnapshotId) -> io::Result<&mut Snapshot> {
    canister(state, id.owner)?.snapshots.get_mut(&id).ok_or_else(|| orphan(id.owner))
}

fn orphan(id: Principal) -> io::Error {
    io::Error::other(format!("canister {id} is only partly there"))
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

fn restore_snapshot(snapshot: &mut Snapshot, part: Part, bytes: Arc<[u8]>) {
    match part {
        Part::Module => snapshot.module = bytes,
        Part::Chunk(hash) => drop(snapshot.chunks.insert(hash, bytes)),
        Part::HeapPage(index) => snapshot.memory.heap.insert(index, bytes),
        Part::StablePage(index) => snapshot.memory.stable.insert(index, bytes),
    }
}
