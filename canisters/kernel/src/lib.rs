//! The kernel: every call to an app's tool passes its gate and leaves a row in its audit log.
//!
//! Stable memory holds the truth (see [`memory`]). The heap holds only what may be lost: the tool
//! index, the certified tree, uploads, leases, pairing codes, sign-ins, alarms, locks and counts
//! of calls in flight.

mod approvals;
mod apps;
mod audit;
mod brokers;
mod budget;
mod calls;
mod cycles;
mod discovery;
mod dispatch;
mod endpoints;
mod facts;
mod files;
mod functions;
mod funding;
mod heap;
mod identity;
mod index;
mod install;
mod lifecycle;
mod lock;
mod maintenance;
mod memory;
mod owners;
mod pacing;
mod pairing;
mod proxy;
mod pulse;
mod queries;
mod runs;
mod settings;
mod site;
mod status;
mod tokens;

use neutron_protocol::{
    Code, Refusal,
    time::{self, Millis},
};

fn now() -> Millis {
    time::from_nanos(ic_cdk::api::time())
}

async fn entropy() -> Result<[u8; 32], Refusal> {
    let bytes = ic_cdk_management_canister::raw_rand().await.ok();
    bytes
        .and_then(|bytes| bytes.try_into().ok())
        .ok_or_else(|| Code::Busy.because("the platform gave no randomness: retry in a moment"))
}
