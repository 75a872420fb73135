//! `neutron app install`.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Result, ensure};
use neutron_protocol::{AppId, admin::AppInfo, install::Origin, repository::Link};

use crate::{
    install::{self, Consent, Upload},
    kernel::Kernel,
    output::{Output, confirm},
    remote::{Remote, setup::Setup},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  neutron app install shop.v0.1.0.neutron
  neutron app install 'https://example.org/#repo=…&manifest=…&digest=…'")]
pub struct Install {
    /// Packages and app folders, installed together or not at all; or one setup link, in quotes
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<String>,
    /// Of a link's apps, only these and what they depend on
    #[arg(long, value_name = "APP", value_delimiter = ',')]
    only: Vec<AppId>,
    #[command(flatten)]
    consent: Consent,
}

impl Install {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let is_link = |source: &String| source.contains("://") || source.contains("#repo=");
        let uploads = if self.sources.iter().any(is_link) {
            ensure!(self.sources.len() == 1, "give a setup link by itself");
            self.linked(kernel, output).await?
        } else {
            ensure!(self.only.is_empty(), "--only picks among the apps of a setup link");
            from_paths(&self.sources, output).await?
        };
        if uploads.is_empty() {
            return output
                .print(&[] as &[AppInfo; 0], || "There is nothing new to install.".into());
        }
        install::run(kernel, &uploads, &self.consent, output).await
    }

    async fn linked(&self, kernel: &Kernel, output: Output) -> Result<Vec<Upload>> {
        let link = Link::from_url(&self.sources[0], kernel.gateway.is_local())?;
        if !self.consent.is_given() {
            let Link { repo, manifest, digest } = &link;
            let names =
                format!("Repository  {repo}\nManifest    {manifest}\nDigest      {digest}\n");
            confirm(&names, "Read what it offers? Nothing is installed yet.")?;
        }
        let repository = Remote::new(&kernel.gateway, link.repo)?;
        let setup =
            output.progress("Reading the repository", Setup::read(&repository, &link)).await?;
        output.say(&format!(
            "The link is to {:?}. Its provider calls itself {:?}, which nobody has verified.",
            setup.name, setup.info.provider.name
        ));
        let installed: BTreeSet<AppId> =
            kernel.apps().await?.into_iter().map(|app| app.id).collect();
        for id in setup.apps.keys().filter(|id| installed.contains(id)) {
            output.say(&format!("{id} is installed already, and a link never replaces an app."));
        }
        setup.pick(&self.only, &installed)
    }
}

pub async fn from_paths(paths: &[String], output: Output) -> Result<Vec<Upload>> {
    let mut uploads = Vec::new();
    for path in paths {
        let archive = install::archive_at(Path::new(path), output).await?;
        uploads.push(Upload { archive, origin: Origin::File });
    }
    Ok(uploads)
}
