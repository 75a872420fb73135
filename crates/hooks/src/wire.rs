//! The wire guard: refuses what puts something beyond recall, or is otherwise left to a person.

use anyhow::{Context, Result};
use neutron_protocol::{
    descriptor::{Schema, Wire},
    rule::Condition,
};
use serde_json::Value;

use crate::{
    Verdict,
    event::{Call, Event, Moment, matches},
    marks::Sources,
    shell,
};

const ASK: &str = "File approval_request with the same call, and give your person its link.";
const THIS_CALL: &str = "make this call";
const MINTING: &str = "An agent may not mint its own credential. A person does that, in Settings > \
    Access & Security > API, because revoking a token stops nobody who can make another.";

pub fn decide(event: &Event, marks: &Sources) -> Result<Verdict> {
    if event.moment != Moment::Before {
        return Ok(Verdict::Pass);
    }
    let ours = event.server_and_tool().or_else(|| event.server_and_tool_in_vs_code());
    let refusal = match (ours, event.tool_input["command"].as_str()) {
        (Some((server, tool)), _) => (event.call(server, tool, marks).and_then(for_call))
            .context("it cannot tell what this call reaches")?,
        // Harnesses have many tools that run a line, and each calls it `command`.
        (None, Some(line)) if event.tool_name == "PowerShell" => {
            shell::owners_command(&shell::from_powershell(line)).map(for_command)
        }
        (None, line) => line.and_then(shell::owners_command).map(for_command),
    };
    Ok(refusal.map_or(Verdict::Pass, Verdict::Refuse))
}

fn for_call(Call { tool, mut body, parameters, mints }: Call) -> Result<Option<String>> {
    let Some(tool) = tool.filter(|_| !mints) else { return Ok(mints.then(|| MINTING.into())) };
    let marks = &tool.annotations;
    let rules = [&marks.ask, &marks.off].into_iter().flatten().map(|rule| &rule.when);
    if rules.chain(marks.wire.iter().map(|wire| &wire.when)).any(Option::is_some) {
        neutron_gate::merge_arguments(&tool, &mut body, parameters)?;
    }
    let (name, arguments) = (&tool.name, Value::from(body));
    if let Some(words) = holding(&marks.off, &arguments)? {
        return Ok(Some(format!("An owner has switched {name} off{words}.")));
    }
    let harm = match &marks.wire {
        _ if marks.owner_only => Some(format!("Only an owner may call {name}.")),
        Some(Wire { reason, when: Some(when) }) => {
            covered_act(when, &arguments)?.map(|act| format!("Only a person may {act}: {reason}."))
        }
        Some(Wire { reason, .. }) => Some(format!("Only a person may {THIS_CALL}: {reason}.")),
        None => None,
    };
    let asks = holding(&marks.ask, &arguments)?;
    let harm = harm.or(asks.map(|words| format!("{name} waits for a person{words}.")));
    let rule = marks.rule.as_deref();
    Ok(harm.map(|harm| Vec::from_iter(rule.into_iter().chain([&harm, ASK])).join(" ")))
}

/// The words of an owner's rule, if it holds for these arguments.
fn holding(rule: &Option<Condition>, arguments: &Value) -> Result<Option<String>> {
    let Some(Condition { words, when }) = rule else { return Ok(None) };
    let words = words.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
    Ok(matches(when, arguments)?.then_some(words))
}

/// What the arguments do that the condition `when` covers, if anything.
fn covered_act(when: &Value, arguments: &Value) -> Result<Option<String>> {
    let condition = Schema::compile(when).map_err(anyhow::Error::msg)?;
    let cases = when["anyOf"].as_array().into_iter().flatten().chain([when]);
    let fields = Vec::from_iter(cases.filter_map(|case| case["required"][0].as_str()));
    // At any depth, since one nested object would carry a field past the top level.
    let mut values = vec![arguments];
    while let Some(value) = values.pop() {
        if let Some(field) = fields.iter().find(|field| value.get(field).is_some())
            && condition.validate(value).is_ok()
        {
            return Ok(Some(format!("set `{field}`")));
        }
        values.extend(value.as_object().into_iter().flat_map(|members| members.values()));
        values.extend(value.as_array().into_iter().flatten());
    }
    Ok(condition.validate(arguments).is_ok().then(|| THIS_CALL.into()))
}

fn for_command(command: String) -> String {
    match command.as_str() {
        "token mint" => MINTING.into(),
        _ => format!(
            "`neutron {command}` signs as an owner, and so goes round the token's limits. Use \
             your MCP tools, or give your person the command to run."
        ),
    }
}
