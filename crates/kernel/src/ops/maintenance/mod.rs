//! Backing up, upgrading and restoring the instance.
//!
//! A canister cannot snapshot itself, so one of the kernel's controllers does the work. For
//! as long as that takes, the kernel shares its control of the runner and the apps. An upgrade or a
//! restore also closes the instance, so that going back loses no answered write.

mod loan;
mod pause;
mod restored;
mod rewinds;

use std::time::Duration;

use candid::Principal;
use neutron_protocol::{
    Code,
    maintenance::{Job, JobRequest, Member},
    time::DAY,
};

use super::Kernel;
use crate::{Result, platform::Alarm};

impl Kernel {
    /// Shares control of the runner and the apps, and gives them the cycles for the job.
    pub async fn begin_job(
        &self,
        controller: Principal,
        JobRequest { job: wanted, uploads }: JobRequest,
    ) -> Result<Vec<Member>> {
        let lock = self.lock_installs()?;
        if self.base.is_paused.get() {
            self.start_members(&lock).await?;
        }
        match (self.base.job(), wanted) {
            (Some(Job::Restore), Job::Restore) | (Some(Job::Upgrade), Job::Upgrade) => {}
            (_, Job::Restore) => {
                return Err(
                    Code::Conflict.because("a restore begins with the kernel's own snapshot")
                );
            }
            _ => self.base.check_open().map_err(|closed| Code::Conflict.because(closed.message))?,
        }
        self.clean_up(&lock).await;
        if wanted == Job::Restore {
            self.replace_deleted_members().await?;
        }
        self.fund_members(&uploads).await?;
        self.base.set_job(Some(wanted));
        self.set_controllers(&[self.base.platform.id(), controller]).await?;
        Ok(self.members())
    }

    /// Safe to repeat, and to call after any failure.
    pub async fn end_job(&self) -> Result {
        let lock = self.lock_installs()?;
        self.start_members(&lock).await?;
        self.deliver_awaited_facts(&lock).await;
        self.set_controllers(&[self.base.platform.id()]).await?;
        self.base.set_job(None);
        // A restored proxy knows the backup's tokens, and an alarm that rang as the kernel stopped is gone.
        self.base.platform.set_alarm(Alarm::UpdateProxy, Duration::ZERO);
        self.start_tasks();
        self.notifier.resume();
        self.tidy_members().await;
        self.note_one_off_cost();
        Ok(())
    }

    /// The other jobs leave work half done, so only a person ends them.
    pub(super) async fn end_abandoned_backup(&self) {
        let (maintenance, now) = (self.base.settings(|it| it.maintenance), self.base.now());
        if maintenance.is_some_and(|it| it.job == Job::Backup && it.since_ms + DAY <= now) {
            let _ = self.end_job().await;
        }
    }
}
