//! `neutron deploy`: from an identity with cycles to an instance that serves.

use std::fs::File;

use anyhow::{Context, Result, anyhow, bail, ensure};
use candid::Principal;
use neutron_protocol::{Digest, admin::Configuration, people::Pairing};
use serde_json::json;

use super::setup;
use crate::{
    bundle::bundle,
    connection::{Gateway, Location},
    deployment::{self, Deployment, Pending},
    kernel::Kernel,
    ledger::{self, Order},
    output::{Output, confirm},
    provision,
    units::{self, cycles},
};

/// The kernel pays for the runner and the bundled apps, and keeps about 2 T. Both are for 13 nodes.
const KERNEL_CYCLES: u64 = 8_000_000_000_000;
const PROXY_CYCLES: u64 = 2_000_000_000_000;
const QUOTED_NODES: u64 = 13;
/// A trillion cycles cost one XDR, whose worth in dollars moves a little.
const DOLLARS_PER_CYCLE: f64 = 1.4e-12;

#[derive(clap::Args)]
#[command(after_help = "Example: neutron deploy --network ic --identity icp:deployer")]
pub struct Deploy {
    /// Where to put it [default: one of the network's open subnets]
    #[arg(long, value_name = "ID")]
    subnet: Option<Principal>,
    /// Pay without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Deploy {
    pub async fn run(self, location: &Location, output: Output) -> Result<()> {
        let network = location.network.as_deref().context(
            "say where with --network ic. `neutron dev` runs an instance on this machine",
        )?;
        let here = File::open(".")?;
        ensure!(here.try_lock().is_ok(), "another `neutron deploy` is at work in this directory");
        let gateway = location.gateway().await?;
        // `icp deploy` or `dfx deploy` may have begun it.
        let (kernel, mcp) = (location.kernel().ok(), location.canister("mcp").ok());
        let mut record = Deployment { kernel, mcp, ..Deployment::on(network)? };
        let again = "run `neutron deploy` again in this directory, and it carries on";
        if record.order.is_some() {
            collect(&gateway, &mut record, network, output).await?;
        }
        let [kernel, proxy] = self.create(&gateway, record, network, output).await?;
        let kernel = Kernel::new(gateway, kernel);
        install(&kernel, proxy, output).await.map_err(|failure| {
            match failure.is::<OtherBuild>() {
                true => failure,
                false => failure.context(format!("the instance is not finished ({again})")),
            }
        })?;

        let Pairing { link, .. } = kernel.update("pair_begin", ()).await?;
        let mcp_url = kernel.mcp_url(proxy).await?;
        let json =
            json!({"kernel": kernel.id, "proxy": proxy, "shell_url": link, "mcp_url": mcp_url});
        output.print(&json, || {
            format!(
                "Neutron is running. Keep {}: with it, commands in this directory find the instance.\n\
                 Open the shell in a browser: the link pairs one, and `neutron pair` makes another.\n\
                 `neutron doctor` checks it all from outside.\n\n  Shell    {link}\n  MCP URL  {mcp_url}",
                deployment::FILE
            )
        })
    }

    /// Gives the kernel and the proxy, after paying for whichever is missing.
    async fn create(
        &self,
        gateway: &Gateway,
        mut record: Deployment,
        network: &str,
        output: Output,
    ) -> Result<[Principal; 2]> {
        let agent = &gateway.agent;
        // On one subnet, a call passes from the proxy to an app and back within a round.
        let subnet = match (record.kernel, record.mcp, self.subnet) {
            (Some(kernel), Some(proxy), _) => {
                return record.save(network).map(|()| [kernel, proxy]);
            }
            (Some(kernel), None, _) => {
                let status = gateway.managed(kernel).status().await;
                let hint = "needs its controller, and cycles there";
                let is_empty =
                    status.with_context(|| format!("{kernel} {hint}"))?.module_hash.is_none();
                ensure!(
                    is_empty,
                    "the kernel {kernel} is already deployed: see `neutron setup --proxy`"
                );
                agent.fetch_subnet_by_canister(&kernel).await
            }
            (None, Some(proxy), _) => agent.fetch_subnet_by_canister(&proxy).await,
            (.., Some(subnet)) => agent.fetch_subnet_by_id(&subnet).await,
            (.., None) => {
                let open = ledger::open_subnets(agent).await?;
                let any = units::now() as usize % open.len().max(1);
                agent.fetch_subnet_by_id(open.get(any).context("no subnet is open")?).await
            }
        };
        let subnet = subnet.ok().context("the network does not know that subnet")?;
        let nodes = (subnet.iter_nodes().count() as u64).max(QUOTED_NODES);
        let wanted = [(record.kernel, KERNEL_CYCLES), (record.mcp, PROXY_CYCLES)];
        let missing = wanted.into_iter().filter(|(id, _)| id.is_none());
        let amounts = Vec::from_iter(missing.map(|(_, amount)| amount * nodes / QUOTED_NODES));
        self.agree_on(amounts.iter().sum(), nodes, gateway, output).await?;

        for cycles in amounts {
            let (payer, made_at_ms) = (gateway.principal()?, units::now());
            record.order = Some(Pending { payer, subnet: subnet.id(), cycles, made_at_ms });
            record.save(network)?;
            collect(gateway, &mut record, network, output).await?;
        }
        record.kernel.zip(record.mcp).map(Into::into).context("both were just created")
    }

    async fn agree_on(
        &self,
        total: u64,
        nodes: u64,
        gateway: &Gateway,
        output: Output,
    ) -> Result<()> {
        let payer = gateway.principal()?;
        let balance = ledger::balance(&gateway.agent, payer).await?;
        let money = match gateway.is_local() {
            true => "which are free here".to_owned(),
            false => format!("about {:.0} US dollars", total as f64 * DOLLARS_PER_CYCLE),
        };
        let plan = format!(
            "Deploying on a subnet of {nodes} nodes takes {} cycles, {money}.\n\
             About two fifths are fees. The rest stays in the instance, and pays for its running.\n\
             The account of {payer} has {}.\n",
            cycles(total),
            cycles(balance),
        );
        if let short @ 1.. = (u128::from(total) + 2 * ledger::FEE).saturating_sub(balance) {
            let amount = format!("{}B", short.div_ceil(1_000_000_000));
            let remedy = match gateway.is_local() {
                true => format!("neutron top-up {payer} {amount} --network {}", gateway.address()),
                false => ledger::MINT.replace("AMOUNT", &amount.to_lowercase()),
            };
            bail!("too few cycles, and nothing was spent.\n{plan}With the fees, run `{remedy}`");
        }
        if self.yes {
            output.say(&plan);
            return Ok(());
        }
        confirm(&plan, "Deploy?")
    }
}

/// Sends the noted order, whether or not it was sent before, and notes its canister.
async fn collect(
    gateway: &Gateway,
    record: &mut Deployment,
    network: &str,
    output: Output,
) -> Result<()> {
    let Some(Pending { payer, subnet, cycles, made_at_ms }) = record.order else { return Ok(()) };
    ensure!(payer == gateway.principal()?, "{payer} began this deployment: use that identity");
    let (name, place) = match record.kernel {
        None => ("kernel", &mut record.kernel),
        Some(_) => ("proxy", &mut record.mcp),
    };
    let order = Order { subnet, cycles: cycles.into(), made_at_ns: made_at_ms * 1_000_000 };
    let doing = format!("Creating the {name}'s canister");
    let outcome = output.progress(&doing, ledger::create(&gateway.agent, order)).await;
    let created = outcome.context("run `neutron deploy` again, which pays nothing twice")?;
    (*place, record.order) = (created.as_ref().ok().copied(), None);
    record.save(network)?;
    created.map(drop).map_err(|why| anyhow!("the {name} got no canister: {why}"))
}

#[derive(Debug, thiserror::Error)]
#[error("the instance is deployed, from another build: `neutron upgrade` takes it to this one")]
struct OtherBuild;

async fn install(kernel: &Kernel, proxy: Principal, output: Output) -> Result<()> {
    for (name, id, module) in
        [("kernel", kernel.id, bundle().kernel), ("proxy", proxy, bundle().proxy)]
    {
        let canister = kernel.gateway.managed(id);
        match canister.status().await?.module_hash {
            None => {
                output.progress(&format!("Installing the {name}"), canister.deploy(module)).await?
            }
            Some(hash) => ensure!(hash == Digest::of(module).0, OtherBuild),
        }
    }
    setup::introduce(kernel, proxy, Configuration::default(), output).await?;
    provision::bring_up_to_date(kernel, |_| true, output).await.map(drop)
}
