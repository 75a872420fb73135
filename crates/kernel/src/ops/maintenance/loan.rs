//! The steps of lending the runner and the apps, and of taking them back.

use candid::Principal;
use ic_management_canister_types::CanisterSettings;
use neutron_protocol::{
    AppId,
    maintenance::{Member, RUNNER},
};

use crate::{Result, ops::Kernel};

/// Half of it is the fee for ingress. The rest keeps a snapshot and its loaded copy from freezing.
const CYCLES_PER_UPLOADED_BYTE: u128 = 4000;

impl Kernel {
    pub(super) fn members(&self) -> Vec<Member> {
        let runner = self.base.runner().map(|canister| Member { name: RUNNER.into(), canister });
        let apps =
            self.apps.all().into_iter().filter_map(|app| {
                Some(Member { canister: app.canister()?, name: app.id.to_string() })
            });
        runner.into_iter().chain(apps).collect()
    }

    /// Tries `step` on every member, and gives the first failure.
    pub(super) async fn each_member(&self, step: impl AsyncFn(Member) -> Result) -> Result {
        self.base.in_batches(self.members(), step).await.into_iter().collect()
    }

    /// The platform never gives an id out again, so an app that was removed since a backup gets another.
    pub(super) async fn replace_deleted_members(&self) -> Result {
        self.each_member(async |Member { name, canister: old }| {
            if self.base.management().is_deleted(old).await {
                let new = self.base.management().create().await?;
                match name.parse::<AppId>() {
                    Ok(app) => {
                        self.apps.change_backend(&app, old, |backend| backend.canister = new)?
                    }
                    Err(_) => self.base.change_runner(|runner| runner.canister = new),
                }
            }
            Ok(())
        })
        .await
    }

    pub(super) async fn fund_members(&self, uploads: &[(String, u64)]) -> Result {
        self.each_member(async |member| {
            self.fill_for_snapshot(member.canister).await?;
            if let Some((_, bytes)) = uploads.iter().find(|(name, _)| *name == member.name) {
                self.fill(
                    member.canister,
                    self.base.scaled(u128::from(*bytes) * CYCLES_PER_UPLOADED_BYTE),
                )
                .await?;
            }
            self.rebase_member(&member).await;
            Ok(())
        })
        .await
    }

    pub(super) async fn set_controllers(&self, controllers: &[Principal]) -> Result {
        self.each_member(async |member| {
            let settings =
                CanisterSettings { controllers: Some(controllers.into()), ..Default::default() };
            self.base.management().update_settings(member.canister, settings).await
        })
        .await
    }

    pub(super) async fn tidy_members(&self) {
        self.base
            .in_batches(self.apps.ids(), async |app| self.delete_spare_snapshots(&app).await)
            .await;
        self.base
            .in_batches(self.members(), async |member| self.rebase_member(&member).await)
            .await;
    }

    /// What the job has added to a balance, or taken from it, is not the canister's own spending.
    async fn rebase_member(&self, member: &Member) {
        match member.name.parse() {
            Ok(app) => self.fund_after_install(&app).await,
            Err(_) => self.note_one_off_cost(),
        }
    }
}
