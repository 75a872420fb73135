//! Calls that outlast an HTTP request. A gateway closes a silent connection after 30 s, so the proxy
//! answers sooner with a handle, and the kernel keeps the result under it.

use candid::CandidType;
use serde::Deserialize;

use crate::{Code, Refusal, call::Target, time::Millis};

/// How long a canister keeps a gateway waiting. Getting in and out of the subnet takes a few more.
pub const WAIT_SECONDS: u32 = 20;
/// Its result never comes, which shows how long a gateway waits.
pub const ENDLESS: u64 = 0;

/// No app's route can have an `@`.
const RESULTS: &str = "/api/@results/";

#[derive(CandidType, Clone, Copy, Debug, Deserialize)]
pub struct Patience {
    pub handle: u64,
    pub until_ms: Millis,
}

pub fn path(handle: u64) -> String {
    format!("{RESULTS}{handle}")
}

/// The handle whose result `target` asks for, if it does.
pub fn asked_for(target: &Target) -> Option<u64> {
    let Target::Route { method, path } = target else { return None };
    path.strip_prefix(RESULTS).filter(|_| method == "GET")?.split('?').next()?.parse().ok()
}

pub fn still_running(handle: u64) -> Refusal {
    Code::StillRunning.because(format!(
        "the call goes on by itself, so do not repeat it: for its result, send api_request GET {}",
        path(handle)
    ))
}
