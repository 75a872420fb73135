//! The kernel's policy, on a platform that the tests play.

mod actor;
mod app;
mod installing;
mod network;
mod world;

mod approvals;
mod audit;
mod dependencies;
mod frames;
mod gate;
mod history;
mod interleaving;
mod jobs;
mod layers;
mod limits;
mod mid_call;
mod notify;
mod oauth;
mod people;
mod plans;
mod policy;
mod providers;
mod requests;
mod rules;
mod tokens;
mod tools;

use std::time::Duration;

use candid::Principal;
use neutron_protocol::{Code, identity::Scope};

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3600);
const READ_WRITE: &[Scope] = &[Scope::Read, Scope::Write];
const SCRIPTS: &[Scope] = &[Scope::Read, Scope::Write, Scope::Scripts];

fn person(number: u16) -> Principal {
    Principal::self_authenticating(number.to_le_bytes())
}

fn refusal<T>(reply: neutron_kernel::Result<T>) -> Option<Code> {
    reply.err().map(|refusal| refusal.code)
}
