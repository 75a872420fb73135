//! Calling an app's tools in its native unit tests, with no replica.
//!
//! Each test's thread has its own clock and its own stable memory.

use std::cell::Cell;

use serde_json::Value;

use crate::{Caller, CallerKind, Code, Millis, Refusal, Scope, serve, tool::Handler, tools};

thread_local! {
    pub(crate) static NOW: Cell<Millis> = const { Cell::new(0) };
}

/// Sets what [`now`](crate::now) gives.
pub fn set_now(now: Millis) {
    NOW.set(now);
}

pub fn caller(kind: CallerKind, name: &str, scopes: &[Scope]) -> Caller {
    Caller { kind, id: name.into(), name: name.into(), scopes: scopes.iter().copied().collect() }
}

/// Calls a tool as a kernel would once its gate had let the call through, so scopes and marks are
/// not checked. `app!` gives tests a `start_for_test()`, which comes first.
///
/// # Panics
/// If the tool awaits, or its result breaks its schema.
pub fn call(caller: &Caller, name: &str, arguments: Value) -> Result<Value, Refusal> {
    let unknown = || Code::UnknownTool.because(format!("no tool {name} runs here"));
    let tool = tools::get(name).ok_or_else(unknown)?;
    tool.contract.check_arguments(&arguments)?;
    let Handler::Immediate(run) = &tool.handler else {
        panic!("{name} awaits, so needs a replica")
    };
    let json = run(caller.clone(), arguments)?;
    if !tool.descriptor.annotations.read_only {
        serve::after_write(caller);
    }
    Ok(tool
        .contract
        .check_result(&json)
        .unwrap_or_else(|fault| panic!("the result of {name} {fault}")))
}
