//! The kernel: every call to an app's tool passes its gate and leaves a row in its audit log.
//!
//! Stable memory holds the truth (see [`memory`]). The heap holds only what may be lost: the tool
//! index, the certified tree, uploads, leases, locks and counts of calls in flight.

mod apps;
mod audit;
mod budget;
mod calls;
mod cycles;
mod discovery;
mod dispatch;
mod endpoints;
mod files;
mod functions;
mod funding;
mod identity;
mod index;
mod install;
mod lifecycle;
mod lock;
mod memory;
mod owners;
mod pacing;
mod proxy;
mod runs;
mod settings;
mod site;
mod status;
mod tokens;

use neutron_protocol::time::{self, Millis};

fn now() -> Millis {
    time::from_nanos(ic_cdk::api::time())
}
