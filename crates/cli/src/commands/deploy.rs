//! `neutron deploy`: from an identity with cycles to an instance that serves.

use std::fs::File;

use anyhow::{Context, Result, anyhow, bail, ensure};
use candid::Principal;
use ic_agent::AgentError;
use neutron_protocol::{Digest, admin::Configuration, people::Pairing};
use serde_json::json;

use super::setup;
use crate::{
    bundle::bundle,
    connection::{Gateway, Location},
    deployment::{self, Deployment},
    kernel::{Kernel, MISSING, needs_an_owner},
    ledger::{self, Order},
    output::{Output, confirm, joined},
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
    /// With --kernel, the proxy of a deployment whose record was lost
    #[arg(long, value_name = "ID")]
    proxy: Option<Principal>,
    /// Pay without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Deploy {
    pub async fn run(self, location: &Location, output: Output) -> Result<()> {
        let nowhere = "say where with --network ic. `neutron dev` runs an instance on this machine";
        ensure!(location.network.is_some(), nowhere);
        let file = deployment::path()?;
        let folder = File::open(file.parent().context("a file is in a directory")?)?;
        ensure!(folder.try_lock().is_ok(), "another `neutron deploy` is at work in this directory");
        let gateway = location.gateway().await?;
        let mut record = self.so_far(location, &gateway).await?;
        collect(&gateway, &mut record, output).await?;
        let [kernel, proxy] = self.create(&gateway, &mut record, output).await?;
        let kernel = Kernel::new(gateway, kernel);
        install(&kernel, proxy, &mut record, output).await?;

        let Pairing { link, .. } = kernel.update("pair_begin", ()).await?;
        let mcp_url = kernel.mcp_url(proxy).await?;
        let json =
            json!({"kernel": kernel.id, "proxy": proxy, "shell_url": link, "mcp_url": mcp_url});
        output.print(&json, || {
            format!(
                "Neutron is running. Keep {}: with it, commands in this directory find the instance.\n\
                 Open the shell in a browser: the link pairs one, and `neutron pair` makes another.\n\
                 `neutron doctor` checks it all from outside.\n\n  Shell    {link}\n  MCP URL  {mcp_url}",
                file.display()
            )
        })
    }

    /// The canisters that exist already, whichever tool made them.
    async fn so_far(&self, location: &Location, gateway: &Gateway) -> Result<Deployment> {
        let noted = Deployment::on(&gateway.url)?;
        let (kernel, mut mcp) =
            (location.kernel().ok(), self.proxy.or(location.canister("mcp").ok()));
        if let Some(other) = noted.kernel.filter(|noted| Some(*noted) != kernel) {
            bail!(
                "{} names the kernel {other}: use another directory for another instance",
                deployment::FILE
            );
        }
        for id in kernel.into_iter().chain(mcp) {
            let controllers = match gateway.agent.read_state_canister_controllers(id).await {
                Err(AgentError::LookupPathAbsent(_)) => bail!("{id}: {MISSING}"),
                controllers => controllers?,
            };
            let is_ours = controllers.contains(&gateway.principal()?);
            ensure!(is_ours, "this instance belongs to {}: use that identity", joined(controllers));
        }
        if let (Some(kernel), None) = (kernel, mcp)
            && gateway.managed(kernel).status().await?.module_hash.is_some()
        {
            let named =
                Kernel::new(gateway.clone(), kernel).proxy().await.map_err(needs_an_owner)?;
            mcp = Some(named.context("the kernel knows no proxy yet: name it with --proxy")?.0);
        }
        Ok(Deployment { kernel, mcp, ..noted })
    }

    /// Gives the kernel and the proxy, after paying for whichever is missing.
    async fn create(
        &self,
        gateway: &Gateway,
        record: &mut Deployment,
        output: Output,
    ) -> Result<[Principal; 2]> {
        let agent = &gateway.agent;
        // On one subnet, a call passes from the proxy to an app and back within a round.
        let subnet = match (record.kernel, record.mcp, self.subnet) {
            (Some(kernel), Some(proxy), _) => return Ok([kernel, proxy]),
            (Some(id), ..) | (_, Some(id), _) => agent.fetch_subnet_by_canister(&id).await,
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
        let what = match amounts.len() {
            2 => format!("No instance is recorded here. A new one, on a subnet of {nodes} nodes,"),
            _ => "One of the instance's two canisters is missing. Making it".into(),
        };
        self.agree_on(&what, amounts.iter().sum(), gateway, output).await?;

        for cycles in amounts {
            let (payer, made_at_ms) = (gateway.principal()?, units::now());
            record.order = Some(Order { payer, subnet: subnet.id(), cycles, made_at_ms });
            record.is_unfinished = true;
            record.save(&gateway.url)?;
            collect(gateway, record, output).await?;
        }
        record.kernel.zip(record.mcp).map(Into::into).context("both were just created")
    }

    async fn agree_on(
        &self,
        what: &str,
        total: u64,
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
            "{what} takes {} cycles, {money}.\n\
             About a third is fees. The rest stays in the instance, and pays for its running.\n\
             The account of {payer} has {}.\n",
            cycles(total),
            cycles(balance),
        );
        if let short @ 1.. = (u128::from(total) + 2 * ledger::FEE).saturating_sub(balance) {
            let amount = format!("{}B", short.div_ceil(1_000_000_000));
            let remedy = match gateway.is_local() {
                true => format!("neutron top-up {payer} {amount} --network {}", gateway.url),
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
async fn collect(gateway: &Gateway, record: &mut Deployment, output: Output) -> Result<()> {
    let Some(order @ Order { payer, .. }) = record.order else { return Ok(()) };
    ensure!(payer == gateway.principal()?, "{payer} began this deployment: use that identity");
    let (name, place) = match record.kernel {
        None => ("kernel", &mut record.kernel),
        Some(_) => ("proxy", &mut record.mcp),
    };
    let doing = format!("Creating the {name}'s canister");
    let outcome = output.progress(&doing, ledger::create(&gateway.agent, order)).await;
    let created = outcome.context("run `neutron deploy` again, which pays nothing twice")?;
    (*place, record.order) = (created.as_ref().ok().copied(), None);
    record.save(&gateway.url)?;
    created.map(drop).map_err(|why| anyhow!("the {name} got no canister: {why}"))
}

async fn install(
    kernel: &Kernel,
    proxy: Principal,
    record: &mut Deployment,
    output: Output,
) -> Result<()> {
    let mut empty = Vec::new();
    for (name, id, module) in
        [("kernel", kernel.id, bundle().kernel), ("proxy", proxy, bundle().proxy)]
    {
        let canister = kernel.gateway.managed(id);
        match canister.status().await?.module_hash {
            None => empty.push((name, canister, module)),
            Some(hash) => ensure!(
                hash == Digest::of(module).0,
                "the instance is deployed, from another build: `neutron upgrade` takes it to this one"
            ),
        }
    }
    record.is_unfinished |=
        !empty.is_empty() || kernel.apps().await.map_err(needs_an_owner)?.is_empty();
    record.save(&kernel.gateway.url)?;
    // An owner may since have removed an app, or named a gateway.
    if !record.is_unfinished {
        return Ok(());
    }
    let rest = async {
        for (name, canister, module) in empty {
            output.progress(&format!("Installing the {name}"), canister.deploy(module)).await?;
        }
        setup::introduce(kernel, proxy, Configuration::default(), output).await?;
        provision::bring_up_to_date(kernel, |_| true, output).await
    };
    rest.await
        .context("the instance is not finished (`neutron deploy` carries on where it stopped)")?;
    record.is_unfinished = false;
    record.save(&kernel.gateway.url)
}
