//! Between the kernel and the runner, which runs procedures and scripts.

use std::collections::BTreeMap;

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{Digest, Refusal, call::Target, limits::KIB, path::Route, time::Millis};

/// The kernel's own tool, which runs whatever its caller typed.
pub const RUN: &str = "run";

/// A procedure's file, or a script.
pub const SOURCE_BYTES: usize = 64 * KIB;
/// A run's own deadline. The kernel stops waiting at [`LEASE_SECONDS`].
pub const RUN_SECONDS: u32 = 60;
pub const LEASE_SECONDS: u32 = 65;
/// For one run in the runner, over all its messages.
pub const RUN_INSTRUCTIONS: u64 = 4_000_000_000;
/// The result and what was printed, together.
pub const RESULT_CHARACTERS: usize = 48_000;
pub const RUNS_AT_ONCE: usize = 20;

/// Begins the message of the trap with which the runner ends a run that passed a limit. The rest,
/// up to [`STOPPED_END`], is one line that says where and why.
pub const STOPPED: &str = "<stopped>";
pub const STOPPED_END: &str = "</stopped>";

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct RunRequest {
    /// Stands for the caller, whose credential never leaves the kernel. Only the runner can use it.
    pub lease: u64,
    /// A procedure's file, such as `procedures/notes_recent.lua`. Absent for a script.
    pub file: Option<String>,
    pub source: String,
    pub read_only: bool,
    /// A JSON object.
    pub arguments: String,
    pub deadline_ms: Millis,
    /// Of the kernel's [`Directory`], as JSON.
    pub directory_digest: Digest,
    /// That JSON, unless the runner is thought to have it.
    pub directory: Option<String>,
}

/// Every app's tools by name, as far as the runtime needs to know them.
pub type Directory = BTreeMap<String, DirectoryEntry>;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct DirectoryEntry {
    pub reads: bool,
    pub route: Option<Route>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct RunReply {
    /// The result as JSON, or why there is none. With `tools_changed` the runner lacked the
    /// directory, and nothing ran.
    pub result: Result<String, Refusal>,
    pub printed: String,
    pub instructions: u64,
}

/// One hop from a run to the gate. The kernel answers with one result for each call, in order, or
/// with a single refusal if the run must end.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct LeaseRequest {
    pub lease: u64,
    pub calls: Vec<LeaseCall>,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct LeaseCall {
    pub target: Target,
    /// A JSON object.
    pub arguments: String,
}

pub type LeaseReply = Result<Vec<Result<String, Refusal>>, Refusal>;

/// A procedure whose syntax is to be checked.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Source {
    pub file: String,
    pub text: String,
}
