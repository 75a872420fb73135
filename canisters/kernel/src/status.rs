//! The instance at a glance, and the hourly round that keeps it running.

use std::collections::BTreeSet;

use candid::Principal;
use neutron_protocol::{
    AppId,
    admin::{Funding, Sample, Status},
    maintenance::RUNNER,
};

use crate::{
    apps, audit, cycles,
    funding::{self, Ledger},
    install, maintenance, now, owners, proxy,
    runs::runner,
    settings, site, tokens,
};

/// Which canisters a round could look at.
#[derive(Default)]
struct Seen {
    kernel: bool,
    proxy: bool,
    runner: bool,
    apps: BTreeSet<AppId>,
}

/// Makes a round first, so that the figures are current.
pub async fn status() -> Status {
    let funding = round(0).await;
    Status {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        below_reserve: cycles::below_reserve(),
        proxy: proxy::id(),
        allowed_origins: settings::read(|settings| settings.allowed_origins.clone()),
        owners: owners::count(),
        tokens: tokens::count(),
        audit_entries: audit::head().next,
        apps: apps::list(),
        funding,
        shell_url: site::shell_url(),
        history: funding::history::samples(),
        awaiting_facts: Some(install::rewinds::awaiting()),
    }
}

/// As of the last round, if there has been one.
pub fn days_left() -> Option<u64> {
    let kernel = funding_report(&Seen::default()).swap_remove(0);
    (kernel.balance > 0).then_some(kernel.days_left)
}

pub async fn hourly_round() {
    audit::settle();
    install::uploads::drop_stale();
    tokens::drop_expired();
    maintenance::end_abandoned_backup().await;
    // A timer runs as a call from the kernel to itself.
    round(1).await;
}

async fn round(other_calls: u32) -> Vec<Funding> {
    install::recover().await;
    let mut seen = BTreeSet::new();
    for app in apps::ids() {
        if funding::tend(&app).await {
            seen.insert(app);
        }
    }
    let (proxy, runner) = (funding::tend_proxy().await, funding::tend_runner().await);
    let seen =
        Seen { kernel: funding::observe_kernel(other_calls).await, proxy, runner, apps: seen };
    let report = funding_report(&seen);
    let balance = report.iter().map(|line| line.balance).sum();
    funding::history::record(Sample { at_ms: now(), balance });
    report
}

fn funding_report(seen: &Seen) -> Vec<Funding> {
    let line = |name: &str, canister: Principal, ledger: Ledger, answered: bool| Funding {
        name: name.to_owned(),
        canister,
        balance: ledger.funds.balance,
        answered,
        frozen: ledger.is_frozen(),
        daily_burn: ledger.daily_burn(now()),
        days_left: ledger.days_left(ledger.daily_burn(now())),
    };
    let (own, proxys) = settings::read(|settings| (settings.kernel_ledger, settings.proxy_ledger));
    let mut lines = vec![line("kernel", ic_cdk::api::canister_self(), own, seen.kernel)];
    lines.extend(proxy::id().map(|proxy| line("mcp", proxy, proxys, seen.proxy)));
    lines.extend(runner::get().map(|it| line(RUNNER, it.canister, it.ledger, seen.runner)));
    lines.extend(apps::all().into_iter().filter_map(|app| {
        let (backend, answered) = (app.backend?, seen.apps.contains(&app.id));
        Some(line(app.id.as_str(), backend.canister, backend.ledger, answered))
    }));
    lines[0].days_left = own.days_left(lines.iter().map(|line| line.daily_burn).sum());
    lines
}
