//! A durable map: an append-only file of checksummed batches, rewritten when mostly stale.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::edit::Edit;
use crate::encoding::sha256;
use crate::limits::MIB;

const MAGIC: &[u8] = b"localnet journal 2\n";
const EARLIER_MAGIC: &[u8] = b"localnet journal 1\n";
/// A batch starts with its length, the complement of its length, and its SHA-256.
const HEADER_BYTES: usize = 8 + 8 + 32;
/// How far beyond twice its live content the file may grow.
const SLACK_BYTES: u64 = 32 * MIB as u64;
const ENTRIES_PER_REWRITTEN_BATCH: usize = 256;

/// A new value for a key, or its removal.
pub type Change<K> = (K, Option<Arc<[u8]>>);
pub type Entries<K> = BTreeMap<K, Arc<[u8]>>;

/// What a file holds, as far as it can be read.
pub struct Replay<K> {
    pub entries: Entries<K>,
    pub intact_bytes: u64,
    pub flaw: Option<Flaw>,
    is_current: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    /// It ends as a crash leaves it: within a batch, or in zeros that the disk never filled.
    Torn,
    Damaged,
}

impl<K: Ord + DeserializeOwned> Replay<K> {
    /// Changes nothing. A file that does not exist is empty.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut this =
            Self { entries: Entries::new(), intact_bytes: 0, flaw: None, is_current: false };
        if !path.try_exists()? {
            return Ok(this);
        }
        let mut reader = BufReader::new(File::open(path)?);
        match &read_up_to(&mut reader, MAGIC.len() as u64)?[..] {
            MAGIC => this.is_current = true,
            EARLIER_MAGIC => {}
            [name @ .., b'3'..=b'9', b'\n'] if MAGIC.starts_with(name) => {
                return Err(io::Error::other("a later version wrote its journal: use that one"));
            }
            _ => return Ok(Self { flaw: Some(Flaw::Damaged), ..this }),
        }
        let flaw = loop {
            this.intact_bytes = reader.stream_position()?;
            let batch = match read_batch(&mut reader)? {
                Ok(batch) => batch,
                Err(flaw) => break flaw,
            };
            let edits: Vec<(K, Edit)> = postcard::from_bytes(&batch).map_err(io::Error::other)?;
            for (key, edit) in edits {
                let value = edit.apply(this.entries.remove(&key));
                this.entries.extend(value.map(|value| (key, value)));
            }
        };
        if reader.stream_position()? > this.intact_bytes {
            reader.seek(SeekFrom::Start(this.intact_bytes))?;
            let is_blank = reader.bytes().all(|byte| matches!(byte, Ok(0)));
            this.flaw = Some(if is_blank { Flaw::Torn } else { flaw });
        }
        Ok(this)
    }
}

pub struct Journal<K> {
    path: PathBuf,
    file: File,
    /// The values are shared with their owners, so this copy is nearly free.
    entries: Entries<K>,
    live_bytes: u64,
}

impl<K: Ord + Copy + Serialize> Journal<K> {
    /// Goes on from what was replayed, and drops whatever follows it in the file.
    pub fn resume(path: PathBuf, replay: Replay<K>) -> io::Result<Self> {
        let Replay { entries, flaw, is_current, .. } = replay;
        let file = match is_current && flaw.is_none() {
            true => File::options().append(true).open(&path)?,
            false => rewrite(&path, &entries)?,
        };
        let live_bytes = entries.values().map(weight::<K>).sum();
        Ok(Self { path, file, entries, live_bytes })
    }

    pub fn entries(&self) -> &Entries<K> {
        &self.entries
    }

    /// Makes all of the changes durable, or none. A key may appear once.
    pub fn commit(&mut self, changes: Vec<Change<K>>) -> io::Result<()> {
        let edits = changes.iter().map(|(key, new)| {
            (*key, Edit::between(self.entries.get(key).map(|old| &**old), new.as_deref()))
        });
        write_batch(&mut self.file, edits)?;
        self.file.sync_data()?;
        for (key, value) in changes {
            self.live_bytes += value.as_ref().map_or(0, weight::<K>);
            let old = match value {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
            self.live_bytes -= old.as_ref().map_or(0, weight::<K>);
        }
        if self.file.metadata()?.len() > 2 * self.live_bytes + SLACK_BYTES {
            self.file = rewrite(&self.path, &self.entries)?;
        }
        Ok(())
    }
}

fn weight<K>(value: &Arc<[u8]>) -> u64 {
    (size_of::<K>() + value.len()) as u64
}

/// Replaces the file in one step, and returns it ready for appending. The first key goes last, so
/// whoever finds it has found all the others.
fn rewrite<K: Serialize>(path: &Path, entries: &Entries<K>) -> io::Result<File> {
    let partial = path.with_extension("partial");
    let mut file =
        File::options().write(true).create(true).truncate(true).mode(0o600).open(&partial)?;
    file.write_all(MAGIC)?;
    for batch in Vec::from_iter(entries).rchunks(ENTRIES_PER_REWRITTEN_BATCH) {
        let edits = batch.iter().map(|(key, value)| (key, Edit::between(None, Some(value))));
        write_batch(&mut file, edits)?;
    }
    file.sync_all()?;
    fs::rename(partial, path)?;
    path.parent().map_or(Ok(()), |directory| File::open(directory)?.sync_all())?;
    Ok(file)
}

fn write_batch<'a>(
    file: &mut File,
    edits: impl Iterator<Item = (impl Serialize, Edit<'a>)>,
) -> io::Result<()> {
    let batch = postcard::to_allocvec(&Vec::from_iter(edits)).map_err(io::Error::other)?;
    let length = batch.len() as u64;
    file.write_all(
        &[&length.to_le_bytes()[..], &(!length).to_le_bytes(), &sha256(&batch)].concat(),
    )?;
    file.write_all(&batch)
}

/// The end of the file is a torn batch of no bytes.
fn read_batch(reader: &mut impl Read) -> io::Result<Result<Vec<u8>, Flaw>> {
    let header = read_up_to(reader, HEADER_BYTES as u64)?;
    let [length, complement, checksum @ ..] = header.as_chunks().0 else {
        return Ok(Err(Flaw::Torn));
    };
    let length = u64::from_le_bytes(*length);
    // A damaged length could otherwise swallow the rest of the file and pass for a torn tail.
    if length != !u64::from_le_bytes(*complement) {
        return Ok(Err(Flaw::Damaged));
    }
    let batch = read_up_to(reader, length)?;
    Ok(if (batch.len() as u64) < length {
        Err(Flaw::Torn)
    } else if sha256(&batch) != checksum.as_flattened() {
        Err(Flaw::Damaged)
    } else {
        Ok(batch)
    })
}

fn read_up_to(reader: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
