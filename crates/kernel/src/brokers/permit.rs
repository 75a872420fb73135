//! The right to do one piece of work on a resource: what every broker checks before and after it waits.

use neutron_broker::capacity::{Lane, Window};
use neutron_protocol::{Code, broker::ResourceName};

use super::{Brokers, resources::Record};
use crate::Result;

/// Dropping it frees its place in the lane, and a trapped callback drops too.
pub struct Permit<'a> {
    brokers: &'a Brokers,
    name: ResourceName,
    epoch: u64,
    lane: Lane,
    /// What it counts as in its lane.
    place: ResourceName,
    /// The cycles that the work may cost.
    price: u128,
    /// The resource's allowance, as this permit left it.
    window: Window,
}

impl Brokers {
    pub(super) fn permit(&self, record: &Record, lane: Lane, price: u128) -> Result<Permit<'_>> {
        self.permit_for(None, record, lane, price)
    }

    /// Each `part` of a resource has room of its own in the lane.
    pub(super) fn permit_for(
        &self,
        part: Option<&str>,
        record: &Record,
        lane: Lane,
        price: u128,
    ) -> Result<Permit<'_>> {
        let window = record.terms().draw(record.window, price, self.base.now())?;
        self.permit_leaving(window, part, record, lane, price)
    }

    /// For work that is counted elsewhere than in the resource's allowance.
    pub(super) fn uncounted_permit(&self, record: &Record, lane: Lane) -> Result<Permit<'_>> {
        self.permit_leaving(record.window, None, record, lane, 0)
    }

    fn permit_leaving(
        &self,
        window: Window,
        part: Option<&str>,
        record: &Record,
        lane: Lane,
        price: u128,
    ) -> Result<Permit<'_>> {
        let (name, mut place) = (&record.name, record.name.clone());
        place.id.extend(part.map(|part| format!("/{part}")));
        self.base.afford_brokered(price)?;
        self.base.brokered.borrow_mut().enter(lane, &place)?;
        if window != record.window {
            self.resources.change(name, |record| record.window = window);
        }
        Ok(Permit {
            brokers: self,
            name: name.clone(),
            epoch: record.epoch,
            lane,
            place,
            price,
            window,
        })
    }
}

impl Permit<'_> {
    /// Counts the work, and withholds its outcome if the resource was revoked meanwhile.
    pub fn settle<T>(self, outcome: Result<T>, spent: u128) -> Result<T> {
        let (Brokers { base, apps, resources, .. }, mut is_current) = (self.brokers, false);
        resources.change(&self.name, |record| {
            if self.epoch < record.first_epoch {
                return;
            }
            is_current = record.epoch == self.epoch;
            let failure = outcome.as_ref().err().map(|refusal| refusal.code);
            let failure = if is_current { failure } else { Some(Code::RevokedAfterDispatch) };
            record.usage.count(failure, spent, base.now());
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
        apps.activity.count_call(&self.name.app, false);
        outcome
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.brokers.base.brokered.borrow_mut().leave(self.lane, &self.place);
    }
}
