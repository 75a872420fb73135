//! The audit log: writing rows, and certifying the head after each entry.

mod archive;
mod journal;
mod refusals;
mod rows;
pub mod trail;

use std::{cell::RefCell, collections::BTreeSet};

use ic_stable_structures::StableBTreeSet;
use neutron_protocol::{
    Code, Digest, Refusal,
    audit::{ArchivePage, CertifiedHead, Ending, Event, Head, Outcome, Subject},
    identity::Bearer,
    text::one_line,
};
use serde_bytes::ByteBuf;

use self::journal::Journal;
pub use self::rows::rows;
use crate::{
    identity::Identity,
    memory::{Memory, Region},
    now, site,
};

/// The log always keeps this many entries, and at most twice as many. A call takes two.
const ENTRIES_KEPT: u64 = 1 << 21;
const ENTRIES_PER_PAGE: u64 = 2000;
const PAGE_BYTES: usize = 1_500_000;

thread_local! {
    static JOURNAL: RefCell<Journal> = RefCell::new(Journal::open(ENTRIES_KEPT));
    /// Rows without a closing entry.
    static OPEN: RefCell<StableBTreeSet<u64, Memory>> =
        RefCell::new(StableBTreeSet::init(Region::AuditOpenRows.open()));
    /// The open rows that something is still working on. A trap or an upgrade abandons a row.
    static RUNNING: RefCell<BTreeSet<u64>> = RefCell::default();
}

pub fn subject(identity: &Identity, action: &str, target: &str, arguments: &[u8]) -> Subject {
    // A target can be whatever a caller typed, a pasted bearer included.
    let target = match target.split_once(Bearer::PREFIX) {
        Some((before, _)) => format!("{before}{}…", Bearer::PREFIX),
        None => target.to_owned(),
    };
    Subject {
        actor_kind: identity.caller.kind,
        actor_id: identity.caller.id.clone(),
        actor_name: identity.caller.name.clone(),
        via: identity.via,
        action: action.to_owned(),
        app: None,
        target: one_line(&target, 160),
        arguments_bytes: arguments.len() as u64,
        arguments_sha256: Some(Digest::of(arguments)),
    }
}

/// A row whose outcome is yet to come. Dropped unclosed, it reads as `unknown`.
pub struct OpenRow(u64);

pub fn open(subject: Subject) -> OpenRow {
    let row = append(Event::Opened { subject, ending: None });
    OPEN.with_borrow_mut(|open| open.insert(row));
    RUNNING.with_borrow_mut(|running| running.insert(row));
    OpenRow(row)
}

impl OpenRow {
    pub fn id(&self) -> u64 {
        self.0
    }

    pub fn close(self, ending: Ending) {
        close(self.0, ending);
    }
}

impl Drop for OpenRow {
    /// A cleanup callback may not certify, so [`settle`] writes the closing entry later.
    fn drop(&mut self) {
        RUNNING.with_borrow_mut(|running| running.remove(&self.0));
    }
}

fn close(row: u64, ending: Ending) {
    append(Event::Closed { row, ending, trail: trail::take(row) });
    OPEN.with_borrow_mut(|open| open.remove(&row));
}

fn is_running(row: u64) -> bool {
    RUNNING.with_borrow(|running| running.contains(&row))
}

/// Records a refusal, and hands it back.
pub fn refuse(subject: Subject, refusal: Refusal) -> Refusal {
    refusals::record(subject, refusal.code, |subject| {
        let ending = Ending { outcome: Outcome::Refused, code: Some(refusal.code) };
        append(Event::Opened { subject, ending: Some(ending) })
    });
    refusal
}

/// Writes into the chain what only the side tables know: abandoned rows, and repeated refusals.
pub fn settle() {
    let open: Vec<u64> = OPEN.with_borrow(|open| open.iter().collect());
    for row in open.into_iter().filter(|row| !is_running(*row)) {
        close(row, Ending::UNKNOWN);
    }
    for (row, count) in refusals::take_counts() {
        append(Event::Repeated { row, count });
    }
    site::certify();
}

fn append(event: Event) -> u64 {
    let seq = JOURNAL.with_borrow_mut(|journal| journal.append(now(), event));
    site::certify();
    seq
}

pub fn head() -> Head {
    JOURNAL.with_borrow(Journal::head)
}

pub fn certified_head() -> Result<CertifiedHead, Refusal> {
    let certificate = ic_cdk::api::data_certificate()
        .ok_or_else(|| Code::Refused.because("only a query has a certificate: call this as one"))?;
    let witness = neutron_certified::audit::witness(&head().to_leaf(), site::root_hash()).into();
    Ok(CertifiedHead { head: head(), certificate: certificate.into(), witness })
}

/// A page of entries, as the bytes that were hashed.
pub fn entries(from: u64) -> Vec<ByteBuf> {
    JOURNAL.with_borrow(|journal| {
        let page = from..from.saturating_add(ENTRIES_PER_PAGE);
        let mut bytes = 0;
        let entries = page.map_while(|seq| journal.bytes(seq)).take_while(|entry| {
            bytes += entry.len();
            bytes <= PAGE_BYTES
        });
        entries.map(ByteBuf::from).collect()
    })
}

/// A page of the archive's entries from `from` on, and before `end`.
pub fn archive(from: u64, end: u64) -> ArchivePage {
    JOURNAL.with_borrow(|Journal { archive, .. }| {
        let mut page = ArchivePage { dropped: archive.hashes().dropped, ..ArchivePage::default() };
        let mut bytes = 0;
        for (seq, entry) in archive.range(from..end.max(from)) {
            bytes += entry.len();
            if bytes > PAGE_BYTES {
                page.next = Some(seq);
                break;
            }
            page.entries.push(entry.into());
        }
        page
    })
}
