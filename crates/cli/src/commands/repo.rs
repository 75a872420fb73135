//! `neutron repo`: publishing packages, and the setup links that install them.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use candid::Principal;
use neutron_author::managed::Managed;
use neutron_protocol::{
    Digest,
    repository::{
        Announcement, Info, Link, ListedPackage, ManifestId, Release, SetupManifest, Summary,
    },
    text::one_line,
};
use serde_bytes::ByteBuf;
use serde_json::json;

use crate::{
    bundle::bundle,
    connection::{Gateway, Location},
    folder::Record,
    install,
    output::{Output, table},
    remote::Remote,
};

#[derive(clap::Args)]
pub struct Repo {
    #[command(subcommand)]
    action: Action,
    /// The repository's canister id [default: the one that `repo init` made locally]
    #[arg(long, global = true, env = "NEUTRON_REPO", value_name = "ID")]
    repo: Option<Principal>,
    /// The page that a setup link opens; installing never contacts it [default: the repository]
    #[arg(long, global = true, value_name = "URL")]
    page: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a repository, or upgrade one; on a network, in the empty canister that --repo names
    Init {
        /// What the repository calls itself
        #[arg(long)]
        name: Option<String>,
        /// Who publishes it
        #[arg(long)]
        provider: Option<String>,
    },
    /// Publish packages as their apps' newest releases, and print a setup link to them
    Publish {
        /// Packages and app folders
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The setup manifest's id [default: after the first app and its version]
        #[arg(long, value_name = "ID")]
        manifest: Option<ManifestId>,
    },
    /// Print the setup link of one manifest, or list them all
    Link { manifest: Option<ManifestId> },
    /// Make a setup link stop working; its packages stay published
    Withdraw { manifest: ManifestId },
}

struct Publisher {
    gateway: Gateway,
    repository: Remote,
    page: String,
    output: Output,
}

impl Repo {
    pub async fn run(self, location: &Location, output: Output) -> Result<()> {
        let gateway = location.gateway().await?;
        let recorded =
            if location.network.is_none() { location.folder().record()?.repository } else { None };
        let id = match (self.repo.or(recorded), &self.action, &location.network) {
            (Some(id), ..) => id,
            (None, Action::Init { .. }, None) => create(location, &gateway).await?,
            (None, _, None) => anyhow::bail!("there is no repository yet: run `neutron repo init`"),
            (None, _, Some(network)) => anyhow::bail!(
                "give --repo ID; `icp canister create --detached {}` makes a canister for one",
                location.icp_options(network)
            ),
        };
        let page = self.page.unwrap_or_else(|| gateway.origin(&id.to_text()));
        let publisher = Publisher { repository: Remote::new(&gateway, id)?, gateway, page, output };
        match self.action {
            Action::Init { name, provider } => publisher.init(name, provider).await,
            Action::Publish { paths, manifest } => publisher.publish(&paths, manifest).await,
            Action::Link { manifest } => publisher.links(manifest).await,
            Action::Withdraw { manifest } => {
                publisher
                    .gateway
                    .update::<()>(id, "manifest_withdraw", (manifest.to_string(),))
                    .await?;
                output.done(format!("Links to {manifest} no longer work."))
            }
        }
    }
}

async fn create(location: &Location, gateway: &Gateway) -> Result<Principal> {
    let (folder, id) = (location.folder(), Managed::create(&gateway.agent).await?.id);
    folder.save(&Record { repository: Some(id), ..folder.record()? })?;
    Ok(id)
}

impl Publisher {
    async fn init(&self, name: Option<String>, provider: Option<String>) -> Result<()> {
        let id = self.repository.canister;
        let canister = self.gateway.managed(id);
        // A mistyped id must not replace some other canister's code.
        if canister.status().await?.module_hash.is_some() {
            self.repository.info().await.with_context(|| format!("{id} is not empty"))?;
        }
        self.output
            .progress("Deploying the repository", canister.deploy(bundle().repository))
            .await?;
        let mut info: Info = self.repository.info().await?;
        info.name = name.unwrap_or(info.name);
        info.provider.name = provider.unwrap_or(info.provider.name);
        self.gateway.update::<()>(id, "info_set", (ByteBuf::from(info.write()),)).await?;
        self.output.print(&json!({"repository": id}), || {
            format!(
                "The repository is ready. For an app to take its updates from it, put this in \
                 neutron.json:\n\n  \"update_source\": \"{id}\""
            )
        })
    }

    async fn publish(&self, paths: &[PathBuf], id: Option<ManifestId>) -> Result<()> {
        let mut packages = Vec::new();
        for path in paths {
            let archive = install::archive_at(path, self.output).await?;
            let doing = format!("Publishing {}", path.display());
            let Release { id, version, sha256, size } =
                self.output.progress(&doing, self.upload(&archive)).await?;
            packages.push(ListedPackage {
                id,
                version,
                sha256,
                size,
                publisher: None,
                source: None,
            });
        }
        let named = |it: &ListedPackage| format!("{} {}", it.id, it.version);
        let name = one_line(&packages.iter().map(named).collect::<Vec<_>>().join(", "), 120);
        let id = match id {
            Some(id) => id,
            None => {
                ensure!(
                    packages.len() == 1,
                    "the packages are published: for a link to several, add --manifest ID"
                );
                format!("{}-v{}", packages[0].id, packages[0].version).replace('.', "-").parse()?
            }
        };
        let mut manifest = SetupManifest { id, revision: 1, name, packages, description: None };
        let earlier =
            self.repository.index().await?.manifests.into_iter().find(|it| it.id == manifest.id);
        if let Some(earlier) = earlier {
            manifest.revision = earlier.revision;
            if Digest::of(manifest.write()) != earlier.digest {
                manifest.revision += 1;
                self.output.say(&format!("Earlier links to {} no longer work.", manifest.id));
            }
        }
        let document = (ByteBuf::from(manifest.write()),);
        let digest =
            self.gateway.update(self.repository.canister, "manifest_set", document).await?;
        let link = self.link(&manifest.id, digest)?;
        self.output
            .print(&json!({"manifest": manifest.id.to_string(), "link": link}), || link.clone())
    }

    async fn upload(&self, archive: &[u8]) -> Result<Release> {
        let (to, sha256) = (self.repository.canister, Digest::of(archive));
        let announcement = Announcement { sha256, size: archive.len() as u64 };
        self.gateway.update::<()>(to, "publish_begin", (announcement,)).await?;
        install::send_chunks(&self.gateway, to, "publish_chunk", archive).await?;
        let release: ByteBuf = self.gateway.update(to, "publish_commit", (sha256,)).await?;
        Ok(Release::parse(&release)?)
    }

    async fn links(&self, wanted: Option<ManifestId>) -> Result<()> {
        let mut links = Vec::new();
        for Summary { id, digest, .. } in self.repository.index().await?.manifests {
            if wanted.as_ref().is_none_or(|wanted| *wanted == id) {
                links.push([id.to_string(), self.link(&id, digest)?]);
            }
        }
        let entry = |[manifest, link]: &[String; 2]| json!({"manifest": manifest, "link": link});
        let Some(wanted) = wanted else {
            let all: Vec<_> = links.iter().map(entry).collect();
            return self.output.print(&all, || table(["MANIFEST", "LINK"], links));
        };
        let found = links
            .first()
            .with_context(|| format!("no manifest {wanted}: see `neutron repo link`"))?;
        self.output.print(&entry(found), || found[1].clone())
    }

    fn link(&self, manifest: &ManifestId, digest: Digest) -> Result<String> {
        let link = Link { repo: self.repository.canister, manifest: manifest.clone(), digest };
        Ok(link.append_to(&self.page)?)
    }
}
