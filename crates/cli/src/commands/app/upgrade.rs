//! `neutron app upgrade`.

use anyhow::{Context, Result, ensure};
use candid::Principal;
use futures::{StreamExt, stream};
use neutron_protocol::{
    AppId, Code, Version,
    admin::AppInfo,
    limits::MIB,
    repository::{Finding, Release},
};
use serde::Serialize;

use super::install::from_paths;
use crate::{
    install::{self, Consent, Upload},
    kernel::Kernel,
    output::{Output, Reported, table},
    remote::Remote,
};

const CHECKS_AT_ONCE: usize = 20;
const BATCH_BYTES: u64 = 64 * MIB as u64;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  neutron app upgrade --check
  neutron app upgrade shop
  neutron app upgrade ./shop.v0.2.0.neutron")]
pub struct Upgrade {
    /// App ids, or paths of packages and folders [default: every app with an update source]
    #[arg(value_name = "APP|PATH")]
    targets: Vec<String>,
    /// Only ask the update sources what they have
    #[arg(long, conflicts_with_all = ["yes", "review", "fingerprint"])]
    check: bool,
    #[command(flatten)]
    consent: Consent,
}

/// What an update source says of one app.
#[derive(Serialize)]
struct Check {
    app: AppId,
    installed: Version,
    source: Principal,
    published: Option<Version>,
    /// `update`, `up_to_date`, `behind`, `not_published` or `failed`.
    finding: &'static str,
    error: Option<String>,
    #[serde(skip)]
    update: Option<Release>,
}

impl Upgrade {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let (ids, paths): (Vec<_>, Vec<_>) =
            self.targets.iter().cloned().partition(|target| AppId::is_well_formed(target));
        ensure!(!self.check || paths.is_empty(), "--check takes app ids: for a file, use --review");
        let mut apps = Vec::new();
        for id in ids {
            let app = kernel.app(&id.parse().map_err(anyhow::Error::msg)?).await?;
            app.update_source.with_context(|| {
                format!("{id} names no update source: give its package, or its folder as ./{id}")
            })?;
            apps.push(app);
        }
        if self.targets.is_empty() {
            apps = kernel.apps().await?;
        }
        let checks = check_all(kernel, &apps).await;
        let failed = checks.iter().any(|check| check.error.is_some());
        if self.check || failed || (paths.is_empty() && checks.iter().all(|it| it.update.is_none()))
        {
            output.print(&checks, || describe(&checks))?;
            if failed && !self.check {
                output.say("Nothing was upgraded. To go on with the others, name them.");
            }
            return if failed { Err(Reported.into()) } else { Ok(()) };
        }
        let mut uploads = from_paths(&paths, output).await?;
        if checks.iter().any(|check| check.update.is_some()) {
            uploads.extend(output.progress("Downloading", download(kernel, &checks)).await?);
        }
        install::run(kernel, &uploads, &self.consent, output).await
    }
}

async fn check_all(kernel: &Kernel, apps: &[AppInfo]) -> Vec<Check> {
    let checks = apps.iter().filter_map(|app| Some(check(kernel, app, app.update_source?)));
    stream::iter(checks).buffered(CHECKS_AT_ONCE).collect().await
}

async fn check(kernel: &Kernel, app: &AppInfo, source: Principal) -> Check {
    let (mut published, mut update) = (None, None);
    let finding = async {
        let Some(release) = Remote::new(&kernel.gateway, source)?.release(&app.id).await? else {
            return anyhow::Ok("not_published");
        };
        published = Some(release.version);
        Ok(match release.judge(&app.id, app.version, Some(app.provenance.package_digest))? {
            Finding::UpToDate => "up_to_date",
            Finding::Behind => "behind",
            Finding::Update => {
                update = Some(release);
                "update"
            }
        })
    };
    let (finding, error) = match finding.await {
        Ok(finding) => (finding, None),
        Err(error) => ("failed", Some(format!("{error:#}"))),
    };
    Check { app: app.id.clone(), installed: app.version, source, published, finding, error, update }
}

async fn download(kernel: &Kernel, checks: &[Check]) -> Result<Vec<Upload>> {
    let updates = || checks.iter().filter_map(|check| Some((check.source, check.update.as_ref()?)));
    if updates().map(|(_, release)| release.size).sum::<u64>() > BATCH_BYTES {
        Err(Code::SizeLimit.because("the updates are over 64 MiB: name fewer apps"))?;
    }
    let mut fetched = Vec::new();
    for (source, release) in updates() {
        let source = Remote::new(&kernel.gateway, source)?;
        fetched.push((source.download(release).await?, source, release));
    }
    let mut uploads = Vec::new();
    for (archive, source, release) in fetched {
        uploads.push(source.vouch_for(release, archive).await?);
    }
    Ok(uploads)
}

fn describe(checks: &[Check]) -> String {
    if checks.is_empty() {
        return "No app names an update source.".into();
    }
    let row = |check: &Check| {
        let finding = match (&check.error, &check.update) {
            (Some(error), _) => format!("failed: {error}"),
            (_, Some(_)) => format!("update with `neutron app upgrade {}`", check.app),
            _ => check.finding.replace('_', " "),
        };
        let published = check.published.map_or("-".into(), |version| version.to_string());
        [check.app.to_string(), check.installed.to_string(), published, finding]
    };
    table(["APP", "INSTALLED", "PUBLISHED", "FINDING"], checks.iter().map(row))
}
