//! A tool call from end to end: gate, audit, dispatch, and a second look at what came back.

use neutron_gate::{Admitted, Approval, Denied, Tool, budget as tariff};
use neutron_protocol::{
    Code, Refusal,
    audit::{Ending, Outcome, Subject},
    call::{CallRequest, Target},
    dispatch::{Answer, Invocation, Output},
    identity::Caller,
    text::one_line,
};

use crate::{
    audit::{self, OpenRow},
    budget,
    dispatch::{Endpoint, Slot},
    identity::Identity,
    index,
};

pub async fn call(request: CallRequest) -> Result<Output, Refusal> {
    let identity = Identity::of_caller(request.credential.clone())?;
    match attempt(&identity, &request).await {
        // The index has just been refreshed, and the call must pass the gate as it now stands.
        Err(refusal) if refusal.code == Code::ToolsChanged => {
            attempt(&identity.recheck()?, &request).await
        }
        result => result,
    }
}

async fn attempt(identity: &Identity, request: &CallRequest) -> Result<Output, Refusal> {
    let request_fee = tariff::request_fee(request.arguments.len());
    let (Admitted { tool, arguments, scopes }, slot) =
        admit(identity, request).map_err(|denied| {
            budget::charge(identity, request_fee);
            let subject = subject(identity, request, denied.tool.as_deref(), &request.arguments);
            audit::refuse(subject, denied.refusal)
        })?;
    budget::charge(identity, request_fee + tariff::DISPATCH_FEE);
    let row = audit::open(subject(identity, request, Some(&tool), &arguments));

    let invocation = Invocation {
        caller: Caller { scopes, ..identity.caller.clone() },
        tool: tool.name().to_owned(),
        arguments,
        idempotency_key: request.idempotency_key.clone(),
    };
    let digest = index::read(|index| index.digest(&tool.app));
    let answer = slot.endpoint.invoke(digest, invocation, tool.only_reads()).await;
    let result = answer.and_then(|answer| examine(identity, &slot.endpoint, &tool, answer));

    let reply_bytes = result.as_ref().map_or(0, |output| output.json.len());
    conclude(identity, row, ending(&tool, &result), reply_bytes).and(result)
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

fn admit(identity: &Identity, request: &CallRequest) -> Result<(Admitted, Slot), Denied> {
    budget::check(identity).map_err(|refusal| Denied { tool: None, refusal })?;
    let admitted = index::read(|index| neutron_gate::decide(index, &identity.authority, request))?;
    match Slot::take(identity, &admitted.tool.app) {
        Ok(slot) => Ok((admitted, slot)),
        Err(refusal) => Err(Denied { tool: Some(admitted.tool), refusal }),
    }
}

fn subject(identity: &Identity, request: &CallRequest, tool: Option<&Tool>, json: &str) -> Subject {
    let target = match (tool, &request.target) {
        (Some(tool), _) => tool.name().to_owned(),
        (None, Target::Tool(name)) => name.clone(),
        // A query is arguments, and those are never kept.
        (None, Target::Route { method, path }) => {
            format!("{method} {}", path.split(['?', '#']).next().unwrap_or_default())
        }
    };
    let mut subject = audit::subject(identity, "tool.call", &target, json.as_bytes());
    subject.app = tool.map(|tool| tool.app.clone());
    if tool.is_some_and(|tool| tool.descriptor.annotations.audit.is_some()) {
        subject.arguments_sha256 = None;
    }
    subject
}

/// Holds the app's answer to the contract under which the call was admitted.
fn examine(
    identity: &Identity,
    endpoint: &Endpoint,
    tool: &Tool,
    mut answer: Answer,
) -> Result<Output, Refusal> {
    let (app, name) = (&tool.app, tool.name());
    if let Some(descriptors) = &answer.descriptors {
        index::register(endpoint, descriptors, Approval::Standing);
    }
    let bad_result = |fault: &str| {
        Code::BadResult.because(format!("the result of {name} {fault}; tell an owner"))
    };
    match answer.results.pop() {
        Some(Ok(output)) => {
            tool.contract()?.check_result(&output.json).map_err(|fault| bad_result(&fault))?;
            Ok(output)
        }
        Some(Err(refusal)) => Err(relay(identity, refusal)),
        None if answer.descriptors.is_some() => Err(Code::ToolsChanged
            .because(format!("the tools of {app} changed, and nothing was done: list them again"))),
        None => Err(bad_result("is missing")),
    }
}

/// An app may not speak with the gate's voice: it cannot tell a client that its token is dead.
fn relay(identity: &Identity, refusal: Refusal) -> Refusal {
    let message = one_line(&refusal.message, 1000);
    match refusal.code {
        Code::NeedsWire => identity.authority.lacks_wire(&message),
        code @ (Code::InvalidArguments
        | Code::TooLarge
        | Code::NotFound
        | Code::Conflict
        | Code::KeyReused
        | Code::LimitReached
        | Code::Busy
        | Code::BadResult
        | Code::OutcomeUnknown) => code.because(message),
        _ => Code::Refused.because(message),
    }
}

fn ending(tool: &Tool, result: &Result<Output, Refusal>) -> Ending {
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
