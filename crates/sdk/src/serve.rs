//! The app's entry points: a dispatch from the kernel in, an answer out.

use std::{cell::Cell, rc::Rc};

use candid::CandidType;
use ic_cdk::{
    api::{call_context_instruction_counter, msg_arg_data, msg_caller, msg_reject, msg_reply},
    futures::{internals, spawn},
};
use neutron_protocol::{
    Digest,
    dispatch::{Answer, Dispatch, Due, Invocation, JobRun, Output, Previewing, request},
    encoding::encode,
    limits,
    preview::Omission,
};
use serde_json::{Value, json};

use crate::{
    Caller, Code, Refusal,
    app::App,
    facts, history, jobs, kernel, preview,
    replay::{Claim, Lookup},
    store::migration,
    tool::Handler,
    tools::{self, Offered},
    writing,
};

/// Room for results in a 2 MiB reply, beside refusals and the envelope.
const BATCH_RESULT_BYTES: usize = 1_900_000;

thread_local! {
    static AFTER_WRITE: Cell<fn(&Caller)> = const { Cell::new(|_| ()) };
    /// Set and taken within one message.
    static REPORT: Cell<Option<String>> = const { Cell::new(None) };
}

pub fn set_after_write(after_write: fn(&Caller)) {
    AFTER_WRITE.set(after_write);
}

pub fn after_write(caller: &Caller) {
    AFTER_WRITE.get()(caller);
}

/// A tool that breaks a rule traps here, which fails the install and names the fault.
pub fn start(app: fn() -> App, is_new: bool) {
    internals::in_executor_context(|| {
        let started = crate::heap::lasting(|| app().start(is_new, msg_caller()));
        started.unwrap_or_else(|refusal| ic_cdk::trap(refusal.message));
        // A read is a query, which could not keep these types once it had worked them out.
        encode((Answer::default(),));
        Dispatch::ty();
    });
}

pub fn read_tools(interface: fn() -> String) {
    internals::in_query_executor_context(|| {
        let Some(Dispatch { calls, .. }) = receive(limits::BATCH_CALLS, Some(interface)) else {
            return;
        };
        let jobs = calls.iter().any(|call| call.tool == request::JOBS).then(jobs::times).flatten();
        let mut room = BATCH_RESULT_BYTES;
        let results = calls.into_iter().map(|call| {
            let output = read(call)?;
            room = room.checked_sub(output.json.len()).ok_or_else(|| {
                Code::TooLarge.because("the batch's results are too large: make this call alone")
            })?;
            Ok(output)
        });
        reply(Answer { results: results.collect(), jobs, ..Answer::default() });
    });
}

pub fn write_tool() {
    internals::in_executor_context(|| {
        let Some(Dispatch { digest, calls }) = receive(1, None) else { return };
        spawn(async move {
            let mut results = Vec::new();
            for call in calls {
                results.push(write(call).await);
            }
            let (descriptors, erased) = (tools::descriptors_unless(digest), history::take_erased());
            let jobs = (!migration::is_unfinished()).then(jobs::times).flatten();
            reply(Answer { results, descriptors, jobs, erased, ..Answer::default() });
        });
    });
}

/// Rejects the message if not. Confinement does the same, wherever a kernel installed the app.
pub fn comes_from_kernel() -> bool {
    let is_kernel = msg_caller() == kernel::id();
    if !is_kernel {
        msg_reject("this app answers only its kernel");
    }
    is_kernel
}

/// The dispatch to run. Any other message has been answered by the time this returns.
fn receive(most_calls: usize, interface: Option<fn() -> String>) -> Option<Dispatch> {
    if !comes_from_kernel() {
        return None;
    }
    let dispatch = candid::decode_one::<Dispatch>(&msg_arg_data());
    let Some(dispatch) = dispatch.ok().filter(|dispatch| dispatch.calls.len() <= most_calls) else {
        msg_reject(format!("expected a dispatch of at most {most_calls} calls"));
        return None;
    };
    if dispatch.calls.is_empty()
        && let Ok((_, Some(step))) = candid::decode_args::<(Dispatch, _)>(&msg_arg_data())
    {
        msg_reply(encode((Answer::default(), facts::carry(step))));
        return None;
    }
    let is_request =
        dispatch.calls.first().is_some_and(|call| call.tool.starts_with(request::PREFIX));
    if let Some(descriptors) =
        (!is_request).then(|| tools::descriptors_unless(dispatch.digest)).flatten()
    {
        let interface =
            interface.filter(|_| dispatch.digest == Digest::default()).map(|text| text());
        let jobs = migration::is_unfinished()
            .then(|| vec![Due { job: request::MIGRATE.into(), at_ms: 0 }]);
        reply(Answer { descriptors: Some(descriptors), interface, jobs, ..Answer::default() });
        return None;
    }
    Some(dispatch)
}

fn reply(answer: Answer) {
    let instructions = Some(call_context_instruction_counter());
    let answer = Answer { instructions, report: REPORT.take(), ..answer };
    msg_reply(encode((answer,)));
}

fn read(call: Invocation) -> Result<Output, Refusal> {
    match call.tool.as_str() {
        request::ACTIVITY => {
            return output(history::showing::activity(&call.caller, &arguments(&call)?));
        }
        request::EXPORT => return output(history::export::page(arguments(&call)?)?),
        request::WANTS_WIRE => {
            return output(crate::trial::wants_wire(call.caller.clone(), arguments(&call)?)?);
        }
        request::JOBS => return output(()),
        _ => {}
    }
    let Prepared { tool, arguments, omitted } = prepare(&call, true)?;
    if let Some(Previewing::Show) = call.preview {
        let json = preview::to_json(&tool.previewer()?.preview(&arguments)?);
        return Ok(Output { json, replayed: false });
    }
    let Handler::Immediate(run) = &tool.handler else { unreachable!("no query awaits") };
    let json = run(call.caller, arguments)?;
    match tool.contract.check_result(&json) {
        Ok(_) => Ok(reported(&tool, json, omitted)),
        Err(fault) => Err(Code::BadResult.because(format!("the result of {} {fault}", call.tool))),
    }
}

async fn write(call: Invocation) -> Result<Output, Refusal> {
    let row = call.row.unwrap_or_default();
    match call.tool.as_str() {
        request::UNDO => return output(history::undo::undo(&call.caller, row, &arguments(&call)?)),
        request::JOB => {
            let JobRun { job, is_forced } = arguments(&call)?;
            if is_forced { jobs::run(&job).await } else { jobs::run_if_due(&job).await }?;
            return output(jobs::end());
        }
        request::MIGRATE => {
            migration::advance();
            return output(!migration::is_unfinished());
        }
        _ => {}
    }
    let Prepared { tool, arguments, omitted } = prepare(&call, false)?;
    let is_write = !tool.descriptor.annotations.read_only;
    let call = Invocation { idempotency_key: call.idempotency_key.filter(|_| is_write), ..call };
    let claim = match Claim::look_up(&call, crate::now())? {
        Lookup::Done(json) => return Ok(Output { json, replayed: true }),
        Lookup::New(claim) => claim,
    };
    if let Handler::Awaiting(_) = tool.handler {
        claim.mark_running();
    }
    let result = writing::write(&tool, &call.caller, arguments, row).await;
    // Trapping takes the write back, so that no write stands behind a result nobody may see.
    if let Ok(json) = &result
        && let Err(fault) = tool.contract.check_result(json)
    {
        ic_cdk::trap(format!("the result of {} {fault}", call.tool));
    }
    if !(tool.is_at_most_once && result.as_ref().is_err_and(|no| no.code != Code::Busy)) {
        claim.settle(result.as_deref().ok());
    }
    result.map(|json| reported(&tool, json, omitted))
}

fn arguments<T: serde::de::DeserializeOwned>(call: &Invocation) -> Result<T, Refusal> {
    serde_json::from_str(&call.arguments)
        .map_err(|_| Code::InvalidArguments.because("send the arguments as one JSON object"))
}

fn output(result: impl serde::Serialize) -> Result<Output, Refusal> {
    Ok(Output { json: json!(result).to_string(), replayed: false })
}

fn prepare(call: &Invocation, reading: bool) -> Result<Prepared, Refusal> {
    let only_shows = matches!(call.preview, Some(Previewing::Show));
    let tool = tools::get(&call.tool)
        .filter(|tool| (tool.descriptor.annotations.is_query() || only_shows) == reading)
        .ok_or_else(|| Code::UnknownTool.because(format!("no tool {} runs here", call.tool)))?;
    let (mut arguments, mut omitted) = (arguments::<Value>(call)?, None);
    tool.contract.check_arguments(&arguments)?;
    if let Some(Previewing::Expect(approved)) = call.preview {
        let parts = call.parts.as_deref();
        omitted = Some(tool.previewer()?.hold_to(&mut arguments, approved, parts)?);
        tool.contract.check_arguments(&arguments)?;
    }
    Ok(Prepared { tool, arguments, omitted })
}

struct Prepared {
    tool: Rc<Offered>,
    arguments: Value,
    /// Of an approved call: the parts that it has lost.
    omitted: Option<Vec<Omission>>,
}

/// Gives the result, and leaves what the answer should say beside it.
fn reported(tool: &Offered, json: String, omitted: Option<Vec<Omission>>) -> Output {
    let report =
        tool.previewer.as_ref().zip(omitted).map(|(it, omitted)| it.report(&json, omitted));
    REPORT.set(report.map(|report| json!(report).to_string()));
    Output { json, replayed: false }
}
