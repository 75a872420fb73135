//! `neutron app logs`.

use anyhow::Result;
use candid::Principal;
use ic_management_canister_types::{CanisterIdRecord, FetchCanisterLogsResult};
use neutron_author::managed::plain;
use neutron_protocol::{AppId, time};
use serde_json::json;

use crate::{
    kernel::Kernel,
    output::{Output, visible},
    units,
};

pub async fn run(kernel: &Kernel, app: &AppId, output: Output) -> Result<()> {
    let canister_id: Principal = kernel.update("app_share_log", (app, true)).await?;
    let fetch =
        kernel.gateway.agent.query(&Principal::management_canister(), "fetch_canister_logs");
    let fetch = fetch
        .with_effective_canister_id(canister_id)
        .with_arg(candid::encode_one(CanisterIdRecord { canister_id })?);
    let reply = fetch.call().await;
    kernel.update::<Principal>("app_share_log", (app, false)).await?;

    let log: FetchCanisterLogsResult = candid::decode_one(&reply.map_err(plain)?)?;
    let lines = log
        .canister_log_records
        .iter()
        .map(|it| (time::from_nanos(it.timestamp_nanos), String::from_utf8_lossy(&it.content)));
    let json =
        Vec::from_iter(lines.clone().map(|(at_ms, text)| json!({"at_ms": at_ms, "text": text})));
    output.print(&json, || match json.is_empty() {
        true => format!("{app} has logged nothing."),
        false => visible(
            &Vec::from_iter(lines.map(|(at_ms, text)| format!("{}  {text}", units::time(at_ms))))
                .join("\n"),
        ),
    })
}
