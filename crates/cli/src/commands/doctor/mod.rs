//! `neutron doctor`: the instance as its browsers and agents meet it.

mod canisters;
mod gateway;

use anyhow::{Context, Result, bail};
use futures::future::join3;
use neutron_protocol::{
    admin::{MintRequest, Minted},
    identity::Scope,
};
use serde::Serialize;

use crate::{
    connection::Location,
    deployment::Deployment,
    kernel::Kernel,
    maintenance::{self, Interrupt},
    output::{Output, Reported, visible},
    units,
};

/// Should the doctor be killed, its token ends by itself.
const TOKEN_LIFETIME_MS: u64 = 10 * 60_000;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Ok,
    /// It was not tried, or it works and wants an owner's eye.
    Note,
    Failed,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    verdict: Verdict,
    found: String,
    remedy: Option<String>,
}

/// What a check found, short of a failure.
type Finding = (Verdict, String);

fn fine(found: impl Into<String>) -> Result<Finding> {
    Ok((Verdict::Ok, found.into()))
}

fn note(found: impl Into<String>) -> Result<Finding> {
    Ok((Verdict::Note, found.into()))
}

impl Check {
    fn of(name: &'static str, outcome: Result<Finding>, remedy: impl Into<String>) -> Self {
        let remedy = outcome.is_err().then(|| remedy.into());
        let (verdict, found) = outcome.unwrap_or_else(|why| (Verdict::Failed, format!("{why:#}")));
        Self { name, verdict, found, remedy }
    }

    fn has_failed(&self) -> bool {
        self.verdict == Verdict::Failed
    }

    fn in_words(&self) -> String {
        let Self { name, verdict, found, remedy } = self;
        let remedy = remedy.as_ref().map(|remedy| format!("\n        To mend it, {remedy}"));
        let verdict = match verdict {
            Verdict::Ok => "ok",
            Verdict::Note => "note",
            Verdict::Failed => "FAILED",
        };
        visible(&format!("{verdict:<7} {name}: {found}{}", remedy.unwrap_or_default()))
    }
}

pub async fn run(location: &Location, kernel: &Kernel, output: Output) -> Result<()> {
    let checks = output.progress("Checking, for about a minute", check(location, kernel)).await?;
    output.print(&checks, || Vec::from_iter(checks.iter().map(Check::in_words)).join("\n"))?;
    if checks.iter().any(Check::has_failed) { Err(Reported.into()) } else { Ok(()) }
}

async fn check(location: &Location, kernel: &Kernel) -> Result<Vec<Check>> {
    Deployment::on(&kernel.gateway.url)?.check_finished(kernel.id)?;
    let status = kernel.status().await?;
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
    let mut interrupt = Interrupt::by_any_signal()?;
    let minted = kernel.update::<Minted>("token_mint", (request,)).await;
    let bearer =
        minted.context("the checks need a token")?.bearer.context("a token has a bearer")?;
    let all = join3(
        gateway::pages(kernel.id, &status),
        gateway::agents(proxy, origin, &status, bearer.expose()),
        canisters::check(location, kernel, proxy, &status),
    );
    let found = interrupt.ends(async { Ok(all.await) }).await;
    kernel.update::<()>("token_revoke", (name,)).await?;
    let (pages, agents, inside) = found?;
    Ok(pages.into_iter().chain(agents).chain(inside).collect())
}
