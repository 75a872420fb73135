//! Trying a write in a query, whose changes the platform discards.

use serde_json::Value;

use crate::{Caller, Code, Result, Scope, tool::Handler, tools};

/// Why the tool would refuse this call without `wire`, if it would.
pub fn wants_wire(
    mut caller: Caller,
    (name, arguments): (String, Value),
) -> Result<Option<String>> {
    let untried = || Code::Refused.because(format!("{name} cannot be tried"));
    let tool = tools::get(&name).ok_or_else(untried)?;
    let Handler::Immediate(run) = &tool.handler else { return Err(untried()) };
    tool.contract.check_arguments(&arguments)?;
    caller.scopes.remove(&Scope::Wire);
    let refusal = run(caller, arguments).err().filter(|it| it.code == Code::NeedsWire);
    Ok(refusal.map(|it| it.message))
}
