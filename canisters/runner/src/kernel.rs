//! The one canister that the runner talks to.

use std::cell::Cell;

use candid::Principal;
use ic_cdk::{
    api::{msg_caller, time},
    call::{Call, CallErrorExt},
};
use neutron_protocol::{
    Code, Refusal,
    run::{LeaseReply, LeaseRequest, RUN_SECONDS},
    time::{Millis, from_nanos},
};

thread_local! {
    static KERNEL: Cell<Principal> = const { Cell::new(Principal::management_canister()) };
}

pub fn remember(installer: Principal) {
    KERNEL.set(installer);
}

pub fn require_caller() -> Result<(), Refusal> {
    if msg_caller() != KERNEL.get() {
        return Err(Code::Unauthenticated
            .because("the runner answers only its kernel: call the kernel's `run` tool"));
    }
    Ok(())
}

pub fn now_ms() -> Millis {
    from_nanos(time())
}

/// One answer for each call, or the refusal that ends the run.
pub async fn ask(request: &LeaseRequest, deadline_ms: Millis) -> LeaseReply {
    // Rounded up, so that a wait which runs out finds the deadline passed.
    let seconds = deadline_ms.saturating_sub(now_ms()).div_ceil(1000).min(RUN_SECONDS.into());
    let call = Call::bounded_wait(KERNEL.get(), "lease_call").change_timeout(seconds as u32);
    let refusal = match call.with_arg(request).await {
        Ok(response) => {
            return response.candid().unwrap_or_else(|fault| {
                Err(Code::BadResult.because(format!("the kernel's answer is unreadable: {fault}")))
            });
        }
        Err(failure) if failure.is_clean_reject() => {
            Code::Busy.because("the kernel could not be reached: retry in a moment")
        }
        Err(_) => {
            Code::OutcomeUnknown.because("the call may or may not have run: read to find out")
        }
    };
    Ok(vec![Err(refusal); request.calls.len()])
}
