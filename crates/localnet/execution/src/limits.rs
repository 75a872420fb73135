//! The Internet Computer's limits on messages, executions and memory. Times are in nanoseconds.

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const GIB: u64 = 1 << 30;
pub const SECOND: u64 = 1_000_000_000;

pub const UPDATE_INSTRUCTIONS: u64 = 40_000_000_000;
/// The part of a callback's limit that is kept back for its cleanup.
pub const CLEANUP_INSTRUCTIONS: u64 = UPDATE_INSTRUCTIONS / 20;
pub const QUERY_INSTRUCTIONS: u64 = 5_000_000_000;
pub const INSTALL_INSTRUCTIONS: u64 = 300_000_000_000;
pub const INSPECT_INSTRUCTIONS: u64 = 200_000_000;

pub const INGRESS_BYTES: usize = 2 * MIB;
pub const REQUEST_BYTES: usize = 10 * MIB;
pub const RESPONSE_BYTES: usize = 2 * MIB;
pub const QUERY_RESPONSE_BYTES: usize = 3 * MIB;
pub const MODULE_BYTES: usize = 100 * MIB;
pub const STABLE_BYTES: u64 = 500 * GIB;
pub const CERTIFIED_DATA_BYTES: usize = 32;

/// Unanswered calls from one canister to another.
pub const OPEN_CALLS: usize = 500;
/// Unanswered outcalls on the whole subnet.
pub const OPEN_OUTCALLS: usize = 3_000;
pub const OUTCALL_TIMEOUT: u64 = 60 * SECOND;
pub const BOUNDED_WAIT: u64 = 300 * SECOND;
pub const STOP_TIMEOUT: u64 = 300 * SECOND;
/// Five minutes, and the clock drift that replicas allow.
pub const INGRESS_EXPIRY: u64 = 330 * SECOND;
