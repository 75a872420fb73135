//! What a backup, an upgrade and a restore share: control of every canister of an instance at once.

pub mod backup;
mod interrupt;
pub mod snapshot;

use std::time::Duration;

use anyhow::{Context, Result};
use candid::Principal;
use futures::future::{join_all, try_join_all};
use neutron_author::managed::Managed;
use neutron_protocol::{
    Code, Refusal,
    admin::Status,
    maintenance::{Job, JobRequest, Member, RUNNER},
};

pub use self::interrupt::Interrupt;
use self::snapshot::Snapshot;
use crate::{
    kernel::{Kernel, when_not_busy},
    provision::is_of_another_build,
};

const KERNEL: &str = "kernel";
const PROXY: &str = "mcp";
/// The kernel, the proxy and the runner.
const CORE: usize = 3;
/// The core's snapshots are asked for together, and taken within a few rounds.
const ONE_MOMENT: Duration = Duration::from_secs(10);

pub struct Maintenance<'a> {
    kernel: &'a Kernel,
    /// The kernel, the proxy, the runner, then the apps.
    pub members: Vec<Member>,
}

/// A failure after which the snapshots are the only way back.
#[derive(Debug, thiserror::Error)]
#[error("going back failed too ({0:#}), so the instance stays closed and keeps its snapshots")]
pub struct Stuck(pub anyhow::Error);

/// An earlier run that was cut short may have left the kernel stopped.
pub async fn wake(kernel: &Kernel) -> Result<Status> {
    check_control(kernel, kernel.id).await?;
    kernel.gateway.managed(kernel.id).start().await?;
    kernel.status().await
}

/// The kernel's refusal, which names the job and its remedy. Only a controller does not get it.
pub async fn why_closed(kernel: &Kernel) -> Result<Option<String>> {
    let stranger = kernel.gateway.anonymous()?;
    let reply = stranger.query(&kernel.id, "owner_list").with_arg(candid::encode_args(())?).await?;
    let refusal = candid::decode_one::<Result<Vec<Principal>, Refusal>>(&reply)?.err();
    Ok(refusal.filter(|it| it.code == Code::Busy).map(|it| it.message))
}

/// The kernel of 0.1.0 cannot.
async fn can_pause(kernel: &Kernel) -> bool {
    let interface = kernel.gateway.agent.read_state_canister_metadata(kernel.id, "candid:service");
    interface.await.is_ok_and(|it| String::from_utf8_lossy(&it).contains("maintenance_pause"))
}

pub async fn check_control(kernel: &Kernel, canister: Principal) -> Result<()> {
    let status = kernel.gateway.managed(canister).status().await;
    status
        .map(drop)
        .with_context(|| format!("this needs a controller of {canister}, and cycles there"))
}

impl<'a> Maintenance<'a> {
    pub async fn begin(kernel: &'a Kernel, proxy: Principal, request: JobRequest) -> Result<Self> {
        check_control(kernel, proxy).await?;
        let begin = async || kernel.update::<Vec<Member>>("maintenance_begin", (&request,)).await;
        let own = [(KERNEL, kernel.id), (PROXY, proxy)];
        let own = own.map(|(name, canister)| Member { name: name.into(), canister });
        Ok(Self { kernel, members: [own.into(), when_not_busy(begin).await?].concat() })
    }

    /// Runs `work` with a snapshot of each member, all of one moment, and tidies up however it ends.
    pub async fn with_snapshots<T>(
        kernel: &'a Kernel,
        status: &Status,
        job: Job,
        work: impl AsyncFnOnce(&Self, &[Snapshot<'a>]) -> Result<T>,
    ) -> Result<T> {
        let proxy = status.proxy.context("the kernel knows no proxy: run `neutron setup`")?;
        let mut this = Self::begin(kernel, proxy, JobRequest { job, uploads: Vec::new() }).await?;
        if job == Job::Upgrade {
            // Each snapshot takes a round, and nothing reaches the other apps while the instance is closed.
            let untouched =
                Vec::from_iter(status.apps.iter().filter(|it| !is_of_another_build(it)));
            this.members.retain(|it| untouched.iter().all(|app| app.canister != Some(it.canister)));
        }
        let mut snapshots = Vec::new();
        let take = this.snapshot_into(&mut snapshots);
        let taken = match job == Job::Backup && can_pause(kernel).await {
            true => this.while_paused(take).await,
            false => this.while_stopped(take).await,
        };
        let outcome = match taken {
            Ok(()) => work(&this, &snapshots).await,
            Err(failure) => Err(failure),
        };
        if outcome.as_ref().is_err_and(anyhow::Error::is::<Stuck>) {
            return outcome;
        }
        let ended = async {
            try_join_all(snapshots.iter().map(Snapshot::delete)).await?;
            if outcome.is_ok() {
                this.delete_leftovers().await?;
            }
            this.end().await
        };
        let ended = ended.await;
        match (outcome, ended) {
            (outcome, Ok(())) => outcome,
            (Ok(_), Err(unended)) => Err(unended.context(format!("run `neutron {job}` again"))),
            (Err(failure), Err(unended)) => Err(failure.context(format!(
                "the instance did not reopen ({unended:#}): run `neutron {job}` again"
            ))),
        }
    }

    /// Nobody else snapshots the runner, so what it still has is from a run that was cut short, as
    /// are the kernel's and the proxy's snapshots of that moment. The kernel tidies the apps' itself.
    async fn delete_leftovers(&self) -> Result<()> {
        let Some(runner) = self.members.iter().find(|it| it.name == RUNNER) else { return Ok(()) };
        let leftovers = Snapshot::list(self.kernel.gateway.managed(runner.canister)).await?;
        for (leftover, moment) in leftovers {
            for canister in self.canisters().take(2) {
                for (snapshot, taken_at) in Snapshot::list(canister).await? {
                    if Duration::from_nanos(taken_at.abs_diff(moment)) < ONE_MOMENT {
                        snapshot.delete().await?;
                    }
                }
            }
            leftover.delete().await?;
        }
        Ok(())
    }

    async fn snapshot_into(&self, snapshots: &mut Vec<Snapshot<'a>>) -> Result<()> {
        let mut taken = join_all(self.canisters().take(CORE).map(Snapshot::take)).await;
        taken.extend(join_all(self.canisters().skip(CORE).map(Snapshot::take)).await);
        let mut outcome = Ok(());
        for snapshot in taken {
            outcome = outcome.and(snapshot.map(|snapshot| snapshots.push(snapshot)));
        }
        outcome
    }

    /// The kernel stops the runner and the apps, and starts them again even if this process dies.
    async fn while_paused(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let ask =
            async |method| when_not_busy(async || self.kernel.update::<()>(method, ()).await).await;
        // An earlier run that was cut short may have left the proxy stopped.
        self.kernel.gateway.managed(self.members[1].canister).start().await?;
        ask("maintenance_pause").await?;
        work.await.and(ask("maintenance_resume").await)
    }

    /// Starts everything again, even if `work` fails.
    pub async fn while_stopped(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let canisters = Vec::from_iter(self.canisters());
        let outcome = async {
            // Calls pass from the proxy through the kernel to the rest, and drain in that order.
            canisters[1].stop().await?;
            canisters[0].stop().await?;
            try_join_all(canisters[2..].iter().map(Managed::stop)).await?;
            work.await
        };
        let outcome = outcome.await;
        let started = try_join_all(canisters.iter().rev().map(Managed::start)).await;
        outcome.and(started.map(drop))
    }

    pub fn canisters(&self) -> impl Iterator<Item = Managed<'a>> {
        self.members.iter().map(|member| self.kernel.gateway.managed(member.canister))
    }

    pub async fn end(&self) -> Result<()> {
        when_not_busy(async || self.kernel.update("maintenance_end", ()).await).await
    }
}
