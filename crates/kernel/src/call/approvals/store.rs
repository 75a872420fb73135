//! Requests in stable memory. The bulky part of each lies apart, so that listing never reads it.

use std::rc::Rc;

use neutron_protocol::{
    AppId, Code, Digest,
    approval::{Approval, Party, State},
};
use serde::{Deserialize, Serialize};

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

pub struct Approvals {
    pub(super) base: Rc<Base>,
    listed: Table<u64, Record>,
    /// Those that a person decided, once they are no longer listed.
    decided: Table<u64, Record>,
    bodies: Table<u64, Body>,
}

impl Approvals {
    pub fn new(base: &Rc<Base>) -> Self {
        Self {
            base: base.clone(),
            listed: base.memory.table(Region::Approvals),
            decided: base.memory.table(Region::DecidedApprovals),
            bodies: base.memory.table(Region::ApprovalBodies),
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

    pub(super) fn body(&self, id: u64) -> Body {
        self.bodies.get(&id).expect("a body lasts as long as its record")
    }

    pub(super) fn save_body(&self, id: u64, body: Body) {
        self.bodies.insert(id, body);
    }

    /// Stores a request under the next id. If its requester already waits for the same, gives that id.
    pub(super) fn add(&self, mut record: Record, body: Body) -> Result<u64> {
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
        self.save_body(id, body);
        Ok(id)
    }

    /// Blanks each request to `app`, and each script, that holds one of `texts`. Who decided it, and when, stays.
    pub async fn forget(&self, app: &AppId, texts: &[String]) -> Result {
        let texts = texts.iter().take(MOST_FORGOTTEN).filter(|it| !it.is_empty());
        let texts = Vec::from_iter(texts.map(|text| text.to_lowercase()));
        for id in self.bodies.keys(..) {
            self.base.yield_if_long().await?;
            let is_in_reach = |it: &Record| [app, &AppId::kernel()].contains(&&it.approval.app);
            let Some(mut record) = self.record(id).filter(is_in_reach) else { continue };
            let (body, approval) = (self.body(id), &mut record.approval);
            let held = [&body.preview, &body.result, &approval.note, &approval.reason]
                .into_iter()
                .flatten();
            let held =
                Vec::from_iter(held.chain([&body.arguments]).map(|text| text.to_lowercase()));
            if !held.iter().any(|held| texts.iter().any(|text| held.contains(text))) {
                continue;
            }
            (approval.note, approval.reason) =
                (None, Some("it named someone who has been erased".into()));
            if approval.state == State::Pending {
                (approval.state, approval.decided_at_ms) = (State::Void, Some(self.base.now()));
            }
            let blank = Body { arguments: "{}".into(), preview: None, result: None };
            if self.decided.get(&id).is_some() {
                self.base.change_settings(|it| {
                    it.decided_approval_bytes -= body.bytes().saturating_sub(blank.bytes())
                });
                self.decided.insert(id, record);
            } else {
                self.save(record);
            }
            self.save_body(id, blank);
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
