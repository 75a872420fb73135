//! `neutron setup`: from two deployed canisters to a working instance.

use anyhow::{Context, Result};
use candid::Principal;
use neutron_protocol::{admin::Configuration, vetkeys::MasterKey};
use serde_json::json;

use crate::{connection::Location, kernel::Kernel, output::Output, provision};

#[derive(clap::Args)]
#[command(after_help = "Example: neutron setup --network ic --identity icp:deployer")]
pub struct Setup {
    /// The proxy's canister id [default: as icp or dfx recorded it in this directory]
    #[arg(long, value_name = "ID")]
    proxy: Option<Principal>,
    /// Replace the web origins whose pages may call the proxy; with no value, allow none
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', num_args = 0..)]
    allow_origin: Option<Vec<String>>,
    /// Replace the gateways below which browsers reach the shell [default: https://icp0.io,https://icp.net]
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    gateway: Option<Vec<String>>,
}

impl Setup {
    pub async fn run(self, location: &Location, kernel: &Kernel, output: Output) -> Result<()> {
        let proxy = self.proxy.map_or_else(|| location.canister("mcp"), Ok)?;
        let (allowed_origins, gateways) = (self.allow_origin, self.gateway);
        let settings = Configuration { proxy: None, allowed_origins, gateways, vetkd_key: None };
        let not_owner =
            "setup needs an owner (a controller becomes one with `neutron owner restore`)";
        kernel.apps().await.context(not_owner)?;
        introduce(kernel, proxy, settings, output).await?;
        provision::bring_up_to_date(kernel, |_| true, output).await?;
        let mcp_url = kernel.gateway.mcp_url(proxy);
        output.print(&json!({"kernel": kernel.id, "proxy": proxy, "mcp_url": mcp_url}), || {
            format!(
                "Neutron is set up. `neutron pair` opens the shell, and `neutron token mint NAME` \
                 admits an agent.\n\n  MCP URL  {mcp_url}"
            )
        })
    }
}

pub async fn introduce(
    kernel: &Kernel,
    proxy: Principal,
    settings: Configuration,
    output: Output,
) -> Result<()> {
    let introduce = async {
        let introduced = kernel.gateway.update::<()>(proxy, "introduce", (kernel.id,)).await;
        introduced.context("setup needs a controller of the proxy")?;
        let gateways = settings.gateways.or_else(|| Some(vec![kernel.gateway.local_origin()?]));
        let key = if kernel.gateway.is_local() { MasterKey::Local } else { MasterKey::Production };
        let settings =
            Configuration { proxy: Some(proxy), gateways, vetkd_key: Some(key), ..settings };
        kernel.update::<()>("configure", (settings,)).await
    };
    output.progress("Introducing the kernel and the proxy", introduce).await
}
