//! `neutron dev`: the replica, the canisters and a token, in one process.

mod deploy;
mod replica;

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, ensure};
use candid::Principal;
use clap::{builder::FalseyValueParser, value_parser};
use localnet::{Double, Internet, Mainnet, NetworkConfig};
use neutron_author::{manifest::FILE_NAME, module_cache};
use neutron_protocol::people::Pairing;
use serde::Serialize;

use self::deploy::{Instance, deploy};
use crate::{
    connection::{Location, local_url},
    demo,
    folder::{Folder, REPLICA, Record},
    mail,
    maintenance::Interrupt,
    output::{Output, warn},
    transport,
    watch::watch,
};

/// Any other signal takes the replica down with the process, and the next start carries on.
const STOPPING: [libc::c_int; 2] = [libc::SIGINT, libc::SIGTERM];

#[derive(clap::Args)]
pub struct Dev {
    /// The loopback port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8000)]
    port: u16,
    /// Start only the replica, for `neutron deploy`, `icp deploy` or `dfx deploy` to deploy on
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
    /// Be as slow, as unreliable and as dear as a subnet of the Internet Computer with so many nodes
    #[arg(long, value_name = "NODES", num_args = 0..=1, default_missing_value = "13")]
    #[arg(value_parser = value_parser!(u32).range(13..=34), conflicts_with = "beside")]
    like_mainnet: Option<u32>,
    /// How long one of its rounds takes
    #[arg(long, value_name = "MS", default_value_t = 1000, requires = "like_mainnet")]
    #[arg(value_parser = value_parser!(u64).range(10..=3000))]
    round_ms: u64,
    /// If the replica's journal is damaged, go back to just before the damage
    #[arg(long, conflicts_with = "beside")]
    repair: bool,
}

#[derive(Serialize)]
struct Ready {
    url: String,
    kernel: Principal,
    proxy: Principal,
    /// A pairing link.
    shell_url: String,
    mcp_url: String,
    token: Option<String>,
}

impl Dev {
    pub async fn run(self, location: &Location, output: Output) -> Result<()> {
        ensure!(
            location.network.is_none(),
            "`neutron dev` runs its own network: leave out --network, and unset NEUTRON_NETWORK"
        );
        let folder = location.folder();
        if let Some(app) = &self.watch {
            ensure!(app.join(FILE_NAME).exists(), "{} has no {FILE_NAME}", app.display());
        }
        if let Some(host) = &self.beside {
            let Record { port, kernel, .. } = Folder(host).record()?;
            ensure!(kernel.is_some(), "{} holds no instance: run `neutron dev`", host.display());
            ensure!(!folder.path(REPLICA).exists(), "give the new instance a folder with --dir");
            folder.create()?;
            let instance = deploy(&folder, port, &mut Interrupt::by(STOPPING)?, output).await?;
            let ready = Ready::of(&instance, &folder, port).await?;
            return output.print(&ready, || ready.text(&folder, "It stops with its replica."));
        }
        folder.create()?;
        folder.check_whole()?;
        let round = Duration::from_millis(self.round_ms);
        let config = NetworkConfig {
            mainnet: self.like_mainnet.map(|nodes| Mainnet { nodes, round }),
            dir: Some(folder.path(REPLICA)),
            port: self.port,
            module_cache: module_cache(),
            internet: Internet { online: !self.offline, doubles: self.map_host.clone() },
            ..NetworkConfig::default()
        };
        let network = replica::start(&folder, config, self.repair, output).await?;

        let (port, mut interrupt) = (network.port(), Interrupt::by(STOPPING)?);
        let served = async {
            if self.empty {
                return interrupt.ends(serve_empty(port, output)).await;
            }
            let instance = deploy(&folder, port, &mut interrupt, output).await?;
            // OAuth's discovery drops the query, and with it `canisterId`.
            network.give_bare_host_to(instance.proxy);
            interrupt.ends(self.serve(&instance, location, port, output)).await
        };
        let served = served.await;
        network.shutdown().await;
        if interrupt.has_come() { Ok(()) } else { served }
    }

    async fn serve(
        &self,
        instance: &Instance,
        location: &Location,
        port: u16,
        output: Output,
    ) -> Result<()> {
        let folder = &location.folder();
        let (kernel, ready) = (&instance.kernel, Ready::of(instance, folder, port).await?);
        if self.demo
            && let Err(failure) = output.progress("Filling the demo", demo::fill(kernel)).await
        {
            warn(&format!("{failure:#}"));
        }
        output.print(&ready, || ready.text(folder, "Ctrl-C stops it."))?;
        let watching = async {
            if let Some(app) = &self.watch {
                watch(kernel, app, output).await;
            }
        };
        let relaying = async {
            // With no home folder there is no mailbox either.
            if let Ok(home) = mail::Home::of(location) {
                mail::run(home, local_url(port), kernel.id, output).await;
            }
        };
        tokio::join!(watching, relaying);
        std::future::pending().await
    }
}

async fn serve_empty(port: u16, output: Output) -> Result<()> {
    let url = local_url(port).origin().ascii_serialization();
    let text = || format!("An empty replica is listening at {url}. Ctrl-C stops it.");
    output.print(&serde_json::json!({"url": url}), text)?;
    std::future::pending().await
}

impl Ready {
    async fn of(
        Instance { kernel, proxy }: &Instance,
        folder: &Folder<'_>,
        port: u16,
    ) -> Result<Self> {
        let token = deploy::token(kernel, folder).await;
        let token = token.inspect_err(|cause| warn(&format!("no token was made: {cause:#}"))).ok();
        let Pairing { link: shell_url, .. } = kernel.update("pair_begin", ()).await?;
        let url = local_url(port).origin().ascii_serialization();
        let mcp_url = kernel.mcp_url(*proxy).await?;
        transport::settle().await;
        Ok(Self { url, kernel: kernel.id, proxy: *proxy, shell_url, mcp_url, token })
    }

    fn text(&self, folder: &Folder<'_>, how_it_stops: &str) -> String {
        let (folder, Self { shell_url, mcp_url, token, .. }) = (folder.0.display(), self);
        let token = token.as_deref().unwrap_or("none");
        format!(
            "Neutron is running, with its state in {folder}. {how_it_stops}\n\
             Open the shell in a browser: the link pairs one, and `neutron pair` makes another.\n\
             Give an MCP client the URL, and the token as `Authorization: Bearer`.\n\n  \
             Shell    {shell_url}\n  MCP URL  {mcp_url}\n  Token    {token}",
        )
    }
}
