//! `neutron backup`.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use neutron_author::files::is_free;
use neutron_protocol::maintenance::Job;
use serde_json::json;

use crate::{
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
        let moment = units::time(taken_at_ms).replace(' ', "-").replace(':', "");
        let folder = self.folder.unwrap_or_else(|| format!("neutron-backup-{moment}").into());
        let name = folder.display();
        ensure!(is_free(&folder), "{name} is in use: name a new folder");
        let mut interrupt = Interrupt::by_any_signal()?;
        // It gets its name only once it is whole.
        let whole = std::path::absolute(&folder)?;
        let parent = whole.parent().unwrap_or(Path::new("/"));
        let mut draft = tempfile::Builder::new();
        let draft = draft.prefix(".unfinished-backup").permissions(Permissions::from_mode(0o700));
        let draft = fs::create_dir_all(parent).and_then(|()| draft.tempdir_in(parent));
        let draft = draft.with_context(|| format!("cannot create {name}"))?;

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
                let backup = backup::Backup { format, version, taken_at_ms, apps, images };
                backup.write(draft.path())?;
                fs::rename(&draft, &whole).with_context(|| format!("cannot create {name}"))?;
                Ok(backup.images)
            },
        );
        let images = save.await?;
        let bytes: u64 = images.iter().map(|image| image.outline.bytes()).sum();
        let canisters = Vec::from_iter(images.iter().map(|image| &image.member));
        output.print(&json!({"folder": folder, "canisters": canisters, "bytes": bytes}), || {
            format!(
                "{name} holds {} canisters, {} before compression.\n\
                 It holds all data and providers' keys in the clear: keep it as you keep a key.",
                canisters.len(),
                HumanBytes(bytes)
            )
        })
    }
}
