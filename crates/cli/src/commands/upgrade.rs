//! `neutron upgrade`.

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use neutron_protocol::{Digest, admin::Status, maintenance::Job, run::RUN};
use semver::Version;
use serde_json::{Value, json};

use crate::{
    bundle::bundle,
    kernel::Kernel,
    maintenance::{self, Interrupt, Maintenance, Stuck, snapshot::Snapshot},
    output::Output,
    provision,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub async fn run(kernel: &Kernel, output: Output) -> Result<()> {
    let (from, upgraded) = apply(kernel, &mut Interrupt::by_any_signal()?, output).await?;
    output.print(&json!({"from": from, "to": VERSION, "upgraded": upgraded}), || {
        match upgraded.is_empty() {
            true => format!("The instance already runs this build of Neutron {VERSION}."),
            false => {
                format!("The instance runs Neutron {VERSION}. Upgraded: {}.", upgraded.join(", "))
            }
        }
    })
}

/// Gives the version that ran before, and the names of what it replaced.
pub async fn apply(
    kernel: &Kernel,
    interrupt: &mut Interrupt,
    output: Output,
) -> Result<(String, Vec<String>)> {
    let status = maintenance::wake(kernel).await?;
    let from = &status.version;
    ensure!(
        Version::parse(from)? <= Version::parse(VERSION)?,
        "the instance runs Neutron {from}, and this program is {VERSION}: use a newer one"
    );
    output.say("Closing the instance, and taking snapshots");
    let upgrade = Maintenance::with_snapshots(
        kernel,
        &status,
        Job::Upgrade,
        async |maintenance, snapshots| {
            let failure = match interrupt.ends(replace_code(kernel, maintenance, output)).await {
                Ok(upgraded) => return Ok(upgraded),
                Err(failure) => failure,
            };
            let back = output.progress("Going back", maintenance.while_stopped(load(snapshots)));
            Err(match back.await {
                Ok(()) => failure.context("the upgrade failed, and the instance is as it was"),
                Err(stuck) => failure.context(Stuck(stuck)),
            })
        },
    );
    let upgraded = upgrade.await?;
    Ok((status.version, upgraded))
}

/// Gives the names of what it replaced.
async fn replace_code(
    kernel: &Kernel,
    maintenance: &Maintenance<'_>,
    output: Output,
) -> Result<Vec<String>> {
    let mut upgraded = Vec::new();
    let own = maintenance.members.iter().zip(maintenance.canisters());
    for ((member, canister), module) in own.zip([bundle().kernel, bundle().proxy]) {
        if canister.status().await?.module_hash != Some(Digest::of(module).0.into()) {
            let doing = format!("Upgrading {}", member.name);
            output.progress(&doing, canister.deploy(module)).await?;
            upgraded.push(member.name.clone());
        }
    }
    upgraded.extend(provision::bring_up_to_date(kernel, |_| false, output).await?);
    output.progress("Checking", check(kernel)).await?;
    Ok(upgraded)
}

/// Each app has already had to answer, at its own install.
async fn check(kernel: &Kernel) -> Result<()> {
    let Status { funding, .. } = kernel.update("status", ()).await?;
    let proxy = funding.get(1).is_some_and(|proxy| proxy.answered);
    ensure!(proxy, "the proxy does not answer the kernel");
    let ran = kernel.tool::<Value>(RUN, json!({"script": "return 1"})).await;
    ran.map(drop).context("no script runs")
}

/// The kernel goes first. Should this be cut short, it then knows every app as still to be upgraded.
async fn load(snapshots: &[Snapshot<'_>]) -> Result<()> {
    snapshots[0].load_kernel(candid::encode_args(())?).await?;
    try_join_all(snapshots[1..].iter().map(Snapshot::load)).await.map(drop)
}
