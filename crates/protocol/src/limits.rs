//! The limits that more than one part enforces or reports. `docs/reference/limits.md` lists every limit.

pub const KIB: usize = 1024;
pub const MIB: usize = 1024 * KIB;

/// The largest integer that every JSON reader holds exactly.
pub const JSON_INTEGER: u64 = (1 << 53) - 1;

/// An HTTP body at the proxy, and a call's JSON arguments at the kernel.
pub const ARGUMENT_BYTES: usize = 512 * KIB;
/// A tool's JSON result. MCP carries it twice, once escaped, in a reply of at most 2 MiB.
pub const RESULT_BYTES: usize = 512 * KIB;
/// A function's Candid, each way: a frame's 1,900,000 bytes of blobs, and 128 KiB around them.
pub const FUNCTION_BYTES: usize = 1_900_000 + 128 * KIB;
/// A path with its query.
pub const PATH_BYTES: usize = 2 * KIB;
pub const IDEMPOTENCY_KEY_BYTES: usize = 128;
/// All the descriptors of one app, as JSON.
pub const DESCRIPTORS_BYTES: usize = 1280 * KIB;
pub const TOOLS_PER_APP: usize = 1280;
/// Calls in one dispatch to an app's query export.
pub const BATCH_CALLS: usize = 64;
