//! Asking a module what it offers, by running it confined on a replica that lasts a moment.

use anyhow::{Context, Result, anyhow, ensure};
use candid::Principal;
use ic_agent::Agent;
use ic_management_canister_types::CanisterInstallMode;
use localnet::{Network, NetworkConfig};
use neutron_manifest::Manifest;
use neutron_package::sections;
use neutron_protocol::{
    Digest,
    dispatch::{Answer, Dispatch, Invocation, request},
    names::TOOLS_QUERY,
};

use crate::{
    managed::{Managed, plain},
    module_cache,
};

pub struct Description {
    pub tools: String,
    pub interface: Option<String>,
}

impl Description {
    /// Lets a kernel show the tools to its owner without running a stranger's code.
    pub fn write_into(&self, module: &mut Vec<u8>) {
        sections::append(module, sections::TOOLS, self.tools.as_bytes());
        if let Some(interface) = &self.interface {
            sections::append(module, sections::INTERFACE, interface.as_bytes());
        }
    }
}

pub async fn describe(module: &[u8], manifest: &Manifest) -> Result<Description> {
    // An agent with no key is the anonymous principal, which here plays the kernel.
    let confined = neutron_package::confine(module, manifest, Principal::anonymous())?;
    let config = NetworkConfig { module_cache: module_cache(), ..NetworkConfig::default() };
    let network = Network::start(config).await?;
    let answer = ask(&network, &confined, &manifest.id.physical_name(TOOLS_QUERY)).await;
    network.shutdown().await;
    let Answer { descriptors, interface, jobs, .. } = answer?;
    ensure!(
        jobs.is_none() || manifest.plan().selects("deferred_timers"),
        r#"its jobs would never run: add "backend": {{"capabilities": {{"deferred_timers": {{"api": 1}}}}}} to neutron.json"#
    );
    let tools = descriptors.ok_or_else(|| anyhow!("the module did not describe its tools"))?;
    Ok(Description { tools, interface })
}

async fn ask(network: &Network, module: &[u8], method: &str) -> Result<Answer> {
    let client = reqwest::Client::builder().no_proxy().build()?;
    let url = format!("http://127.0.0.1:{}", network.port());
    let agent = Agent::builder().with_url(url).with_http_client(client).build()?;
    agent.set_root_key(network.root_key());
    let canister = Managed::create(&agent).await?;
    canister
        .install(CanisterInstallMode::Install, module)
        .await
        .context("the module did not start")?;
    let query = async |calls| -> Result<Answer> {
        let dispatch = candid::encode_one(Dispatch { digest: Digest::default(), calls })?;
        let reply = agent.query(&canister.id, method).with_arg(dispatch).call().await;
        let reply = reply.map_err(plain).context("the module did not describe its tools")?;
        candid::decode_one(&reply).context("the module's answer is not the one of candid/app.did")
    };
    let Answer { jobs, .. } = query(vec![Invocation::request(request::JOBS, "{}".into())]).await?;
    Ok(Answer { jobs, ..query(Vec::new()).await? })
}
