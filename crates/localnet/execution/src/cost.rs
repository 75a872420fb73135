//! Prices on an application subnet, in cycles.

use crate::limits;

/// The size of subnet for which prices are quoted.
pub const NODES: u32 = 13;

/// What taking or loading a snapshot is billed as, besides one instruction per byte.
pub const SNAPSHOT_INSTRUCTIONS: u64 = 2_000_000_000;
/// What reading part of a snapshot is billed as, besides one instruction per byte.
pub const SNAPSHOT_READ_INSTRUCTIONS: u64 = 5_000_000;
/// What uploading a chunk of any size is billed as.
pub const CHUNK_INSTRUCTIONS: u64 = 200_000_000;

/// They grow with the number of nodes that do the work.
#[derive(Clone, Copy)]
pub struct Prices {
    pub nodes: u32,
}

impl Default for Prices {
    fn default() -> Self {
        Self { nodes: NODES }
    }
}

impl Prices {
    fn scaled(self, quoted: u128) -> u128 {
        quoted.saturating_mul(self.nodes.into()) / u128::from(NODES)
    }

    pub fn new_canister(self) -> u128 {
        self.scaled(500_000_000_000)
    }

    pub fn execution(self, instructions: u64) -> u128 {
        self.scaled(5_000_000 + u128::from(instructions))
    }

    pub fn ingress(self, bytes: usize) -> u128 {
        self.scaled(1_200_000 + 2_000 * bytes as u128)
    }

    pub fn request(self, bytes: u128) -> u128 {
        self.scaled(260_000 + 1_000 * bytes)
    }

    pub fn response(self, bytes: usize) -> u128 {
        self.scaled(1_000 * bytes as u128)
    }

    /// A request, and what is set aside until it returns: the largest response and the longest callback.
    pub fn call(self, bytes: u128) -> u128 {
        self.request(bytes)
            + self.response(limits::RESPONSE_BYTES)
            + self.execution(limits::UPDATE_INSTRUCTIONS)
    }

    /// What a canister pays for existing.
    pub fn rent(self, bytes: u64, compute_percent: u64, seconds: u64) -> u128 {
        let seconds = u128::from(seconds);
        let storage =
            (u128::from(bytes) * 317_500).saturating_mul(seconds) / u128::from(limits::GIB);
        self.scaled(storage + (10_000 + 10_000_000 * u128::from(compute_percent)) * seconds)
    }
}
