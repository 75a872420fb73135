//! Prices on a 13-node application subnet, in cycles.

use candid::{CandidType, Reserved};
use serde::Deserialize;

use crate::limits;

pub const NODES: u32 = 13;
pub const CREATE_CANISTER: u128 = 500_000_000_000;
pub const EXECUTION_BASE: u128 = 5_000_000;

/// What taking or loading a snapshot is billed as, besides one instruction per byte.
pub const SNAPSHOT_INSTRUCTIONS: u64 = 2_000_000_000;
/// What uploading a chunk of any size is billed as.
pub const CHUNK_INSTRUCTIONS: u64 = 200_000_000;

pub fn execution(instructions: u64) -> u128 {
    EXECUTION_BASE + u128::from(instructions)
}

pub fn ingress(bytes: usize) -> u128 {
    1_200_000 + 2_000 * bytes as u128
}

pub fn request(bytes: u128) -> u128 {
    260_000 + 1_000 * bytes
}

pub fn response(bytes: usize) -> u128 {
    1_000 * bytes as u128
}

/// What a call sets aside until it returns: the largest response and the longest callback.
pub fn call_reservation() -> u128 {
    response(limits::RESPONSE_BYTES) + execution(limits::UPDATE_INSTRUCTIONS)
}

/// What a canister pays for existing.
pub fn rent(bytes: u64, compute_percent: u64, seconds: u64) -> u128 {
    let seconds = u128::from(seconds);
    let storage = (u128::from(bytes) * 317_500).saturating_mul(seconds) / u128::from(limits::GIB);
    storage + (10_000 + 10_000_000 * u128::from(compute_percent)) * seconds
}

/// A signature or vetKD derivation with the named key.
pub fn threshold_key(name: &[u8]) -> Option<u128> {
    match name {
        b"test_key_1" | b"dfx_test_key" => Some(10_000_000_000),
        b"key_1" => Some(26_153_846_153),
        _ => None,
    }
}

/// An outcall under pricing version 1.
pub fn outcall(request_bytes: u64, max_response_bytes: u64) -> u128 {
    49_140_000 + 5_200 * u128::from(request_bytes) + 10_400 * u128::from(max_response_bytes)
}

/// The resources of an outcall under pricing version 2.
#[derive(CandidType, Deserialize)]
pub struct OutcallUsage {
    request_bytes: u64,
    http_roundtrip_time_ms: u64,
    raw_response_bytes: u64,
    transformed_response_bytes: u64,
    transform_instructions: u64,
    outcall_type: Option<Replication>,
}

#[derive(CandidType, Deserialize)]
enum Replication {
    #[serde(rename = "fully_replicated")]
    Full(Reserved),
    #[serde(rename = "non_replicated")]
    Single(Reserved),
    #[serde(rename = "flexible")]
    Flexible(Reserved),
}

impl OutcallUsage {
    /// `None` for a flexible outcall, whose price is not known.
    pub fn price(&self) -> Option<u128> {
        let (base, nodes, forwarding) = match self.outcall_type {
            None | Some(Replication::Full(_)) => (38_417_600, u128::from(NODES), 0),
            Some(Replication::Single(_)) => (29_848_000, 1, 650),
            Some(Replication::Flexible(_)) => return None,
        };
        let per_node = 50 * u128::from(self.raw_response_bytes)
            + 300 * u128::from(self.http_roundtrip_time_ms)
            + u128::from(self.transform_instructions) / u128::from(NODES);
        let delivery = (9_490 + forwarding) * u128::from(self.transformed_response_bytes);
        Some(base + 650 * u128::from(self.request_bytes) + delivery + nodes * per_node)
    }
}
