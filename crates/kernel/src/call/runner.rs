//! Calling the runner, which only the kernel may.

use std::time::Duration;

use candid::{CandidType, Principal};
use neutron_protocol::{
    Code, Refusal,
    run::{LEASE_SECONDS, RunReply, RunRequest, STOPPED, STOPPED_END, Source},
    text::one_line,
};
use serde::de::DeserializeOwned;

use super::Calls;
use crate::{
    Result,
    platform::{Alarm, Failure, RejectCode},
};

/// They can use 100 B cycles between them.
const RUNS_BETWEEN_LOOKS: u32 = 25;

impl Calls {
    pub(super) fn ready_runner(&self) -> Result<Principal> {
        let ready = self.base.settings(|it| it.runner).filter(|runner| runner.module.is_some());
        ready.map(|runner| runner.canister).ok_or_else(|| {
            Code::Busy
                .because("the runner is not ready: if that lasts, an owner runs `neutron setup`")
        })
    }

    /// Refuses a procedure whose Lua does not compile.
    pub async fn check_syntax(&self, sources: Vec<Source>) -> Result {
        if sources.is_empty() { Ok(()) } else { self.call_runner("check", &sources).await? }
    }

    /// Fills in the request's directory. `Err` means that the runner did not report.
    pub(super) async fn send_to_runner(&self, mut request: RunRequest) -> Result<RunReply> {
        let (digest, directory) = self.apps.index.read().directory();
        request.directory_digest = digest;
        if self.runners_directory.get() == digest {
            let reply: RunReply = self.call_runner("run", &request).await?;
            let lacked_it = reply.result.as_ref().is_err_and(|no| no.code == Code::ToolsChanged);
            // A script could raise that code too, and must not get its writes made twice.
            if !lacked_it || !self.audit.trails.of(request.lease).is_empty() {
                return Ok(reply);
            }
        }
        request.directory = Some(directory.to_string());
        let reply = self.call_runner("run", &request).await?;
        self.runners_directory.set(digest);
        Ok(reply)
    }

    async fn call_runner<R: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        argument: &impl CandidType,
    ) -> Result<R> {
        let reply =
            self.base.call(self.ready_runner()?, method, (argument,), Some(LEASE_SECONDS)).await;
        self.runs_since_funding.update(|runs| (runs + 1) % RUNS_BETWEEN_LOOKS);
        if self.runs_since_funding.get() == 0 {
            self.base.platform.set_alarm(Alarm::FundRunner, Duration::ZERO);
        }
        reply.map_err(explain)
    }
}

/// Any other trap's text is withheld, because a panic might quote the script.
fn explain(failure: Failure) -> Refusal {
    match failure {
        Failure::Unreadable => {
            Code::BadResult.because("the runner is of another release: run `neutron setup`")
        }
        Failure::Rejected(RejectCode::SysUnknown, _) => Code::OutcomeUnknown.because(format!(
            "the runner did not answer within {LEASE_SECONDS} s, so the run was ended"
        )),
        Failure::Rejected(RejectCode::CanisterReject | RejectCode::CanisterError, message) => {
            let marked = message.split_once(STOPPED);
            let why = marked.and_then(|(_, rest)| rest.split_once(STOPPED_END));
            let why =
                why.map_or("the Lua runtime failed on it: try it another way", |(why, _)| why);
            Code::ScriptFailed.because(one_line(why, 600))
        }
        _ => Code::Busy.because(
            "the runner is overloaded or out of cycles, and nothing was done: retry in a moment, \
             and if that lasts ask an owner to run `neutron status`",
        ),
    }
}
