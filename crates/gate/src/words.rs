//! An app's tools in plain words, for the owner who is about to approve them.
//!
//! All that an approval covers is in a tool's sentence, so a release that widens anything has a new one.

use std::collections::{BTreeMap, BTreeSet};

use neutron_protocol::{
    Digest,
    descriptor::{Descriptor, Undo},
    digest::canonical_json,
    text::one_line,
};
use serde_json::Value;

use crate::surface::prefix_of;

/// Of the tools that one sentence names. Each has a sentence of its own too.
const MOST_NAMED: usize = 8;

pub fn describe_tool(tool: &Descriptor) -> String {
    let marks = &tool.annotations;
    let effect = match marks.undo {
        _ if marks.is_query() => "reads",
        _ if marks.read_only => "reads, by its own word, and may ask outside to do so",
        Some(Undo::Undoable) => "writes, and can be undone",
        Some(Undo::Protective) => "only makes things safer",
        None => "writes, and cannot be undone",
    };
    describe(tool, effect)
}

/// What it changes, it changes through tools.
pub fn describe_procedure(procedure: &Descriptor) -> String {
    let effect = if procedure.annotations.read_only { "reads" } else { "writes" };
    let reach = "It is Lua that acts as its caller, within this app and what you grant the app.";
    format!("{} {reach}", describe(procedure, effect))
}

/// The acts that cannot be taken back, those that nothing guards first.
pub fn describe_final_acts(tools: &[Descriptor], procedures: &[&Descriptor]) -> Vec<String> {
    let lasting =
        || tools.iter().filter(|it| !it.annotations.read_only && it.annotations.undo.is_none());
    let unguarded = lasting().filter(|it| !it.annotations.needs_person());
    let owners = lasting().filter(|it| it.annotations.owner_only && it.annotations.wire.is_none());

    let mut by_reason = BTreeMap::<&str, Vec<&Descriptor>>::new();
    for tool in tools.iter().chain(procedures.iter().copied()) {
        if let Some(wire) = &tool.annotations.wire {
            by_reason.entry(&wire.reason).or_default().push(tool);
        }
    }
    let asking = by_reason.into_iter().filter_map(|(reason, tools)| {
        naming(&format!("Needs approval, as {}", quoted(reason)), tools, |tool| {
            let is_always = tool.annotations.wire.as_ref().is_some_and(|it| it.when.is_none());
            if is_always { "" } else { " (in some calls)" }
        })
    });
    let unguarded = naming(
        "What these change cannot be undone, and no person is asked first",
        unguarded,
        |_| "",
    );
    let owners = naming("What these change cannot be undone, and takes an owner", owners, |_| "");
    unguarded.into_iter().chain(asking).chain(owners).collect()
}

/// What holds of the tools together: their routes, and their history.
pub fn describe_surface(tools: &[Descriptor]) -> Vec<String> {
    let prefixes: BTreeSet<&str> = tools.iter().filter_map(prefix_of).collect();
    let routes = prefixes.into_iter().map(|it| format!("Serves the routes under {}.", visible(it)));
    let marked = |undo| tools.iter().filter(move |it| it.annotations.undo == Some(undo));
    let history = marked(Undo::Undoable)
        .next()
        .map(|_| "Keeps a history of its writes, so you can see and undo them in Activity.".into());
    let safer = "These only make things safer, and undo never lifts them";
    routes.chain(history).chain(naming(safer, marked(Undo::Protective), |_| "")).collect()
}

fn naming<'a>(
    lead: &str,
    tools: impl IntoIterator<Item = &'a Descriptor>,
    remark: fn(&Descriptor) -> &'static str,
) -> Option<String> {
    let names = Vec::from_iter(tools.into_iter().map(|it| visible(&it.name) + remark(it)));
    match names.len() {
        0 => None,
        1..=MOST_NAMED => Some(format!("{lead}: {}.", names.join(", "))),
        all => {
            let (first, more) = (names[..MOST_NAMED].join(", "), all - MOST_NAMED);
            Some(format!("{lead}: {first} and {more} more."))
        }
    }
}

fn describe(tool: &Descriptor, effect: &str) -> String {
    let marks = &tool.annotations;
    let audience = match (marks.owner_only, marks.visibility, marks.listed) {
        (true, ..) => "to owners only",
        (_, Some(_), _) => "to itself only",
        (.., true) => "in every agent's list",
        _ => "to agents that look for it",
    };
    let wire = marks.wire.as_ref().map(|wire| {
        let when = wire.when.as_ref().map(describe_condition).unwrap_or_default();
        format!(" It needs approval{when}, as {}.", quoted(&wire.reason))
    });
    let ask = marks.ask.as_ref().map(|_| " It asks a person first, until you allow it.");
    let (wire, ask) = (wire.unwrap_or_default(), ask.unwrap_or_default());
    format!("Offers {} {audience}. It {effect}.{wire}{ask}", visible(&tool.name))
}

/// A schema that has no plain words gets a number, so that a change to it still shows.
fn describe_condition(schema: &Value) -> String {
    let cases = match schema.as_object().filter(|it| it.len() == 1).and_then(|it| it.get("anyOf")) {
        Some(Value::Array(cases)) if !cases.is_empty() => &cases[..],
        _ => std::slice::from_ref(schema),
    };
    match cases.iter().map(describe_case).collect::<Option<Vec<_>>>() {
        Some(cases) => format!(" if the call {}", cases.join(", or ")),
        None => {
            let digest = Digest::of(canonical_json(&mut schema.clone())).to_string();
            format!(" only in calls that its rule {} picks", &digest[..16])
        }
    }
}

/// Only for a schema that says no more than which arguments are given, and with what value.
fn describe_case(schema: &Value) -> Option<String> {
    let mut rest = schema.as_object()?.clone();
    let required = rest.remove("required")?;
    let mut values =
        rest.remove("properties").map_or(Some(Default::default()), |it| it.as_object().cloned())?;
    let is_word = |word: &&str| word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let mut clauses = Vec::new();
    for name in required.as_array()? {
        let name = name.as_str().filter(is_word)?;
        clauses.push(match values.remove(name) {
            None => format!("gives {name}"),
            Some(rule) => match rule.as_object().filter(|it| it.len() == 1)?.get("const")? {
                Value::String(text) => {
                    format!("sets {name} to “{}”", Some(&**text).filter(is_word)?)
                }
                Value::Array(_) | Value::Object(_) => return None,
                value => format!("sets {name} to {value}"),
            },
        });
    }
    (rest.is_empty() && values.is_empty() && !clauses.is_empty()).then(|| clauses.join(" and "))
}

/// An app's own words, which cannot close their quotes and pass for the kernel's.
fn quoted(text: &str) -> String {
    format!("“{}”", visible(text).replace(['"', '“', '”', '„', '‟', '＂'], "'"))
}

fn visible(text: &str) -> String {
    one_line(text, 500)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_condition_is_in_words_only_where_they_say_all_of_it() {
        let active =
            json!({"properties": {"active": {"const": true}}, "required": ["active", "id"]});
        assert_eq!(
            describe_condition(&json!({"anyOf": [active, {"required": ["to"]}]})),
            " if the call sets active to true and gives id, or gives to"
        );
        let beyond_words = [
            json!({"required": ["to"], "maxProperties": 1}),
            json!({"required": ["to"], "properties": {"cc": {"const": 1}}}),
            json!({"required": ["to"], "properties": {"to": {"const": 1, "type": "string"}}}),
            json!({"required": ["to"], "properties": {"to": {"minLength": 9}}}),
            json!({"required": ["to, or gives cc"]}),
            json!({"anyOf": [{"required": ["to"]}], "not": {}}),
            json!({"anyOf": []}),
        ];
        let sentences = BTreeSet::from_iter(beyond_words.iter().map(describe_condition));
        assert_eq!(sentences.len(), beyond_words.len());
        assert!(sentences.iter().all(|it| it.contains("its rule")), "{sentences:?}");
    }
}
