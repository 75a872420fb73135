//! `neutron tools`.

use anyhow::{Context, Result};
use neutron_protocol::{
    AppId,
    call::{Catalog, ToolsRequest},
    descriptor::Descriptor,
    run::RUN,
    text::one_line,
};
use serde_json::{Value, json};

use super::{activity::warn_of_silent_apps, call::Acting};
use crate::{
    kernel::Kernel,
    output::{Output, table},
};

#[derive(clap::Args)]
pub struct Tools {
    /// Show this tool whole, with its schemas
    tool: Option<String>,
    #[command(flatten)]
    acting: Acting,
}

impl Tools {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let request =
            ToolsRequest { credential: self.acting.credential(), ..ToolsRequest::default() };
        let catalog: Catalog = kernel.update("tools", (request,)).await?;
        warn_of_silent_apps(&catalog.unavailable);
        if let Some(name) = self.tool {
            let tool = catalog.descriptors().find(|(_, tool)| tool.name == name).map(with_app);
            let tool = tool
                .or_else(|| neutron_mcp_tools::own_entries().find(|tool| tool["name"] == name))
                .with_context(|| format!("no tool is named {name}: see `neutron tools`"))?;
            return output.print(&tool, || format!("{tool:#}"));
        }
        let tools: Vec<Value> = catalog.descriptors().map(with_app).collect();
        output.print(&json!({"tools": tools, "unavailable": catalog.unavailable}), || {
            table(["TOOL", "NEEDS", "ROUTE", "DESCRIPTION"], catalog.descriptors().map(row))
        })
    }
}

fn with_app((app, tool): (&AppId, Descriptor)) -> Value {
    let mut json = json!(tool);
    json["app"] = json!(app);
    json
}

fn row((_, tool): (&AppId, Descriptor)) -> [String; 4] {
    let marks = tool.annotations;
    let needs = match &marks.wire {
        _ if tool.name == RUN => "scripts",
        _ if marks.owner_only => "owner",
        _ if marks.ask.as_ref().is_some_and(|it| it.is_always()) => "a person",
        Some(wire) if wire.when.is_some() => "wire, at times",
        Some(_) => "wire",
        None if marks.read_only => "read",
        None => "write",
    };
    let route = marks.route.map(|route| route.to_string()).unwrap_or_default();
    [tool.name, needs.into(), route, one_line(&tool.description.unwrap_or_default(), 60)]
}
