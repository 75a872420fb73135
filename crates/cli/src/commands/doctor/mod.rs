//! `neutron doctor`: the instance as its browsers and agents meet it.

mod canisters;
mod gateway;

use anyhow::{Context, Result, bail};
use futures::future::join3;
use neutron_protocol::{
    admin::{MintRequest, Minted, Status},
    identity::Scope,
};
use serde::Serialize;

use crate::{
    connection::Location,
    kernel::Kernel,
    maintenance,
    output::{Output, Reported, visible},
    units,
};

/// Should the doctor be killed, its token ends by itself.
const TOKEN_LIFETIME_MS: u64 = 10 * 60_000;

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    found: String,
    remedy: Option<String>,
}

impl Check {
    fn of(name: &'static str, outcome: Result<String>, remedy: impl Into<String>) -> Self {
        let (ok, remedy) = (outcome.is_ok(), outcome.is_err().then(|| remedy.into()));
        Self { name, ok, found: outcome.unwrap_or_else(|failure| format!("{failure:#}")), remedy }
    }

    fn in_words(&self) -> String {
        let Self { name, ok, found, remedy } = self;
        let remedy = remedy.as_ref().map(|remedy| format!("\n        To mend it, {remedy}"));
        let verdict = if *ok { "ok" } else { "FAILED" };
        visible(&format!("{verdict:<7} {name}: {found}{}", remedy.unwrap_or_default()))
    }
}

pub async fn run(location: &Location, kernel: &Kernel, output: Output) -> Result<()> {
    let checks = output.progress("Checking, for about a minute", check(location, kernel)).await?;
    output.print(&checks, || Vec::from_iter(checks.iter().map(Check::in_words)).join("\n"))?;
    if checks.iter().all(|check| check.ok) { Ok(()) } else { Err(Reported.into()) }
}

async fn check(location: &Location, kernel: &Kernel) -> Result<Vec<Check>> {
    let status: Status = kernel.update("status", ()).await.with_context(|| {
        let top_up = super::status::top_up_command(location, kernel.id);
        format!("the kernel does not answer this identity (if it is out of cycles, run `{top_up}`)")
    })?;
    if let Some(why) = maintenance::why_closed(kernel).await? {
        bail!(why);
    }
    let (proxy, origin) = (status.proxy, status.mcp_origin.as_deref());
    let (proxy, origin) = proxy.zip(origin).context(
        "the instance is unfinished, or older than this program: run `neutron setup`, or `neutron upgrade`",
    )?;

    let name = format!("doctor-{}", units::now());
    let request = MintRequest {
        name: name.clone(),
        scopes: Some([Scope::Read, Scope::Scripts].into_iter().collect()),
        expires_at_ms: Some(units::now() + TOKEN_LIFETIME_MS),
        ..MintRequest::default()
    };
    let minted = kernel.update::<Minted>("token_mint", (request,)).await;
    let bearer =
        minted.context("the checks need a token")?.bearer.context("a token has a bearer")?;
    let (pages, agents, inside) = join3(
        gateway::pages(kernel.id, &status),
        gateway::agents(proxy, origin, &status, bearer.expose()),
        canisters::check(location, kernel, proxy, &status),
    )
    .await;
    kernel.update::<()>("token_revoke", (name,)).await?;
    Ok(pages.into_iter().chain(agents).chain(inside).collect())
}
