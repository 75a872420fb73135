//! `tools/list`. The kernel is asked each time, but sends its tools only if they are news.

use std::{cell::RefCell, collections::VecDeque, sync::Arc};

use neutron_protocol::{
    Digest, Refusal,
    call::{Catalog, ToolsRequest},
    descriptor::{Descriptor, IDEMPOTENCY_KEY},
};
use serde_json::{Value, json};

use crate::{Kernel, builtin, kernel, own_entries, portable};

/// Tokens with the same scopes, apps and tools share one.
const MOST_KEPT: usize = 8;

thread_local! {
    /// Lists as JSON, with their catalogs' versions. The last to be used comes first.
    static KEPT: RefCell<VecDeque<(Digest, Arc<str>)>> = RefCell::default();
}

pub async fn list(kernel: &impl Kernel) -> Result<Value, Refusal> {
    // A copy, since another request may push one out meanwhile.
    let kept = KEPT.with_borrow(VecDeque::clone);
    let known = Some(kept.iter().map(|(version, _)| *version).collect());
    let listed = ToolsRequest { listed_only: Some(true), known, ..ToolsRequest::default() };
    let catalog = kernel::tools(kernel, listed).await?;
    let json = match kept.into_iter().find(|(version, _)| Some(*version) == catalog.version) {
        Some((_, json)) => json,
        None => result(&catalog).to_string().into(),
    };
    if let Some(version) = catalog.version {
        KEPT.with_borrow_mut(|kept| {
            kept.retain(|(other, _)| *other != version);
            kept.push_front((version, json.clone()));
            kept.truncate(MOST_KEPT);
        });
    }
    Ok(serde_json::from_str(&json).expect("it was written as JSON"))
}

fn result(catalog: &Catalog) -> Value {
    let offered =
        catalog.descriptors().map(|(_, descriptor)| entry(builtin::with_manual(descriptor)));
    let mut tools = Vec::from_iter(own_entries().chain(offered));
    tools.iter_mut().for_each(|tool| portable::simplify(&mut tool["inputSchema"]));
    let mut result = json!({"tools": tools});
    if !catalog.unavailable.is_empty() {
        result["_meta"]["neutron/unavailable"] = json!(catalog.unavailable);
    }
    result
}

fn entry(mut tool: Descriptor) -> Value {
    let marks = std::mem::take(&mut tool.annotations);
    if !marks.read_only {
        tool.input_schema["properties"][IDEMPOTENCY_KEY] = builtin::idempotency_key_schema();
    }
    let mut hints = json!({"readOnlyHint": marks.read_only, "openWorldHint": marks.wire.is_some()});
    for hint in ["destructiveHint", "idempotentHint", "openWorldHint"] {
        if let Some(value) = marks.hints.get(hint) {
            hints[hint] = value.clone();
        }
    }
    let mut entry = json!(tool);
    entry["annotations"] = hints;
    entry
}
