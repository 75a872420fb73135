//! Finding an instance: the local one in a folder, or one on any network.

use std::{
    fs,
    path::{self, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use candid::Principal;
use ic_agent::{Agent, Identity, agent::status::Value as StatusValue, identity::AnonymousIdentity};
use neutron_author::managed::Managed;
use neutron_protocol::{AppId, origin};
use serde_json::Value;
use url::Url;

use crate::{
    deployment::Deployment,
    folder::{Folder, OWNER_KEY},
    identity,
    kernel::Kernel,
    transport::{Transport, is_loopback},
};

const MAINNET_ROUND: Duration = Duration::from_secs(1);
/// A kernel with hundreds of apps takes many rounds to lend them.
const LONGEST_UPDATE: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
#[command(next_help_heading = "Instance")]
pub struct Location {
    /// The folder of a local instance
    #[arg(long, global = true, env = "NEUTRON_DIR", default_value = ".neutron")]
    dir: PathBuf,
    /// Reach a deployed instance instead: ic, local, or a URL
    #[arg(long, global = true, env = "NEUTRON_NETWORK")]
    pub network: Option<String>,
    /// The kernel's canister id [default: as it was recorded in this directory]
    #[arg(long, global = true, env = "NEUTRON_KERNEL", value_name = "ID")]
    kernel: Option<Principal>,
    /// Who signs: icp:NAME, dfx:NAME or a PEM file [default: the local instance's owner]
    #[arg(long, global = true, env = "NEUTRON_IDENTITY")]
    pub identity: Option<String>,
}

impl Location {
    pub fn folder(&self) -> Folder<'_> {
        Folder(&self.dir)
    }

    /// What a printed command needs, to find the same local instance.
    pub fn dir_option(&self) -> String {
        let dir = path::absolute(&self.dir).unwrap_or_else(|_| self.dir.clone());
        let dir = dir.to_string_lossy();
        format!("--dir {}", shlex::try_quote(&dir).expect("an argument holds no NUL"))
    }

    /// What a printed `icp` command needs, to reach the same network as the same signer.
    pub fn icp_options(&self, network: &str) -> String {
        let network = match self.url() {
            Ok(url) if is_loopback(&url) => format!("{url} --root-key fetch"),
            Ok(url) if network != "ic" => format!("{url} --root-key mainnet"),
            _ => network.into(),
        };
        let name = self.identity.as_deref().and_then(|it| it.strip_prefix("icp:"));
        format!("-n {network}{}", name.map(|it| format!(" --identity {it}")).unwrap_or_default())
    }

    pub async fn connect(&self) -> Result<Kernel> {
        let kernel = self.kernel()?;
        Ok(Kernel::new(self.gateway().await?, kernel))
    }

    pub fn kernel(&self) -> Result<Principal> {
        self.kernel.map_or_else(|| self.canister("kernel"), Ok)
    }

    pub fn url(&self) -> Result<Url> {
        Ok(match self.network.as_deref() {
            None => {
                self.canister("kernel").and(self.folder().record()).map(|it| local_url(it.port))?
            }
            Some("local") => local_url(8000),
            Some("ic") => "https://icp-api.io".parse()?,
            Some(url) => url
                .parse()
                .ok()
                .filter(Url::has_host)
                .context("--network takes ic, local, or a URL such as http://127.0.0.1:8000")?,
        })
    }

    pub async fn gateway(&self) -> Result<Gateway> {
        let url = self.url()?;
        let identity = match (&self.identity, &self.network) {
            (Some(source), _) => identity::load(source)?,
            (None, None) => identity::from_file(&self.folder().path(OWNER_KEY))?,
            (None, Some(_)) => {
                bail!("say who signs with --identity icp:NAME, dfx:NAME or a PEM file")
            }
        };
        Gateway::connect(url, identity).await
    }

    /// The id of `kernel` or `mcp`, as whatever deployed it wrote it down.
    pub fn canister(&self, name: &str) -> Result<Principal> {
        let Some(network) = &self.network else {
            let record = self.folder().record()?;
            return if name == "kernel" { record.kernel } else { record.proxy }.with_context(
                || {
                    format!(
                        "{} holds no instance: run `neutron dev`, or give --dir. For a deployed \
                         one, give --network and --identity",
                        self.dir.display()
                    )
                },
            );
        };
        let Deployment { kernel, mcp, .. } = Deployment::on(&self.url()?)?;
        if let Some(id) = if name == "kernel" { kernel } else { mcp } {
            return Ok(id);
        }
        let records = [
            (format!(".icp/data/mappings/{network}.ids.json"), vec![name]),
            ("canister_ids.json".to_owned(), vec![name, network]),
            (format!(".dfx/{network}/canister_ids.json"), vec![name, network]),
        ];
        let recorded = records.iter().find_map(|(file, keys)| {
            let ids: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            keys.iter().fold(&ids, |within, key| &within[key]).as_str()?.parse().ok()
        });
        recorded.with_context(|| {
            let flag = if name == "kernel" { "--kernel" } else { "--proxy" };
            format!(
                "this directory records no `{name}` canister on {network}: give {flag}, or run \
                 `neutron deploy` if you have no instance there yet"
            )
        })
    }
}

pub fn local_url(port: u16) -> Url {
    format!("http://127.0.0.1:{port}").parse().expect("a valid URL")
}

/// Locally the id goes in the query, because Node and Python do not resolve `*.localhost`.
pub fn mcp_url(gateway: &Url, proxy: Principal) -> String {
    if is_loopback(gateway) {
        format!("{}/mcp?canisterId={proxy}", gateway.origin().ascii_serialization())
    } else {
        format!("https://{proxy}.icp0.io/mcp")
    }
}

fn agent(url: &Url, round: Duration, identity: Arc<dyn Identity>) -> Result<Agent> {
    let transport = Arc::new(Transport::new(url, round)?);
    let builder = Agent::builder().with_url(url.as_str()).with_arc_http_middleware(transport);
    Ok(builder.with_max_polling_time(LONGEST_UPDATE).with_arc_identity(identity).build()?)
}

/// A network's API, and who we are to it.
#[derive(Clone)]
pub struct Gateway {
    pub agent: Agent,
    pub url: Url,
    round: Duration,
}

impl Gateway {
    pub async fn connect(url: Url, identity: Arc<dyn Identity>) -> Result<Self> {
        let mut round = MAINNET_ROUND;
        let mut root_key = None;
        // Any other network must prove itself with the Internet Computer's own key.
        if is_loopback(&url) {
            let status = agent(&url, Duration::ZERO, Arc::new(AnonymousIdentity))?.status().await;
            let status = status
                .map_err(|_| anyhow!("nothing answers at {url}: is `neutron dev` running?"))?;
            round = match status.values.get("round_ms").map(|it| &**it) {
                Some(StatusValue::Integer(ms)) => Duration::from_millis(ms.unsigned_abs()),
                _ => Duration::ZERO,
            };
            root_key = status.root_key;
        }
        let agent = agent(&url, round, identity)?;
        root_key.into_iter().for_each(|key| agent.set_root_key(key));
        Ok(Self { agent, url, round })
    }

    /// For reading from strangers, who need not learn who asks.
    pub fn anonymous(&self) -> Result<Agent> {
        let agent = agent(&self.url, self.round, Arc::new(AnonymousIdentity))?;
        agent.set_root_key(self.agent.read_root_key());
        Ok(agent)
    }

    pub fn managed(&self, id: Principal) -> Managed<'_> {
        Managed { agent: &self.agent, id }
    }

    pub fn is_local(&self) -> bool {
        is_loopback(&self.url)
    }

    /// `origin` is where the kernel says that clients reach the proxy.
    pub fn mcp_url(&self, proxy: Principal, origin: Option<&str>) -> String {
        let Some(origin) = origin else { return mcp_url(&self.url, proxy) };
        match origin.split_once(&format!("{proxy}.localhost")) {
            Some((scheme, port)) => format!("{scheme}127.0.0.1{port}/mcp?canisterId={proxy}"),
            None => format!("{origin}/mcp"),
        }
    }

    /// Where a browser finds the canister that `label` names.
    pub fn origin(&self, label: &str) -> String {
        match self.url.port_or_known_default().filter(|_| self.is_local()) {
            Some(port) => format!("http://{label}.localhost:{port}"),
            None => format!("https://{label}.icp0.io"),
        }
    }

    /// The gateway as a browser names it, since an address has no subdomains.
    pub fn local_origin(&self) -> Option<String> {
        let port = self.url.port_or_known_default().filter(|_| self.is_local())?;
        Some(format!("http://localhost:{port}"))
    }

    pub fn app_origin(&self, kernel: Principal, app: &AppId) -> String {
        self.origin(&format!("{}--{kernel}", origin::app_prefix(app)))
    }

    pub fn principal(&self) -> Result<Principal> {
        self.agent.get_principal().map_err(|error| anyhow!(error))
    }
}
