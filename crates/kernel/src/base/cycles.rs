//! What the kernel's own balance allows. Constants are in the cycles of a subnet of 13 nodes.

use futures::{StreamExt, stream};
use neutron_protocol::{Code, limits};

use super::Base;
use crate::{Result, platform::Service};

pub const BILLION: u128 = 1_000_000_000;

/// Below this nothing is installed or funded, and tokens are refused.
const RESERVE: u128 = 400 * BILLION;
/// What the kernel's own upgrade must prepay. Brokers go on down to here, so no token stops a letter.
const FLOOR: u128 = 300 * BILLION;
/// Never tied up in calls, so that the next message can prepay its execution.
const WORKING_ROOM: u128 = 50 * BILLION;
/// Only owners' calls may use this, so that they can still see and mend a starved instance.
const OWNERS_ROOM: u128 = 100 * BILLION;

const NEW_CANISTER: u128 = 500 * BILLION;
/// The platform queues 500 calls to the management canister, and the brokers share them.
const LARGEST_BATCH: u32 = 64;

impl Base {
    /// What costs `cycles` on 13 nodes, on this subnet.
    pub fn scaled(&self, cycles: u128) -> u128 {
        cycles * self.price(Service::NewCanister).max(NEW_CANISTER) / NEW_CANISTER
    }

    /// A management call takes two rounds, so this works on as many items at once as half of the
    /// balance can carry.
    pub async fn in_batches<T, R>(&self, items: Vec<T>, work: impl AsyncFn(T) -> R) -> Vec<R> {
        let at_once = (self.free_slots(false) / 2).clamp(1, LARGEST_BATCH);
        stream::iter(items).map(|item| work(item)).buffered(at_once as usize).collect().await
    }

    pub fn is_below_reserve(&self) -> bool {
        self.platform.balance() < self.scaled(RESERVE)
    }

    pub fn spare_cycles(&self) -> u128 {
        self.platform.balance().saturating_sub(self.scaled(RESERVE))
    }

    /// Checks that the kernel can part with `amount`.
    pub fn afford(&self, amount: u128) -> Result {
        self.require(amount + self.scaled(RESERVE))
    }

    /// Checks that the kernel can take on a token's call, or a run.
    pub fn afford_work(&self) -> Result {
        self.require_for_now(self.scaled(RESERVE))
    }

    /// Checks that a broker can make one more call, with `amount` attached, and leave others room.
    pub fn afford_brokered(&self, amount: u128) -> Result {
        self.require_for_now(amount + self.scaled(FLOOR))?;
        if self.free_slots(false) as usize <= self.brokered.borrow().count() {
            return Err(
                Code::Busy.because("the kernel has too many calls in flight: retry in a moment")
            );
        }
        Ok(())
    }

    /// How many more calls to apps the balance can carry now.
    pub fn free_slots(&self, for_owner: bool) -> u32 {
        let kept = self.scaled(WORKING_ROOM + if for_owner { 0 } else { OWNERS_ROOM });
        let largest_call = self.held_by_a_call(64, limits::ARGUMENT_BYTES);
        (self.platform.balance().saturating_sub(kept) / largest_call).try_into().unwrap_or(u32::MAX)
    }

    /// About what the platform has set aside for so many calls in flight.
    pub fn held_by_calls(&self, calls: u32) -> u128 {
        self.held_by_a_call(0, 0) * u128::from(calls)
    }

    fn held_by_a_call(&self, method_bytes: usize, argument_bytes: usize) -> u128 {
        self.price(Service::Call { method_bytes, argument_bytes })
    }

    /// Of a service that every platform has.
    pub fn price(&self, service: Service) -> u128 {
        self.platform.price(service).expect("the platform offers it")
    }

    /// What calls in flight hold comes back, so they do not make the kernel too poor for brief work.
    fn require_for_now(&self, balance: u128) -> Result {
        let calls = self.traffic.borrow().in_flight() + self.brokered.borrow().count() as u32;
        self.require(balance.saturating_sub(self.held_by_calls(calls)))
    }

    fn require(&self, balance: u128) -> Result {
        match balance.saturating_sub(self.platform.balance()) {
            0 => Ok(()),
            short => Err(Code::LowCycles.because(format!(
                "the kernel needs {} B more cycles for this: top up {}",
                short.div_ceil(BILLION),
                self.platform.id(),
            ))),
        }
    }
}
