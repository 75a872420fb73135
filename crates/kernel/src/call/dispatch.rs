//! Sending admitted calls to their app, charging for its work, and a second look at what came back.

use std::{cell::Cell, rc::Rc};

use neutron_gate::{Admitted, Approval, Tool};
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    audit::Outcome,
    call::CallResult,
    dispatch::{Answer, Invocation, Output, Previewing},
    identity::{Caller, CallerKind},
    text::one_line,
};

use super::{Calls, pipeline::Reply};
use crate::{
    Result,
    access::Identity,
    apps::{Effect, Endpoint},
    base::Base,
};

/// The platform's limits on instructions.
pub const IN_A_QUERY: u64 = 5_000_000_000;
const IN_AN_UPDATE: u64 = 40_000_000_000;
/// What taking a message costs an app. The tariff's fee for the hop includes it.
const MESSAGE_FEE: u64 = 5_000_000;

/// What goes with a write.
#[derive(Clone, Copy, Default)]
pub struct Write<'a> {
    pub idempotency_key: Option<&'a str>,
    pub previewed: Option<&'a Previewed>,
    pub row: Option<u64>,
}

/// What a person saw of an approved call. The app acts only on what still looks so.
pub struct Previewed {
    pub digest: Digest,
    pub parts: Option<Vec<Digest>>,
    /// Takes what the app says came of it.
    pub report: Cell<Option<String>>,
}

/// A place among the calls in flight. Dropping frees it, and a trapped callback drops too.
pub struct Slot<'a> {
    base: &'a Base,
    caller_key: String,
    app: AppId,
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.base.traffic.borrow_mut().leave(&self.caller_key, &self.app);
    }
}

impl Calls {
    pub(super) fn take_slot(&self, caller: &Identity, app: &AppId) -> Result<Slot<'_>> {
        if caller.caller.kind == CallerKind::Token {
            self.base.afford_work()?;
        }
        let (caller_key, free) = (caller.caller.key(), self.base.free_slots(caller.is_owner()));
        self.base.traffic.borrow_mut().enter(&caller_key, app, free)?;
        Ok(Slot { base: &self.base, caller_key, app: app.clone() })
    }

    /// The way to an app that can take one more call, and the slot for it.
    pub(super) fn reach(&self, caller: &Identity, app: &AppId) -> Result<(Endpoint<'_>, Slot<'_>)> {
        let app = self.apps.get(app)?;
        let endpoint = self.apps.endpoint(&app)?;
        app.check_cap(self.base.now())?;
        Ok((endpoint, self.take_slot(caller, &app.id)?))
    }

    pub(super) async fn dispatch_one(
        &self,
        caller: &Identity,
        endpoint: &Endpoint<'_>,
        call: Admitted,
        write: Write<'_>,
    ) -> Reply<CallResult> {
        let writes = !call.tool.only_reads();
        let result = self.dispatch(caller, endpoint, vec![call], write).await.remove(0);
        let result = result.map(|Output { json, replayed }| CallResult {
            json,
            replayed,
            printed: None,
            row: write.row.filter(|_| writes && !replayed),
        });
        let mut reply = Reply::of(result, |result| result.json.len());
        match reply.result {
            Ok(CallResult { replayed: true, .. }) => reply.ending.outcome = Outcome::Replayed,
            // The app replied, so whatever it wrote was committed.
            Err(Refusal { code: Code::BadResult, .. }) if writes => {
                reply.ending.outcome = Outcome::Unknown
            }
            _ => {}
        }
        reply
    }

    /// Sends one update, or queries of one app, and holds each result to its tool's contract.
    pub(super) async fn dispatch(
        &self,
        caller: &Identity,
        endpoint: &Endpoint<'_>,
        calls: Vec<Admitted>,
        write: Write<'_>,
    ) -> Vec<Result<Output>> {
        let invocation = |Admitted { tool, arguments, scopes }| {
            let caller = Caller { scopes, ..caller.caller.clone() };
            let invocation = Invocation {
                idempotency_key: write.idempotency_key.map(str::to_owned),
                preview: write.previewed.map(|it| Previewing::Expect(it.digest)),
                parts: write.previewed.and_then(|it| it.parts.clone()),
                row: write.row,
                ..Invocation::new(caller, Tool::name(&tool), arguments)
            };
            (tool, invocation)
        };
        let (tools, invocations): (Vec<Rc<Tool>>, _) = calls.into_iter().map(invocation).unzip();
        let effect = tools.first().map_or(Effect::Query, |tool| Effect::of(tool));
        let Answer { results, descriptors, report, .. } =
            match self.invoke(caller, endpoint, invocations, effect).await {
                Ok(answer) => answer,
                Err(refusal) => return vec![Err(refusal); tools.len()],
            };
        if let Some(previewed) = write.previewed {
            previewed.report.set(report);
        }
        let mut results = results.into_iter();
        let examine = |tool: &Rc<Tool>| {
            let (app, name) = (&tool.app, tool.name());
            let bad_result = |fault: &str| {
                Code::BadResult.because(format!("the result of {name} {fault}; tell an owner"))
            };
            match results.next() {
                Some(Ok(output)) => {
                    tool.contract()?
                        .check_result(&output.json)
                        .map_err(|fault| bad_result(&fault))?;
                    Ok(output)
                }
                Some(Err(refusal)) => Err(relay(caller, refusal)),
                None if descriptors.is_some() => Err(Code::ToolsChanged.because(format!(
                    "the tools of {app} changed, and nothing was done: list them again"
                ))),
                None => Err(bad_result("is missing")),
            }
        };
        tools.iter().map(examine).collect()
    }

    pub(super) async fn invoke(
        &self,
        caller: &Identity,
        endpoint: &Endpoint<'_>,
        calls: Vec<Invocation>,
        effect: Effect,
    ) -> Result<Answer> {
        let most = if effect == Effect::Query { IN_A_QUERY } else { IN_AN_UPDATE };
        let answer =
            self.take_answer(caller, endpoint, endpoint.invoke(calls, effect).await, most)?;
        // Only a person's call can blank the record of what people approved.
        if let (Some(texts), None) = (&answer.erased, caller.daily_budget) {
            self.approvals.forget(&endpoint.app, texts).await?;
        }
        Ok(answer)
    }

    /// Takes in any news of the app's tools, and charges for its work, up to `most` instructions.
    pub(super) fn take_answer(
        &self,
        caller: &Identity,
        endpoint: &Endpoint,
        answer: Result<Answer>,
        most: u64,
    ) -> Result<Answer> {
        let used = match &answer {
            Ok(answer) => answer.instructions.unwrap_or_default().min(most),
            // The platform says nothing of a failed call's cost, and marks this cause only in words.
            Err(Refusal { code: Code::AppFailed, message }) if message.contains("instruction") => {
                most
            }
            Err(_) => 0,
        };
        // What a caller has paid for is left out of the app's cap, so that no token can use that up.
        let is_paid = caller.daily_budget.is_some() && self.access.stands(caller);
        if is_paid {
            self.access.charge(caller, used);
        }
        self.apps.activity.count_work(&endpoint.app, used + MESSAGE_FEE, is_paid);
        if let Ok(Answer { descriptors: Some(descriptors), .. }) = &answer {
            endpoint.register(descriptors, Approval::Standing);
        }
        answer
    }
}

/// An app's refusal, as `caller` may hear it.
pub fn relay(caller: &Identity, refusal: Refusal) -> Refusal {
    let message = one_line(&refusal.message, 1000);
    match refusal.code {
        Code::NeedsWire => caller.authority.lacks_wire(&message),
        code if is_an_apps_to_give(code) => code.because(message),
        _ => Code::Refused.because(message),
    }
}

/// An app may not speak with the gate's voice: it cannot tell a client that its token is dead.
pub fn is_an_apps_to_give(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        InvalidArguments
            | TooLarge
            | NotFound
            | Conflict
            | KeyReused
            | LimitReached
            | Refused
            | OwnerOnly
            | Busy
            | BadResult
            | OutcomeUnknown
    )
}
