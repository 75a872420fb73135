//! Whether a backup, an upgrade or a restore has closed the instance.

use neutron_protocol::{Code, maintenance::Job, time::Millis};
use serde::{Deserialize, Serialize};

use super::Base;
use crate::Result;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Maintenance {
    pub job: Job,
    pub since_ms: Millis,
}

impl Base {
    pub fn job(&self) -> Option<Job> {
        self.settings(|settings| Some(settings.maintenance?.job))
    }

    pub fn set_job(&self, job: Option<Job>) {
        let maintenance = job.map(|job| Maintenance { job, since_ms: self.now() });
        self.change_settings(|settings| settings.maintenance = maintenance);
    }

    pub fn check_open(&self) -> Result {
        if self.is_paused.get() {
            return Err(
                Code::Busy.because("`neutron backup` is taking its snapshots: retry in a moment")
            );
        }
        self.refuse_during(&[Job::Restore, Job::Upgrade])
    }

    pub fn refuse_during(&self, jobs: &[Job]) -> Result {
        match self.job().filter(|job| jobs.contains(job)) {
            None => Ok(()),
            Some(job) => Err(Code::Busy.because(format!(
                "`neutron {job}` is at work: retry in a moment. If it was cut short, a controller \
                 of the kernel runs it again"
            ))),
        }
    }
}
