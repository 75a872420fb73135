//! What the hooks need to know of each tool, as JSON Lines. See `docs/reference/agents.md`.

use neutron_protocol::{
    Refusal,
    call::{CallResult, CatalogEntry, ToolsRequest},
    descriptor::{Annotations, Descriptor},
};
use serde_json::json;

use crate::kernel::{self, Kernel};

/// Called as a tool, though no tool can have this name.
pub const REQUEST: &str = "neutron/marks";

/// Only a mark with a condition needs the tool's schema.
pub fn line(tool: Descriptor) -> String {
    let Annotations { wire, ask, off, .. } = &tool.annotations;
    let has_condition = wire.iter().any(|wire| wire.when.is_some())
        || ask.iter().chain(off).any(|rule| !rule.is_always());
    let schema = if has_condition { tool.input_schema } else { json!({}) };
    format!(
        "{}\n",
        json!({"name": tool.name, "inputSchema": schema, "annotations": tool.annotations})
    )
}

pub fn read(lines: &str) -> serde_json::Result<Vec<Descriptor>> {
    serde_json::Deserializer::from_str(lines).into_iter().collect()
}

pub(crate) async fn list(kernel: &impl Kernel) -> Result<CallResult, Refusal> {
    let catalog = kernel::tools(kernel, ToolsRequest::default()).await?;
    let entries = catalog.tools.iter().chain(catalog.askable.iter().flatten());
    let lines: String =
        entries.filter_map(CatalogEntry::read).map(|(_, tool)| line(tool)).collect();
    Ok(CallResult::of(json!({"lines": lines}).to_string()))
}
