//! `neutron approvals`.

use anyhow::{Context, Result};
use neutron_protocol::{
    Refusal,
    approval::{Approval, ApprovalDetail, Call, Decision, PartOfCall, State},
    call::Credential,
    preview::{Omission, PreviewLine},
};
use serde_json::Value;

use super::call::Acting;
use crate::{
    kernel::Kernel,
    output::{Output, Reported, confirm, table, visible},
    units,
};

#[derive(clap::Args)]
pub struct Approvals {
    #[command(subcommand)]
    action: Option<Action>,
    /// List the settled requests too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    acting: Acting,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show exactly what a request would do, or how it ended
    Show { id: u64 },
    /// Make the requested calls, once
    Approve {
        id: u64,
        /// Leave out these parts of a batch, as `show` numbers them
        #[arg(long, value_name = "PARTS", value_delimiter = ',')]
        without: Vec<usize>,
        /// Why they are left out, for the requester
        #[arg(long, requires = "without")]
        reason: Option<String>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Refuse a request
    Reject {
        id: u64,
        /// Why, for the requester
        #[arg(long)]
        reason: Option<String>,
    },
}

impl Approvals {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let credential = self.acting.credential();
        let get = async |id: u64| -> Result<ApprovalDetail> {
            kernel.query("approval_get", (&credential, id)).await
        };
        let (id, reason, left_out) = match self.action {
            None => return list(kernel, credential, self.all, output).await,
            Some(Action::Show { id }) => {
                let detail = get(id).await?;
                return output.print(&detail, || in_words(&detail));
            }
            Some(Action::Approve { id, without, reason, yes }) => {
                let mut detail = get(id).await?;
                let left_out = leave_out(&mut detail, &without)?;
                if !yes && detail.approval.state == State::Pending {
                    confirm(&format!("{}\n\n", in_words(&detail)), "Approve?")?;
                }
                (id, reason, Some(left_out))
            }
            Some(Action::Reject { id, reason }) => (id, reason, None),
        };
        let done = if left_out.is_some() { "run" } else { "been rejected" };
        let decision = Decision { credential, id, approve: left_out.is_some(), reason, left_out };
        let decided = kernel.update("approval_decide", (decision,)).await;
        let detail: ApprovalDetail = decided.map_err(|error| match error.is::<Refusal>() {
            true => error,
            false => {
                error.context(format!("it may have {done}: see `neutron approvals show {id}`"))
            }
        })?;
        output.print(&detail, || visible(&ending(&detail)))?;
        match detail.approval.state {
            State::Done | State::Rejected => Ok(()),
            _ => Err(Reported.into()),
        }
    }
}

/// Every part of the request. A person counts them from 1, through all of its calls.
fn parts(calls: &[Call]) -> impl Iterator<Item = (usize, PartOfCall)> {
    let of_call = |(call, it): (u32, &Call)| {
        let count = it.preview.as_ref().map_or(0, |preview| preview.parts().len());
        (0..count as u32).map(move |part| PartOfCall { call, part })
    };
    (1..).zip((0..).zip(calls).flat_map(of_call))
}

/// Also marks them in `detail`, so that the person confirms what will really run.
fn leave_out(detail: &mut ApprovalDetail, numbers: &[usize]) -> Result<Vec<PartOfCall>> {
    let find = |wanted: &usize| {
        let found = parts(&detail.calls).find(|(number, _)| number == wanted).map(|(_, it)| it);
        found.with_context(|| format!("request {} has no part {wanted}", detail.approval.id))
    };
    let left_out = numbers.iter().map(find).collect::<Result<Vec<_>>>()?;
    for &PartOfCall { call, part } in &left_out {
        detail.calls[call as usize].omitted.push(Omission { part, obstacle: None });
    }
    Ok(left_out)
}

async fn list(
    kernel: &Kernel,
    credential: Option<Credential>,
    all: bool,
    output: Output,
) -> Result<()> {
    let mut approvals: Vec<Approval> = kernel.query("approval_list", (credential,)).await?;
    approvals.retain(|approval| all || approval.state == State::Pending);
    let cells = |it: &Approval| {
        let (id, asked, by) = (it.id, units::time(it.created_at_ms), it.requester.to_string());
        let tools = Vec::from_iter(it.tools().map(|(_, tool)| tool)).join(", ");
        let about = it.subject.clone().or(it.note.clone()).unwrap_or_default();
        [id.to_string(), asked, it.state.to_string(), by, tools, about]
    };
    output.print(&approvals, || match approvals.is_empty() {
        true => "Nothing waits for a decision.".into(),
        false => {
            table(["ID", "ASKED", "STATE", "BY", "TOOL", "ABOUT"], approvals.iter().map(cells))
        }
    })
}

fn in_words(detail: &ApprovalDetail) -> String {
    let Approval { requester, note, continues, .. } = &detail.approval;
    let mut lines = vec![format!("Asked for by {requester}.")];
    lines.extend(note.iter().map(|note| format!("In their words: {note}")));
    lines.extend(continues.map(|id| format!("It is what remains of request {id}.")));
    let mut numbers = 1..;
    for (at, call) in detail.calls.iter().enumerate() {
        let Call { app, tool, description, wire, writes, preview, unshown, .. } = call;
        lines.push(format!("\n{}{tool}, of the app {app}.", heading(detail, at)));
        lines.extend(description.clone());
        lines.push(format!("Arguments: {}", pretty(&call.arguments)));
        lines.extend(unshown.iter().map(|why| {
            format!("The app cannot show it yet, so you will be asked again before it runs: {why}")
        }));
        if let Some(preview) = preview {
            lines.push("The app's preview:".into());
            lines.extend(preview.lines.iter().map(indented));
            for ((part, shown), number) in (0..).zip(preview.parts()).zip(&mut numbers) {
                let omission = call.omitted.iter().find(|it| it.part == part);
                lines.push(omission.map_or(format!("Part {number}:"), |it| left_out(number, it)));
                lines.extend(shown.lines.iter().map(indented));
            }
        }
        lines.push(match (wire, writes) {
            (Some(reason), _) => format!("This cannot be recalled: {reason}."),
            (None, true) => "This changes data, and the app does not mark it as final.".into(),
            (None, false) => "This only reads, and the requester gets the result.".into(),
        });
    }
    lines.push(format!("\n{}", ending(detail)));
    visible(&lines.join("\n"))
}

fn ending(detail: &ApprovalDetail) -> String {
    let Approval { id, state, reason, expires_at_ms, continued_as, .. } = &detail.approval;
    let mut lines = vec![match (state, reason) {
        (State::Pending, _) => {
            return format!("Request {id} waits until {}.", units::time(*expires_at_ms));
        }
        (State::Failed, Some(reason)) => format!("Request {id} has failed: {reason}"),
        (State::Unknown, Some(reason)) => format!(
            "The outcome of request {id} is unknown: {reason}\n\
             Find out whether it happened before it is asked for again."
        ),
        (_, Some(reason)) => format!("Request {id} is {state}: {reason}"),
        _ => format!("Request {id} is {state}."),
    }];
    for (at, Call { state, outcome, result, omitted, .. }) in detail.calls.iter().enumerate() {
        if detail.calls.len() > 1 {
            lines.push(format!("{}{state}.", heading(detail, at)));
        }
        match outcome {
            Some(outcome) => {
                lines.push(indented(&PreviewLine::new("Outcome", &outcome.text)));
                lines.extend(outcome.lines.iter().map(indented));
            }
            None => lines.extend(result.as_deref().map(pretty)),
        }
        for (number, it) in parts(&detail.calls).filter(|(_, it)| it.call as usize == at) {
            let omission = omitted.iter().find(|omission| omission.part == it.part);
            lines.extend(omission.map(|omission| left_out(number, omission)));
        }
    }
    lines.extend(continued_as.map(|id| format!("Decide the rest: neutron approvals approve {id}")));
    lines.join("\n")
}

fn heading(detail: &ApprovalDetail, at: usize) -> String {
    match detail.calls.len() {
        1 => String::new(),
        count => format!("Call {} of {count}: ", at + 1),
    }
}

fn left_out(number: usize, Omission { obstacle, .. }: &Omission) -> String {
    let why = obstacle.as_ref().map(|why| format!(": {}", why.replace('\n', " ")));
    format!("Part {number} is left out{}", why.as_deref().unwrap_or("."))
}

/// So that no line of an app's text passes for one of ours.
fn indented(PreviewLine { label, text }: &PreviewLine) -> String {
    format!("  {}", format!("{label}: {text}").replace('\n', "\n    "))
}

fn pretty(json: &str) -> String {
    format!("{:#}", serde_json::from_str::<Value>(json).unwrap_or_default())
}
