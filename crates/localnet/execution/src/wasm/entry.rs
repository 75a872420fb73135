//! The ways into a canister, and what kind of execution each one is.

use serde::{Deserialize, Serialize};
use wasmtime::{Instance, Ref, Store};

use super::MethodKind;
use super::host::Host;
use super::prepare::{START_EXPORT, TABLE_EXPORT};
use crate::limits::{GIB, QUERY_RESPONSE_BYTES, RESPONSE_BYTES};
use crate::reject::{Response, reject};

/// An entry point that the system calls.
#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    Start,
    Init,
    PreUpgrade,
    PostUpgrade,
    Inspect,
    Heartbeat,
    Timer,
    LowMemory,
}

impl Hook {
    pub(super) const ALL: [Self; 8] = {
        use Hook::*;
        [Start, Init, PreUpgrade, PostUpgrade, Inspect, Heartbeat, Timer, LowMemory]
    };

    pub(super) fn export(self) -> &'static str {
        match self {
            Self::Start => START_EXPORT,
            Self::Init => "canister_init",
            Self::PreUpgrade => "canister_pre_upgrade",
            Self::PostUpgrade => "canister_post_upgrade",
            Self::Inspect => "canister_inspect_message",
            Self::Heartbeat => "canister_heartbeat",
            Self::Timer => "canister_global_timer",
            Self::LowMemory => "canister_on_low_wasm_memory",
        }
    }

    pub fn mode(self) -> Mode {
        match self {
            Self::Start => Mode::Start,
            Self::Init | Self::PostUpgrade => Mode::Init,
            Self::PreUpgrade => Mode::PreUpgrade,
            Self::Inspect => Mode::Inspect,
            Self::Heartbeat | Self::Timer | Self::LowMemory => Mode::Task,
        }
    }
}

/// A function in the canister's table, and its argument.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Closure {
    pub function: u32,
    pub env: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Closures {
    pub reply: Closure,
    pub reject: Closure,
    pub cleanup: Option<Closure>,
}

impl Closures {
    pub fn handling(&self, response: &Response) -> Entry<'static> {
        Entry::Closure(if response.is_ok() { self.reply } else { self.reject })
    }
}

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Hook(Hook),
    Method(MethodKind, &'a str),
    Closure(Closure),
}

impl Entry<'_> {
    pub(super) fn call(self, store: &mut Store<Host>, instance: Instance) -> wasmtime::Result<()> {
        let export = match self {
            Self::Hook(hook) => hook.export().to_owned(),
            Self::Method(kind, name) => [kind.export_prefix(), name].concat(),
            Self::Closure(Closure { function, env }) => {
                let callback = instance
                    .get_table(&mut *store, TABLE_EXPORT)
                    .and_then(|table| table.get(&mut *store, function.into()))
                    .as_ref()
                    .and_then(Ref::as_func)
                    .and_then(|function| function?.typed::<u32, ()>(&*store).ok())
                    .ok_or_else(|| {
                        reject!(CanisterFunctionNotFound, "table entry {function} is no callback")
                    })?;
                return callback.call(store, env);
            }
        };
        instance.get_typed_func::<(), ()>(&mut *store, &export)?.call(store, ())
    }
}

/// The kind of an execution, which decides the system calls that it may make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Start,
    Init,
    PreUpgrade,
    Update,
    Reply,
    Reject,
    Cleanup,
    Task,
    ReplicatedQuery,
    Query,
    Composite,
    CompositeReply,
    CompositeReject,
    CompositeCleanup,
    Inspect,
    Transform,
}

impl Mode {
    pub fn is_replicated(self) -> bool {
        use Mode::*;
        !matches!(
            self,
            Query
                | Composite
                | CompositeReply
                | CompositeReject
                | CompositeCleanup
                | Inspect
                | Transform
        )
    }

    pub(super) fn max_response_bytes(self) -> usize {
        if self.is_replicated() { RESPONSE_BYTES } else { QUERY_RESPONSE_BYTES }
    }

    pub(super) fn max_stable_access_bytes(self) -> u64 {
        match self {
            Self::Start | Self::Init | Self::PreUpgrade => 8 * GIB,
            Self::Update | Self::Reply | Self::Reject | Self::Cleanup | Self::Task => 2 * GIB,
            _ => GIB,
        }
    }
}
