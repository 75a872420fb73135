//! The audit log: writing rows, and certifying the head after each entry.

mod archive;
mod journal;
mod refusals;
mod rows;
mod trail;

use std::{cell::RefCell, collections::BTreeSet, rc::Rc};

use neutron_protocol::{
    Code, Refusal,
    audit::{ArchivePage, CertifiedHead, Ending, Event, Head, Outcome, Subject},
};
use serde_bytes::ByteBuf;

pub use self::trail::Place;
use self::{journal::Journal, refusals::Streaks, trail::Trails};
use crate::{
    Result,
    base::{Base, Region, Roots, Set},
};

/// The log always keeps this many entries, and at most twice as many. A call takes two.
const ENTRIES_KEPT: u64 = 1 << 21;
const ENTRIES_PER_PAGE: u64 = 2000;
const PAGE_BYTES: usize = 1_500_000;

pub struct Audit {
    base: Rc<Base>,
    journal: RefCell<Journal>,
    /// Rows without a closing entry.
    open: Set<u64>,
    /// The open rows that something is still working on. A trap or an upgrade abandons a row.
    running: RefCell<BTreeSet<u64>>,
    streaks: Streaks,
    pub trails: Trails,
}

/// A row whose outcome is yet to come. Dropped unclosed, it reads as `unknown`.
pub struct OpenRow<'a> {
    audit: &'a Audit,
    pub id: u64,
}

impl OpenRow<'_> {
    pub fn close(self, ending: Ending) {
        self.audit.close(self.id, ending);
    }
}

impl Drop for OpenRow<'_> {
    /// A cleanup callback may not certify, so [`Audit::settle`] writes the closing entry later.
    fn drop(&mut self) {
        self.audit.running.borrow_mut().remove(&self.id);
    }
}

impl Audit {
    pub fn new(base: &Rc<Base>) -> Self {
        Self {
            base: base.clone(),
            journal: Journal::open(&base.memory, ENTRIES_KEPT).into(),
            open: base.memory.set(Region::AuditOpenRows),
            running: RefCell::default(),
            streaks: Streaks(base.memory.table(Region::AuditRefusals)),
            trails: Trails(base.memory.table(Region::AuditTrails)),
        }
    }

    pub fn open(&self, subject: Subject) -> OpenRow<'_> {
        let id = self.append(Event::Opened { subject, ending: None });
        self.open.borrow_mut().insert(id);
        self.running.borrow_mut().insert(id);
        OpenRow { audit: self, id }
    }

    /// Records an act that is already done.
    pub fn record(&self, subject: Subject) {
        self.open(subject).close(Ending::OK);
    }

    /// Records a refusal, and hands it back.
    pub fn refuse(&self, subject: Subject, refusal: Refusal) -> Refusal {
        self.streaks.record(subject, refusal.code, |subject| {
            let ending = Ending { outcome: Outcome::Refused, code: Some(refusal.code) };
            self.append(Event::Opened { subject, ending: Some(ending) })
        });
        refusal
    }

    /// Writes into the chain what only the side tables know: abandoned rows, and repeated refusals.
    pub fn settle(&self) {
        let open: Vec<u64> = self.open.borrow().iter().collect();
        for row in open.into_iter().filter(|row| !self.is_running(*row)) {
            self.close(row, Ending::UNKNOWN);
        }
        for (row, count) in self.streaks.take_counts() {
            self.append(Event::Repeated { row, count });
        }
        self.certify();
    }

    pub fn head(&self) -> Head {
        self.journal.borrow().head()
    }

    pub fn certified_head(&self) -> Result<CertifiedHead> {
        let certificate = self.base.platform.certificate().ok_or_else(|| {
            Code::Refused.because("only a query has a certificate: call this as one")
        })?;
        let head = self.head();
        let witness = neutron_certified::audit::witness(&head.to_leaf(), self.base.roots().site);
        Ok(CertifiedHead { head, certificate: certificate.into(), witness: witness.into() })
    }

    /// A page of entries, as the bytes that were hashed.
    pub fn entries(&self, from: u64) -> Vec<ByteBuf> {
        let (journal, mut bytes) = (self.journal.borrow(), 0);
        let page = from..from.saturating_add(ENTRIES_PER_PAGE);
        let entries = page.map_while(|seq| journal.bytes(seq)).take_while(|entry| {
            bytes += entry.len();
            bytes <= PAGE_BYTES
        });
        entries.map(ByteBuf::from).collect()
    }

    /// A page of the archive's entries from `from` on, and before `end`.
    pub fn archive(&self, from: u64, end: u64) -> ArchivePage {
        let (archive, mut bytes) = (&self.journal.borrow().archive, 0);
        let mut page = ArchivePage { dropped: archive.hashes().dropped, ..ArchivePage::default() };
        for (seq, entry) in archive.range(from..end.max(from)) {
            bytes += entry.len();
            if bytes > PAGE_BYTES {
                page.next = Some(seq);
                break;
            }
            page.entries.push(entry.into());
        }
        page
    }

    fn close(&self, row: u64, ending: Ending) {
        self.append(Event::Closed { row, ending, trail: self.trails.take(row) });
        self.open.borrow_mut().remove(&row);
    }

    fn is_running(&self, row: u64) -> bool {
        self.running.borrow().contains(&row)
    }

    fn append(&self, event: Event) -> u64 {
        let seq = self.journal.borrow_mut().append(self.base.now(), event);
        self.certify();
        seq
    }

    fn certify(&self) {
        let audit = neutron_certified::audit::root_hash(&self.head().to_leaf());
        self.base.certify(Roots { audit, ..self.base.roots() });
    }
}
