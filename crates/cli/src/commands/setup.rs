//! `neutron setup`: from two deployed canisters to a working instance.

use anyhow::{Context, Result};
use candid::Principal;
use neutron_protocol::{
    Digest,
    admin::{AppInfo, Configuration, InstallRequest},
};
use serde_json::json;

use crate::{bundle, connection::Location, kernel::Kernel, output::Output};

#[derive(clap::Args)]
#[command(after_help = "Example: neutron setup --network ic --identity icp:deployer")]
pub struct Setup {
    /// The proxy's canister id [default: as icp or dfx recorded it in this directory]
    #[arg(long, value_name = "ID")]
    proxy: Option<Principal>,
    /// Replace the web origins whose pages may call the proxy; with no value, allow none
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', num_args = 0..)]
    allow_origin: Option<Vec<String>>,
}

impl Setup {
    pub async fn run(self, location: &Location, kernel: &Kernel, output: Output) -> Result<()> {
        let proxy = self.proxy.map_or_else(|| location.canister("mcp"), Ok)?;
        set_up(kernel, proxy, self.allow_origin, output).await?;
        let mcp_url = kernel.gateway.mcp_url(proxy);
        output.print(&json!({"kernel": kernel.id, "proxy": proxy, "mcp_url": mcp_url}), || {
            format!("Neutron is set up. Next: `neutron token mint NAME`.\n\n  MCP URL  {mcp_url}")
        })
    }
}

pub async fn set_up(
    kernel: &Kernel,
    proxy: Principal,
    allowed_origins: Option<Vec<String>>,
    output: Output,
) -> Result<()> {
    let installed: Vec<AppInfo> = kernel
        .query("app_list", ())
        .await
        .context("setup needs an owner (a controller becomes one with `neutron owner restore`)")?;
    let introduce = async {
        let introduced = kernel.update_on::<()>(proxy, "introduce", (kernel.id,)).await;
        introduced.context("setup needs a controller of the proxy")?;
        kernel
            .update::<()>("configure", (Configuration { proxy: Some(proxy), allowed_origins },))
            .await
    };
    output.progress("Introducing the kernel and the proxy", introduce).await?;

    for (id, module) in bundle::APPS {
        let digest = Digest::of(module);
        if !installed.iter().any(|app| app.id.as_str() == *id && app.module_sha256 == digest) {
            let app = id.parse().map_err(anyhow::Error::msg)?;
            let request = InstallRequest { app, module: module.to_vec().into() };
            let install = kernel.update::<AppInfo>("app_install", (request,));
            output.progress(&format!("Installing {id}"), install).await?;
        }
    }
    Ok(())
}
