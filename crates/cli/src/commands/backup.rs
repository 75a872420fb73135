//! `neutron backup`.

use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use neutron_author::files::is_free;
use neutron_protocol::maintenance::Job;
use serde_json::json;
use tempfile::TempDir;

use crate::{
    kernel::Kernel,
    maintenance::{
        self, Interrupt, Maintenance,
        backup::{self, Image},
    },
    output::Output,
    units,
};

const DRAFT: &str = ".unfinished-backup";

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
        let draft = new_draft(whole.parent().unwrap_or(Path::new("/")));
        let (draft, _lock) = draft.with_context(|| format!("cannot create {name}"))?;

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

/// A private folder, locked while it is in use. Those of backups that were killed hold keys, and go.
fn new_draft(parent: &Path) -> io::Result<(TempDir, File)> {
    fs::create_dir_all(parent)?;
    for entry in fs::read_dir(parent)?.flatten() {
        let is_draft = entry.file_name().to_string_lossy().starts_with(DRAFT);
        if is_draft && File::open(entry.path()).is_ok_and(|it| it.try_lock().is_ok()) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    let private = Permissions::from_mode(0o700);
    let draft = tempfile::Builder::new().prefix(DRAFT).permissions(private).tempdir_in(parent)?;
    let lock = File::open(&draft)?;
    lock.lock().map(|()| (draft, lock))
}
