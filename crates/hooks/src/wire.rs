//! The wire guard: refuses what puts something beyond recall, or is otherwise left to a person.

use anyhow::{Context, Result};

use crate::{
    Verdict,
    event::{Call, Event, Moment},
    marks::{Mark, Tool},
    shell,
};

const ASK: &str = "File approval_request with the same call, and give your person its link.";
const MINTING: &str = "An agent may not mint its own credential. A person does that, in Settings > \
    Access & Security > API, because revoking a token stops nobody who can make another.";
const ROTATING: &str = "Replacing a webhook's secret stops every account that still signs with the \
    old secret. A person does that, in Settings > Connections.";

pub fn decide(event: &Event) -> Result<Verdict> {
    if event.moment != Moment::Before {
        return Ok(Verdict::Pass);
    }
    let ours = event.server_and_tool().map(|(_, tool)| tool).or_else(|| event.tool_in_vs_code());
    let refusal = match (ours, event.tool_input["command"].as_str()) {
        (Some(tool), _) => {
            for_call(&event.call(tool).context("it cannot tell what this call reaches")?)
        }
        // Harnesses have many tools that run a line, and each calls it `command`.
        (None, Some(line)) if event.tool_name == "PowerShell" => {
            shell::owners_command(&shell::from_powershell(line)).map(for_command)
        }
        (None, line) => line.and_then(shell::owners_command).map(for_command),
    };
    Ok(refusal.map_or(Verdict::Pass, Verdict::Refuse))
}

fn for_call(call: &Call) -> Option<String> {
    let tool = call.tool?;
    let harm = match tool.mark.as_ref()? {
        Mark::Mint => return Some(MINTING.into()),
        Mark::Secret => return Some(ROTATING.into()),
        Mark::Owner => format!("Only an owner may call {}.", tool.name),
        Mark::Wire { reason, when: [] } => format!("Only a person may make this call: {reason}."),
        Mark::Wire { reason, when } => {
            let mut carried =
                when.iter().filter(|field| call.arguments.iter().any(|part| field.is_in(part)));
            format!("Only a person may set `{}`: {reason}.", carried.next()?.name)
        }
    };
    Some(Vec::from_iter(rule(tool).into_iter().chain([harm.as_str(), ASK])).join(" "))
}

/// What goes in front for the refusals that agents argue with, or whose mark names no harm.
fn rule(tool: &Tool) -> Option<&'static str> {
    Some(match tool.name {
        "crm.sends.approve" | "crm.sends.approve_many" | "crm.inbox.draft_send" => {
            "An agent may draft. An agent may never send."
        }
        "crm.suppressions.lift" => {
            "A suppression is permanent. Lifting one means writing again to somebody who asked to \
             be left alone."
        }
        "crm.people.erase" => "Erasing a person destroys their history for good.",
        "crm.consent.countries_put" => {
            "This list decides where people may be written to without their consent."
        }
        _ => return None,
    })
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
