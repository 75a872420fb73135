//! Taking an app out of service behind a snapshot, and putting it back as it was.

use candid::Principal;
use neutron_protocol::AppId;

use crate::{
    Result,
    apps::{App, Backend, Pause},
    base::management::SnapshotId,
    ops::Kernel,
};

impl Kernel {
    /// Leaves the canister stopped, because a callback into replaced code would corrupt the app.
    pub(super) async fn pause_app(&self, id: &AppId, canister: Principal) -> Result<SnapshotId> {
        // A pause that could not be ended holds the only way back.
        self.apps.unpaused_endpoint(&self.apps.get(id)?)?;
        // What it has spent so far counts, and what follows does not.
        self.fund_app(id).await;
        self.fill_for_snapshot(canister).await?;
        self.delete_spare_snapshots(id).await;

        let note = |restore| {
            self.apps
                .change_backend(id, canister, |backend| backend.pause = Some(Pause { restore }))
        };
        note(None)?;
        self.base.management().stop(canister).await?;
        let snapshot = self.base.management().take_snapshot(canister).await?;
        note(Some(snapshot.clone())).map(|()| snapshot)
    }

    pub(super) async fn restore_paused_apps(&self) {
        for App { id, backend, .. } in self.apps.all() {
            if let Some(Backend { canister, pause: Some(pause), .. }) = backend
                && self.restore_app(&id, canister, pause).await.is_ok()
            {
                self.delete_spare_snapshots(&id).await;
            }
        }
    }

    async fn restore_app(&self, id: &AppId, canister: Principal, pause: Pause) -> Result {
        if let Some(snapshot) = pause.restore {
            // Failed code may have burnt the cycles. The kernel's reserve is there for such a day.
            self.fill_from_reserve(canister).await?;
            self.base.management().stop(canister).await?;
            self.base.management().load_snapshot(canister, snapshot).await?;
        }
        self.base.management().start(canister).await?;
        self.apps.change_backend(id, canister, |backend| backend.pause = None)
    }

    /// Keeps only the snapshot that a rollback needs.
    pub(in crate::ops) async fn delete_spare_snapshots(&self, id: &AppId) {
        // One of them may be a controller's way back.
        if self.base.job().is_some() {
            return;
        }
        let Ok(App { backend: Some(Backend { canister, pause: None, .. }), previous, .. }) =
            self.apps.get(id)
        else {
            return;
        };
        let kept = previous.and_then(|previous| previous.snapshot);
        self.base.management().keep_only_snapshot(canister, kept).await;
    }
}
