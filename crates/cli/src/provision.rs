//! Installing the runner and the bundled apps that this binary carries.

use std::sync::LazyLock;

use anyhow::Result;
use neutron_package::{Limits, Package};
use neutron_protocol::{
    AppId, Digest,
    admin::AppInfo,
    install::{Origin, ProvenanceKind},
    maintenance::RUNNER,
};
use serde_bytes::Bytes;

use crate::{
    bundle::bundle,
    install::{self, Upload},
    kernel::{Kernel, when_not_busy},
    output::Output,
};

static DIGESTS: LazyLock<Vec<Digest>> =
    LazyLock::new(|| bundle().apps.iter().map(Digest::of).collect());

/// An owner who put another package in a bundled app's place meant it.
pub fn is_of_another_build(AppInfo { provenance, .. }: &AppInfo) -> bool {
    provenance.kind == ProvenanceKind::Provisioned && !DIGESTS.contains(&provenance.package_digest)
}

/// Whether the runner or one of `apps` is of another build than this binary carries.
pub async fn is_behind(kernel: &Kernel, apps: &[AppInfo]) -> Result<bool> {
    let runner: Option<Digest> = kernel.query("runner_module", ()).await?;
    Ok(runner.is_some_and(|runner| runner != Digest::of(bundle().runner))
        || apps.iter().any(is_of_another_build))
}

/// Gives the names of what it installed. `should_add` is asked of each bundled app, installed or not.
pub async fn bring_up_to_date(
    kernel: &Kernel,
    mut should_add: impl FnMut(&AppId) -> bool,
    output: Output,
) -> Result<Vec<String>> {
    let mut installed = Vec::new();
    let runner: Option<Digest> = kernel.query("runner_module", ()).await?;
    if runner != Some(Digest::of(bundle().runner)) {
        let install =
            async || kernel.update::<()>("runner_install", (Bytes::new(bundle().runner),)).await;
        output.progress("Installing the runner", when_not_busy(install)).await?;
        installed.push(RUNNER.into());
    }
    for &archive in bundle().apps {
        let package = Package::open(archive.into(), Limits::LOCAL)?;
        let (id, version) = (&package.manifest().id, package.manifest().version);
        let is_wanted = should_add(id);
        let install_if_due = async || {
            let is_due = match kernel.apps().await?.iter().find(|app| app.id == *id) {
                None => is_wanted,
                Some(app) => is_of_another_build(app) && app.version <= version,
            };
            if is_due {
                let upload = [Upload { archive: archive.into(), origin: Origin::Provisioned }];
                let work = async {
                    install::install(kernel, &install::review(kernel, &upload).await?).await
                };
                output.progress(&format!("Installing {id}"), work).await?;
            }
            Ok(is_due)
        };
        // The kernel answers before setup has ended, so an owner's own install may be in the way.
        if when_not_busy(install_if_due).await? {
            installed.push(id.to_string());
        }
    }
    Ok(installed)
}
