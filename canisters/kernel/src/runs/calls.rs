//! A run's calls. They pass the same gate as any other, and are noted on the run's own row.
//!
//! A batch keeps its order: each write goes alone, and the reads between two writes go together,
//! in one dispatch for each app.

use std::{collections::BTreeMap, rc::Rc};

use futures::future::join_all;
use neutron_gate::{Admitted, Denied, Tool, budget as tariff};
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    audit::{Ending, Step},
    call::CallRequest,
    dispatch::Output,
    limits,
    run::{LeaseCall, LeaseReply, LeaseRequest},
};

use super::{lease, runner};
use crate::{audit::trail, budget, calls, dispatch::Slot, identity::Identity, index};

/// Within the 2 MiB of a reply.
const REPLY_BYTES: usize = 1_900_000;

type Results = Vec<Result<Output, Refusal>>;

pub async fn lease_call(LeaseRequest { lease, calls }: LeaseRequest) -> LeaseReply {
    if Some(ic_cdk::api::msg_caller()) != runner::id() {
        return Err(Code::Unauthenticated.because("only the runner holds leases"));
    }
    if calls.len() > limits::BATCH_CALLS {
        let most = limits::BATCH_CALLS;
        return Err(Code::TooLarge.because(format!("a batch has at most {most} calls")));
    }
    budget::charge(&lease::holder(lease)?, tariff::DISPATCH_FEE);
    let mut results = Results::new();
    while let waiting @ [_, ..] = &calls[results.len()..] {
        let mut next = advance(lease, waiting).await?;
        // The index has just been refreshed, and they must pass the gate as it now stands.
        if next.iter().any(is_stale) {
            next = advance(lease, waiting).await?;
        }
        results.extend(next);
    }

    let (run, mut room) = (lease::holder(lease)?, REPLY_BYTES);
    let fitted = results.into_iter().map(|result| {
        let json = result?.json;
        room = room.checked_sub(json.len()).ok_or_else(|| {
            Code::TooLarge.because("this call was made, and its result does not fit the batch's")
        })?;
        Ok(json)
    });
    let results = fitted.collect();
    let instructions = ic_cdk::api::call_context_instruction_counter();
    budget::charge(&run, tariff::reply_fee(REPLY_BYTES - room) + instructions);
    Ok(results)
}

fn is_stale(result: &Result<Output, Refusal>) -> bool {
    result.as_ref().is_err_and(|refusal| refusal.code == Code::ToolsChanged)
}

/// Makes the first call if it writes, and otherwise all that come before the next write.
async fn advance(lease: u64, calls: &[LeaseCall]) -> Result<Results, Refusal> {
    let run = lease::holder(lease)?;
    budget::check(&run)?;
    let mut reads = Vec::new();
    for LeaseCall { target, arguments } in calls {
        let request = CallRequest::new(target.clone(), arguments.clone());
        match index::read(|index| neutron_gate::decide(index, &run.authority, &request)) {
            Ok(call) if call.tool.only_reads() => reads.push(Ok(call)),
            Ok(call) if reads.is_empty() => return Ok(vec![write(lease, &run, call).await?]),
            Ok(_) => break,
            Err(Denied { tool, refusal }) => {
                budget::charge(&run, tariff::dispatch_fee(arguments.len()));
                let refused = Ending::of(&Err::<(), _>(refusal.clone()));
                trail::add(lease, step(tool.as_deref(), arguments, refused))?;
                reads.push(Err(refusal));
            }
        }
    }
    Ok(read_together(&run, reads).await)
}

async fn write(
    lease: u64,
    run: &Identity,
    call: Admitted,
) -> Result<Result<Output, Refusal>, Refusal> {
    let tool = Rc::clone(&call.tool);
    // Noted before it leaves, so that the row shows it whatever becomes of the reply.
    let noted = trail::add(lease, step(Some(&tool), &call.arguments, Ending::UNKNOWN))?;
    let result = dispatch(run, &tool.app, vec![call], lease::next_key(lease)).await.remove(0);
    trail::end(noted, calls::ending(&tool, &result));
    if !is_stale(&result) {
        lease::count_write(lease);
    }
    Ok(result)
}

async fn read_together(run: &Identity, reads: Vec<Result<Admitted, Refusal>>) -> Results {
    let (mut results, mut by_app) = (BTreeMap::new(), BTreeMap::<AppId, (Vec<_>, Vec<_>)>::new());
    for (place, read) in reads.into_iter().enumerate() {
        match read {
            Ok(call) => by_app.entry(call.tool.app.clone()).or_default().extend([(place, call)]),
            Err(refusal) => _ = results.insert(place, Err(refusal)),
        }
    }
    let dispatches = by_app.into_iter().map(async |(app, (places, calls))| {
        places.into_iter().zip(read_in_parts(run, &app, calls).await)
    });
    results.extend(join_all(dispatches).await.into_iter().flatten());
    results.into_values().collect()
}

/// Reads share one message and its instructions, so those that fail together are tried in halves.
async fn read_in_parts(run: &Identity, app: &AppId, calls: Vec<Admitted>) -> Results {
    let (mut results, mut parts) = (Results::new(), vec![calls]);
    while let Some(mut part) = parts.pop() {
        let answers = dispatch(run, app, part.clone(), None).await;
        match &answers[..] {
            [Err(Refusal { code: Code::AppFailed, .. }), _, ..] if budget::check(run).is_ok() => {
                let later = part.split_off(part.len() / 2);
                parts.extend([later, part]);
            }
            _ => results.extend(answers),
        }
    }
    results
}

async fn dispatch(
    run: &Identity,
    app: &AppId,
    calls: Vec<Admitted>,
    key: Option<String>,
) -> Results {
    budget::charge(run, tariff::dispatch_fee(calls.iter().map(|call| call.arguments.len()).sum()));
    match Slot::take(run, app) {
        Ok(slot) => calls::dispatch(run, &slot.endpoint, calls, key, None).await,
        Err(refusal) => vec![Err(refusal); calls.len()],
    }
}

/// A name that is no tool's is left out, since it is a piece of the script.
fn step(tool: Option<&Tool>, arguments: &str, Ending { outcome, code }: Ending) -> Step {
    let is_hashed = tool.is_some_and(|tool| tool.descriptor.annotations.audit.is_none());
    let arguments_sha256 = is_hashed.then(|| Digest::of(arguments));
    Step { tool: tool.map_or("?", Tool::name).to_owned(), arguments_sha256, outcome, code }
}
