//! A tool call from end to end: gate, audit, dispatch, and a second look at what came back.

use std::rc::Rc;

use neutron_gate::{Admitted, Approval, Denied, Kind, Tool, budget as tariff};
use neutron_protocol::{
    Code, Digest, Refusal,
    audit::{Ending, Outcome, Subject},
    call::{CallRequest, CallResult, Target},
    dispatch::{Answer, Invocation, Output, Previewing},
    identity::Caller,
    text::one_line,
};

use crate::{
    audit::{self, OpenRow},
    budget,
    dispatch::{Endpoint, Slot},
    identity::Identity,
    index, pulse, runs,
};

pub async fn call(request: CallRequest) -> Result<CallResult, Refusal> {
    let identity = Identity::of_caller(request.credential.clone())?;
    match attempt(&identity, &request, None).await {
        // The index has just been refreshed, and the call must pass the gate as it now stands.
        Err(refusal) if refusal.code == Code::ToolsChanged => {
            attempt(&identity.recheck()?, &request, None).await
        }
        result => result,
    }
}

/// With `previewed`, the app acts only if its preview still has that digest.
pub async fn attempt(
    identity: &Identity,
    request: &CallRequest,
    previewed: Option<Digest>,
) -> Result<CallResult, Refusal> {
    let admitted = admit(identity, request);
    budget::charge(identity, tariff::request_fee(request.arguments.len()));
    let call = admitted.map_err(|Denied { tool, refusal }| {
        audit::refuse(subject(identity, request, tool.as_deref(), &request.arguments), refusal)
    })?;
    let (tool, key) = (Rc::clone(&call.tool), request.idempotency_key.clone());
    let subject = subject(identity, request, Some(&tool), &call.arguments);
    if tool.kind != Kind::InApp {
        return runs::run(identity, call, subject, key.as_deref()).await;
    }
    let slot = Slot::take(identity, &tool.app);
    let slot = slot.map_err(|refusal| audit::refuse(subject.clone(), refusal))?;
    budget::charge(identity, tariff::DISPATCH_FEE);
    let row = audit::open(subject);

    let result = dispatch(identity, &slot.endpoint, vec![call], key, previewed).await.remove(0);
    let reply_bytes = result.as_ref().map_or(0, |output| output.json.len());
    conclude(identity, row, ending(&tool, &result), reply_bytes)?;
    result.map(|Output { json, replayed }| CallResult { json, replayed, printed: None })
}

/// Sends one write, or reads of one app, and gives a result for each.
pub async fn dispatch(
    identity: &Identity,
    endpoint: &Endpoint,
    calls: Vec<Admitted>,
    idempotency_key: Option<String>,
    previewed: Option<Digest>,
) -> Vec<Result<Output, Refusal>> {
    let invocation = |Admitted { tool, arguments, scopes }| {
        let caller = Caller { scopes, ..identity.caller.clone() };
        let (name, idempotency_key) = (Tool::name(&tool).to_owned(), idempotency_key.clone());
        let preview = previewed.map(Previewing::Expect);
        (tool, Invocation { caller, tool: name, arguments, idempotency_key, preview })
    };
    let (tools, invocations): (Vec<Rc<Tool>>, _) = calls.into_iter().map(invocation).unzip();
    let digest = index::read(|index| index.digest(&endpoint.app));
    let only_reads = tools.iter().all(|tool| tool.only_reads());
    let answer = endpoint.invoke(identity, digest, invocations, only_reads).await;
    if !only_reads {
        pulse::note_write(&endpoint.app);
    }
    match answer {
        Ok(answer) => examine(identity, endpoint, &tools, answer),
        Err(refusal) => vec![Err(refusal); tools.len()],
    }
}

/// Closes a dispatched call's row, and charges for its reply. Fails if that must be withheld.
pub fn conclude(
    identity: &Identity,
    row: OpenRow,
    mut ending: Ending,
    reply_bytes: usize,
) -> Result<(), Refusal> {
    if identity.recheck().is_err() {
        ending.code = Some(Code::RevokedAfterDispatch);
        row.close(ending);
        return Err(Code::RevokedAfterDispatch.because(
            "this caller was revoked while the call ran, so the result is withheld: \
             an owner can see the outcome with `neutron audit`",
        ));
    }
    row.close(ending);
    let instructions = ic_cdk::api::call_context_instruction_counter();
    budget::charge(identity, tariff::reply_fee(reply_bytes) + instructions);
    Ok(())
}

/// Even a caller with no budget left is gated, because the tool says what its row may keep.
fn admit(identity: &Identity, request: &CallRequest) -> Result<Admitted, Denied> {
    let decision = index::read(|index| neutron_gate::decide(index, &identity.authority, request));
    let Err(refusal) = budget::check(identity) else { return decision };
    Err(Denied {
        tool: decision.map_or_else(|denied| denied.tool, |call| Some(call.tool)),
        refusal,
    })
}

pub fn subject(
    identity: &Identity,
    request: &CallRequest,
    tool: Option<&Tool>,
    json: &str,
) -> Subject {
    let target = match (tool, &request.target) {
        (Some(tool), _) => tool.name().to_owned(),
        (None, Target::Tool(name)) => name.clone(),
        // A query is arguments, and those are never kept.
        (None, Target::Route { method, path }) => {
            format!("{method} {}", path.split(['?', '#']).next().unwrap_or_default())
        }
    };
    let is_run = tool.is_some_and(|tool| tool.kind != Kind::InApp);
    let action = if is_run { "procedure.run" } else { "tool.call" };
    let mut subject = audit::subject(identity, action, &target, json.as_bytes());
    subject.app = tool.filter(|tool| tool.kind != Kind::Script).map(|tool| tool.app.clone());
    if tool.is_some_and(|tool| tool.descriptor.annotations.audit.is_some()) {
        subject.arguments_sha256 = None;
    }
    subject
}

/// Holds the app's answer to the contracts under which the calls were admitted.
fn examine(
    identity: &Identity,
    endpoint: &Endpoint,
    tools: &[Rc<Tool>],
    answer: Answer,
) -> Vec<Result<Output, Refusal>> {
    let tools_changed = answer.descriptors.is_some();
    let mut results = outputs(identity, endpoint, answer);
    let examine_one = |tool: &Rc<Tool>| {
        let (app, name) = (&tool.app, tool.name());
        let bad_result = |fault: &str| {
            Code::BadResult.because(format!("the result of {name} {fault}; tell an owner"))
        };
        match results.next() {
            Some(Ok(output)) => {
                tool.contract()?.check_result(&output.json).map_err(|fault| bad_result(&fault))?;
                Ok(output)
            }
            Some(Err(refusal)) => Err(refusal),
            None if tools_changed => Err(Code::ToolsChanged.because(format!(
                "the tools of {app} changed, and nothing was done: list them again"
            ))),
            None => Err(bad_result("is missing")),
        }
    };
    tools.iter().map(examine_one).collect()
}

/// Takes in any news of the app's tools, and gives its results as `identity` may hear them.
pub fn outputs(
    identity: &Identity,
    endpoint: &Endpoint,
    Answer { results, descriptors, .. }: Answer,
) -> impl Iterator<Item = Result<Output, Refusal>> {
    if let Some(descriptors) = &descriptors {
        index::register(endpoint, descriptors, Approval::Standing);
    }
    results.into_iter().map(|result| result.map_err(|refusal| relay(identity, refusal)))
}

fn relay(identity: &Identity, refusal: Refusal) -> Refusal {
    let message = one_line(&refusal.message, 1000);
    match refusal.code {
        Code::NeedsWire => identity.authority.lacks_wire(&message),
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
            | Busy
            | BadResult
            | OutcomeUnknown
    )
}

pub fn ending(tool: &Tool, result: &Result<Output, Refusal>) -> Ending {
    let mut ending = Ending::of(result);
    match result {
        Ok(Output { replayed: true, .. }) => ending.outcome = Outcome::Replayed,
        // The app replied, so whatever it wrote was committed.
        Err(Refusal { code: Code::BadResult, .. }) if !tool.only_reads() => {
            ending.outcome = Outcome::Unknown;
        }
        _ => {}
    }
    ending
}
