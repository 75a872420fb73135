//! `neutron status`.

use anyhow::Result;
use neutron_protocol::admin::Status;
use serde_json::json;

use crate::{
    kernel::Kernel,
    output::{Output, table},
    units::cycles,
};

pub async fn run(kernel: &Kernel, output: Output) -> Result<()> {
    let status: Status =
        output.progress("Asking each canister", kernel.update("status", ())).await?;
    let mcp_url = status.proxy.map(|proxy| kernel.gateway.mcp_url(proxy));
    let mut json = json!(status);
    (json["kernel"], json["mcp_url"]) = (json!(kernel.id), json!(mcp_url));
    output.print(&json, || {
        let Status { version, owners, tokens, audit_entries, .. } = &status;
        format!(
            "Neutron {version}. Owners: {owners}. Tokens: {tokens}. Audit entries: {audit_entries}.\n\
             MCP URL: {}\n\n{}",
            mcp_url.as_deref().unwrap_or("none until `neutron setup` has run"),
            table(["CANISTER", "ID", "CYCLES", "STATE"], canisters(kernel, &status)),
        )
    })
}

fn canisters(kernel: &Kernel, status: &Status) -> Vec<[String; 4]> {
    let row = |name: &str, id: candid::Principal, balance: String, state: &str| {
        [name.to_owned(), id.to_string(), balance, state.to_owned()]
    };
    let state = if status.below_reserve { "below its reserve: top it up" } else { "ok" };
    let mut rows = vec![row("kernel", kernel.id, cycles(status.balance), state)];
    rows.extend(status.proxy.map(|proxy| match status.proxy_balance {
        None => row("mcp", proxy, "?".into(), "does not answer: is it stopped?"),
        Some(0) => row("mcp", proxy, "?".into(), "frozen: top it up"),
        Some(balance) => row("mcp", proxy, cycles(balance), "ok"),
    }));
    rows.extend(status.apps.iter().map(|app| {
        let state = if app.frozen {
            "frozen: top it up, or the kernel"
        } else if app.spent_today >= app.daily_cap {
            "over its daily cap: see `neutron app cap`"
        } else if !app.withheld.is_empty() {
            "has withheld tools: see `neutron app list`"
        } else {
            "ok"
        };
        row(app.id.as_str(), app.canister, cycles(app.balance), state)
    }));
    rows
}
