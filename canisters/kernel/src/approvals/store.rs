//! Requests in stable memory. The bulky part of each lies apart, so that listing never reads it.

use std::cell::RefCell;

use neutron_protocol::{
    Code, Digest, Refusal,
    approval::{Approval, Party, State},
};
use serde::{Deserialize, Serialize};

use crate::{
    lock::Work,
    memory::{Region, Stored, Table},
    now, settings, site,
};

const MOST_KEPT: u64 = 256;
/// Of the decided requests that are no longer listed. A letter's takes about 3 KB.
const MOST_DECIDED_BYTES: u64 = 2 << 30;
const MOST_PENDING: usize = 128;
const MOST_PENDING_EACH: usize = 32;

#[derive(Deserialize, Serialize)]
pub struct Record {
    pub approval: Approval,
    /// The same for the same call with the same preview.
    pub fingerprint: Digest,
}

#[derive(Deserialize, Serialize)]
pub struct Body {
    pub arguments: String,
    /// The app's JSON, byte for byte: the app compares its digest before it acts.
    pub preview: Option<String>,
    pub result: Option<String>,
}

impl Body {
    /// With an allowance for its record.
    fn bytes(&self) -> u64 {
        let texts = [&self.preview, &self.result].into_iter().flatten().chain([&self.arguments]);
        2048 + texts.map(|text| text.len() as u64).sum::<u64>()
    }
}

thread_local! {
    static RECORDS: RefCell<Table<u64, Record>> =
        RefCell::new(Table::init(Region::Approvals.open()));
    static DECIDED: RefCell<Table<u64, Record>> =
        RefCell::new(Table::init(Region::DecidedApprovals.open()));
    static BODIES: RefCell<Table<u64, Body>> =
        RefCell::new(Table::init(Region::ApprovalBodies.open()));
}

impl Record {
    /// Expiry and an abandoned call write nothing when they happen, so they are noticed here.
    fn brought_up_to_date(mut self) -> Self {
        let approval = &mut self.approval;
        approval.link = format!("{}#approval={}", site::shell_url(), approval.id);
        approval.state = match approval.state {
            State::Pending if now() >= approval.expires_at_ms => State::Expired,
            State::Running if !Work::Approval(approval.id).is_held() => State::Unknown,
            state => state,
        };
        self
    }

    pub fn save(self) {
        RECORDS.with_borrow_mut(|table| table.insert(self.approval.id, Stored(self)));
    }
}

pub fn get(id: u64) -> Option<Record> {
    let record = [&RECORDS, &DECIDED].iter().find_map(|it| it.with_borrow(|table| table.get(&id)));
    record.map(|Stored(record)| record.brought_up_to_date())
}

/// Oldest first.
pub fn all() -> Vec<Record> {
    RECORDS.with_borrow(|table| table.values().map(|Stored(it)| it.brought_up_to_date()).collect())
}

pub fn pending() -> impl Iterator<Item = Record> {
    all().into_iter().filter(|record| record.approval.state == State::Pending)
}

pub fn body(id: u64) -> Body {
    BODIES.with_borrow(|table| table.get(&id)).expect("a body lasts as long as its record").0
}

pub fn save_body(id: u64, body: Body) {
    BODIES.with_borrow_mut(|table| table.insert(id, Stored(body)));
}

/// Stores a request under the next id. If its requester already waits for the same, gives that id.
pub fn add(mut record: Record, body: Body) -> Result<u64, Refusal> {
    let (requester, waiting) = (&record.approval.requester, Vec::from_iter(pending()));
    let own = Vec::from_iter(waiting.iter().filter(|it| it.approval.requester == *requester));
    if let Some(same) = own.iter().find(|it| it.fingerprint == record.fingerprint) {
        return Ok(same.approval.id);
    }
    check_room(requester, own.len(), waiting.len())?;
    if RECORDS.with_borrow(Table::len) >= MOST_KEPT {
        drop_oldest_settled();
    }
    let id = settings::change(|settings| {
        settings.last_approval_id += 1;
        settings.last_approval_id
    });
    record.approval.id = id;
    record.save();
    save_body(id, body);
    Ok(id)
}

fn check_room(requester: &Party, own: usize, in_all: usize) -> Result<(), Refusal> {
    let crowd = match (own, in_all) {
        (MOST_PENDING_EACH.., _) => format!("{own} requests of {requester}"),
        (_, MOST_PENDING..) => format!("{in_all} requests"),
        _ => return Ok(()),
    };
    Err(Code::LimitReached.because(format!("{crowd} are waiting: let a person decide those first")))
}

fn drop_oldest_settled() {
    let is_settled = |it: &Record| !matches!(it.approval.state, State::Pending | State::Running);
    let Some(record) = all().into_iter().find(is_settled) else { return };
    let id = record.approval.id;
    RECORDS.with_borrow_mut(|table| table.remove(&id));
    match record.approval.decider {
        Some(_) => keep_decided(record),
        None => _ = BODIES.with_borrow_mut(|table| table.remove(&id)),
    }
}

/// So that what a person saw can be read for as long as the audit log has their decision.
fn keep_decided(record: Record) {
    let id = record.approval.id;
    DECIDED.with_borrow_mut(|decided| {
        decided.insert(id, Stored(record));
        let mut bytes = settings::read(|it| it.decided_approval_bytes) + body(id).bytes();
        while bytes > MOST_DECIDED_BYTES
            && let Some((oldest, _)) = decided.pop_first()
        {
            bytes -= body(oldest).bytes();
            BODIES.with_borrow_mut(|table| table.remove(&oldest));
        }
        settings::change(|it| it.decided_approval_bytes = bytes);
    });
}
