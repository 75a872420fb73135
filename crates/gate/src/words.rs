//! An app's tools in plain words, for the owner who is about to approve them.

use std::collections::BTreeSet;

use neutron_protocol::{descriptor::Descriptor, text::one_line};

use crate::surface::prefix_of;

/// One sentence for each route prefix and each tool. All that an approval covers is in them, so a
/// release that widens anything has a new sentence.
pub fn describe_tools(descriptors: &str) -> Vec<String> {
    let tools: Vec<Descriptor> = serde_json::from_str(descriptors).unwrap_or_default();
    let prefixes: BTreeSet<&str> = tools.iter().filter_map(prefix_of).collect();
    let routes = prefixes.into_iter().map(|prefix| format!("Serves the routes under {prefix}."));
    tools.iter().map(describe).chain(routes).map(|sentence| one_line(&sentence, 2000)).collect()
}

pub fn describe_procedure(procedure: &Descriptor) -> String {
    let reach = "It is Lua that acts as its caller, within this app and what you grant the app.";
    one_line(&format!("{} {reach}", describe(procedure)), 2000)
}

fn describe(tool: &Descriptor) -> String {
    let marks = &tool.annotations;
    let audience = match (marks.owner_only, marks.visibility, marks.listed) {
        (true, ..) => "to owners only",
        (_, Some(_), _) => "to itself only",
        (.., true) => "in every agent's list",
        _ => "to agents that look for it",
    };
    let effect = if marks.read_only { "reads" } else { "writes" };
    let wire = marks.wire.as_ref().map(|wire| {
        let when = wire.when.as_ref().map(|when| format!(" for arguments that match {when}"));
        format!(", and needs wire{} ({})", when.unwrap_or_default(), wire.reason)
    });
    format!("Offers {} {audience}. It {effect}{}.", tool.name, wire.unwrap_or_default())
}
