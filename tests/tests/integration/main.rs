//! Real Wasm, real clients. One binary, because each would take long to link.

mod apps;
mod audit;
mod cli;
mod clients;
mod concurrency;
mod confinement;
mod cycles;
mod dependencies;
mod deploy;
mod files;
mod gate;
mod http;
mod installs;
mod lifecycle;
mod mcp;
mod publishing;
mod repository;
mod tokens;
mod tools;
mod tutorial;
mod upgrades;

use std::time::Duration;

use candid::Principal;
use neutron_protocol::{Code, audit::Outcome, identity::Scope};
use neutron_tests::instance::{Actor, Instance};
use pocket_ic::common::rest::RawMessageId;
use serde_json::json;

const HOUR: Duration = Duration::from_secs(3600);
const READ_WRITE: &[Scope] = &[Scope::Read, Scope::Write];

fn person(number: u8) -> Principal {
    Principal::self_authenticating([number])
}

fn endings(instance: &Instance, target: &str) -> Vec<(Outcome, Option<Code>)> {
    instance.rows_for(target).iter().map(|row| (row.outcome, row.code)).collect()
}

/// Starts the probe's `hold`, and returns once it has written and is waiting.
fn start_hold(instance: &Instance, actor: impl Into<Actor>, key: Option<&str>) -> RawMessageId {
    let before = instance.run("count", json!({}));
    let message = instance.submit(actor, "hold", json!({}), key);
    instance.tick_until(|| instance.run("count", json!({})) != before);
    message
}
