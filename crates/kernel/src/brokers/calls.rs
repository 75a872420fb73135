//! `backend_calls`: calls to other canisters, in the kernel's name.

use candid::Principal;
use futures::future::join_all;
use neutron_broker::{capacity::Lane, declared::Terms};
use neutron_protocol::{
    Code, Refusal,
    broker::{CallBatch, CanisterCall, Kind, ResourceName, SOLE},
    limits::{KIB, MIB},
    text::one_line,
};
use serde_bytes::ByteBuf;

use super::{Brokers, permit::Permit, resources};
use crate::{
    Result,
    platform::{Call, Failure, RejectCode},
};

const MOST_IN_A_BATCH: usize = 20;
const ARGUMENT_BYTES: usize = 256 * KIB;
/// Of one reply, and of a batch's together, which travel in one message.
const REPLY_BYTES: usize = MIB;
const WAIT_SECONDS: u32 = 60;

impl Brokers {
    pub async fn call_batch(
        &self,
        signer: Principal,
        batch: CallBatch,
    ) -> Result<Vec<Result<ByteBuf>>> {
        let CallBatch { calls, run } = batch;
        let record = self.resource_of(signer, Kind::BackendCalls, SOLE)?;
        if calls.len() > MOST_IN_A_BATCH {
            return Err(
                Code::ArgumentLimit.because(format!("a batch has {MOST_IN_A_BATCH} calls at most"))
            );
        }
        let name = record.name.clone();
        match run {
            Some(run) => self.spend_task_calls(run, &name.app, calls.len())?,
            None => drop(record.selected()?),
        }
        let replies = join_all(calls.into_iter().map(|it| self.call_canister(&name, it))).await;
        if let Some(run) = run {
            self.spend_task_calls(run, &name.app, 0)
                .map_err(|ended| Code::RevokedAfterDispatch.because(ended.message))?;
        }

        let mut room = REPLY_BYTES;
        let fit = |reply: Result<Vec<u8>>| {
            let reply = reply?;
            room = room.checked_sub(reply.len()).ok_or_else(|| {
                Code::ReplyLimit.because("the call ran, and the batch's replies exceed 1 MiB")
            })?;
            Ok(reply.into())
        };
        Ok(replies.into_iter().map(fit).collect())
    }

    pub fn can_call(&self, signer: Principal, canister: Principal, method: &str) -> Result<bool> {
        let app = self.calling_app(signer)?.id;
        let record = self.resources.get(&resources::name(&app, Kind::BackendCalls, SOLE))?;
        Ok(record.enabled && self.check_reserved(&app, canister, method).is_ok())
    }

    async fn call_canister(&self, name: &ResourceName, call: CanisterCall) -> Result<Vec<u8>> {
        let permit = self.admit_call(name, &call)?;
        // A callee that never answers must not keep the kernel from being upgraded.
        let (canister, method, cycles) = (call.canister, &call.method, call.cycles);
        let outgoing = Call {
            canister,
            method,
            arguments: &call.args,
            cycles,
            wait_seconds: Some(WAIT_SECONDS),
        };
        let reply = self.base.platform.call(outgoing).await;
        let spent = match reply {
            Err(Failure::Unsent(_)) => 0,
            _ => cycles.saturating_sub(self.base.platform.refund()),
        };
        permit.settle(reply.map_err(explain), spent)
    }

    fn admit_call(&self, name: &ResourceName, call: &CanisterCall) -> Result<Permit<'_>> {
        let record = self.resources.open(name)?;
        let Terms::Calls(terms) = record.terms() else {
            unreachable!("backend_calls has its terms")
        };
        self.check_reserved(&name.app, call.canister, &call.method)?;
        if call.args.len() > ARGUMENT_BYTES {
            return Err(Code::ArgumentLimit.because("a call's arguments are at most 256 KiB"));
        }
        if call.cycles > u128::from(terms.max_cycles_per_call) {
            return Err(Code::CyclesPerCallLimit.because(format!(
                "the manifest allows {} cycles a call",
                terms.max_cycles_per_call
            )));
        }
        let lane =
            Lane { work: "calls", per_resource: terms.max_concurrency, per_app: 20, overall: 100 };
        self.permit(&record, lane, call.cycles).map_err(|refusal| match refusal.code {
            Code::Busy => Code::ConcurrencyLimit.because(refusal.message),
            _ => refusal,
        })
    }
}

fn explain(failure: Failure) -> Refusal {
    match failure {
        Failure::Rejected(RejectCode::SysUnknown, _) => Code::OutcomeUnknown
            .because("no answer came in time, so the call may or may not have run"),
        Failure::Rejected(_, message) => Code::CallRejected.because(one_line(&message, 400)),
        _ => Code::Busy.because("the call could not be sent: retry in a moment"),
    }
}
