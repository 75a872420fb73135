//! What the kernel's own balance allows.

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

impl Base {
    pub fn is_below_reserve(&self) -> bool {
        self.platform.balance() < RESERVE
    }

    pub fn spare_cycles(&self) -> u128 {
        self.platform.balance().saturating_sub(RESERVE)
    }

    /// Checks that the kernel can part with `amount`.
    pub fn afford(&self, amount: u128) -> Result {
        self.require(amount + RESERVE)
    }

    /// Checks that the kernel can take on a token's call, or a run.
    pub fn afford_work(&self) -> Result {
        self.require_for_now(RESERVE)
    }

    /// Checks that a broker can make one more call, with `amount` attached, and leave others room.
    pub fn afford_brokered(&self, amount: u128) -> Result {
        self.require_for_now(amount + FLOOR)?;
        if self.free_slots(false) as usize <= self.brokered.borrow().count() {
            return Err(
                Code::Busy.because("the kernel has too many calls in flight: retry in a moment")
            );
        }
        Ok(())
    }

    /// How many more calls to apps the balance can carry now.
    pub fn free_slots(&self, for_owner: bool) -> u32 {
        let kept = WORKING_ROOM + if for_owner { 0 } else { OWNERS_ROOM };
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
