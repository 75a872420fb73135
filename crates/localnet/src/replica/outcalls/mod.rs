//! Outcalls in flight: they wait here until the nodes' attempts come in, or their time is up.

mod consensus;

use std::collections::BTreeMap;

use candid::Principal;
use ic_management_canister_types::HttpRequestArgs;
use serde::{Deserialize, Serialize};

use super::Replica;
use super::message::Origin;
use crate::limits::{OPEN_OUTCALLS, OUTCALL_TIMEOUT, SECOND};
use crate::outcall::{Attempt, Outcall, price, transient};
use crate::reject::{Reject, require};

/// How long the allowance of a node that never reported stays withheld after the timeout.
const SILENT_NODE_GRACE: u64 = 120 * SECOND;

#[derive(Default, Serialize, Deserialize)]
pub struct Outcalls {
    pub waiting: BTreeMap<u64, Waiting>,
    refunds: Vec<Refund>,
}

#[derive(Serialize, Deserialize)]
pub struct Waiting {
    pub outcall: Outcall,
    /// What each node may spend, under pricing 2.
    pub allowance: Option<u128>,
    origin: Origin,
    /// The attached cycles that go back with the response.
    surplus: u128,
    deadline: u64,
    /// It was handed to the network, and a restart must not make it again.
    is_sent: bool,
}

/// Unspent allowances. They go straight to the balance, and no callback is told of them.
#[derive(Serialize, Deserialize)]
struct Refund {
    canister: Principal,
    cycles: u128,
    due: u64,
}

impl Outcalls {
    /// The outcalls that nobody has been asked to make yet.
    pub fn take_unsent(&mut self) -> Vec<(u64, Outcall)> {
        let unsent = self.waiting.iter_mut().filter(|(_, waiting)| !waiting.is_sent);
        Vec::from_iter(unsent.map(|(id, waiting)| {
            waiting.is_sent = true;
            (*id, waiting.outcall.clone())
        }))
    }

    pub(super) fn alarms(&self) -> impl Iterator<Item = u64> {
        let deadlines = self.waiting.values().map(|waiting| waiting.deadline);
        deadlines.chain(self.refunds.iter().map(|refund| refund.due))
    }
}

impl Replica {
    /// Takes all of `cycles` if it accepts the outcall, which then answers in a later round.
    pub(super) fn begin_outcall(
        &mut self,
        origin: Origin,
        args: HttpRequestArgs,
        cycles: &mut u128,
    ) -> Result<(), Reject> {
        let is_metered = args.pricing_version == Some(2);
        let outcall = Outcall::new(args, origin.sender())?;
        require!(
            self.state.outcalls.waiting.len() < OPEN_OUTCALLS,
            CanisterRejectedMessage,
            "the subnet has {OPEN_OUTCALLS} outcalls in flight"
        );
        let fee = match is_metered {
            true => price::base(outcall.replication, outcall.bytes()),
            false => price::in_advance(outcall.bytes(), outcall.response_limit()),
        };
        self.charge_for_service(origin.sender(), fee, cycles)?;
        let nodes = outcall.replication.nodes();
        let allowance = is_metered.then(|| {
            price::max_allowance(outcall.replication, outcall.bytes(), outcall.response_limit())
                .min(*cycles / nodes as u128)
        });
        let surplus = std::mem::take(cycles) - allowance.unwrap_or(0) * nodes as u128;

        let (id, malformed) = (self.serial(), outcall.head().err());
        let deadline = self.state.time + OUTCALL_TIMEOUT;
        let waiting = Waiting { outcall, allowance, origin, surplus, deadline, is_sent: false };
        self.state.outcalls.waiting.insert(id, waiting);
        if let Some(reject) = malformed {
            self.end_outcall(id, vec![Attempt { response: Err(reject), milliseconds: 0 }; nodes]);
        }
        Ok(())
    }

    /// Takes one attempt for each node. An outcall that is past its deadline ignores them.
    pub fn end_outcall(&mut self, id: u64, attempts: Vec<Attempt>) {
        self.expire_outcalls();
        let Some(waiting) = self.state.outcalls.waiting.remove(&id) else { return };
        let (response, spent) = self.agree(&waiting, attempts);
        self.settle_allowances(&waiting, spent, self.state.time);
        self.respond(waiting.origin, response, waiting.surplus);
    }

    pub(super) fn expire_outcalls(&mut self) {
        let now = self.state.time;
        let late = self.state.outcalls.waiting.extract_if(.., |_, it| it.deadline <= now);
        for (_, waiting) in Vec::from_iter(late) {
            self.settle_allowances(&waiting, 0, now + SILENT_NODE_GRACE);
            let reject = transient("Canister http request timed out");
            self.respond(waiting.origin, Err(reject), waiting.surplus);
        }
    }

    pub(super) fn refund_allowances(&mut self) {
        let now = self.state.time;
        for refund in self.state.outcalls.refunds.extract_if(.., |refund| refund.due <= now) {
            if let Some(canister) = self.state.canisters.get_mut(&refund.canister) {
                canister.deposit(refund.cycles);
            }
        }
    }

    fn settle_allowances(&mut self, waiting: &Waiting, spent: u128, due: u64) {
        let Some(allowance) = waiting.allowance else { return };
        let canister = waiting.origin.sender();
        let cycles = allowance * waiting.outcall.replication.nodes() as u128 - spent;
        self.state.outcalls.refunds.push(Refund { canister, cycles, due });
        if let Ok(canister) = self.canister_mut(canister) {
            canister.meter.service_fees += spent;
        }
    }
}
