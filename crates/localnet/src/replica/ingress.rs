//! Update calls from users: who gets in, and the record of how each call ended.

use std::collections::{BTreeMap, BTreeSet};

use candid::Principal;
use serde::{Deserialize, Serialize};

use super::message::{Message, Origin, Request};
use super::{MANAGEMENT, Replica, builtin};
use crate::limits;
use crate::reject::{Reject, Response, require};
use crate::wasm::{Entry, Hook, Input, Mode};

const MAX_REQUESTS: usize = 100_000;
const MAX_HISTORY_BYTES: usize = 1024 * limits::MIB;
const KEPT_MANAGEMENT_REPLY_BYTES: usize = 64 * limits::KIB;
const MAX_QUEUED_MESSAGES: usize = 10_000;

pub type RequestId = [u8; 32];

/// A user's update or query call, already authenticated.
pub struct UserCall {
    pub sender: Principal,
    pub canister: Principal,
    pub method: String,
    pub arg: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub sender: Principal,
    pub canister: Principal,
    /// The canister that the call concerns, if any: for management calls, the managed one.
    pub subject: Option<Principal>,
    pub progress: Progress,
}

/// Each time is that of the answer. Journals depend on the order of the variants.
#[derive(Serialize, Deserialize)]
pub enum Progress {
    Processing,
    Answered(Response, u64),
    /// The response is forgotten, and the call still cannot be repeated.
    Done(u64),
}

/// Accepted calls, each kept until a copy of it would be refused as expired.
#[derive(Default)]
pub struct History {
    records: BTreeMap<RequestId, Record>,
    by_answer_time: BTreeSet<(u64, RequestId)>,
    bytes: usize,
    changed: BTreeSet<RequestId>,
}

impl History {
    pub fn get(&self, id: &RequestId) -> Option<&Record> {
        self.records.get(id)
    }

    pub fn response(&self, id: &RequestId) -> Option<&Response> {
        match &self.get(id)?.progress {
            Progress::Answered(response, _) => Some(response),
            Progress::Processing | Progress::Done(_) => None,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&RequestId, &Record)> {
        self.records.iter()
    }

    pub fn insert(&mut self, id: RequestId, record: Record) {
        if let Progress::Answered(_, time) | Progress::Done(time) = record.progress {
            self.by_answer_time.insert((time, id));
        }
        self.bytes -= self.response(&id).map_or(0, size);
        self.records.insert(id, record);
        self.bytes += self.response(&id).map_or(0, size);
        self.changed.insert(id);
    }

    /// The requests that were added, answered or forgotten since the last call.
    pub fn take_changed(&mut self) -> BTreeSet<RequestId> {
        std::mem::take(&mut self.changed)
    }

    pub fn has_new_answers(&self) -> bool {
        self.changed.iter().any(|id| self.response(id).is_some())
    }

    fn forget_one_answered_before(&mut self, time: u64) -> Option<RequestId> {
        self.by_answer_time.first().filter(|(answered, _)| *answered < time)?;
        let (_, id) = self.by_answer_time.pop_first()?;
        self.bytes -= self.response(&id).map_or(0, size);
        self.records.remove(&id);
        self.changed.insert(id);
        Some(id)
    }
}

pub(super) fn size(response: &Response) -> usize {
    response.as_ref().map_or_else(|reject| reject.message.len(), |reply| reply.len())
}

impl Replica {
    /// Queues a call, or refuses it as one node would. A request that is already known is not
    /// queued again.
    pub fn submit(&mut self, id: RequestId, call: UserCall, may_lag: bool) -> Result<(), Reject> {
        if self.history.get(&id).is_some() {
            return Ok(());
        }
        let has_room = self.history.records.len() < MAX_REQUESTS
            && self.history.bytes < MAX_HISTORY_BYTES
            && self.state.queue.len() < MAX_QUEUED_MESSAGES;
        require!(has_room, IngressHistoryFull, "the subnet is holding too many calls");

        let fee = self.prices().ingress(call.method.len() + call.arg.len());
        let screen = |node: &mut Self| match call.canister {
            MANAGEMENT => node.admit_to_management(&call),
            canister if builtin::exists(canister) => Ok(None),
            canister => node.inspect(&call, fee).map(|()| Some(canister)),
        };
        let payer = if may_lag { self.on_any_node(screen) } else { screen(self) }?;
        if let Some(payer) = payer {
            let payer = self.canister_mut(payer)?;
            payer.withdraw(fee)?;
            payer.meter.message_fees += fee;
        }

        let subject = call.subject();
        let UserCall { sender, canister, method, arg } = call;
        self.remember(id, Record { sender, canister, subject, progress: Progress::Processing });
        let origin = Origin::User { sender, request: id };
        let request = Request { origin, callee: canister, method, arg, cycles: 0 };
        self.state.queue.push_back(Message::Request(request));
        Ok(())
    }

    fn inspect(&self, call: &UserCall, fee: u128) -> Result<(), Reject> {
        let canister = self.canister(call.canister)?;
        canister.afford(fee)?;
        if canister.open_for_calls()?.exports(Hook::Inspect) {
            let input =
                Input { method: call.method.clone(), ..Input::new(call.sender, call.arg.clone()) };
            let (entry, limit) = (Entry::Hook(Hook::Inspect), limits::INSPECT_INSTRUCTIONS);
            let effects = canister.run(&self.world(), entry, Mode::Inspect, limit, input).effects?;
            require!(
                effects.message_accepted,
                CanisterRejectedMessage,
                "the canister refused the call"
            );
        }
        Ok(())
    }

    pub(super) fn answer_user(&mut self, id: RequestId, response: Response) {
        if let Some(record) = self.history.records.remove(&id) {
            let progress = Progress::Answered(response, self.state.time);
            self.remember(id, Record { progress, ..record });
        }
    }

    /// Notes that a call's sender has been shown its status. The slices of a snapshot add up to
    /// all of a canister's memory, so each is forgotten once it has been seen.
    pub fn note_seen(&mut self, id: RequestId) {
        if let Some(record @ Record { progress: Progress::Answered(response, time), .. }) =
            self.history.get(&id)
            && record.canister == MANAGEMENT
            // There the answer may be lost on its way, and asked for again.
            && self.mainnet.is_none()
            && size(response) > KEPT_MANAGEMENT_REPLY_BYTES
        {
            let done = Record { progress: Progress::Done(*time), ..*record };
            self.tree.remove_request(&id);
            self.remember(id, done);
        }
    }

    fn remember(&mut self, id: RequestId, record: Record) {
        self.tree.set_request(&id, &record);
        self.history.insert(id, record);
    }

    pub(super) fn forget_old_requests(&mut self) {
        let horizon = self.state.time.saturating_sub(limits::INGRESS_EXPIRY);
        while let Some(id) = self.history.forget_one_answered_before(horizon) {
            self.tree.remove_request(&id);
        }
    }
}
