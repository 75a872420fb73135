//! `neutron restore`.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use futures::future::{join_all, try_join_all};
use neutron_author::managed::Managed;
use neutron_protocol::{
    AppId, Digest,
    admin::Status,
    broker::Resource,
    facts::Collection,
    maintenance::{Job, JobRequest, RUNNER, Restored},
    origin::Nonce,
    time::DAY,
};
use serde_bytes::ByteBuf;
use serde_json::json;

use super::upgrade;
use crate::{
    bundle::bundle,
    kernel::{Kernel, when_not_busy},
    maintenance::{
        Interrupt, Maintenance,
        backup::{Backup, Image, keys_held},
        check_control, why_closed,
    },
    output::{Output, confirm, joined},
    units,
};

#[derive(clap::Args)]
#[command(after_help = "Example: neutron restore monday --network ic --identity icp:deployer")]
pub struct Restore {
    /// As `neutron backup` made it
    folder: PathBuf,
    /// Confirm without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Restore {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let backup = Backup::open(&self.folder)?;
        let [own, proxy] = [0, 1].map(|at| backup.images[at].member.canister);
        ensure!(own == kernel.id, "this is a backup of the kernel {own}, not of {}", kernel.id);
        try_join_all([own, proxy].map(|canister| check_control(kernel, canister))).await?;
        let status = kernel.update::<Status>("status", ()).await;
        let apps = status.iter().flat_map(|status| &status.apps).map(|app| &app.id);

        let moment = format!("{} UTC", units::time(backup.taken_at_ms));
        if !self.yes {
            let newer = joined(apps.filter(|app| !backup.apps.contains(app)));
            let newer = match newer.is_empty() {
                true => newer,
                false => format!("These apps are not in it, and are deleted: {newer}.\n"),
            };
            let loss = format!(
                "The backup is of {moment}. What was written since is lost, but for what an app \
                 declares must outlive a restore.\n"
            );
            confirm(&(loss + &newer), "Restore it?")?;
        }
        let mut interrupt = Interrupt::by_any_signal()?;
        if why_closed(kernel).await.is_ok_and(|why| why.is_some()) {
            // An earlier attempt may have ended between loading a canister and waking it.
            let _ = join_all(
                backup.images[1..].iter().map(|image| wake_if_loaded(kernel, image, &self.folder)),
            )
            .await;
        }
        let before = prepare(kernel, status, &mut interrupt, output).await?;
        ensure!(!interrupt.has_come(), "interrupted, and nothing was restored");
        // From here on, the only way to an open instance is forward.
        let carried = put_back(kernel, &backup, &self.folder, &before, output).await?;
        let status: Status = kernel.update("status", ()).await?;

        let resources: Vec<Resource> = kernel.query("resource_list", ()).await?;
        let paused = resources.into_iter().filter(|it| it.rewound_at_ms.is_some());
        let paused = Vec::from_iter(paused.map(|resource| resource.name));
        let senders = BTreeSet::from_iter(paused.iter().map(|it| &it.app));
        let blind = senders.into_iter().filter(|app| !carried.contains(app)).map(|app| {
            format!("{app} could not say what it did after {moment}: if you use it, look it over.")
        });
        let waiting = status.awaiting_facts.iter().flatten().map(|app| {
            format!("{app} is too old to take what outlived the restore: upgrade it to use it.")
        });
        let mut warnings = vec![
            "Every token is revoked: mint new ones, and connect your agents again.".to_owned(),
            "Requests that waited are void.".to_owned(),
        ];
        let held = keys_held(kernel).await?;
        let lost = backup.keys.iter().filter(|key| !held.contains(key));
        warnings.extend(blind.chain(waiting));
        warnings.extend(lost.map(|key| {
            format!("No backup holds {key}: enter it again, with `neutron connection add`.")
        }));
        let report = json!({
            "taken_at_ms": backup.taken_at_ms, "warnings": warnings, "paused": paused, "carried": carried,
        });
        output.print(&report, || {
            let mut text =
                format!("The instance is as it was at {moment}, on Neutron {}.", status.version);
            if !carried.is_empty() {
                text += &format!(
                    "\nWhat must outlive a restore was carried across for: {}.",
                    joined(&carried)
                );
            }
            text += &format!("\n\n  * {}", warnings.join("\n  * "));
            if !paused.is_empty() {
                text += "\n\nCalls to providers are switched off. Look things over, then:";
            }
            text.extend(
                paused.iter().map(|it| {
                    format!("\n  neutron app switch {} {} {} on", it.app, it.kind, it.id)
                }),
            );
            text
        })
    }
}

/// What stands just before the restore.
struct Before {
    restored: Restored,
    installations: Vec<Nonce>,
}

/// Asks the kernel what stands, and leaves every fact with an app that can give it up.
async fn prepare(
    kernel: &Kernel,
    status: Result<Status>,
    interrupt: &mut Interrupt,
    output: Output,
) -> Result<Before> {
    let ask = async {
        let status = status?;
        let readied = match status.awaiting_facts {
            // An earlier attempt may have left facts in the kernel that is about to be replaced.
            Some(_) => when_not_busy(async || kernel.update("facts_deliver", ()).await).await,
            None => upgrade::apply(kernel, interrupt, output).await.map(drop),
        };
        if let Err(failure) = &readied {
            output.say(&format!("Some of what came after the backup may be lost: {failure:#}"));
        }
        let funded = status.funding.iter().map(|line| line.canister);
        let canisters = funded.filter(|id| *id != kernel.id && Some(*id) != status.proxy).collect();
        let keys = kernel.update("maintenance_keys", ()).await.ok();
        let (people, owners) =
            (kernel.query("person_list", ()).await.ok(), kernel.query("owner_list", ()).await?);
        let restored = Restored { people, owners, canisters, keys };
        let apps = status.apps.into_iter().filter(|_| readied.is_ok());
        anyhow::Ok(Before { restored, installations: apps.map(|app| app.nonce).collect() })
    };
    ask.await.or_else(|silence| {
        output.say(&format!("The kernel names no owners ({silence:#}). You will be the only one, and nobody is notified until `neutron notify add`."));
        let restored = Restored { owners: vec![kernel.gateway.principal()?], ..Restored::default() };
        Ok(Before { restored, installations: Vec::new() })
    })
}

/// The kernel goes first, since only it can lend the rest. It wakes closed, and stays so to the end.
/// Gives the apps whose facts were carried across whole.
async fn put_back(
    kernel: &Kernel,
    backup: &Backup,
    folder: &Path,
    before: &Before,
    output: Output,
) -> Result<Vec<AppId>> {
    let upload = async |image: &Image, to| {
        output.progress(&format!("Uploading {}", image.member.name), image.upload(folder, to)).await
    };
    let (own, others) = (kernel.gateway.managed(kernel.id), &backup.images[1..]);
    let snapshot = upload(&backup.images[0], own).await.context("nothing was changed")?;
    let rest = async {
        own.stop().await?;
        snapshot.load_kernel(candid::encode_one(&before.restored)?).await?;
        snapshot.delete().await?;
        own.start().await?;
        let status = kernel.update::<Status>("status", ()).await?;
        let carries_facts = status.awaiting_facts.is_some();
        if !carries_facts {
            // That kernel took only the owners and the canisters. This one takes the people and the keys.
            let rest = Restored { canisters: Vec::new(), ..before.restored.clone() };
            own.stop().await?;
            let upgrade = own.rebuild_heap(bundle().kernel, candid::encode_one(rest)?);
            output.progress("Upgrading the backup's kernel", upgrade).await?;
            own.start().await?;
        }

        let uploads =
            others.iter().map(|it| (it.member.name.clone(), it.outline.bytes())).collect();
        let request = JobRequest { job: Job::Restore, uploads };
        let maintenance = Maintenance::begin(kernel, others[0].member.canister, request).await?;
        let collection = Collection {
            // A day early, since the time is by the clock of whoever made the backup.
            since_ms: backup.taken_at_ms.saturating_sub(DAY),
            installations: before.installations.clone(),
        };
        let collect = when_not_busy(async || kernel.update("facts_collect", (&collection,)).await);
        let carried = output.progress("Collecting what must outlive it", collect).await?;
        let mut uploaded = Vec::new();
        for (member, canister) in maintenance.members.iter().zip(maintenance.canisters()).skip(1) {
            let image = others.iter().find(|image| image.member.name == member.name);
            let image = image.with_context(|| format!("the backup lacks {}", member.name))?;
            match member.name.as_str() {
                // It stores nothing.
                RUNNER => {
                    kernel.update("runner_install", (ByteBuf::from(image.module(folder)?),)).await?
                }
                _ => uploaded.push((image, canister, upload(image, canister).await?)),
            }
        }
        let loads = uploaded.iter().map(async |(image, canister, snapshot)| {
            snapshot.load().await?;
            wake(image, *canister, folder).await
        });
        let load = async { join_all(loads).await.into_iter().collect() };
        output.progress("Loading", maintenance.while_stopped(load)).await?;
        try_join_all(uploaded.iter().map(|(.., snapshot)| snapshot.delete())).await?;
        maintenance.end().await.map(|()| (carried, carries_facts))
    };
    let unfinished = "the restore is unfinished, and the instance is closed: run it again";
    let (carried, carries_facts) = rest.await.context(unfinished)?;
    if !carries_facts {
        let upgraded = upgrade::apply(kernel, &mut Interrupt::by_any_signal()?, output).await;
        upgraded.context("the data is restored, and its apps wait: run `neutron upgrade`")?;
    }
    Ok(carried)
}

async fn wake(image: &Image, canister: Managed<'_>, folder: &Path) -> Result<()> {
    match image.is_tidied {
        true => canister.rebuild_heap(&image.module(folder)?, candid::encode_args(())?).await,
        false => Ok(()),
    }
}

/// It does a canister no harm to be woken with the module that it already runs.
async fn wake_if_loaded(kernel: &Kernel, image: &Image, folder: &Path) -> Result<()> {
    let canister = kernel.gateway.managed(image.member.canister);
    let is_loaded =
        canister.status().await?.module_hash == Some(Digest::of(image.module(folder)?).0.into());
    if is_loaded && image.member.name != RUNNER {
        canister.stop().await?;
        wake(image, canister, folder).await.and(canister.start().await)?;
    }
    Ok(())
}
