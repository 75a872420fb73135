//! Changing what is installed.
//!
//! A change first notes how to take back each step: a new canister is on the [`discard`] list, and
//! an upgraded app is paused with a snapshot to restore. One message then commits the whole batch
//! and strikes those notes. Whatever else happens, even a trap or an upgrade of the kernel,
//! [`recover`] acts on the notes that remain.

pub mod canister;
mod commit;
pub mod discard;
mod origin;
pub mod pause;
mod review;
pub mod rewinds;
pub mod uploads;

use candid::Principal;
use ic_cdk_management_canister::CanisterInstallMode;
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    admin::AppInfo,
    install::{Confirmation, Review},
    time::Millis,
};

use self::{
    commit::{Change, Trial},
    review::Candidate,
};
use crate::{
    approvals,
    apps::{self, App, SnapshotId, release},
    brokers::{self, expected},
    budget,
    dispatch::Endpoint,
    facts, files, funding, heap,
    identity::Identity,
    index,
    lock::{Lock, Work},
    maintenance, site, tokens,
};

/// Checks uploaded packages as an install would, and changes nothing.
pub async fn review(owner: &Identity, packages: Vec<Digest>) -> Result<Vec<Review>, Refusal> {
    let _lock = lock()?;
    let candidates = review::examine(&packages).await?;
    for candidate in &candidates {
        files::check(&candidate.package).await?;
    }
    owner.recheck()?;
    Ok(candidates.into_iter().map(|candidate| candidate.review).collect())
}

/// Installs or upgrades all of the confirmed apps, or none.
pub async fn install(
    owner: &Identity,
    confirmed: Vec<Confirmation>,
) -> Result<Vec<AppInfo>, Refusal> {
    let lock = lock_for_change()?;
    clean_up(&lock).await;
    let packages: Vec<Digest> = confirmed.iter().map(|confirmation| confirmation.sha256).collect();
    let candidates = review::examine(&packages).await?;
    for (Candidate { review, .. }, yes) in candidates.iter().zip(&confirmed) {
        if (&review.app, review.fingerprint) != (&yes.app, yes.fingerprint) {
            return Err(Code::Conflict.because(format!(
                "the package holds {} with the plan {}, which is not what was confirmed: \
                 review it again",
                review.app, review.fingerprint
            )));
        }
    }
    let outcome = apply(owner, candidates).await;
    if outcome.is_ok() {
        packages.iter().for_each(uploads::remove);
    }
    let ids: Vec<AppId> = confirmed.into_iter().map(|confirmation| confirmation.app).collect();
    finish(&lock, &ids).await;
    outcome?;
    ids.iter().map(|id| apps::get(id).map(App::info)).collect()
}

async fn apply(owner: &Identity, candidates: Vec<Candidate>) -> Result<(), Refusal> {
    // All files first, so that a damaged one is found before any canister is paid for or stopped.
    let (mut taken, mut shelves) = (release::extents(), Vec::new());
    for candidate in &candidates {
        let shelf = files::store(&candidate.package, &taken).await?;
        taken.push(shelf.extent.clone());
        shelves.push(shelf);
    }
    let mut changes = Vec::new();
    for (mut candidate, shelf) in candidates.into_iter().zip(shelves) {
        owner.recheck()?;
        let trial = match candidate.module.take() {
            Some(module) => Some(try_module(&candidate.review.app, &module).await?),
            None => None,
        };
        changes.push(Change::to_new(candidate, shelf, trial));
    }
    owner.recheck()?;
    heap::lasting(|| commit::commit(changes))
}

/// Leaves `module` running in the app's canister, where no caller can reach it yet.
async fn try_module(id: &AppId, module: &[u8]) -> Result<Trial, Refusal> {
    let staged = canister::stage(module).await?;
    let (canister, snapshot) = match apps::get(id).ok().and_then(|app| app.canister()) {
        Some(canister) => {
            let snapshot = pause::begin(id, canister).await?;
            canister::install(canister, CanisterInstallMode::Upgrade(None), staged).await?;
            canister::start(canister).await?;
            (canister, Some(snapshot))
        }
        None => {
            let canister = canister::create().await?;
            discard::add(canister);
            canister::install(canister, CanisterInstallMode::Install, staged).await?;
            (canister, None)
        }
    };
    let code = on_trial(id, canister);
    let descriptors = code.descriptors().await?;
    Ok(Trial { canister, snapshot, descriptors, rewind: rewinds::offer_to_release(&code).await? })
}

fn on_trial(id: &AppId, canister: Principal) -> Endpoint {
    Endpoint { app: id.clone(), canister, release: None }
}

/// Leaves the earlier code and data running, with the facts of the later.
async fn try_snapshot(
    id: &AppId,
    canister: Principal,
    earlier: SnapshotId,
    since_ms: Millis,
) -> Result<Trial, Refusal> {
    let (snapshot, code) = (Some(pause::begin(id, canister).await?), on_trial(id, canister));
    // The stop has drained its calls, and the pause keeps out new ones.
    canister::start(canister).await?;
    let cargo = facts::collect(&code, since_ms).await;
    canister::stop(canister).await?;
    canister::load_snapshot(canister, earlier).await?;
    canister::start(canister).await?;
    if !facts::deliver(&code, cargo).await? && cargo.has_news {
        return Err(Code::Conflict.because(format!(
            "the earlier release of {id} would lose what must outlive a rollback, such as opt-outs, \
             so nothing was changed: upgrade to a mended release instead"
        )));
    }
    Ok(Trial { canister, snapshot, descriptors: code.descriptors().await?, rewind: None })
}

/// Swaps the app with its previous release and that release's data. Doing so again swaps back.
pub async fn rollback(owner: &Identity, id: &AppId) -> Result<AppInfo, Refusal> {
    let lock = lock_for_change()?;
    clean_up(&lock).await;
    let app = apps::get(id)?;
    if app.awaited_facts().is_some() {
        app.endpoint()?;
    }
    let (canister, Some(previous)) = (app.canister(), app.previous) else {
        return Err(Code::NotFound.because(format!("{id} has no earlier release to go back to")));
    };
    let contents = release::contents(previous.release);
    review::check_plans(&[id], vec![review::stored_plan(&contents)?])?;
    site::check_room(&[id], contents.files.len())?;
    let swap = async {
        let mut trial = None;
        if let (Some(canister), Some(earlier)) = (canister, previous.snapshot) {
            owner.recheck()?;
            trial = Some(try_snapshot(id, canister, earlier, previous.replaced_at_ms).await?);
        }
        owner.recheck()?;
        let change = Change::to_kept(id.clone(), previous.release, contents, trial);
        heap::lasting(|| commit::commit(vec![change])).map(|()| brokers::hold_after_rewind(id))
    };
    let outcome = swap.await;
    finish(&lock, std::slice::from_ref(id)).await;
    outcome.and_then(|()| apps::get(id).map(App::info))
}

/// Removes the app with its data, and takes back its cycles.
pub async fn remove(id: &AppId) -> Result<(), Refusal> {
    let lock = lock_for_change()?;
    let app = apps::get(id)?;
    review::check_plans(&[id], Vec::new())?;
    site::withdraw(&release::contents(app.release).files);
    app.canister().into_iter().for_each(discard::add);
    app.previous
        .iter()
        .map(|previous| previous.release)
        .chain([app.release])
        .for_each(release::remove);
    brokers::forget(id);
    apps::forget(id);
    tokens::forget_removed_apps();
    approvals::void_for_app(id);
    index::forget(id);
    budget::forget(&neutron_protocol::identity::CallerKind::App.key(id));
    site::publish_provenance();
    facts::discard(id);
    clean_up(&lock).await;
    expected::forget(app.installation).await;
    Ok(())
}

/// Whether the canister is an app's that is on trial, or on its way out.
pub fn is_unsettled(canister: Principal) -> bool {
    discard::contains(canister)
}

/// Takes back whatever an interrupted change left, unless one is under way.
pub async fn recover() {
    if let Ok(lock) = lock() {
        clean_up(&lock).await;
        // During a restore the apps may still hold the data that is about to be replaced.
        if maintenance::job().is_none() {
            rewinds::deliver(&lock).await;
        }
    }
}

/// What fails here stays noted for the next time.
pub async fn clean_up(_: &Lock) {
    pause::end_all().await;
    discard::empty().await;
}

async fn finish(lock: &Lock, changed: &[AppId]) {
    canister::unstage().await;
    clean_up(lock).await;
    for id in changed {
        if apps::get(id).is_ok_and(|app| app.awaited_facts().is_none()) {
            facts::discard(id);
        }
        pause::delete_spare_snapshots(id).await;
        funding::tend_after_install(id).await;
    }
}

fn lock_for_change() -> Result<Lock, Refusal> {
    maintenance::check_may_install().and_then(|()| lock())
}

pub fn lock() -> Result<Lock, Refusal> {
    let busy = || Code::Busy.because("another install is under way: retry when it is done");
    Work::Install.lock().ok_or_else(busy)
}
