//! Making an approved request's calls: in order, as the approver, and each at most once.

use neutron_gate::check_may_decide;
use neutron_protocol::{
    Code, Refusal,
    approval::{Approval, NOTE_CHARACTERS, State},
    limits::KIB,
    preview::{Omission, Outcome, Report},
    text::one_line,
};

use super::{ERASED, kept::Kept, request::Heading};
use crate::{Result, access::Identity, call::Calls};

const KEPT_RESULT_BYTES: usize = 64 * KIB;

/// Why a request gets no further than one of its calls.
enum Stop {
    /// The call was refused, broke or was never answered.
    Failed(Refusal),
    /// The request no longer applies.
    Halted(String),
    /// The call was not made, and might be later or by someone else.
    Waits(Refusal),
    /// The call no longer looks as it did. These are it and those after it, as they look now.
    Changed(Vec<Kept>),
}

impl Calls {
    /// Refuses only if the request is pending again.
    pub(super) async fn make_calls(&self, approver: &Identity, id: u64) -> Result {
        let Approval { then, continues, .. } = self.approvals.running(id).approval;
        for at in 0..=then.map_or(0, |later| later.len()) {
            let made = async {
                if at > 0 || continues.is_some() {
                    self.look_again(approver, id, at).await?;
                }
                self.make_call(approver, id, at).await
            };
            if let Err(stop) = made.await {
                return self.stop(approver, id, at, stop);
            }
        }
        self.end(id, State::Done, None);
        Ok(())
    }

    /// The approver as they stand now, and the calls from `at`, if the request may go on.
    fn recheck_approved(
        &self,
        approver: &Identity,
        id: u64,
        at: usize,
    ) -> Result<(Identity, Vec<Kept>), Stop> {
        let rest = self.remaining(id, at).map_err(Stop::Halted)?;
        let (now, record) = (self.access.recheck(approver), self.approvals.running(id));
        let now = now.map_err(Stop::Waits)?;
        check_may_decide(&now.caller, &now.authority, &record.approval).map_err(Stop::Waits)?;
        Ok((now, rest))
    }

    /// The calls from `at`, or why they no longer apply.
    fn remaining(&self, id: u64, at: usize) -> Result<Vec<Kept>, String> {
        let rest = self.approvals.calls(id).split_off(at);
        let erased = rest.iter().any(|it| it.is_blank).then(|| ERASED.to_owned());
        self.approvals.running(id).halted.or(erased).map_or(Ok(rest), Err)
    }

    /// An earlier call may have changed what this one would do, or made it possible to show.
    async fn look_again(&self, approver: &Identity, id: u64, at: usize) -> Result<(), Stop> {
        let stop = |refusal: Refusal| match refusal.code {
            Code::NotFound | Code::Conflict | Code::Refused | Code::TooLarge | Code::BadResult => {
                Stop::Failed(refusal)
            }
            _ => Stop::Waits(refusal),
        };
        let (approver, mut rest) = self.recheck_approved(approver, id, at)?;
        let seen = rest[0].clone();
        self.preview_all(&approver, &mut rest[..1]).await.map_err(stop)?;
        if seen.call.unshown.is_none() && rest[0].preview == seen.preview {
            return Ok(());
        }
        if rest.len() > 1 {
            self.preview_all(&approver, &mut rest).await.map_err(stop)?;
        }
        Err(Stop::Changed(rest))
    }

    async fn make_call(&self, approver: &Identity, id: u64, at: usize) -> Result<(), Stop> {
        let (approver, mut rest) = self.recheck_approved(approver, id, at)?;
        let kept = rest.swap_remove(0);
        self.check_approved(&approver, &kept, true).map_err(Stop::Waits)?;
        self.approvals.change_call(id, at, |it| it.call.state = State::Running);
        let (request, previewed) = (kept.request(), kept.previewed());
        let verdict = self.gate_approved(&approver, &request);
        match self.attempt(&approver, &request, verdict, previewed.as_ref()).await {
            Ok(result) => {
                let report = read_report(previewed.and_then(|it| it.report.take()));
                let sent = kept.chosen().unwrap_or_default();
                self.approvals.change_call(id, at, |kept| {
                    (kept.call.state, kept.call.outcome) = (State::Done, report.outcome);
                    kept.call.result = Some(result.json).filter(|it| it.len() <= KEPT_RESULT_BYTES);
                    for Omission { part, obstacle } in report.omitted {
                        if let Some(&part) = sent.get(part as usize) {
                            kept.omit(Omission { part, obstacle });
                        }
                    }
                });
                Ok(())
            }
            // Nothing was done, and the app says that it takes an owner.
            Err(no) if no.code == Code::OwnerOnly && !approver.caller.is_for_an_owner() => {
                self.approvals.change_call(id, at, |it| it.call.state = State::Pending);
                self.approvals.change(id, |it| it.needs_owner = Some(true));
                Err(Stop::Waits(no))
            }
            Err(refusal) => Err(Stop::Failed(refusal)),
        }
    }

    fn stop(&self, approver: &Identity, id: u64, at: usize, stop: Stop) -> Result {
        match (stop, self.remaining(id, at)) {
            (Stop::Failed(refusal), _) => self.fail(id, at, refusal),
            (Stop::Halted(why), _) | (_, Err(why)) => {
                self.end(id, State::Failed, Some(why));
            }
            (Stop::Waits(refusal), _) if at == 0 => {
                self.approvals.change(id, |it| {
                    (it.state, it.reason) = (State::Pending, None);
                    (it.decider, it.decided_at_ms) = (None, None);
                });
                return Err(refusal);
            }
            (Stop::Waits(refusal), Ok(rest)) => {
                self.hand_on(approver, id, at, rest, refusal.message);
            }
            (Stop::Changed(rest), _) => {
                let why = "what remains has not been seen as it now stands";
                self.hand_on(approver, id, at, rest, why.into());
            }
        }
        Ok(())
    }

    /// Files the calls from `at` as a new request, so that what was decided here never changes.
    fn hand_on(&self, approver: &Identity, id: u64, at: usize, rest: Vec<Kept>, why: String) {
        let Approval { requester, note, needs_owner, expires_at_ms, .. } =
            self.approvals.running(id).approval;
        let needs_owner = needs_owner == Some(true);
        let heading = Heading { requester, note, needs_owner, expires_at_ms, continues: Some(id) };
        let next = match self.file(heading, rest) {
            Ok(next) => next,
            Err(refusal) => return self.fail(id, at, refusal),
        };
        let subject = approver.subject("approval.continue", &format!("{id} as {next}"), &[]);
        self.audit.record(subject);
        self.approvals.change(id, |it| it.continued_as = Some(next));
        self.end(id, State::Continued, Some(why));
    }

    fn fail(&self, id: u64, at: usize, refusal: Refusal) {
        let state = match refusal.code {
            Code::OutcomeUnknown | Code::RevokedAfterDispatch | Code::BadResult
                if self.approvals.calls(id)[at].call.state == State::Running =>
            {
                State::Unknown
            }
            _ => State::Failed,
        };
        let reason = refusal.to_string();
        self.approvals
            .change_call(id, at, |it| (it.call.state, it.call.refusal) = (state, Some(refusal)));
        self.end(id, state, Some(reason));
    }

    fn end(&self, id: u64, state: State, reason: Option<String>) {
        let needs_attention = self.approvals.calls(id).iter().any(Kept::needs_attention);
        self.approvals.change(id, |it| {
            (it.state, it.needs_attention) = (state, Some(needs_attention));
            it.reason = reason.map(|text| one_line(&text, NOTE_CHARACTERS)).or(it.reason.take());
        });
    }
}

fn read_report(json: Option<String>) -> Report {
    let Some(json) = json else { return Report::default() };
    let report = (json.len() <= KEPT_RESULT_BYTES).then(|| serde_json::from_str(&json).ok());
    report.flatten().unwrap_or_else(|| {
        let outcome =
            Outcome::warning("It ran, but what came of it is unreadable. Look in the app.");
        Report { outcome: Some(outcome), omitted: Vec::new() }
    })
}
