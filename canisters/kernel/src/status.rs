//! The instance at a glance, and the hourly round that keeps it running.

use neutron_protocol::admin::Status;

use crate::{
    apps::{self, funding},
    audit,
    cycles::{self, BILLION},
    owners, proxy, settings, tokens,
};

/// With less than this the proxy gets as much again: room for about ten calls in flight.
const PROXY_LOW: u128 = 500 * BILLION;

/// Looks at every balance first, so that the figures are current.
pub async fn status() -> Status {
    tend_apps().await;
    let proxy_balance = proxy::balance().await;
    Status {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        balance: ic_cdk::api::canister_cycle_balance(),
        below_reserve: cycles::below_reserve(),
        proxy: proxy::id(),
        proxy_balance,
        allowed_origins: settings::read(|settings| settings.allowed_origins.clone()),
        owners: owners::count(),
        tokens: tokens::count(),
        audit_entries: audit::head().next,
        apps: apps::list(),
    }
}

pub async fn hourly_round() {
    audit::settle();
    tend_apps().await;
    if let (Some(proxy), Some(..PROXY_LOW)) = (proxy::id(), proxy::balance().await) {
        // A kernel that cannot afford it tries again next hour, and `status` shows why.
        let _ = funding::deposit(proxy, PROXY_LOW).await;
    }
}

async fn tend_apps() {
    for app in apps::ids() {
        funding::tend(&app).await;
    }
}
