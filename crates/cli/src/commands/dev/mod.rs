//! `neutron dev`: the replica, the canisters and a token, in one process.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use candid::Principal;
use clap::builder::FalseyValueParser;
use localnet::{Double, Internet, Network, NetworkConfig};
use neutron_author::{managed::Managed, manifest::FILE_NAME, module_cache};
use neutron_protocol::admin::{Configuration, MintRequest, Minted, Pairing, TokenInfo};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};

use super::setup;
use crate::{
    bundle,
    connection::{Gateway, Location, local_url},
    demo,
    folder::{Folder, OWNER_KEY, Record, TOKEN},
    identity,
    kernel::Kernel,
    output::Output,
    watch::watch,
};

const TOKEN_NAME: &str = "dev";

#[derive(clap::Args)]
pub struct Dev {
    /// The loopback port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8000)]
    port: u16,
    /// Start only the replica, for `icp deploy` or `dfx deploy` to deploy on
    #[arg(long)]
    empty: bool,
    /// Fill a campaign and a project, both called `demo`, unless they exist
    #[arg(long, conflicts_with_all = ["empty", "beside"])]
    demo: bool,
    /// Install the app in this folder, and upgrade it on each save, keeping its data
    #[arg(long, value_name = "FOLDER", conflicts_with = "empty")]
    watch: Option<PathBuf>,
    /// Make no real HTTPS outcalls: each fails as if its host were unreachable
    #[arg(long, env = "NEUTRON_OFFLINE", value_parser = FalseyValueParser::new())]
    offline: bool,
    /// Send a host's outcalls to your own server on loopback, even when offline; repeatable
    #[arg(long, value_name = "HOST=http://127.0.0.1:PORT")]
    map_host: Vec<Double>,
    /// Add an instance to the replica that runs in that folder, online or not as it is, and exit
    #[arg(long, value_name = "DIR", conflicts_with_all = ["empty", "port", "watch", "map_host"])]
    beside: Option<PathBuf>,
}

#[derive(Serialize)]
struct Ready {
    url: String,
    kernel: Principal,
    proxy: Principal,
    /// A pairing link.
    shell_url: String,
    mcp_url: String,
    token: String,
}

impl Dev {
    pub async fn run(self, location: &Location, output: Output) -> Result<()> {
        ensure!(
            location.network.is_none(),
            "`neutron dev` runs its own network: leave out --network"
        );
        let folder = location.folder();
        if let Some(app) = &self.watch {
            ensure!(app.join(FILE_NAME).exists(), "{} has no {FILE_NAME}", app.display());
        }
        if let Some(host) = &self.beside {
            let Record { port, kernel, .. } = Folder(host).record()?;
            ensure!(kernel.is_some(), "{} holds no instance: run `neutron dev`", host.display());
            ensure!(!folder.path("replica").exists(), "give the new instance a folder with --dir");
            folder.create()?;
            let (_, ready) = deploy(&folder, port, output).await?;
            return output.print(&ready, || ready.text(&folder, "It stops with its replica."));
        }
        folder.create()?;
        let network = Network::start(NetworkConfig {
            dir: Some(folder.path("replica")),
            port: self.port,
            module_cache: module_cache(),
            internet: Internet { online: !self.offline, doubles: self.map_host.clone() },
            ..NetworkConfig::default()
        });
        let network = output.progress("Starting the replica", network).await?;

        let mut terminate = signal(SignalKind::terminate())?;
        let result = tokio::select! {
            failed = self.serve(&folder, network.port(), output) => failed,
            interrupted = tokio::signal::ctrl_c() => interrupted.map_err(Into::into),
            _ = terminate.recv() => Ok(()),
        };
        network.shutdown().await;
        result
    }

    async fn serve(&self, folder: &Folder<'_>, port: u16, output: Output) -> Result<()> {
        if self.empty {
            let url = local_url(port).origin().ascii_serialization();
            let text = || format!("An empty replica is listening at {url}. Ctrl-C stops it.");
            output.print(&serde_json::json!({"url": url}), text)?;
        } else {
            let (kernel, ready) = deploy(folder, port, output).await?;
            if self.demo {
                output.progress("Filling the demo", demo::fill(&kernel)).await?;
            }
            output.print(&ready, || ready.text(folder, "Ctrl-C stops it."))?;
            if let Some(app) = &self.watch {
                watch(&kernel, app, output).await;
            }
        }
        std::future::pending().await
    }
}

impl Ready {
    fn text(&self, folder: &Folder<'_>, how_it_stops: &str) -> String {
        let (folder, Self { shell_url, mcp_url, token, .. }) = (folder.0.display(), self);
        format!(
            "Neutron is running, with its state in {folder}. {how_it_stops}\n\
             Open the shell in a browser: the link pairs one, and `neutron pair` makes another.\n\
             Give an MCP client the URL, and the token as `Authorization: Bearer`.\n\n  \
             Shell    {shell_url}\n  MCP URL  {mcp_url}\n  Token    {token}",
        )
    }
}

/// Each step is recorded as it ends, so a start that was cut short carries on where it stopped.
async fn deploy(folder: &Folder<'_>, port: u16, output: Output) -> Result<(Kernel, Ready)> {
    if folder.read(OWNER_KEY)?.is_none() {
        folder.write(OWNER_KEY, &identity::generate_pem())?;
    }
    let owner = identity::from_file(&folder.path(OWNER_KEY))?;
    let gateway = Gateway::connect(local_url(port), owner).await?;
    let agent = &gateway.agent;

    let mut record = Record { port, ..folder.record()? };
    let (kernel, proxy) = match (record.kernel, record.proxy) {
        (Some(kernel), Some(proxy)) => (kernel, proxy),
        _ => (Managed::create(agent).await?.id, Managed::create(agent).await?.id),
    };
    (record.kernel, record.proxy) = (Some(kernel), Some(proxy));
    folder.save(&record)?;
    for (name, id, module) in [("kernel", kernel, bundle::KERNEL), ("proxy", proxy, bundle::PROXY)]
    {
        let canister = gateway.managed(id);
        canister.refill().await?;
        output.progress(&format!("Deploying the {name}"), canister.deploy(module)).await?;
    }

    let mcp_url = gateway.mcp_url(proxy);
    let kernel = Kernel::new(gateway, kernel);
    setup::set_up(&kernel, proxy, Configuration::default(), &mut record.provisioned, output)
        .await?;
    folder.save(&record)?;
    let token = dev_token(&kernel, folder, record).await?;
    let url = local_url(port).origin().ascii_serialization();
    let Pairing { link: shell_url, .. } = kernel.update("pair_begin", ()).await?;
    let ready = Ready { url, kernel: kernel.id, proxy, shell_url, mcp_url, token };
    Ok((kernel, ready))
}

/// The same bearer at every start, so that a configured client keeps working.
async fn dev_token(kernel: &Kernel, folder: &Folder<'_>, record: Record) -> Result<String> {
    let tokens: Vec<TokenInfo> = kernel.query("token_list", ()).await?;
    if let Some(token) = tokens.iter().find(|token| token.name == TOKEN_NAME) {
        match folder.read(TOKEN)? {
            Some(bearer) if record.token_id == Some(token.id) => return Ok(bearer),
            _ => kernel.update::<()>("token_revoke", (TOKEN_NAME,)).await?,
        }
    }
    let request = MintRequest { name: TOKEN_NAME.into(), ..MintRequest::default() };
    let Minted { token, bearer, .. } = kernel.update("token_mint", (request,)).await?;
    let bearer = bearer.expect("a token without a principal has a bearer").expose().to_owned();
    folder.write(TOKEN, &bearer)?;
    folder.save(&Record { token_id: Some(token.id), ..record })?;
    Ok(bearer)
}
