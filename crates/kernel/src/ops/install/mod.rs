//! Changing what is installed.
//!
//! A change first notes how to take back each step: a new canister is on the [`discard`] list, and
//! an upgraded app is paused with a snapshot to restore. One message then commits the whole batch
//! and strikes those notes. Whatever else happens, even a trap or an upgrade of the kernel,
//! [`Kernel::recover_install`] acts on the notes that remain.

mod commit;
mod discard;
mod origin;
mod pause;
mod review;
mod runner;
mod uploads;
mod words;

use candid::Principal;
use ic_management_canister_types::CanisterInstallMode as Mode;
use neutron_gate::Approval;
use neutron_manifest::Plan;
use neutron_protocol::{
    AppId, Code, Digest,
    admin::AppInfo,
    dispatch::request,
    heap::lasting,
    identity::CallerKind,
    install::{Confirmation, Review},
    maintenance::Job,
    time::Millis,
};

pub use self::uploads::Uploads;
use self::{
    commit::{Change, Trial},
    review::Candidate,
};
use super::Kernel;
use crate::{
    Result,
    access::Identity,
    apps::Endpoint,
    base::{Lock, Work, management::SnapshotId},
};

const MOST_MIGRATION_STEPS: usize = 1000;

impl Kernel {
    /// Checks uploaded packages as an install would, and changes nothing.
    pub async fn review(&self, owner: &Identity, packages: Vec<Digest>) -> Result<Vec<Review>> {
        let _lock = self.lock_installs()?;
        self.note_one_off_cost();
        let candidates = self.examine(&packages).await?;
        for candidate in &candidates {
            self.apps.check_files(&candidate.package).await?;
        }
        self.access.recheck(owner)?;
        Ok(candidates.into_iter().map(|candidate| candidate.review).collect())
    }

    /// Installs or upgrades all of the confirmed apps, or none.
    pub async fn install(
        &self,
        owner: &Identity,
        confirmed: Vec<Confirmation>,
    ) -> Result<Vec<AppInfo>> {
        let lock = self.lock_for_change()?;
        self.clean_up(&lock).await;
        let packages: Vec<Digest> =
            confirmed.iter().map(|confirmation| confirmation.sha256).collect();
        let candidates = self.examine(&packages).await?;
        for (Candidate { review, .. }, yes) in candidates.iter().zip(&confirmed) {
            if (&review.app, review.fingerprint) != (&yes.app, yes.fingerprint) {
                return Err(Code::Conflict.because(format!(
                    "the package holds {} with the plan {}, which is not what was confirmed: \
                     review it again",
                    review.app, review.fingerprint
                )));
            }
        }
        let outcome = self.apply(owner, candidates).await;
        if outcome.is_ok() {
            packages.iter().for_each(|package| self.uploads.remove(package));
        }
        let ids: Vec<AppId> = confirmed.into_iter().map(|confirmation| confirmation.app).collect();
        self.finish_change(&lock, &ids).await;
        outcome?;
        ids.iter().map(|id| self.apps.info(id)).collect()
    }

    async fn apply(&self, owner: &Identity, candidates: Vec<Candidate>) -> Result {
        // All files first, so that a damaged one is found before any canister is paid for or stopped.
        let (mut taken, mut all_files) = (self.apps.releases.extents(), Vec::new());
        for candidate in &candidates {
            let files = self.apps.store_files(&candidate.package, &taken).await?;
            taken.push(files.extent.clone());
            all_files.push(files);
        }
        let mut changes = Vec::new();
        for (mut candidate, files) in candidates.into_iter().zip(all_files) {
            self.access.recheck(owner)?;
            let trial = match candidate.module.take() {
                Some(module) => Some(self.try_module(&candidate.review.app, &module).await?),
                None => None,
            };
            changes.push(Change::to_new(candidate, files, trial));
        }
        self.access.recheck(owner)?;
        lasting(|| self.commit(changes))
    }

    /// Leaves `module` running in the app's canister, where no caller can reach it yet.
    async fn try_module(&self, id: &AppId, module: &[u8]) -> Result<Trial> {
        let management = self.base.management();
        let staged = management.stage(module).await?;
        let (canister, snapshot) = match self.apps.get(id).ok().and_then(|app| app.canister()) {
            Some(canister) => {
                let snapshot = self.pause_app(id, canister).await?;
                management.install_staged(canister, Mode::Upgrade(None), staged).await?;
                management.start(canister).await?;
                (canister, Some(snapshot))
            }
            None => {
                let canister = management.create().await?;
                self.apps.discarded.borrow_mut().insert(canister);
                management.install_staged(canister, Mode::Install, staged).await?;
                (canister, None)
            }
        };
        let code = self.apps.on_trial(id, canister);
        let descriptors = self.migrate(&code).await?;
        let rewind = self.offer_facts_to_release(&code).await?;
        Ok(Trial { canister, snapshot, descriptors, rewind })
    }

    /// Lets new code finish migrating its data. Gives its descriptors.
    async fn migrate(&self, code: &Endpoint<'_>) -> Result<String> {
        for _ in 0..MOST_MIGRATION_STEPS {
            if let (descriptors, false) = code.introduce().await? {
                return Ok(descriptors);
            }
            self.fill_for_snapshot(code.canister).await?;
            code.request(request::MIGRATE, "{}".into()).await?;
        }
        Err(Code::AppFailed
            .because(format!("{} never finished its migration, so nothing was changed", code.app)))
    }

    /// Leaves the earlier code and data running, with the facts of the later.
    async fn try_snapshot(
        &self,
        id: &AppId,
        canister: Principal,
        earlier: SnapshotId,
        since_ms: Millis,
    ) -> Result<Trial> {
        let (management, code) = (self.base.management(), self.apps.on_trial(id, canister));
        let snapshot = Some(self.pause_app(id, canister).await?);
        // The stop has drained its calls, and the pause keeps out new ones.
        management.start(canister).await?;
        let facts = code.collect_facts(since_ms).await;
        management.stop(canister).await?;
        management.load_snapshot(canister, earlier).await?;
        management.start(canister).await?;
        if !code.deliver_facts(facts).await? && facts.has_news {
            return Err(Code::Conflict.because(format!(
                "the earlier release of {id} would lose what must outlive a rollback, such as \
                 opt-outs, so nothing was changed: upgrade to a mended release instead"
            )));
        }
        Ok(Trial { canister, snapshot, descriptors: code.descriptors().await?, rewind: None })
    }

    /// Swaps the app with its previous release and that release's data. Doing so again swaps back.
    pub async fn rollback(&self, owner: &Identity, id: &AppId) -> Result<AppInfo> {
        let lock = self.lock_for_change()?;
        self.clean_up(&lock).await;
        let app = self.apps.get(id)?;
        if app.awaited_facts().is_some() {
            self.apps.endpoint(&app)?;
        }
        let (canister, Some(previous)) = (app.canister(), app.previous) else {
            return Err(
                Code::NotFound.because(format!("{id} has no earlier release to go back to"))
            );
        };
        let contents = self.apps.releases.contents(previous.release);
        self.check_plans(&[id], vec![Plan::from_wire(&contents.plan)?])?;
        self.site.check_room(&[id], contents.files.len())?;
        let swap = async {
            let mut trial = None;
            if let (Some(canister), Some(earlier)) = (canister, previous.snapshot) {
                self.access.recheck(owner)?;
                trial =
                    Some(self.try_snapshot(id, canister, earlier, previous.replaced_at_ms).await?);
            }
            self.access.recheck(owner)?;
            let change = Change::to_kept(id.clone(), previous.release, contents, trial);
            lasting(|| self.commit(vec![change]))?;
            self.brokers.hold_after_rewind(id);
            Ok(())
        };
        let outcome = swap.await;
        self.finish_change(&lock, std::slice::from_ref(id)).await;
        outcome.and_then(|()| self.apps.info(id))
    }

    /// Removes the app with its data, and takes back its cycles.
    pub async fn remove(&self, id: &AppId) -> Result {
        let lock = self.lock_for_change()?;
        let app = self.apps.get(id)?;
        self.check_plans(&[id], Vec::new())?;
        self.site.withdraw(&app);
        self.brokers.forget(id);
        self.apps.forget(&app);
        self.access.forget_removed_apps();
        self.access.forget_spending(&CallerKind::App.key(id));
        self.calls.approvals.void_for_app(id);
        self.site.commit();
        self.clean_up(&lock).await;
        self.brokers.forget_expected(app.installation).await;
        Ok(())
    }

    /// Approves the app's tools, if they are still the ones that the owner reviewed.
    pub async fn approve_tools(&self, owner: &Identity, id: &AppId, reviewed: Digest) -> Result {
        let endpoint = self.apps.endpoint(&self.apps.get(id)?)?;
        let descriptors = endpoint.descriptors().await?;
        self.access.recheck(owner)?;
        if Digest::of(&descriptors) != reviewed || !endpoint.is_current() {
            endpoint.register(&descriptors, Approval::Standing);
            return Err(Code::Conflict.because(format!(
                "the tools of {id} changed since you looked: review them again"
            )));
        }
        endpoint.register(&descriptors, Approval::Given);
        Ok(())
    }

    /// Takes back whatever an interrupted change left, unless one is under way.
    pub(super) async fn recover_install(&self) {
        if let Ok(lock) = self.lock_installs() {
            self.clean_up(&lock).await;
            // During a restore the apps may still hold the data that is about to be replaced.
            if self.base.job().is_none() {
                self.deliver_awaited_facts(&lock).await;
            }
        }
    }

    /// What fails here stays noted for the next time.
    pub(super) async fn clean_up(&self, _: &Lock<'_>) {
        self.restore_paused_apps().await;
        self.delete_discarded().await;
    }

    async fn finish_change(&self, lock: &Lock<'_>, changed: &[AppId]) {
        self.base.management().unstage().await;
        self.clean_up(lock).await;
        for id in changed {
            if self.apps.get(id).is_ok_and(|app| app.awaited_facts().is_none()) {
                self.apps.discard_facts(id);
            }
            self.delete_spare_snapshots(id).await;
            self.fund_after_install(id).await;
        }
        self.note_one_off_cost();
    }

    fn lock_for_change(&self) -> Result<Lock<'_>> {
        // A backup and a restore each work on a fixed set of canisters.
        self.base.refuse_during(&[Job::Backup, Job::Restore]).and_then(|()| self.lock_installs())
    }

    pub(super) fn lock_installs(&self) -> Result<Lock<'_>> {
        let busy = || Code::Busy.because("another install is under way: retry when it is done");
        self.base.lock(Work::Install).ok_or_else(busy)
    }
}
