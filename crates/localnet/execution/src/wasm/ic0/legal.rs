//! The sets of execution modes in which system calls are legal.

use crate::wasm::Mode::{self, *};

macro_rules! sets {
    ($($name:ident: $modes:pat,)*) => {$(
        pub fn $name(mode: Mode) -> bool {
            matches!(mode, $modes)
        }
    )*};
}

sets! {
    with_arg: Init | Update | ReplicatedQuery | Query | Reply | Inspect
        | Composite | CompositeReply | Transform,
    responding: Update | ReplicatedQuery | Query | Reply | Reject
        | Composite | CompositeReply | CompositeReject | Transform,
    after_call: Reply | Reject | CompositeReply | CompositeReject | Cleanup,
    after_reject: Reject | CompositeReject,
    receiving_cycles: Update | ReplicatedQuery | Reply | Reject,
    callback: Reply | Reject,
    calling: Update | Reply | Reject | Task | Composite | CompositeReply | CompositeReject,
    sending_cycles: Update | Reply | Reject | Task,
    certifying: Init | PreUpgrade | Update | Reply | Reject | Task,
    scheduling: Init | PreUpgrade | Update | Reply | Reject | Task | Cleanup,
    query_entry: Query | Composite,
    inspecting: Inspect,
}

pub fn anywhere(_: Mode) -> bool {
    true
}

pub fn started(mode: Mode) -> bool {
    mode != Start
}

pub fn with_caller(mode: Mode) -> bool {
    !matches!(mode, Start | Init | PreUpgrade | Task | Transform)
}

pub fn replicated(mode: Mode) -> bool {
    started(mode) && mode.is_replicated()
}
