//! A run's calls. They take the same way as any other, and are noted on the run's own row.
//!
//! A batch keeps its order: each write goes alone, and the reads between two writes go together,
//! in one dispatch for each app.

use std::collections::BTreeMap;

use candid::Principal;
use futures::future::join_all;
use neutron_gate::{Admitted, Denied, Tool, budget as tariff};
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    audit::{Outcome, Step},
    call::CallRequest,
    dispatch::Output,
    limits,
    run::{LeaseCall, LeaseReply, LeaseRequest},
};

use super::{
    Calls,
    dispatch::Write,
    pipeline::{Record, Reply},
};
use crate::{Result, access::Identity};

/// Within the 2 MiB of a reply.
const REPLY_BYTES: usize = 1_900_000;

type Results = Vec<Result<Output>>;

impl Calls {
    pub async fn call_on_lease(&self, signer: Principal, request: LeaseRequest) -> LeaseReply {
        let LeaseRequest { lease, calls } = request;
        if Some(signer) != self.base.runner() {
            return Err(Code::Unauthenticated.because("only the runner holds leases"));
        }
        if calls.len() > limits::BATCH_CALLS {
            let most = limits::BATCH_CALLS;
            return Err(Code::TooLarge.because(format!("a batch has at most {most} calls")));
        }
        self.access.charge(&self.holder(lease)?, tariff::DISPATCH_FEE);
        let mut results = Results::new();
        while let waiting @ [_, ..] = &calls[results.len()..] {
            let mut next = self.advance(lease, waiting).await?;
            // The index has just been refreshed, and they must pass the gate as it now stands.
            if next.iter().any(is_stale) {
                next = self.advance(lease, waiting).await?;
            }
            results.extend(next);
        }

        self.access.charge(&self.holder(lease)?, self.base.platform.request_instructions());
        let mut room = REPLY_BYTES;
        let fitted = results.into_iter().map(|result| {
            let json = result?.json;
            room = room.checked_sub(json.len()).ok_or_else(|| {
                Code::TooLarge
                    .because("this call was made, and its result does not fit the batch's")
            })?;
            Ok(json)
        });
        Ok(fitted.collect())
    }

    /// Makes the first call if it writes, and otherwise all that come before the next write.
    async fn advance(&self, lease: u64, calls: &[LeaseCall]) -> Result<Results> {
        let run = self.holder(lease)?;
        self.access.check_budget(&run)?;
        let (mut results, mut reads) =
            (BTreeMap::new(), BTreeMap::<AppId, (Vec<_>, Vec<_>)>::new());
        for (place, LeaseCall { target, arguments }) in calls.iter().enumerate() {
            match self.gate(&run, &CallRequest::new(target.clone(), arguments.clone())) {
                Ok(call) if call.tool.is_query() => {
                    reads.entry(call.tool.app.clone()).or_default().extend([(place, call)]);
                }
                Ok(_) if place > 0 => break,
                write @ Ok(_) => return Ok(vec![self.step(lease, &run, write, arguments).await?]),
                denied => {
                    _ = results.insert(place, self.step(lease, &run, denied, arguments).await?)
                }
            }
        }
        let dispatches = reads.into_iter().map(async |(app, (places, calls))| {
            places.into_iter().zip(self.read_in_parts(&run, &app, calls).await)
        });
        results.extend(join_all(dispatches).await.into_iter().flatten());
        Ok(results.into_values().collect())
    }

    /// A write, a read that awaits, or a call that the gate refused. The outer failure ends the run.
    async fn step(
        &self,
        lease: u64,
        run: &Identity,
        verdict: Result<Admitted, Denied>,
        arguments: &str,
    ) -> Result<Result<Output>> {
        let step = match &verdict {
            Ok(call) => unanswered(Some(&call.tool), &call.arguments),
            Err(denied) => unanswered(denied.tool.as_deref(), arguments),
        };
        let record = Record::Step(self.audit.trails.next(lease)?, step);
        let is_write = verdict.as_ref().is_ok_and(|call| !call.tool.only_reads());
        let key = self.next_key(lease).filter(|_| is_write);
        let verdict = verdict.map_err(|denied| denied.refusal);
        let write = Write { idempotency_key: key.as_deref(), ..Write::default() };
        let result = self.pass_to_app(run, record, arguments.len(), verdict, write).await;
        let result = result.map(|it| Output { json: it.json, replayed: it.replayed });
        if is_write && !is_stale(&result) {
            self.count_write(lease);
        }
        Ok(result)
    }

    /// Reads share one message and its instructions, so those that fail together are tried in halves.
    async fn read_in_parts(&self, run: &Identity, app: &AppId, calls: Vec<Admitted>) -> Results {
        let (mut results, mut parts) = (Results::new(), vec![calls]);
        while let Some(mut part) = parts.pop() {
            let answers = self.read_together(run, app, &part).await;
            if let [Err(Refusal { code: Code::AppFailed, .. }), _, ..] = answers[..] {
                let later = part.split_off(part.len() / 2);
                parts.extend([later, part]);
            } else {
                results.extend(answers);
            }
        }
        results
    }

    async fn read_together(&self, run: &Identity, app: &AppId, calls: &[Admitted]) -> Results {
        let bytes = calls.iter().map(|call| call.arguments.len()).sum();
        let send = async |(endpoint, _slot), _| {
            let results = self.dispatch(run, &endpoint, calls.to_vec(), Write::default()).await;
            Reply::of(Ok(results), |all| all.iter().flatten().map(|it| it.json.len()).sum())
        };
        let results = self.pass(run, Record::Nothing, bytes, || self.reach(run, app), send).await;
        results.unwrap_or_else(|refusal| vec![Err(refusal); calls.len()])
    }
}

fn is_stale(result: &Result<Output>) -> bool {
    result.as_ref().is_err_and(|refusal| refusal.code == Code::ToolsChanged)
}

/// A name that is no tool's is left out, since it is a piece of the script.
fn unanswered(tool: Option<&Tool>, arguments: &str) -> Step {
    let is_hashed = tool.is_some_and(|tool| tool.descriptor.annotations.audit.is_none());
    let (name, arguments_sha256) =
        (tool.map_or("?", Tool::name), is_hashed.then(|| Digest::of(arguments)));
    Step { tool: name.to_owned(), arguments_sha256, outcome: Outcome::Unknown, code: None }
}
