//! The scheduler.
//!
//! Within a round, canisters call each other until its instructions are spent. A call to the
//! management canister takes a round each way.

use std::collections::VecDeque;

use super::canister::Status;
use super::chaos::{Dice, Fault};
use super::message::{Message, Origin, Request};
use super::{MANAGEMENT, Replica, builtin};
use crate::limits::SECOND;
use crate::reject::reject;

/// No execution starts once a round has spent these.
const CANISTERS_INSTRUCTIONS: u64 = 2_000_000_000;
/// So a round takes one snapshot, or installs one large module.
const MANAGEMENTS_INSTRUCTIONS: u64 = 250_000_000;
/// What each hop within a round takes of it.
const HOP_OVERHEAD: u64 = 8_000_000;

impl Replica {
    pub fn round(&mut self) {
        self.leave_a_node_behind();
        self.forget_old_requests();
        self.expire_calls();
        self.expire_outcalls();
        let (managing, calls) = self.take_queue();

        self.spent_in_round = 0;
        let mut next_round = self.deliver(managing, MANAGEMENTS_INSTRUCTIONS);
        next_round.append(&mut self.state.queue);
        self.spent_in_round = 0;
        self.state.queue = calls;
        next_round.extend(self.run_canisters());
        self.state.queue.extend(next_round);

        self.refund_allowances();
        self.finish_stopping();
    }

    /// Leaves in the queue what the round has no room for. Gives the new management calls.
    fn run_canisters(&mut self) -> VecDeque<Message> {
        let mut are_tasks_due = true;
        if self.dice.as_mut().is_none_or(Dice::toss) {
            self.run_tasks();
            are_tasks_due = false;
        }
        let mut for_management = VecDeque::new();
        loop {
            let (managing, calls) = self.take_queue();
            for_management.extend(managing);
            let mut waiting = self.deliver(calls, CANISTERS_INSTRUCTIONS);
            waiting.append(&mut self.state.queue);
            self.state.queue = waiting;
            if std::mem::take(&mut are_tasks_due) {
                self.run_tasks();
            }
            self.spent_in_round += HOP_OVERHEAD;
            // The dice stand for the other canisters of a busy subnet.
            let is_spent = self.spent_in_round >= CANISTERS_INSTRUCTIONS
                || self.dice.as_mut().is_some_and(Dice::toss);
            if is_spent || !self.has_messages() {
                let (managing, calls) = self.take_queue();
                self.state.queue = calls;
                return for_management.into_iter().chain(managing).collect();
            }
        }
    }

    /// The calls to the management canister, and the rest.
    fn take_queue(&mut self) -> (VecDeque<Message>, VecDeque<Message>) {
        let is_managing =
            |it: &Message| matches!(it, Message::Request(Request { callee: MANAGEMENT, .. }));
        self.state.queue.drain(..).partition(is_managing)
    }

    pub fn has_messages(&self) -> bool {
        !self.state.queue.is_empty()
    }

    /// The earliest time at which a round would do something even if no message arrived.
    pub fn next_alarm(&self) -> Option<u64> {
        let alarms = self.state.canisters.values().flat_map(|canister| {
            let stops = match &canister.status {
                Status::Stopping(stops) => &stops[..],
                _ => &[],
            };
            (canister.tasks().map(|(_, due)| due))
                .chain(canister.callbacks.values().filter_map(|callback| callback.expiry()))
                .chain(stops.iter().map(|stop| stop.timeout))
        });
        alarms.chain(self.state.outcalls.alarms()).min()
    }

    /// Gives those that must wait, in their order.
    fn deliver(&mut self, mut batch: VecDeque<Message>, instructions: u64) -> VecDeque<Message> {
        let held = self.dice.as_mut().map(|dice| dice.shuffle_and_delay(&mut batch));
        while self.spent_in_round < instructions
            && let Some(message) = batch.pop_front()
        {
            match message {
                Message::Request(request) if !self.survives_transit(&request) => {}
                Message::Request(request) if request.callee == MANAGEMENT => self.manage(request),
                Message::Request(request) if builtin::exists(request.callee) => {
                    self.call_builtin(request)
                }
                Message::Request(request) => self.call_canister(request),
                Message::Response { canister, callback, response, refund } => {
                    self.run_callback(canister, callback, response, refund);
                }
            }
        }
        batch.extend(held.into_iter().flatten());
        batch
    }

    /// Drops a request whose deadline has passed, and gives the dice their chance at the rest.
    fn survives_transit(&mut self, request: &Request) -> bool {
        let Origin::Canister { deadline, .. } = request.origin else { return true };
        let is_bounded = deadline != 0;
        if is_bounded && deadline < self.state.time {
            return false;
        }
        let dice = self.dice.as_mut().filter(|_| request.callee != MANAGEMENT);
        let Some(fault) = dice.and_then(|dice| dice.fault(is_bounded)) else { return true };
        let (reject, refund) = match fault {
            Fault::Refused => {
                (reject!(CanisterQueueFull, "injected fault: not delivered"), request.cycles)
            }
            Fault::RequestLost | Fault::ResponseLost => {
                (reject!(ResponseDropped, "injected fault: outcome unknown"), 0)
            }
        };
        self.respond(request.origin, Err(reject), refund);
        fault == Fault::ResponseLost
    }

    fn expire_calls(&mut self) {
        let now = self.state.time;
        let expired: Vec<_> = (self.state.canisters.values())
            .flat_map(|canister| canister.callbacks.iter().map(|entry| (canister.id, entry)))
            .filter(|(_, (_, callback))| callback.expiry().is_some_and(|deadline| deadline < now))
            .map(|(canister, (callback, _))| (canister, *callback))
            .collect();
        for (canister, callback) in expired {
            let reject = reject!(DeadlineExpired, "the call's deadline has passed");
            self.answer_canister(canister, callback, Err(reject), 0);
        }
    }

    fn run_tasks(&mut self) {
        let now = self.state.time;
        for id in self.canister_ids() {
            let Ok(canister) = self.canister_mut(id) else { continue };
            canister.warned_of_low_memory &= canister.is_low_on_heap();
            let due: Vec<_> = canister.tasks().filter(|(_, due)| *due <= now).collect();
            for (hook, _) in due {
                self.run_task(id, hook);
            }
        }
    }

    pub(super) fn collect_rent(&mut self) {
        let now = self.state.time / SECOND;
        let seconds = now - std::mem::replace(&mut self.state.rent_paid_until, now);
        if seconds == 0 {
            return;
        }
        for id in self.canister_ids() {
            let Ok(canister) = self.canister_mut(id) else { continue };
            let rent = canister.rent(seconds);
            let is_bankrupt = rent > canister.balance;
            canister.balance = canister.balance.saturating_sub(rent);
            if is_bankrupt {
                canister.snapshots.clear();
                if canister.code.is_some() || !canister.chunks.is_empty() {
                    self.uninstall(id);
                }
            }
        }
    }
}
