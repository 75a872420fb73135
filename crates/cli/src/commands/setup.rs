//! `neutron setup`: from two deployed canisters to a working instance.

use anyhow::{Context, Result};
use candid::Principal;
use neutron_protocol::{admin::Configuration, vetkeys::MasterKey};
use serde_json::json;
use url::Url;

use crate::{
    connection::Location,
    kernel::{Kernel, needs_an_owner},
    output::Output,
    provision,
};

#[derive(clap::Args)]
#[command(after_help = "Example: neutron setup --network ic --identity icp:deployer")]
pub struct Setup {
    /// The proxy's canister id [default: as it was recorded in this directory]
    #[arg(long, value_name = "ID")]
    proxy: Option<Principal>,
    /// Replace the web origins whose pages may call the proxy; with no value, allow none
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', num_args = 0.., value_parser = origin)]
    allow_origin: Option<Vec<String>>,
    /// Replace the gateways below which browsers reach the shell [default: https://icp0.io,https://icp.net]
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    gateway: Option<Vec<String>>,
    /// A domain of your own that leads to the shell; with no value, none
    #[arg(long, value_name = "DOMAIN", num_args = 0..=1, default_missing_value = "", value_parser = origin)]
    shell_domain: Option<String>,
    /// A domain of your own for the MCP URL; with no value, none
    #[arg(long, value_name = "DOMAIN", num_args = 0..=1, default_missing_value = "", value_parser = origin)]
    mcp_domain: Option<String>,
}

fn origin(domain: &str) -> Result<String, &'static str> {
    if domain.is_empty() {
        return Ok(String::new());
    }
    let url =
        if domain.contains("://") { domain.parse() } else { format!("https://{domain}").parse() };
    let url = url.ok().filter(|url: &Url| url.path() == "/" && url.origin().is_tuple());
    url.map(|url| url.origin().ascii_serialization())
        .ok_or("write it with no path, like example.com")
}

/// What makes the platform's gateways serve `canister` at `origin`.
pub fn how_to_register(origin: &str, canister: Principal) -> String {
    let domain = origin.split_once("://").map_or(origin, |(_, host)| host);
    if domain.contains(':') || domain.ends_with(".localhost") {
        return "use a public domain with no port, on the Internet Computer: a local replica serves none".into();
    }
    format!(
        "give {domain} these DNS records, with no CDN in front of it, and then register it:\n    \
         CNAME  {domain}  {domain}.icp1.io\n    \
         TXT    _canister-id.{domain}  {canister}\n    \
         CNAME  _acme-challenge.{domain}  _acme-challenge.{domain}.icp2.io\n    \
         curl -X POST https://icp0.io/custom-domains/v1/{domain}"
    )
}

impl Setup {
    pub async fn run(self, location: &Location, kernel: &Kernel, output: Output) -> Result<()> {
        let proxy = self.proxy.map_or_else(|| location.canister("mcp"), Ok)?;
        let Self {
            allow_origin: allowed_origins, gateway: gateways, shell_domain, mcp_domain, ..
        } = self;
        let domains = [(&shell_domain, kernel.id), (&mcp_domain, proxy)];
        let steps = String::from_iter(domains.into_iter().filter_map(|(domain, canister)| {
            let domain = domain.as_ref().filter(|domain| !domain.is_empty())?;
            Some(format!("\n\nFor {domain} to work, {}", how_to_register(domain, canister)))
        }));
        let settings = Configuration {
            allowed_origins,
            gateways,
            shell_domain,
            mcp_domain,
            ..Default::default()
        };
        kernel.apps().await.map_err(needs_an_owner)?;
        introduce(kernel, proxy, settings, output).await?;
        provision::bring_up_to_date(kernel, |_| true, output).await?;
        let mcp_url = kernel.mcp_url(proxy).await?;
        output.print(&json!({"kernel": kernel.id, "proxy": proxy, "mcp_url": mcp_url}), || {
            format!(
                "Neutron is set up. `neutron pair` opens the shell, and `neutron token mint NAME` \
                 admits an agent.\n\n  MCP URL  {mcp_url}{steps}"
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
