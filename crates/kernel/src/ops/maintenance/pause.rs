//! The moment of a backup's snapshots, for which the instance is closed and the apps are stopped.
//!
//! The kernel keeps running, so it can end the pause should the controller never come back.

use std::time::Duration;

use neutron_protocol::{Code, heap::lasting, maintenance::Job};

use crate::{Result, base::Lock, ops::Kernel, platform::Alarm};

const LONGEST: Duration = Duration::from_secs(30);
/// The platform takes one snapshot in a round.
const MORE_PER_MEMBER: Duration = Duration::from_secs(2);

impl Kernel {
    pub async fn pause_for_backup(&self) -> Result {
        if self.base.job() != Some(Job::Backup) {
            return Err(Code::Conflict.because("the instance pauses only during a backup"));
        }
        let _lock = self.lock_installs()?;
        let longest = LONGEST + MORE_PER_MEMBER * self.members().len() as u32;
        let limit = || lasting(|| self.base.platform.set_alarm(Alarm::EndBackupPause, longest));
        self.base.is_paused.set(true);
        limit();
        self.each_member(async |member| self.base.management().stop(member.canister).await).await?;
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

    pub(super) async fn start_members(&self, _: &Lock<'_>) -> Result {
        self.each_member(async |member| self.base.management().start(member.canister).await)
            .await?;
        self.base.is_paused.set(false);
        self.base.platform.clear_alarm(&Alarm::EndBackupPause);
        Ok(())
    }
}
