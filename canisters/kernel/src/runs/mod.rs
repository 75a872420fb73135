//! Procedures and scripts. The runner runs them, and reaches the instance only through a lease.

mod calls;
mod lease;
pub mod runner;

use std::collections::BTreeMap;

use neutron_gate::{Admitted, Kind, budget as tariff};
use neutron_protocol::{
    AppId, Code, Refusal,
    audit::{Ending, Outcome, Subject, Trail},
    call::CallResult,
    run::{RESULT_CHARACTERS, RUN_INSTRUCTIONS, RUN_SECONDS, RunReply, RunRequest, SOURCE_BYTES},
};
use serde::{Deserialize, de::IgnoredAny};

use self::lease::Lease;
pub use self::{calls::lease_call, lease::under_way};
use crate::{
    apps::{self, release},
    audit::{self, trail},
    budget::{self, Deposit},
    cycles,
    dispatch::Seat,
    files,
    identity::Identity,
    now,
};

struct Program {
    file: Option<String>,
    source: String,
    arguments: String,
}

pub async fn run(
    identity: &Identity,
    admitted: Admitted,
    mut subject: Subject,
    idempotency_key: Option<&str>,
) -> Result<CallResult, Refusal> {
    let prepared = program(&admitted).and_then(|program| Ok((program, make_room(identity)?)));
    let (Program { file, source, arguments }, (_seat, deposit)) =
        prepared.map_err(|refusal| audit::refuse(subject.clone(), refusal))?;
    if file.is_none() {
        subject.arguments_bytes = source.len() as u64;
    }
    budget::charge(identity, tariff::dispatch_fee(source.len()));
    let row = audit::open(subject);
    let lease = Lease::grant(row.id(), identity, &admitted, idempotency_key);
    let reply = runner::run(RunRequest {
        lease: row.id(),
        file,
        source,
        read_only: admitted.tool.only_reads(),
        arguments,
        deadline_ms: now() + u64::from(RUN_SECONDS) * 1000,
        directory_digest: Default::default(),
        directory: None,
    })
    .await;
    drop(lease);

    // A run that never reported may have used all that it was allowed.
    deposit.settle(reply.as_ref().map_or(RUN_INSTRUCTIONS, |reply| reply.instructions));
    let result = report(reply, &trail::of(row.id()));
    let bytes = result.as_ref().map_or_else(|no| no.message.len(), |result| result.json.len());
    crate::calls::conclude(identity, row, Ending::of(&result), bytes).and(result)
}

fn program(Admitted { tool, arguments, .. }: &Admitted) -> Result<Program, Refusal> {
    #[derive(Deserialize)]
    struct Typed {
        script: String,
    }
    if tool.kind == Kind::Script {
        let Typed { script } =
            serde_json::from_str(arguments).expect("the gate checked its schema");
        if script.len() > SOURCE_BYTES {
            return Err(Code::TooLarge
                .because(format!("a script has at most {SOURCE_BYTES} bytes: split the work")));
        }
        return Ok(Program { file: None, source: script, arguments: "{}".into() });
    }
    let mut release = release::get(apps::get(&tool.app)?.release);
    let stored = release.procedures.remove(tool.name()).expect("it was indexed with its release");
    let source = String::from_utf8(files::read(stored.extent)).expect("the review read it as text");
    Ok(Program { file: Some(stored.file), source, arguments: arguments.clone() })
}

pub fn check_room() -> Result<(), Refusal> {
    runner::check_ready()?;
    cycles::afford_work()?;
    Lease::check_room()
}

fn make_room(identity: &Identity) -> Result<(Seat, Deposit<'_>), Refusal> {
    check_room()?;
    let seat = Seat::take(identity, &AppId::kernel())?;
    Ok((seat, Deposit::take(identity, RUN_INSTRUCTIONS)?))
}

/// What the caller is told. A failure says which writes stand, as the kernel saw them.
fn report(reply: Result<RunReply, Refusal>, trail: &Trail) -> Result<CallResult, Refusal> {
    let (result, printed) = match reply {
        Ok(RunReply { result, printed, .. }) => {
            let result =
                result.map_err(|refusal| Refusal { code: relayed(refusal.code, trail), ..refusal });
            (result, Some(printed).filter(|printed| !printed.is_empty()))
        }
        Err(refusal) => (Err(refusal), None),
    };
    // The runner cuts results. This only keeps one that did not from reaching a caller.
    let is_sound = |json: &String| {
        json.len() <= 8 * RESULT_CHARACTERS && serde_json::from_str::<IgnoredAny>(json).is_ok()
    };
    let Refusal { mut code, mut message } = match result {
        Ok(json) if is_sound(&json) => {
            let replays = trail.writes.iter().map(|write| write.outcome == Outcome::Replayed);
            let replayed = replays.reduce(|all, this| all && this).unwrap_or(false);
            return Ok(CallResult { json, replayed, printed });
        }
        Ok(_) => Code::BadResult.because("the runner's result is unreadable: tell an owner"),
        Err(refusal) => refusal,
    };
    if !trail.writes.is_empty() {
        // Any other code would promise that nothing was done.
        code = if code == Code::OutcomeUnknown { code } else { Code::ScriptFailed };
        message += &format!("\nWrites already made, which stand: {}", writes_in_words(trail));
    }
    message.extend(printed.map(|printed| format!("\nIt printed:\n{printed}")));
    Err(code.because(message))
}

/// A script may pass on what the gate told it, and may not otherwise speak in the gate's voice.
fn relayed(code: Code, trail: &Trail) -> Code {
    let was_told = trail.refused.iter().any(|refused| refused.code == Some(code));
    let misleads = matches!(code, Code::UnknownTool | Code::ToolsChanged);
    if (was_told && !misleads) || crate::calls::is_an_apps_to_give(code) {
        code
    } else {
        Code::ScriptFailed
    }
}

fn writes_in_words(trail: &Trail) -> String {
    let mut counts = BTreeMap::<String, u32>::new();
    for write in &trail.writes {
        let doubt = match write.outcome {
            Outcome::Ok | Outcome::Replayed => "",
            _ => " (not confirmed)",
        };
        *counts.entry(format!("{}{doubt}", write.tool)).or_default() += 1;
    }
    counts.iter().map(|(write, count)| format!("{write} ×{count}")).collect::<Vec<_>>().join(", ")
}
