//! A durable map: an append-only file of checksummed batches, rewritten when mostly stale.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};
use serde_bytes::Bytes;

use crate::encoding::sha256;
use crate::limits::MIB;

const MAGIC: &[u8] = b"localnet journal 1\n";
/// A batch starts with its length, the complement of its length, and its SHA-256.
const HEADER_BYTES: usize = 8 + 8 + 32;
/// How far beyond twice its live content the file may grow.
const SLACK_BYTES: u64 = 32 * MIB as u64;
const ENTRIES_PER_REWRITTEN_BATCH: usize = 256;

/// A new value for a key, or its removal.
pub type Change<K> = (K, Option<Arc<[u8]>>);

pub struct Journal<K> {
    path: PathBuf,
    file: File,
    /// The values are shared with their owners, so this copy is nearly free.
    entries: BTreeMap<K, Arc<[u8]>>,
    live_bytes: u64,
}

impl<K: Ord + Copy + Serialize + DeserializeOwned> Journal<K> {
    /// Replays the file, and cuts off a last batch that a crash left unfinished.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        if !path.exists() {
            rewrite::<K>(&path, &BTreeMap::new())?;
        }
        let file = File::options().read(true).append(true).open(&path)?;
        let mut reader = BufReader::new(file.try_clone()?);
        if read_up_to(&mut reader, MAGIC.len() as u64)? != MAGIC {
            return Err(io::Error::other("its journal has a format that this version cannot read"));
        }
        let mut journal = Self { path, file, entries: BTreeMap::new(), live_bytes: 0 };
        let mut intact = MAGIC.len() as u64;
        while let Some(batch) = read_batch(&mut reader)? {
            let changes: Vec<(K, Option<&Bytes>)> =
                postcard::from_bytes(&batch).map_err(io::Error::other)?;
            journal.apply(
                changes.into_iter().map(|(key, value)| (key, value.map(|it| it[..].into()))),
            );
            intact = reader.stream_position()?;
        }
        // Each batch is synced before the next begins, so a crash can tear only the last one. After
        // a power cut, some file systems show the unwritten end as zeros.
        if reader.bytes().any(|byte| !matches!(byte, Ok(0))) {
            return Err(io::Error::other(format!("its journal is damaged at byte {intact}")));
        }
        journal.file.set_len(intact)?;
        Ok(journal)
    }

    pub fn entries(&self) -> &BTreeMap<K, Arc<[u8]>> {
        &self.entries
    }

    /// Makes all of the changes durable, or none.
    pub fn commit(&mut self, changes: Vec<Change<K>>) -> io::Result<()> {
        write_batch(&mut self.file, changes.iter().map(|(key, value)| (key, value.as_ref())))?;
        self.file.sync_data()?;
        self.apply(changes);
        if self.file.metadata()?.len() > 2 * self.live_bytes + SLACK_BYTES {
            self.file = rewrite(&self.path, &self.entries)?;
        }
        Ok(())
    }

    fn apply(&mut self, changes: impl IntoIterator<Item = Change<K>>) {
        let weight = |value: &Arc<[u8]>| (size_of::<K>() + value.len()) as u64;
        for (key, value) in changes {
            self.live_bytes += value.as_ref().map_or(0, weight);
            let old = match value {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
            self.live_bytes -= old.as_ref().map_or(0, weight);
        }
    }
}

/// Replaces the file in one step, and returns it ready for appending.
fn rewrite<K: Serialize>(path: &Path, entries: &BTreeMap<K, Arc<[u8]>>) -> io::Result<File> {
    let partial = path.with_extension("partial");
    let mut file = File::create(&partial)?;
    file.write_all(MAGIC)?;
    for batch in Vec::from_iter(entries).chunks(ENTRIES_PER_REWRITTEN_BATCH) {
        write_batch(&mut file, batch.iter().map(|(key, value)| (*key, Some(*value))))?;
    }
    file.sync_all()?;
    fs::rename(partial, path)?;
    path.parent().map_or(Ok(()), |directory| File::open(directory)?.sync_all())?;
    Ok(file)
}

fn write_batch<'a, K: Serialize + 'a>(
    file: &mut File,
    changes: impl Iterator<Item = (&'a K, Option<&'a Arc<[u8]>>)>,
) -> io::Result<()> {
    let changes: Vec<_> =
        changes.map(|(key, value)| (key, value.map(|it| Bytes::new(it)))).collect();
    let batch = postcard::to_allocvec(&changes).map_err(io::Error::other)?;
    let length = batch.len() as u64;
    file.write_all(
        &[&length.to_le_bytes()[..], &(!length).to_le_bytes(), &sha256(&batch)].concat(),
    )?;
    file.write_all(&batch)
}

/// `None` at the end of the file, or at a batch that is cut short or fails its checksum.
fn read_batch(reader: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let header = read_up_to(reader, HEADER_BYTES as u64)?;
    let [length, complement, checksum @ ..] = header.as_chunks().0 else { return Ok(None) };
    let length = u64::from_le_bytes(*length);
    // A damaged length could otherwise swallow the rest of the file and pass for a torn tail.
    if length != !u64::from_le_bytes(*complement) {
        return Ok(None);
    }
    let batch = read_up_to(reader, length)?;
    Ok((sha256(&batch) == checksum.as_flattened()).then_some(batch))
}

fn read_up_to(reader: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
