//! Waking an app at a set time. Alarms live on the heap.

use std::time::Duration;

use candid::CandidType;
use neutron_broker::capacity::Lane;
use neutron_protocol::{
    AppId, Code,
    broker::{Kind, ResourceName},
    heap::lasting,
    time::{MINUTE, Millis},
};

use super::{Brokers, resources::Record};
use crate::{Result, apps::Endpoint, platform::Alarm};

const WAIT_SECONDS: u32 = 300;

/// A resource, and which of its alarms.
pub type Key = (ResourceName, String);

pub struct Due {
    pub at_ms: Millis,
    pub function: String,
}

impl Brokers {
    pub async fn ring(&self, key: Key) {
        let due = self.alarms.borrow_mut().remove(&key);
        let (Some(due), Ok(record)) = (due, self.resources.open(&key.0)) else { return };
        match record.name.kind {
            Kind::DeferredTimers => self.run_timer(&record, key, due.function).await,
            _ => self.run_task(&record).await,
        }
    }

    pub(super) fn due(&self, key: &Key) -> Option<Millis> {
        Some(self.alarms.borrow().get(key)?.at_ms)
    }

    /// Replaces any alarm of that key.
    pub(super) fn set_alarm(&self, key: &Key, at_ms: Millis, function: &str) {
        let delay = Duration::from_millis(at_ms.saturating_sub(self.base.now()));
        lasting(|| {
            self.base.platform.set_alarm(Alarm::Wake(key.0.clone(), key.1.clone()), delay);
            self.alarms.borrow_mut().insert(key.clone(), Due { at_ms, function: function.into() });
        });
    }

    pub(super) fn cancel_alarms(&self, which: impl Fn(&Key) -> bool) {
        for ((name, key), _) in self.alarms.borrow_mut().extract_if(.., |key, _| which(key)) {
            self.base.platform.clear_alarm(&Alarm::Wake(name, key));
        }
    }

    pub(super) fn endpoint_for_work(&self, app: &AppId) -> Result<Endpoint<'_>> {
        let app = self.apps.get(app)?;
        let endpoint = self.apps.endpoint(&app)?;
        app.check_cap(self.base.now()).map(|()| endpoint)
    }

    /// Calls one of the app's internal functions.
    pub(super) async fn wake(
        &self,
        record: &Record,
        lane: Lane,
        function: &str,
        with: impl CandidType,
    ) -> Result {
        let endpoint = self.endpoint_for_work(&record.name.app)?;
        let permit = self.permit(record, lane, 0)?;
        permit.settle(endpoint.wake(function, with, WAIT_SECONDS).await, 0).map(drop)
    }

    /// When to try again, if it could not start.
    pub(super) fn retry_time(&self, woken: Result) -> Option<Millis> {
        match woken.err()?.code {
            Code::Busy => Some(self.base.now() + MINUTE),
            Code::LowCycles | Code::OverBudget => Some(self.base.now() + 10 * MINUTE),
            _ => None,
        }
    }
}
