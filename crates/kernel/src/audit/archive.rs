//! The entries that outlive the journal's laps, however much else is written.

use ic_stable_structures::{StableBTreeMap, StableCell};
use neutron_protocol::{
    Digest,
    audit::{Entry, Event, folded},
};
use serde::{Deserialize, Serialize};

use crate::base::{Memories, Memory, Region, Stored};

/// A row closes within a minute or at the hourly round, so not many entries lie between.
const SEARCHED_FOR_A_COMPLETION: usize = 1000;

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Hashes {
    /// Of every entry that was ever archived.
    pub all: Digest,
    pub dropped: Digest,
}

pub struct Archive {
    most: u64,
    entries: StableBTreeMap<u64, Vec<u8>, Memory>,
    hashes: StableCell<Stored<Hashes>, Memory>,
}

impl Archive {
    pub fn open(memory: &Memories, most: u64) -> Self {
        let entries = StableBTreeMap::init(memory.open(Region::AuditArchive));
        let hashes = StableCell::init(memory.open(Region::AuditArchiveHashes), Stored::default());
        Self { most, entries, hashes }
    }

    pub fn hashes(&self) -> Hashes {
        self.hashes.get().0
    }

    /// Keeps the entry if its row is a lasting one. They come in order.
    pub fn offer(&mut self, bytes: Vec<u8>) {
        let Ok(Entry { seq, event, .. }) = serde_json::from_slice(&bytes) else { return };
        let is_lasting = matches!(&event, Event::Opened { subject, .. } if subject.is_lasting())
            || event.completes().is_some_and(|row| self.entries.contains_key(&row));
        if is_lasting {
            let mut hashes = self.hashes();
            hashes.all = folded(hashes.all, &bytes);
            self.entries.insert(seq, bytes);
            if self.entries.len() > self.most
                && let Some((_, oldest)) = self.entries.pop_first()
            {
                hashes.dropped = folded(hashes.dropped, &oldest);
            }
            self.hashes.set(Stored(hashes));
        }
    }

    pub fn range(
        &self,
        numbers: std::ops::Range<u64>,
    ) -> impl DoubleEndedIterator<Item = (u64, Vec<u8>)> {
        self.entries.range(numbers).map(|entry| entry.into_pair())
    }

    pub fn completion(&self, row: u64) -> Option<Entry> {
        let later = self.range(row + 1..u64::MAX).take(SEARCHED_FOR_A_COMPLETION);
        let mut later = later.filter_map(|(_, bytes)| serde_json::from_slice::<Entry>(&bytes).ok());
        later.find(|entry| entry.event.completes() == Some(row))
    }
}
