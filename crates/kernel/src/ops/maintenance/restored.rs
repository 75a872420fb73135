//! The first thing that a kernel does when it wakes from a backup, before any call can reach it.
//!
//! Whatever was revoked, decided or sent since the backup is unknown to it. So nothing that carried
//! authority then carries any now.

use candid::Principal;
use neutron_protocol::{
    audit::Ending,
    maintenance::{Job, Restored},
};

use crate::{
    Result,
    apps::{Collected, Rewind},
    ops::Kernel,
};

impl Kernel {
    /// A refusal fails the upgrade, which leaves the kernel stopped.
    pub(in crate::ops) fn wake_restored(
        &self,
        restorer: Principal,
        Restored { owners, canisters, keys }: Restored,
    ) -> Result {
        self.base.set_job(Some(Job::Restore));
        self.access.revoke_all();
        keys.inspect(|keys| self.brokers.take_keys(keys));
        self.calls.approvals.void_all("the instance was restored from a backup");
        for mut app in self.apps.all() {
            self.brokers.hold_after_rewind(&app.id);
            // Its snapshot is no part of a backup.
            if let Some(previous) = app.previous.take() {
                self.apps.releases.remove(previous.release);
            }
            if let Some(backend) = &mut app.backend {
                backend.rewind = Some(Rewind::Awaits(Collected::default()));
            }
            self.apps.save(app);
        }
        let known = Vec::from_iter(self.members().into_iter().map(|member| member.canister));
        for later in canisters.into_iter().filter(|canister| !known.contains(canister)) {
            self.apps.discarded.borrow_mut().insert(later);
        }

        self.access.replace_owners(&owners)?;
        let subject = self.access.identify(restorer, None)?.subject("instance.restore", "", &[]);
        self.audit.open(subject).close(Ending::OK);
        Ok(())
    }
}
