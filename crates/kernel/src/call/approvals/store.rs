//! Requests in stable memory. The bulky part of each lies apart, so that listing never reads it.

use std::{cell::Cell, rc::Rc};

use neutron_protocol::{
    AppId, Code, Digest,
    approval::{Approval, Call, Party, State},
};
use serde::{Deserialize, Serialize};

use super::{ERASED, kept::Kept};
use crate::{
    Result,
    base::{Base, Region, Table, Work},
};

const MOST_KEPT: u64 = 256;
/// Of the decided requests that are no longer listed. A letter's takes about 3 KB.
const MOST_DECIDED_BYTES: u64 = 2 << 30;
const MOST_PENDING: usize = 128;
const MOST_PENDING_EACH: usize = 32;
const MOST_FORGOTTEN: usize = 64;

#[derive(Deserialize, Serialize)]
pub struct Record {
    pub approval: Approval,
    /// The same for the same calls with the same previews.
    pub fingerprint: Digest,
    /// Why it became void while it ran. No further call is made.
    pub halted: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged)]
enum Body {
    Calls(Vec<Kept>),
    /// As 0.1.0 stored it, with the rest of its one call in the record.
    One {
        arguments: String,
        preview: Option<String>,
        result: Option<String>,
    },
}

impl Body {
    /// With an allowance for its record.
    fn bytes(&self) -> u64 {
        let texts: usize = match self {
            Self::Calls(calls) => calls.iter().flat_map(Kept::texts).map(String::len).sum(),
            Self::One { arguments, preview, result } => {
                [preview, result].into_iter().flatten().chain([arguments]).map(String::len).sum()
            }
        };
        2048 + texts as u64
    }
}

pub struct Approvals {
    pub(super) base: Rc<Base>,
    listed: Table<u64, Record>,
    /// Those that a person decided, once they are no longer listed.
    decided: Table<u64, Record>,
    bodies: Table<u64, Body>,
    /// Counts erasures and changes of apps, which cannot reach a request that is not yet stored.
    pub(super) upheavals: Cell<u64>,
}

impl Approvals {
    pub fn new(base: &Rc<Base>) -> Self {
        Self {
            base: base.clone(),
            listed: base.memory.table(Region::Approvals),
            decided: base.memory.table(Region::DecidedApprovals),
            bodies: base.memory.table(Region::ApprovalBodies),
            upheavals: Cell::default(),
        }
    }

    pub(super) fn record(&self, id: u64) -> Option<Record> {
        self.listed.get(&id).or_else(|| self.decided.get(&id)).map(|record| self.up_to_date(record))
    }

    /// Oldest first.
    pub(super) fn all(&self) -> Vec<Record> {
        self.listed.values(..).into_iter().map(|record| self.up_to_date(record)).collect()
    }

    pub(super) fn pending(&self) -> impl Iterator<Item = Record> {
        self.all().into_iter().filter(|record| record.approval.state == State::Pending)
    }

    /// Expiry and an abandoned call write nothing when they happen, so they are noticed here.
    fn up_to_date(&self, mut record: Record) -> Record {
        let approval = &mut record.approval;
        approval.link = format!("{}#approval={}", self.base.shell_url(), approval.id);
        approval.state = match approval.state {
            State::Pending if self.base.now() >= approval.expires_at_ms => State::Expired,
            State::Running if !self.base.is_locked(&Work::Approval(approval.id)) => State::Unknown,
            state => state,
        };
        record
    }

    pub(super) fn save(&self, record: Record) {
        self.listed.insert(record.approval.id, record);
    }

    pub(super) fn running(&self, id: u64) -> Record {
        self.record(id).expect("a running request is kept")
    }

    pub(super) fn change(&self, id: u64, edit: impl FnOnce(&mut Approval)) {
        let mut record = self.running(id);
        edit(&mut record.approval);
        self.save(record);
    }

    fn body(&self, id: u64) -> Body {
        self.bodies.get(&id).expect("a body lasts as long as its record")
    }

    pub(super) fn calls(&self, id: u64) -> Vec<Kept> {
        let (arguments, preview, result) = match self.body(id) {
            Body::Calls(calls) => return calls,
            Body::One { arguments, preview, result } => (arguments, preview, result),
        };
        let Approval { app, tool, title, description, writes, wire, state, .. } =
            self.record(id).expect("a record lasts as long as its body").approval;
        let state = match state {
            State::Rejected | State::Expired | State::Void => State::Pending,
            state => state,
        };
        let call = Call::new(app, tool, arguments);
        let call = Call { title, description, writes, wire, state, result, ..call };
        vec![Kept { call, preview, is_blank: false }]
    }

    pub(super) fn save_calls(&self, id: u64, calls: Vec<Kept>) {
        self.bodies.insert(id, Body::Calls(calls));
    }

    pub(super) fn change_call(&self, id: u64, at: usize, edit: impl FnOnce(&mut Kept)) {
        let mut calls = self.calls(id);
        edit(&mut calls[at]);
        self.save_calls(id, calls);
    }

    /// Stores a request under the next id. If its requester already waits for the same, gives that id.
    pub(super) fn add(&self, mut record: Record, calls: Vec<Kept>) -> Result<u64> {
        let (requester, waiting) = (&record.approval.requester, Vec::from_iter(self.pending()));
        let own = Vec::from_iter(waiting.iter().filter(|it| it.approval.requester == *requester));
        if let Some(same) = own.iter().find(|it| it.fingerprint == record.fingerprint) {
            return Ok(same.approval.id);
        }
        check_room(requester, own.len(), waiting.len())?;
        if self.listed.count() >= MOST_KEPT {
            self.drop_oldest_settled();
        }
        let id = self.base.next_id(|settings| &mut settings.last_approval_id);
        record.approval.id = id;
        self.save(record);
        self.save_calls(id, calls);
        crate::notify::look_soon(&self.base);
        Ok(id)
    }

    /// Blanks each call that holds one of `texts`, in the requests that reach `app` or run a script.
    /// Who decided it, and when, stays.
    pub async fn forget(&self, app: &AppId, texts: &[String]) -> Result {
        self.upheavals.update(|count| count + 1);
        let texts = texts.iter().take(MOST_FORGOTTEN).filter(|it| !it.is_empty());
        let texts = Vec::from_iter(texts.map(|text| text.to_lowercase()));
        let names_them = |held: &String| {
            let held = held.to_lowercase();
            texts.iter().any(|text| held.contains(text))
        };
        for id in self.bodies.keys(..) {
            self.base.yield_if_long().await?;
            let is_in_reach =
                |it: &Record| it.approval.apps().any(|it| it == app || *it == AppId::kernel());
            let Some(mut record) = self.record(id).filter(is_in_reach) else { continue };
            let (calls, approval) = (self.calls(id), &mut record.approval);
            let is_whole = [&approval.note, &approval.reason].into_iter().flatten().any(names_them);
            let is_hit = |kept: &Kept| is_whole || kept.texts().any(names_them);
            if !calls.iter().any(is_hit) {
                continue;
            }
            (approval.subject, approval.note, approval.reason) = (None, None, Some(ERASED.into()));
            if approval.state == State::Pending {
                (approval.state, approval.decided_at_ms) = (State::Void, Some(self.base.now()));
            }
            let blank = calls.into_iter().map(|it| if is_hit(&it) { it.blank() } else { it });
            let blank = Body::Calls(blank.collect());
            if self.decided.get(&id).is_some() {
                let saved = self.body(id).bytes().saturating_sub(blank.bytes());
                self.base.change_settings(|it| it.decided_approval_bytes -= saved);
                self.decided.insert(id, record);
            } else {
                self.save(record);
            }
            self.bodies.insert(id, blank);
        }
        Ok(())
    }

    fn drop_oldest_settled(&self) {
        let is_settled =
            |it: &Record| !matches!(it.approval.state, State::Pending | State::Running);
        let Some(record) = self.all().into_iter().find(is_settled) else { return };
        let id = record.approval.id;
        self.listed.remove(&id);
        match record.approval.decider {
            Some(_) => self.keep_decided(record),
            None => _ = self.bodies.remove(&id),
        }
    }

    /// So that what a person saw can be read for as long as the audit log has their decision.
    fn keep_decided(&self, record: Record) {
        let id = record.approval.id;
        self.decided.insert(id, record);
        let mut bytes = self.base.settings(|it| it.decided_approval_bytes) + self.body(id).bytes();
        while bytes > MOST_DECIDED_BYTES
            && let Some(oldest) = self.decided.pop_first()
        {
            bytes -= self.bodies.remove(&oldest).map_or(0, |body| body.bytes());
        }
        self.base.change_settings(|it| it.decided_approval_bytes = bytes);
    }
}

fn check_room(requester: &Party, own: usize, in_all: usize) -> Result {
    let crowd = match (own, in_all) {
        (MOST_PENDING_EACH.., _) => format!("{own} requests of {requester}"),
        (_, MOST_PENDING..) => format!("{in_all} requests"),
        _ => return Ok(()),
    };
    Err(Code::LimitReached.because(format!("{crowd} are waiting: let a person decide those first")))
}
