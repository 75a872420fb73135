//! The kernel, as one HTTP request's bearer reaches it.

use std::cell::Cell;

use candid::CandidType;
use ic_cdk::{
    api,
    call::{Call, CallErrorExt},
};
use neutron_protocol::{
    Code, Refusal,
    call::Credential,
    encoding::{Arguments, encode},
    identity::Bearer,
    late::{Patience, WAIT_SECONDS},
    time::Millis,
    upgrade::counted,
};
use serde::de::DeserializeOwned;

use crate::{http::ingress_cost, screen};

pub struct Kernel {
    bearer: Bearer,
    /// When the request must be answered. The messages of a batch share it.
    until_ms: Millis,
    /// The part of the request's cost that no kernel call has put on the token's budget.
    unbilled: Cell<u64>,
}

impl Kernel {
    pub fn new(bearer: Bearer, request_bytes: usize) -> Self {
        let until_ms = screen::now() + Millis::from(WAIT_SECONDS) * 1000;
        Self { bearer, until_ms, unbilled: Cell::new(ingress_cost(request_bytes)) }
    }

    /// The platform's deadlines are in whole seconds, so the last one does not count.
    fn seconds_left(&self) -> Option<u32> {
        Some((self.until_ms.saturating_sub(screen::now()) / 1000) as u32).filter(|left| *left > 1)
    }
}

impl neutron_mcp_tools::Kernel for Kernel {
    fn credential(&self) -> Option<Credential> {
        Some(Credential::Bearer(self.bearer.clone()))
    }

    fn patience(&self) -> Option<Patience> {
        // Each message has a version of its own, and sends at most one call.
        Some(Patience { handle: api::canister_version(), until_ms: self.until_ms })
    }

    async fn send<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl Arguments,
        billed_bytes: Option<usize>,
    ) -> Result<T, Refusal> {
        let busy = || {
            Code::Busy.because(
                "the instance is busy, being upgraded or low on cycles, and nothing was done: \
                 retry in a moment",
            )
        };
        let unknown = || {
            Code::OutcomeUnknown.because(
                "the kernel's answer was lost, so the call may or may not have run: \
                 repeat it with the same idempotency key, or read to find out",
            )
        };
        let (kernel, seconds) = screen::kernel().zip(self.seconds_left()).ok_or_else(busy)?;
        let call = Call::bounded_wait(kernel, method)
            .change_timeout(seconds)
            .take_raw_args(encode(arguments));
        // The rest lets the next request prepay its execution, and be told `busy`.
        if api::canister_liquid_cycle_balance() < call.get_cost() * 5 / 2 {
            return Err(busy());
        }
        let reply = counted(call).await.map_err(|failure| match self.seconds_left() {
            _ if failure.is_clean_reject() => busy(),
            Some(_) => unknown(),
            None => Code::StillRunning.because(
                "this goes on by itself, so do not repeat it: read to find out how it ends",
            ),
        })?;
        // The kernel's tariff allows for a request's ordinary headers and envelope.
        let billed = billed_bytes.map_or(0, |bytes| ingress_cost(bytes + 4096));
        self.unbilled.update(|cost| cost.saturating_sub(billed));
        reply.candid().map_err(|_| unknown())?
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        if self.unbilled.get() > 0 {
            screen::add_unbilled(&self.bearer, self.unbilled.get());
        }
    }
}
