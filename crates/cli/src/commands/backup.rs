//! `neutron backup`.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::HumanBytes;
use neutron_protocol::maintenance::Job;
use serde_json::json;

use crate::{
    draft::Draft,
    kernel::Kernel,
    maintenance::{
        self, Interrupt, Maintenance,
        backup::{self, Image},
    },
    output::Output,
    units,
};

#[derive(clap::Args)]
#[command(after_help = "Example: neutron backup monday --network ic --identity icp:deployer")]
pub struct Backup {
    /// A folder that is new or empty [default: neutron-backup-DATE-TIME]
    folder: Option<PathBuf>,
}

impl Backup {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let taken_at_ms = units::now();
        let draft =
            Draft::new(self.folder.unwrap_or_else(|| units::stamped("neutron-backup").into()))?;
        let mut interrupt = Interrupt::by_any_signal()?;
        let status = maintenance::wake(kernel).await?;
        output.say("Pausing the instance for its snapshots");
        let save = Maintenance::with_snapshots(
            kernel,
            &status,
            Job::Backup,
            async |maintenance, snapshots| {
                let download = async {
                    let mut images = Vec::new();
                    for (member, snapshot) in maintenance.members.iter().zip(snapshots) {
                        let image = Image::download(member.clone(), snapshot, draft.path());
                        let doing = format!("Downloading {}", member.name);
                        images.push(output.progress(&doing, image).await?);
                    }
                    Ok(images)
                };
                let images = interrupt.ends(download).await?;
                let (format, version) = (backup::FORMAT, status.version.clone());
                let apps = kernel.apps().await?.into_iter().map(|app| app.id).collect();
                let keys = backup::keys_held(kernel).await?;
                let backup = backup::Backup { format, version, taken_at_ms, apps, keys, images };
                backup.write(draft.path())?;
                Ok((draft.finish()?, backup.images))
            },
        );
        let (folder, images) = save.await?;
        let bytes: u64 = images.iter().map(|image| image.outline.bytes()).sum();
        let canisters = Vec::from_iter(images.iter().map(|image| &image.member));
        output.print(&json!({"folder": folder, "canisters": canisters, "bytes": bytes}), || {
            let contents = "It holds all data in the clear, and no token or provider's key.";
            let (name, count) = (folder.display(), canisters.len());
            format!(
                "{name} holds {count} canisters, {} before compression.\n{contents}",
                HumanBytes(bytes)
            )
        })
    }
}
