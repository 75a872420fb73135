//! The Internet Computer, as the kernel's platform.

use std::time::Duration;

use candid::Principal;
use ic_cdk::{api, call::Error};
use neutron_broker::outcall::Request;
use neutron_kernel::platform::{Alarm, Call, Failure, Pending, Platform, RejectCode, Service};
use neutron_protocol::{broker::OutcallReply, upgrade::counted};

use crate::{alarms, outcalls};

pub struct Ic;

impl Platform for Ic {
    fn id(&self) -> Principal {
        api::canister_self()
    }

    fn is_controller(&self, principal: Principal) -> bool {
        api::is_controller(&principal)
    }

    fn time(&self) -> u64 {
        api::time()
    }

    fn set_alarm(&self, alarm: Alarm, delay: Duration) {
        // A query may not set a timer, and all else that it changes is discarded too.
        if api::in_replicated_execution() {
            alarms::set(alarm, delay);
        }
    }

    fn clear_alarm(&self, alarm: &Alarm) {
        if api::in_replicated_execution() {
            alarms::clear(alarm);
        }
    }

    fn balance(&self) -> u128 {
        api::canister_liquid_cycle_balance()
    }

    fn price(&self, service: Service) -> Option<u128> {
        Some(match service {
            Service::Call { method_bytes, argument_bytes } => {
                api::cost_call(method_bytes as u64, argument_bytes as u64)
            }
            Service::NewCanister => api::cost_create_canister(),
            Service::DerivedKey(key) => {
                api::cost_vetkd_derive_key(&key.name, key.curve.into()).ok()?
            }
            Service::Outcall(request) => outcalls::prepare(request).get_cost(),
            Service::FinishedOutcall { request, reply_bytes, elapsed } => {
                outcalls::cost(request, reply_bytes, elapsed)
            }
        })
    }

    fn refund(&self) -> u128 {
        api::msg_cycles_refunded()
    }

    fn message_instructions(&self) -> u64 {
        api::instruction_counter()
    }

    fn request_instructions(&self) -> u64 {
        api::call_context_instruction_counter()
    }

    fn call<'a>(&'a self, call: Call<'a>) -> Pending<'a, Vec<u8>> {
        let Call { canister, method, arguments, cycles, wait_seconds } = call;
        let call = match wait_seconds {
            Some(seconds) => {
                ic_cdk::call::Call::bounded_wait(canister, method).change_timeout(seconds)
            }
            None => ic_cdk::call::Call::unbounded_wait(canister, method),
        };
        let call = call.with_raw_args(arguments).with_cycles(cycles);
        Box::pin(async { Ok(counted(call).await.map_err(failure)?.into_bytes()) })
    }

    fn fetch<'a>(&'a self, request: &'a Request) -> Pending<'a, OutcallReply> {
        Box::pin(async {
            let reply = counted(outcalls::prepare(request).send()).await.map_err(failure)?;
            let status = reply.status.0.try_into().unwrap_or(u16::MAX);
            let headers =
                reply.headers.into_iter().map(|it| (it.name.to_ascii_lowercase(), it.value));
            Ok(OutcallReply { status, headers: headers.collect(), body: reply.body.into() })
        })
    }

    fn certify(&self, data: [u8; 32]) {
        api::certified_data_set(data);
    }

    fn certificate(&self) -> Option<Vec<u8>> {
        api::data_certificate()
    }

    fn root_key(&self) -> Vec<u8> {
        api::root_key()
    }
}

fn failure(error: impl Into<Error>) -> Failure {
    match error.into() {
        Error::CallRejected(reject) => {
            let code = reject.reject_code().unwrap_or(RejectCode::CanisterError);
            Failure::Rejected(code, reject.reject_message().into())
        }
        Error::CandidDecodeFailed(_) => Failure::Unreadable,
        unsent => Failure::Unsent(unsent.to_string()),
    }
}
