//! What outcalls cost on a 13-node subnet, in cycles.
//!
//! Pricing 1 is one fee, paid in advance. Pricing 2 is a base fee, then what each node uses of its
//! allowance, then the delivery, which comes out of what the agreeing nodes have left.

use candid::{CandidType, Reserved};
use serde::{Deserialize, Serialize};

use crate::cost::NODES;
use crate::limits::{KIB, OUTCALL_TIMEOUT, QUERY_INSTRUCTIONS};

/// What Candid may add to a response that is not transformed.
const ENCODING_BYTES: u64 = 1_024;
/// Nodes cut the message of a reject to this length.
pub const MAX_REJECT_BYTES: usize = KIB;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Replication {
    Full,
    Single,
}

impl Replication {
    /// How many nodes make the request.
    pub fn nodes(self) -> usize {
        match self {
            Self::Full => NODES as usize,
            Self::Single => 1,
        }
    }

    /// How many of them must agree.
    pub fn quorum(self) -> usize {
        self.nodes() - (self.nodes() - 1) / 3
    }
}

pub fn in_advance(request_bytes: u64, max_response_bytes: u64) -> u128 {
    49_140_000 + 5_200 * u128::from(request_bytes) + 10_400 * u128::from(max_response_bytes)
}

pub fn base(replication: Replication, request_bytes: u64) -> u128 {
    let fixed = match replication {
        Replication::Full => 38_417_600,
        Replication::Single => 29_848_000,
    };
    fixed + 650 * u128::from(request_bytes)
}

pub fn download(bytes: u64, milliseconds: u64) -> u128 {
    50 * u128::from(bytes) + 300 * u128::from(milliseconds)
}

pub fn transform(instructions: u64) -> u128 {
    u128::from(instructions) / u128::from(NODES)
}

/// The longest transform that `cycles` pay for.
pub fn transform_limit(cycles: u128) -> u64 {
    cycles.saturating_add(1).saturating_mul(NODES.into()).min(QUERY_INSTRUCTIONS.into()) as u64
}

/// A node that acts alone must pass its result on to the others.
pub fn forwarding(replication: Replication, bytes: u64) -> u128 {
    if replication == Replication::Single { 650 * u128::from(bytes) } else { 0 }
}

pub fn delivery(bytes: u64) -> u128 {
    9_490 * u128::from(bytes)
}

/// The most that one node could need for an outcall, and so the most that is withheld for it.
pub fn max_allowance(replication: Replication, request_bytes: u64, response_bytes: u64) -> u128 {
    let worst = Usage {
        request_bytes,
        http_roundtrip_time_ms: OUTCALL_TIMEOUT / 1_000_000,
        raw_response_bytes: response_bytes,
        transformed_response_bytes: response_bytes + ENCODING_BYTES,
        transform_instructions: QUERY_INSTRUCTIONS,
        outcall_type: None,
    };
    worst.allowance(replication)
}

/// The argument of `ic0.cost_http_request_v2`.
#[derive(CandidType, Deserialize)]
pub struct Usage {
    request_bytes: u64,
    http_roundtrip_time_ms: u64,
    raw_response_bytes: u64,
    transformed_response_bytes: u64,
    transform_instructions: u64,
    outcall_type: Option<Kind>,
}

#[derive(CandidType, Deserialize)]
enum Kind {
    #[serde(rename = "fully_replicated")]
    Full(Reserved),
    #[serde(rename = "non_replicated")]
    Single(Reserved),
    #[serde(rename = "flexible")]
    Flexible(Reserved),
}

impl Usage {
    /// What to attach, which is more than will be charged. `None` for a flexible outcall.
    pub fn quote(&self) -> Option<u128> {
        let replication = match self.outcall_type {
            None | Some(Kind::Full(_)) => Replication::Full,
            Some(Kind::Single(_)) => Replication::Single,
            Some(Kind::Flexible(_)) => return None,
        };
        let allowances = self.allowance(replication) * replication.nodes() as u128;
        Some(base(replication, self.request_bytes) + allowances)
    }

    /// Enough that a bare quorum can deliver the response, or the longest reject in its place.
    fn allowance(&self, replication: Replication) -> u128 {
        let delivered = self.transformed_response_bytes.max(MAX_REJECT_BYTES as u64);
        download(self.raw_response_bytes, self.http_roundtrip_time_ms)
            + transform(self.transform_instructions)
            + forwarding(replication, delivered)
            + delivery(delivered).div_ceil(replication.quorum() as u128)
    }
}
