//! Real Wasm, real clients. One binary, because each would take long to link.

mod approvals;
mod apps;
mod arguments;
mod audit;
mod brokers;
mod cli;
mod clients;
mod concurrency;
mod confinement;
mod connectors;
mod cycles;
mod dependencies;
mod deploy;
// Tests start in the order of their names, and the longest is here: it must not end the run alone.
mod docs;
mod files;
mod frames;
mod gate;
mod harness;
mod history;
mod http;
mod importing;
mod installs;
mod journeys;
mod leases;
mod lifecycle;
mod limits;
mod lookups;
mod mail;
mod mainnet;
mod maintenance;
mod mcp;
mod notify;
mod oauth;
mod offline;
mod pairing;
mod people;
mod procedures;
mod publishing;
mod releases;
mod repository;
mod roles;
mod runs;
mod runtime;
mod shipping;
mod soak;
mod tokens;
mod tools;
mod upgrades;
mod wire;
mod work;

use std::time::{Duration, SystemTime};

use candid::Principal;
use neutron_protocol::{Code, audit::Outcome, identity::Scope, time::next_midnight};
use neutron_tests::{
    instance::{Actor, Instance},
    module,
};
use pocket_ic::{RejectResponse, common::rest::RawMessageId};
use serde_json::{Value, json};

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3600);
const READ_WRITE: &[Scope] = &[Scope::Read, Scope::Write];
const SCRIPTS: &[Scope] = &[Scope::Read, Scope::Write, Scope::Scripts];

/// What a script that must succeed returns. It can use `lib`, and its client as `c`.
#[track_caller]
fn lua(instance: &Instance, actor: impl Into<Actor>, code: &str) -> Value {
    serde_json::from_str(&instance.script(actor, &with_client(code)).unwrap().json).unwrap()
}

fn with_client(code: &str) -> String {
    format!(r#"local lib = require("_lib"); local c = lib.client; {code}"#)
}

/// A procedure's file. Its code starts on line 4, unless `mode` brings more lines.
fn procedure(name: &str, mode: &str, code: &str) -> String {
    format!("-- name: {name}\n-- description: For a test.\n-- mode: {mode}\n{}", with_client(code))
}

/// For a test on the wall clock that reads a day's count, which midnight UTC would reset under it.
fn keep_clear_of_midnight() {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let left = Duration::from_millis(next_midnight(now) - now);
    if left < HOUR / 10 {
        std::thread::sleep(left + SECOND);
    }
}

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

fn upgrade_unstopped(
    instance: &Instance,
    canister: Principal,
    name: &str,
) -> Result<(), RejectResponse> {
    instance.pic.upgrade_canister(canister, module(name), Vec::new(), Some(instance.owner))
}

#[track_caller]
fn assert_upgrade_is_refused(instance: &Instance, canister: Principal, name: &str) {
    let refusal = upgrade_unstopped(instance, canister, name).unwrap_err().reject_message;
    assert!(refusal.contains("stop it first"), "{refusal}");
}
