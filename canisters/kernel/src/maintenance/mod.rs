//! Backing up, upgrading and restoring the instance.
//!
//! A canister cannot snapshot itself, so one of the kernel's controllers does the work. For
//! as long as that takes, the kernel shares its control of the runner and the apps. An upgrade or a
//! restore also closes the instance, so that going back loses no answered write.

mod loan;
mod pause;
pub mod restored;

use ic_cdk::api::{canister_self, is_controller, msg_caller};
use neutron_protocol::{
    AppId, Code, Refusal,
    facts::Collection,
    maintenance::{Job, JobRequest, Member},
    time::{DAY, Millis},
};
use serde::{Deserialize, Serialize};

use crate::{
    brokers, heap,
    install::{self, rewinds},
    now, proxy, settings,
};

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Maintenance {
    job: Job,
    since_ms: Millis,
}

pub fn job() -> Option<Job> {
    settings::read(|settings| settings.maintenance).map(|it| it.job)
}

fn set(job: Option<Job>) {
    let maintenance = job.map(|job| Maintenance { job, since_ms: now() });
    settings::change(|settings| settings.maintenance = maintenance);
}

fn refuse_during(jobs: &[Job]) -> Result<(), Refusal> {
    match job().filter(|job| jobs.contains(job)) {
        None => Ok(()),
        Some(job) => Err(Code::Busy.because(format!(
            "`neutron {job}` is at work: retry in a moment. If it was cut short, a controller of \
             the kernel runs it again"
        ))),
    }
}

pub fn check_open() -> Result<(), Refusal> {
    if pause::is_on() {
        return Err(
            Code::Busy.because("`neutron backup` is taking its snapshots: retry in a moment")
        );
    }
    refuse_during(&[Job::Restore, Job::Upgrade])
}

pub fn check_open_to_caller() -> Result<(), Refusal> {
    check_open().or_else(|closed| is_controller(&msg_caller()).then_some(()).ok_or(closed))
}

/// A backup and a restore each work on a fixed set of canisters.
pub fn check_may_install() -> Result<(), Refusal> {
    refuse_during(&[Job::Backup, Job::Restore])
}

/// Makes the caller a controller of the runner and the apps, and gives them the cycles for the job.
pub async fn begin(
    JobRequest { job: wanted, uploads }: JobRequest,
) -> Result<Vec<Member>, Refusal> {
    let controller = msg_caller();
    let lock = install::lock()?;
    if pause::is_on() {
        pause::end(&lock).await?;
    }
    match (job(), wanted) {
        (Some(Job::Restore), Job::Restore) | (Some(Job::Upgrade), Job::Upgrade) => {}
        (_, Job::Restore) => {
            return Err(Code::Conflict.because("a restore begins with the kernel's own snapshot"));
        }
        _ => check_open().map_err(|closed| Code::Conflict.because(closed.message))?,
    }
    install::clean_up(&lock).await;
    if wanted == Job::Restore {
        loan::replace_deleted().await?;
    }
    loan::fund(&uploads).await?;
    set(Some(wanted));
    loan::set_controllers(&[canister_self(), controller]).await?;
    Ok(loan::members())
}

pub async fn pause() -> Result<(), Refusal> {
    if job() != Some(Job::Backup) {
        return Err(Code::Conflict.because("the instance pauses only during a backup"));
    }
    pause::begin(&install::lock()?).await
}

/// Succeeds only if the apps have been stopped since [`pause`].
pub async fn resume() -> Result<(), Refusal> {
    let lock = install::lock()?;
    if !pause::is_on() {
        return Err(Code::Conflict
            .because("the apps resumed before all the snapshots were taken: back up again"));
    }
    pause::end(&lock).await
}

pub async fn collect_facts(collection: Collection) -> Result<Vec<AppId>, Refusal> {
    if job() != Some(Job::Restore) {
        return Err(Code::Conflict.because("facts are collected only during a restore"));
    }
    rewinds::collect(&install::lock()?, collection).await
}

/// Safe to repeat, and to call after any failure.
pub async fn end() -> Result<(), Refusal> {
    let lock = install::lock()?;
    pause::end(&lock).await?;
    rewinds::deliver(&lock).await;
    loan::set_controllers(&[canister_self()]).await?;
    set(None);
    // A restored proxy knows the backup's tokens, and an alarm that rang as the kernel stopped is gone.
    proxy::publish_screen_soon();
    heap::lasting(brokers::start);
    loan::tidy().await;
    Ok(())
}

/// The other jobs leave work half done, so only a person ends them.
pub async fn end_abandoned_backup() {
    let is_abandoned = |it: Maintenance| it.job == Job::Backup && it.since_ms + DAY <= now();
    if settings::read(|settings| settings.maintenance).is_some_and(is_abandoned) {
        let _ = end().await;
    }
}
