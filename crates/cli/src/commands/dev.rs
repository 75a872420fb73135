//! `neutron dev`: the replica, the canisters and a token, in one process.

use anyhow::{Result, ensure};
use candid::Principal;
use localnet::{Network, NetworkConfig};
use neutron_protocol::admin::{MintRequest, Minted, TokenInfo};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};

use super::setup;
use crate::{
    bundle,
    canister::LocalCanister,
    connection::{Gateway, Location, local_url},
    folder::{Folder, OWNER_KEY, Record, TOKEN},
    identity,
    kernel::Kernel,
    output::Output,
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
}

#[derive(Serialize)]
struct Ready {
    url: String,
    kernel: Principal,
    proxy: Principal,
    /// The kernel serves no shell.
    shell_url: Option<String>,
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
        folder.create()?;
        let network = Network::start(NetworkConfig {
            dir: Some(folder.path("replica")),
            port: self.port,
            module_cache: dirs::cache_dir().map(|cache| cache.join("neutron/modules")),
            ..NetworkConfig::default()
        });
        let network = output.progress("Starting the replica", network).await?;

        let mut terminate = signal(SignalKind::terminate())?;
        let serve = async {
            self.announce(&folder, network.port(), output).await?;
            std::future::pending().await
        };
        let result = tokio::select! {
            failed = serve => failed,
            interrupted = tokio::signal::ctrl_c() => interrupted.map_err(Into::into),
            _ = terminate.recv() => Ok(()),
        };
        network.shutdown().await;
        result
    }

    async fn announce(&self, folder: &Folder<'_>, port: u16, output: Output) -> Result<()> {
        let url = local_url(port).origin().ascii_serialization();
        if self.empty {
            let text = || format!("An empty replica is listening at {url}. Ctrl-C stops it.");
            return output.print(&serde_json::json!({"url": url}), text);
        }
        let ready = deploy(folder, port, url, output).await?;
        output.print(&ready, || {
            format!(
                "Neutron is running, with its state in {}. Ctrl-C stops it.\n\
                 Give an MCP client this URL, and the token as `Authorization: Bearer`.\n\n  \
                 MCP URL  {}\n  Token    {}",
                folder.0.display(),
                ready.mcp_url,
                ready.token,
            )
        })
    }
}

/// Each step is recorded as it ends, so a start that was cut short carries on where it stopped.
async fn deploy(folder: &Folder<'_>, port: u16, url: String, output: Output) -> Result<Ready> {
    if folder.read(OWNER_KEY)?.is_none() {
        folder.write(OWNER_KEY, &identity::generate_pem())?;
    }
    let owner = identity::from_file(&folder.path(OWNER_KEY))?;
    let gateway = Gateway::connect(local_url(port), owner).await?;
    let agent = &gateway.agent;

    let mut record = Record { port, ..folder.record()? };
    let (kernel, proxy) = match (record.kernel, record.proxy) {
        (Some(kernel), Some(proxy)) => (kernel, proxy),
        _ => (LocalCanister::create(agent).await?.id, LocalCanister::create(agent).await?.id),
    };
    (record.kernel, record.proxy) = (Some(kernel), Some(proxy));
    folder.save(&record)?;
    for (name, id, module) in [("kernel", kernel, bundle::KERNEL), ("proxy", proxy, bundle::PROXY)]
    {
        output
            .progress(&format!("Deploying the {name}"), LocalCanister { agent, id }.deploy(module))
            .await?;
    }

    let mcp_url = gateway.mcp_url(proxy);
    let kernel = Kernel::new(gateway, kernel);
    setup::set_up(&kernel, proxy, None, output).await?;
    let token = dev_token(&kernel, folder, record).await?;
    Ok(Ready { url, kernel: kernel.id, proxy, shell_url: None, mcp_url, token })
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
