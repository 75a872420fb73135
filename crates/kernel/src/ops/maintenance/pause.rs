//! The moment of a backup's snapshots, for which the instance is closed and the apps are stopped.
//!
//! The kernel keeps running, so it can end the pause should the controller never come back.

use std::time::Duration;

use neutron_protocol::{Code, maintenance::Job};

use crate::{Result, base::Lock, ops::Kernel, platform::Alarm};

const LONGEST: Duration = Duration::from_secs(30);

impl Kernel {
    pub async fn pause_for_backup(&self) -> Result {
        if self.base.job() != Some(Job::Backup) {
            return Err(Code::Conflict.because("the instance pauses only during a backup"));
        }
        let _lock = self.lock_installs()?;
        let limit =
            || self.base.lasting(|| self.base.platform.set_alarm(Alarm::EndBackupPause, LONGEST));
        self.base.is_paused.set(true);
        limit();
        for member in self.members() {
            self.base.management().stop(member.canister).await?;
        }
        // The time that the apps took to stop is not the controller's.
        limit();
        Ok(())
    }

    /// Succeeds only if the apps have been stopped since the pause began.
    pub async fn resume_after_backup(&self) -> Result {
        let lock = self.lock_installs()?;
        if !self.base.is_paused.get() {
            return Err(Code::Conflict
                .because("the apps resumed before all the snapshots were taken: back up again"));
        }
        self.start_members(&lock).await
    }

    pub(in crate::ops) async fn end_abandoned_pause(&self) {
        let _ = self.resume_after_backup().await;
    }

    pub(super) async fn start_members(&self, _: &Lock<'_>) -> Result {
        for member in self.members() {
            self.base.management().start(member.canister).await?;
        }
        self.base.is_paused.set(false);
        self.base.platform.clear_alarm(&Alarm::EndBackupPause);
        Ok(())
    }
}
