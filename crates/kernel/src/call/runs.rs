//! Procedures and scripts. The runner runs them, and reaches the instance only through a lease.

use std::collections::BTreeMap;

use neutron_gate::{Admitted, Kind, budget as tariff};
use neutron_protocol::{
    AppId, Code, Refusal,
    audit::{Ending, Outcome, Trail},
    call::CallResult,
    run::{
        RESULT_CHARACTERS, RUN_INSTRUCTIONS, RUN_SECONDS, RUNS_AT_ONCE, RunReply, RunRequest,
        SOURCE_BYTES,
    },
};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    Calls,
    dispatch::{Slot, is_an_apps_to_give},
    pipeline::Reply,
};
use crate::{
    Result,
    access::{Deposit, Identity},
};

pub struct Program {
    file: Option<String>,
    pub source: String,
    arguments: String,
}

impl Calls {
    pub(super) fn program(&self, Admitted { tool, arguments, .. }: &Admitted) -> Program {
        #[derive(Deserialize)]
        struct Typed {
            script: String,
        }
        if tool.kind == Kind::Script {
            let Typed { script } =
                serde_json::from_str(arguments).expect("the gate checked its schema");
            return Program { file: None, source: script, arguments: "{}".into() };
        }
        let release = self.apps.get(&tool.app).ok().map(|app| self.apps.releases.get(app.release));
        let stored = release.and_then(|mut release| release.procedures.remove(tool.name()));
        let stored = stored.expect("it was indexed with its release");
        let source = String::from_utf8(self.apps.read_file(stored.extent))
            .expect("the review read it as text");
        Program { file: Some(stored.file), source, arguments: arguments.clone() }
    }

    pub(super) fn check_room_for_run(&self) -> Result {
        self.ready_runner()?;
        self.base.afford_work()?;
        if self.runs_under_way() >= RUNS_AT_ONCE {
            return Err(Code::Busy.because(format!(
                "{RUNS_AT_ONCE} runs are under way, and nothing was done: retry in a moment"
            )));
        }
        Ok(())
    }

    pub(super) fn room_for_run(
        &self,
        caller: &Identity,
        program: &Program,
    ) -> Result<(Slot<'_>, Deposit)> {
        if program.source.len() > SOURCE_BYTES {
            return Err(Code::TooLarge
                .because(format!("a script has at most {SOURCE_BYTES} bytes: split the work")));
        }
        self.check_room_for_run()?;
        Ok((
            self.take_slot(caller, &AppId::kernel())?,
            self.access.take_deposit(caller, RUN_INSTRUCTIONS)?,
        ))
    }

    pub(super) async fn run(
        &self,
        caller: &Identity,
        call: &Admitted,
        Program { file, source, arguments }: Program,
        key: Option<&str>,
        (_slot, deposit): (Slot<'_>, Deposit),
        row: u64,
    ) -> Reply<CallResult> {
        self.access.charge(caller, tariff::dispatch_fee(source.len()) - tariff::DISPATCH_FEE);
        let lease = self.grant_lease(row, caller, call, key);
        let request = RunRequest {
            lease: row,
            file,
            source,
            read_only: call.tool.only_reads(),
            arguments,
            deadline_ms: self.base.now() + u64::from(RUN_SECONDS) * 1000,
            directory_digest: Default::default(),
            directory: None,
        };
        let reply = self.send_to_runner(request).await;
        drop(lease);

        // A run that never reported may have used all that it was allowed.
        let used = reply.as_ref().map_or(RUN_INSTRUCTIONS, |reply| reply.instructions);
        self.access.settle_deposit(caller, deposit, used);
        let result = report(reply, row, &self.audit.trails.of(row));
        let bytes = result.as_ref().map_or_else(|no| no.message.len(), |result| result.json.len());
        Reply { ending: Ending::of(&result), bytes, result }
    }
}

/// What the caller is told. A failure says which writes stand, as the kernel saw them.
fn report(reply: Result<RunReply>, row: u64, trail: &Trail) -> Result<CallResult> {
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
            return Ok(CallResult {
                json,
                replayed,
                printed,
                row: (!trail.writes.is_empty()).then_some(row),
            });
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
    if (was_told && !misleads) || is_an_apps_to_give(code) { code } else { Code::ScriptFailed }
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
