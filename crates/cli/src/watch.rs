//! Keeping a local instance's copy of an app in step with its folder.

use std::{convert::Infallible, path::Path, time::Duration};

use anyhow::{Context, Result};
use neutron_author::files;
use neutron_protocol::{Digest, install::Origin};
use serde_json::json;
use tokio::time::sleep;

use crate::{
    install::{self, Upload},
    kernel::Kernel,
    output::Output,
};

const LOOK_EVERY: Duration = Duration::from_millis(250);

/// A release that fails is reported, and the one before it keeps serving.
pub async fn watch(kernel: &Kernel, folder: &Path, output: Output) -> Infallible {
    loop {
        // Taken first, so that a save during the build is not missed.
        let built = files::saves(folder);
        if let Err(error) = upgrade(kernel, folder, output).await {
            output.error(&error);
        }
        while files::saves(folder) == built {
            sleep(LOOK_EVERY).await;
        }
        // An editor may be writing several files.
        sleep(LOOK_EVERY).await;
    }
}

async fn upgrade(kernel: &Kernel, folder: &Path, output: Output) -> Result<()> {
    let archive = install::archive_at(folder, output).await?;
    let sha256 = Digest::of(&archive);
    let mut apps = kernel.apps().await?;
    apps.retain(|app| app.provenance.package_digest == sha256);
    if apps.is_empty() {
        let reviews = install::review(kernel, &[Upload { archive, origin: Origin::File }]).await?;
        reviews.iter().for_each(|review| output.say(&install::in_words(review, false)));
        apps = install::install(kernel, &reviews).await?;
    }
    let app = apps.first().context("the kernel installed nothing")?;
    output.print(&json!({"running": app}), || {
        let (id, version, withheld) = (&app.id, app.version, install::withheld(app));
        format!("{id} {version} is running. Save a file to upgrade it.{withheld}")
    })
}
