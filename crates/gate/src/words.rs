//! An app's tools in plain words, for the owner who is about to approve them.

use std::collections::{BTreeMap, BTreeSet};

use neutron_protocol::{
    descriptor::{Descriptor, Undo},
    text::one_line,
};

use crate::surface::prefix_of;

/// One sentence for each route prefix and each tool. All that an approval covers is in them, so a
/// release that widens anything has a new sentence.
pub fn describe_tools(descriptors: &str) -> Vec<String> {
    let tools: Vec<Descriptor> = serde_json::from_str(descriptors).unwrap_or_default();
    let prefixes: BTreeSet<&str> = tools.iter().filter_map(prefix_of).collect();
    let routes = prefixes.into_iter().map(|prefix| format!("Serves the routes under {prefix}."));
    let sentences = tools.iter().map(describe).chain(routes).chain(describe_guards(&tools));
    sentences.map(|sentence| one_line(&sentence, 2000)).collect()
}

/// One sentence for each kind of write that the app has.
fn describe_guards(tools: &[Descriptor]) -> Vec<String> {
    let mut kinds = BTreeMap::<&str, Vec<&str>>::new();
    for tool in tools.iter().filter(|tool| !tool.annotations.read_only) {
        let kind = match (tool.annotations.needs_person(), tool.annotations.undo) {
            (true, _) => "These take a person's leave first",
            (_, Some(Undo::Undoable)) => "",
            (_, Some(Undo::Protective)) => {
                "These only make things safer, and undo never lifts them"
            }
            (_, None) => "What these change cannot be undone, and no person is asked first",
        };
        kinds.entry(kind).or_default().push(&tool.name);
    }
    let sentence = |(kind, tools): (&str, Vec<&str>)| match kind {
        "" => "Keeps a history of its writes, so you can see and undo them in Activity.".into(),
        _ => format!("{kind}: {}.", tools.join(", ")),
    };
    kinds.into_iter().map(sentence).collect()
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
