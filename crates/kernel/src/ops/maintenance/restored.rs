//! The first thing that a kernel does when it wakes from a backup, before any call can reach it.
//!
//! Whatever was revoked, decided or sent since the backup is unknown to it. So nothing that carried
//! authority then carries any now.

use candid::Principal;
use neutron_protocol::{
    connection::Secret,
    maintenance::{Job, ProviderKeys, Restored},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Result,
    apps::{Collected, Rewind},
    notify::Target,
    ops::Kernel,
};

/// The secrets that no backup holds.
#[derive(Deserialize, Serialize)]
struct Carried {
    keys: ProviderKeys,
    targets: Vec<Target>,
}

impl Kernel {
    /// For the kernel that a restore puts in this one's place.
    pub fn carry_secrets(&self) -> Secret {
        let carried = Carried { keys: self.brokers.carry_keys(), targets: self.notifier.targets() };
        Secret::new(json!(carried).to_string())
    }

    /// A refusal fails the upgrade, which leaves the kernel stopped.
    pub(in crate::ops) fn wake_restored(
        &self,
        restorer: Principal,
        Restored { people, owners, canisters, keys }: Restored,
    ) -> Result {
        self.base.set_job(Some(Job::Restore));
        self.access.revoke_all();
        let carried = keys.and_then(|it| serde_json::from_str::<Carried>(it.expose()).ok());
        carried.as_ref().inspect(|carried| self.brokers.take_keys(&carried.keys));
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

        self.access.replace_people(people.unwrap_or_default());
        self.notifier.take(carried.map(|it| it.targets).unwrap_or_default());
        self.access.forget_removed_apps();
        owners.into_iter().try_for_each(|owner| self.access.restore_owner(owner))?;
        let subject = self.access.identify(restorer, None)?.subject("instance.restore", "", &[]);
        self.audit.record(subject);
        Ok(())
    }
}
