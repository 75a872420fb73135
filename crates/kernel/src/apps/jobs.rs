//! When each app wants to be woken for its jobs. Only the app stores that, and says so in its answers.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, time::Duration};

use neutron_protocol::{
    AppId,
    dispatch::{Due, JOBS_PER_APP, SOONEST_JOB, request},
    heap::lasting,
    time::Millis,
};

use crate::{base::Base, platform::Alarm};

const NAME_BYTES: usize = 64;
/// Lets one question follow a burst of calls.
const SOON: Millis = 1000;

pub struct Jobs {
    base: Rc<Base>,
    /// Asking the app for its jobs counts as one, named [`request::JOBS`].
    alarms: RefCell<BTreeMap<AppId, BTreeMap<String, Millis>>>,
}

impl Jobs {
    pub(super) fn new(base: &Rc<Base>) -> Self {
        Self { base: base.clone(), alarms: RefCell::default() }
    }

    /// Replaces the app's alarms.
    pub(super) fn schedule(&self, app: &AppId, jobs: &[Due]) {
        let is_sound =
            |it: &&Due| it.job.len() <= NAME_BYTES && !it.job.starts_with(request::PREFIX);
        let jobs = Vec::from_iter(jobs.iter().filter(is_sound).take(JOBS_PER_APP));
        self.cancel(app, |name| jobs.iter().all(|it| it.job != name));
        for Due { job, at_ms } in jobs {
            let wanted = (self.base.now() + SOONEST_JOB).max(*at_ms);
            // A stream of writes must not keep putting a job off.
            self.set(app, job, wanted, |set| {
                (at_ms.saturating_sub(SOONEST_JOB)..=wanted).contains(&set)
            });
        }
    }

    pub fn ask_within(&self, app: &AppId, delay: Millis) {
        let latest = self.base.now() + delay;
        self.set(app, request::JOBS, latest, |set| set <= latest);
    }

    /// For a change of the app's data that came with no word of its jobs.
    pub(super) fn ask_again(&self, app: &AppId) {
        if self.alarms.borrow().contains_key(app) {
            self.ask_within(app, SOON);
        }
    }

    pub fn cancel(&self, app: &AppId, is_meant: impl Fn(&str) -> bool) {
        let mut all = self.alarms.borrow_mut();
        for (job, _) in all.entry(app.clone()).or_default().extract_if(.., |job, _| is_meant(job)) {
            self.base.platform.clear_alarm(&Alarm::Job(app.clone(), job));
        }
    }

    pub fn forget(&self, app: &AppId) {
        self.cancel(app, |_| true);
        self.alarms.borrow_mut().remove(app);
    }

    fn set(&self, app: &AppId, job: &str, at_ms: Millis, will_do: impl Fn(Millis) -> bool) {
        if self
            .alarms
            .borrow()
            .get(app)
            .and_then(|jobs| jobs.get(job))
            .is_some_and(|set| will_do(*set))
        {
            return;
        }
        lasting(|| {
            // A far time is reached in stages, since a timer's nanoseconds could overflow.
            let delay =
                Duration::from_millis(at_ms - self.base.now()).min(Duration::from_hours(30 * 24));
            self.base.platform.set_alarm(Alarm::Job(app.clone(), job.into()), delay);
            self.alarms.borrow_mut().entry(app.clone()).or_default().insert(job.into(), at_ms);
        });
    }
}
