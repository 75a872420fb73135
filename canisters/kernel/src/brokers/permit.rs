//! The right to do one piece of work on a resource: what every broker checks before and after it waits.

use std::cell::RefCell;

use neutron_broker::capacity::{InFlight, Lane, Window};
use neutron_protocol::{Code, Refusal, broker::ResourceName};

use super::resources::{self, Record};
use crate::{cycles, funding, now};

thread_local! {
    static IN_FLIGHT: RefCell<InFlight> = RefCell::default();
}

pub fn in_flight() -> u32 {
    IN_FLIGHT.with_borrow(InFlight::count) as u32
}

/// Dropping it frees its place in the lane, and a trapped callback drops too.
pub struct Permit {
    name: ResourceName,
    epoch: u64,
    lane: Lane,
    /// The cycles that the work may cost.
    price: u128,
    /// The resource's allowance, as this permit left it.
    window: Window,
}

impl Permit {
    pub fn take(record: &Record, lane: Lane, price: u128) -> Result<Self, Refusal> {
        Self::leaving(record.terms().draw(record.window, price, now())?, record, lane, price)
    }

    /// For work that is counted elsewhere than in the resource's allowance.
    pub fn take_uncounted(record: &Record, lane: Lane) -> Result<Self, Refusal> {
        Self::leaving(record.window, record, lane, 0)
    }

    fn leaving(window: Window, record: &Record, lane: Lane, price: u128) -> Result<Self, Refusal> {
        let name = &record.name;
        cycles::afford_a_call(price)?;
        IN_FLIGHT.with_borrow_mut(|flying| flying.enter(lane, name))?;
        if window != record.window {
            resources::change(name, |record| record.window = window);
        }
        Ok(Self { name: name.clone(), epoch: record.epoch, lane, price, window })
    }

    /// Counts the work, and withholds its outcome if the resource was revoked meanwhile.
    pub fn settle<T>(self, outcome: Result<T, Refusal>, spent: u128) -> Result<T, Refusal> {
        let mut is_current = false;
        resources::change(&self.name, |record| {
            if self.epoch < record.first_epoch {
                return;
            }
            is_current = record.epoch == self.epoch;
            let failure = outcome.as_ref().err().map(|refusal| refusal.code);
            let failure = if is_current { failure } else { Some(Code::RevokedAfterDispatch) };
            record.usage.count(failure, spent, now());
            if record.terms().allows_cycles() {
                record.window.refund(self.price.saturating_sub(spent) as u64, self.window);
            }
        });
        if !is_current {
            return Err(Code::RevokedAfterDispatch.because(
                "this was switched off or changed while under way, and may have taken effect",
            ));
        }
        // An app can stay busy for long on one call.
        funding::count_call(&self.name.app, false);
        outcome
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        IN_FLIGHT.with_borrow_mut(|flying| flying.leave(self.lane, &self.name));
    }
}
