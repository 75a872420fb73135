//! The chain of entries in stable memory. Appending costs the same however long it is.
//!
//! Two logs take turns. When one is full, the other is emptied and written next. Meanwhile each new
//! entry offers the archive one from the lap before.

use ic_stable_structures::{Memory as _, StableCell, StableLog, writer::Writer};
use neutron_protocol::{
    Digest,
    audit::{Entry, Event, Head},
    time::Millis,
};

use super::archive::Archive;
use crate::base::{Memories, Memory, Region};

type Log = StableLog<Vec<u8>, Memory, Memory>;

const REGIONS: [(Region, Region); 2] = [
    (Region::AuditEvenIndex, Region::AuditEvenData),
    (Region::AuditOddIndex, Region::AuditOddData),
];

pub struct Journal {
    per_log: u64,
    /// Each log's index and data.
    memories: [(Memory, Memory); 2],
    logs: [Log; 2],
    /// How many logs have been filled.
    laps: StableCell<u64, Memory>,
    /// For each row, the number of the entry that completes it. An aid to readers, not evidence.
    links: Memory,
    head: Head,
    pub archive: Archive,
}

impl Journal {
    pub fn open(memory: &Memories, per_log: u64) -> Self {
        let memories = REGIONS.map(|(index, data)| (memory.open(index), memory.open(data)));
        let logs = memories.clone().map(|(index, data)| Log::init(index, data));
        let laps = StableCell::init(memory.open(Region::AuditLaps), 0_u64);
        let (lap, links) = (*laps.get(), memory.open(Region::AuditLinks));
        let current = &logs[lap as usize % 2];
        let head = Head {
            first: lap.saturating_sub(1) * per_log,
            next: lap * per_log + current.len(),
            digest: current.last().map(Digest::of).unwrap_or_default(),
        };
        Self {
            per_log,
            memories,
            logs,
            laps,
            links,
            head,
            archive: Archive::open(memory, 2 * per_log),
        }
    }

    pub fn head(&self) -> Head {
        self.head
    }

    pub fn append(&mut self, at_ms: Millis, event: Event) -> u64 {
        let seq = self.head.next;
        let lap = seq / self.per_log;
        let archive = (lap > *self.laps.get()).then(|| self.archive.hashes().all);
        if archive.is_some() {
            let (index, data) = self.memories[lap as usize % 2].clone();
            self.logs[lap as usize % 2] = Log::new(index, data);
            self.laps.set(lap);
            self.head.first = (lap - 1) * self.per_log;
        }
        if let Some(older) = seq.checked_sub(self.per_log).and_then(|older| self.bytes(older)) {
            self.archive.offer(older);
        }
        if let Some(row) = event.completes().filter(|row| *row >= self.head.first) {
            let offset = self.link_offset(row);
            Writer::new(&mut self.links, offset).write(&seq.to_le_bytes()).expect("memory is full");
        }
        let entry = Entry { seq, previous: self.head.digest, at_ms, event, archive };
        let bytes = serde_json::to_vec(&entry).expect("an entry is JSON");
        self.logs[lap as usize % 2].append(&bytes).expect("memory is full");
        (self.head.next, self.head.digest) = (seq + 1, Digest::of(bytes));
        seq
    }

    pub fn bytes(&self, seq: u64) -> Option<Vec<u8>> {
        if !(self.head.first..self.head.next).contains(&seq) {
            return None;
        }
        self.logs[(seq / self.per_log) as usize % 2].get(seq % self.per_log)
    }

    fn entry(&self, seq: u64) -> Option<Entry> {
        serde_json::from_slice(&self.bytes(seq)?).ok()
    }

    /// The entries before `end`, newest first, and on into the archive.
    pub fn before(&self, end: u64) -> impl Iterator<Item = Entry> {
        let Head { first, next, .. } = self.head;
        let recent = (first..end.min(next)).rev().filter_map(|seq| self.bytes(seq));
        let archived = self.archive.range(0..end.min(first)).rev().map(|(_, bytes)| bytes);
        recent.chain(archived).filter_map(|bytes| serde_json::from_slice(&bytes).ok())
    }

    /// The entry that closed `row` or counted its repeats.
    pub fn completion(&self, row: u64) -> Option<Entry> {
        if row < self.head.first {
            return self.archive.completion(row);
        }
        let (offset, mut link) = (self.link_offset(row), [0; 8]);
        if offset < self.links.size() * 65_536 {
            self.links.read(offset, &mut link);
        }
        // A link left from an earlier lap points backwards.
        self.entry(Some(u64::from_le_bytes(link)).filter(|link| *link > row)?)
    }

    fn link_offset(&self, row: u64) -> u64 {
        row % (2 * self.per_log) * 8
    }
}

#[cfg(test)]
mod tests {
    use neutron_protocol::audit::{Ending, PROVIDER_CALL, Tampered, Verifier, folded};
    use neutron_protocol::stored::memory_manager;
    use serde_json::json;

    use super::*;

    /// Within one test, always on the same memory.
    fn open(per_log: u64) -> Journal {
        thread_local!(static MEMORY: Memories = Memories(memory_manager()));
        MEMORY.with(|memory| Journal::open(memory, per_log))
    }

    fn filled(entries: u64) -> Journal {
        let mut journal = open(4);
        for seq in 0..entries {
            // Each odd entry completes the one before it.
            let row = if seq % 2 == 1 { seq - 1 } else { 0 };
            assert_eq!(journal.append(seq, Event::Repeated { row, count: seq }), seq);
        }
        journal
    }

    /// Checks the archive too.
    fn verify(journal: &Journal, change: impl Fn(u64, String) -> String) -> Result<(), Tampered> {
        let mut verifier = Verifier::new(journal.head());
        while let Some(seq) = verifier.wanted() {
            let text = String::from_utf8(journal.bytes(seq).unwrap()).unwrap();
            verifier.accept(change(seq, text).as_bytes())?;
        }
        let archived = journal.archive.range(0..journal.head.first);
        let fold = |so_far, (seq, bytes)| {
            folded(so_far, change(seq, String::from_utf8(bytes).unwrap()).as_bytes())
        };
        let is_whole = archived.fold(journal.archive.hashes().dropped, fold) == verifier.archive();
        is_whole.then_some(()).ok_or(Tampered(0))
    }

    fn call(journal: &mut Journal, actor_kind: &str, action: &str) -> u64 {
        let subject = json!({"actor_kind": actor_kind, "actor_id": "1", "actor_name": "a",
            "action": action, "target": "t", "arguments_bytes": 0});
        let subject = serde_json::from_value(subject).unwrap();
        let row = journal.append(0, Event::Opened { subject, ending: None });
        journal.append(0, Event::Closed { row, ending: Ending::OK, trail: Default::default() });
        row
    }

    #[test]
    fn no_number_of_a_tokens_calls_pushes_out_an_act_a_decision_or_a_letter() {
        let (mut journal, mut lasting) = (open(5), Vec::new());
        for (who, action) in
            [("owner", "token.mint"), ("token", "approval.approve"), ("app", PROVIDER_CALL)]
        {
            lasting.push(call(&mut journal, who, action));
            for _ in 0..101 {
                call(&mut journal, "token", "tool.call");
                assert_eq!(verify(&journal, |_, text| text), Ok(()));
            }
        }
        let journal = open(5);
        let archived = Vec::from_iter(journal.before(journal.head.first).map(|entry| entry.seq));
        assert_eq!(archived, Vec::from_iter(lasting.iter().rev().flat_map(|row| [row + 1, *row])));
        assert!(lasting.iter().all(|row| journal.completion(*row).unwrap().seq == row + 1));
        let forged = |_, text: String| text.replace("token.mint", "token.list");
        assert_eq!(verify(&journal, forged), Err(Tampered(0)));
    }

    #[test]
    fn a_full_archive_drops_its_oldest_and_still_verifies() {
        let mut journal = open(5);
        for _ in 0..50 {
            call(&mut journal, "owner", "tool.call");
            assert_eq!(verify(&journal, |_, text| text), Ok(()));
        }
        assert_eq!(journal.archive.range(0..u64::MAX).count(), 10);
    }

    #[test]
    fn old_entries_go_and_the_rest_still_verify_after_reopening() {
        let head = filled(13).head();
        let journal = open(4);
        assert_eq!(journal.head(), head);
        assert_eq!((head.first, head.next), (8, 13));
        assert!(journal.bytes(7).is_none() && journal.bytes(13).is_none());
        assert_eq!(verify(&journal, |_, text| text), Ok(()));
    }

    #[test]
    fn a_link_from_an_earlier_lap_completes_nothing() {
        let journal = filled(13);
        assert_eq!(journal.completion(10).unwrap().seq, 11);
        assert!(journal.completion(12).is_none());
    }

    #[test]
    fn a_change_to_any_entry_is_found_and_named() {
        let journal = filled(7);
        for changed in 0..7 {
            let change = |seq, text: String| match seq == changed {
                true => text.replace("\"count\":", "\"count\":9"),
                false => text,
            };
            assert_eq!(verify(&journal, change), Err(Tampered(changed)));
        }
    }
}
