//! `neutron status` and `neutron top-up`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use candid::Principal;
use ic_agent::identity::AnonymousIdentity;
use neutron_protocol::admin::{Funding, Status};
use serde_json::json;

use crate::{
    connection::{Gateway, Location},
    deployment::Deployment,
    kernel::{CUT_SHORT, Kernel},
    ledger, maintenance,
    output::{Output, table, warn},
    transport::is_loopback,
    units::{self, cycles},
};

/// With fewer days than this left, a canister is called low.
pub const LOW_DAYS: u64 = 30;

pub async fn run(location: &Location, kernel: &Kernel, output: Output) -> Result<()> {
    // Only a warning, since a deployment may be waiting for the top-up that this shows.
    let deployment = Deployment::on(&kernel.gateway.url);
    if let Err(problem) = deployment.and_then(|it| it.check_finished(kernel.id)) {
        warn(&format!("{problem:#}"));
    }
    let status = output.progress("Asking each canister", kernel.status()).await?;
    let mcp_url =
        status.proxy.map(|proxy| kernel.gateway.mcp_url(proxy, status.mcp_origin.as_deref()));
    let top_up = |line: &Funding| top_up_command(location, line.canister);
    let is_proxy_silent =
        |it: &Funding| Some(it.canister) == status.proxy && !it.answered && !it.frozen;
    let closed = maintenance::why_closed(kernel).await?;
    let closed =
        closed.or_else(|| status.funding.iter().any(is_proxy_silent).then(|| CUT_SHORT.into()));
    let mut json = json!(status);
    json["closed"] = json!(closed);
    (json["kernel"], json["mcp_url"]) = (json!(kernel.id), json!(mcp_url));
    for (at, line) in status.funding.iter().enumerate() {
        json["funding"][at]["top_up"] = top_up(line).into();
    }
    let row = |line: &Funding| {
        let days = if line.days_left > 9999 { "9999+".into() } else { line.days_left.to_string() };
        let (balance, burn) = (cycles(line.balance), cycles(line.daily_burn));
        [line.name.clone(), balance, burn, days, state(&status, line).into(), top_up(line)]
    };
    output.print(&json, || {
        let Status { version, owners, tokens, audit_entries, funding, .. } = &status;
        let header = ["CANISTER", "CYCLES", "A DAY", "DAYS LEFT", "STATE", "TO TOP UP"];
        let closed = closed.map(|why| format!("Not serving: {why}.\n\n")).unwrap_or_default();
        format!(
            "{closed}Neutron {version}. Owners: {owners}. Tokens: {tokens}. Audit entries: {audit_entries}.\n\
             MCP URL: {}\n\n{}\n\nThe kernel tops up the others, and its days left allow for that.",
            mcp_url.as_deref().unwrap_or("none until `neutron setup` has run"),
            table(header, funding.iter().map(row)),
        )
    })
}

pub fn state(status: &Status, line: &Funding) -> &'static str {
    let app = status.apps.iter().find(|app| app.canister == Some(line.canister));
    match app {
        _ if line.frozen => "frozen",
        _ if !line.answered => "did not answer",
        _ if line.name == "kernel" && status.below_reserve => "below its reserve",
        _ if line.name == "kernel" && line.days_left < LOW_DAYS => "low",
        Some(app) if status.awaiting_facts.iter().flatten().any(|it| *it == app.id) => {
            "cannot take what outlived a restore: upgrade it"
        }
        Some(app) if app.spent_today >= app.daily_cap => "over its cap: see `neutron app cap`",
        Some(app) if !app.withheld.is_empty() => "has withheld tools: see `neutron app list`",
        _ => "ok",
    }
}

pub fn top_up_command(location: &Location, canister: Principal) -> String {
    match &location.network {
        Some(network) if location.url().is_ok_and(|url| is_loopback(&url)) => {
            format!("neutron top-up {canister} 2T --network {network}")
        }
        Some(network) => {
            format!("icp canister top-up {canister} --amount 2t {}", location.icp_options(network))
        }
        None => format!("neutron top-up {canister} 2T {}", location.dir_option()),
    }
}

#[derive(clap::Args)]
pub struct TopUp {
    /// A canister's id, as under TO TOP UP in `neutron status`, or a person's principal for their account at the cycles ledger
    #[arg(value_parser = parse_id)]
    canister: Principal,
    /// Such as 2T
    #[arg(value_parser = units::parse_cycles)]
    cycles: u64,
}

fn parse_id(text: &str) -> Result<Principal, &'static str> {
    text.parse().map_err(|_| "give the canister's id: `neutron status` prints the whole command")
}

impl TopUp {
    pub async fn run(self, location: &Location, output: Output) -> Result<()> {
        // Anyone may, so the command that the shell shows needs no folder and no key.
        let gateway = Gateway::connect(location.url()?, Arc::new(AnonymousIdentity)).await?;
        let id = self.canister;
        let is_canister = id.as_slice().ends_with(&[1, 1]);
        let paid = if is_canister { top_up_command(location, id) } else { ledger::MINT.into() };
        ensure!(gateway.is_local(), "only local cycles are free: run `{paid}`");
        match is_canister {
            true => gateway.managed(id).top_up(self.cycles.into()).await?,
            false => ledger::mint_locally(&gateway.agent, id, self.cycles.into()).await?,
        }
        output.done(format!("{id} has {} more cycles.", cycles(self.cycles)))
    }
}
