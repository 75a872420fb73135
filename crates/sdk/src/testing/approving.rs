//! Asking for a call, and approving it later.

use std::rc::Rc;

use neutron_protocol::preview::Report;
use serde_json::Value;

use crate::{
    Caller, Preview, Result,
    preview::digest,
    tools::{self, Offered},
};

/// What a person would be shown.
///
/// # Panics
/// If there is no such tool.
pub fn preview(name: &str, arguments: &Value) -> Result<Preview> {
    offered(name).previewer()?.preview(arguments)
}

/// Makes the call as one that `caller` approved, whole, when it was `shown`.
///
/// # Panics
/// If there is no such tool.
pub fn approve(
    caller: &Caller,
    name: &str,
    mut arguments: Value,
    shown: &Preview,
) -> Result<Report> {
    let (tool, parts) = (offered(name), Vec::from_iter(shown.parts().iter().map(|it| it.digest)));
    let previewer = tool.previewer()?;
    let omitted = previewer.hold_to(&mut arguments, digest(shown), Some(&parts))?;
    Ok(previewer.report(&super::call(caller, name, arguments)?.to_string(), omitted))
}

fn offered(name: &str) -> Rc<Offered> {
    tools::get(name).unwrap_or_else(|| panic!("no tool {name} runs here"))
}
