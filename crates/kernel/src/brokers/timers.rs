//! `deferred_timers`: keyed alarms that an app sets, and that ring once.

use std::ops::RangeInclusive;

use candid::Principal;
use neutron_broker::capacity::Lane;
use neutron_protocol::{
    Code,
    broker::{Kind, SOLE},
    time::Millis,
};

use super::{
    Brokers,
    clock::Key,
    resources::{self, Record},
};
use crate::Result;

const MOST_ARMED: usize = 8;
const KEY_BYTES: RangeInclusive<usize> = 1..=64;
const DELAY_SECONDS: RangeInclusive<u64> = 10..=30 * 24 * 60 * 60;
const RINGING: Lane = Lane { work: "timers", per_resource: 8, per_app: 8, overall: 32 };

impl Brokers {
    /// Allowed during an upgrade, which may fail and leave the old code waiting for its timer.
    pub fn arm_timer(
        &self,
        signer: Principal,
        key: String,
        function: String,
        delay_seconds: u64,
    ) -> Result<Millis> {
        let app = self.calling_app(signer)?;
        let name = self.timers_of(&app.id)?.name;
        if !KEY_BYTES.contains(&key.len()) || !DELAY_SECONDS.contains(&delay_seconds) {
            return Err(Code::InvalidArguments.because(
                "a timer has a key of 1 to 64 bytes, and a delay of 10 seconds to 30 days",
            ));
        }
        if self.apps.releases.get(app.release).functions.get(&function) != Some(&false) {
            return Err(
                Code::NotDeclared.because("a timer calls one of the manifest's internal `func`s")
            );
        }
        let key = (name, key);
        if let Some(at_ms) = self.due(&key) {
            return Ok(at_ms);
        }
        if self.alarms.borrow().keys().filter(|(name, _)| *name == key.0).count() >= MOST_ARMED {
            return Err(Code::LimitReached
                .because(format!("{MOST_ARMED} timers are armed already: cancel one")));
        }
        let at_ms = self.base.now() + delay_seconds * 1000;
        self.set_alarm(&key, at_ms, &function);
        Ok(at_ms)
    }

    pub fn cancel_timer(&self, signer: Principal, key: String) -> Result {
        let name = resources::name(&self.calling_app(signer)?.id, Kind::DeferredTimers, SOLE);
        let key = (self.resources.get(&name)?.name, key);
        self.cancel_alarms(|it| *it == key);
        Ok(())
    }

    pub(super) async fn run_timer(&self, record: &Record, key: Key, function: String) {
        if let Some(again) = self.retry_time(self.wake(record, RINGING, &function, &key.1).await)
            && self.due(&key).is_none()
        {
            self.set_alarm(&key, again, &function);
        }
    }
}
