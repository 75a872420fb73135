//! The kernel, as one HTTP request's bearer reaches it.

use std::cell::Cell;

use candid::{CandidType, utils::ArgumentEncoder};
use ic_cdk::call::{Call, CallErrorExt};
use neutron_protocol::{
    Code, Refusal, call::Credential, identity::Bearer, run::LEASE_SECONDS, upgrade::counted,
};
use serde::de::DeserializeOwned;

use crate::{http::ingress_cost, screen};

/// Long enough to hear how the longest run ended. Any other call ends within 50 s.
const WAIT_SECONDS: u32 = LEASE_SECONDS + 5;
/// Never tied up in calls, so that the next request can prepay its execution and be told `busy`.
const WORKING_ROOM: u128 = 60_000_000_000;

pub struct Kernel {
    bearer: Bearer,
    /// The part of the request's cost that no kernel call has put on the token's budget.
    unbilled: Cell<u64>,
}

impl Kernel {
    pub fn new(bearer: Bearer, request_bytes: usize) -> Self {
        Self { bearer, unbilled: Cell::new(ingress_cost(request_bytes)) }
    }
}

impl neutron_mcp_tools::Kernel for Kernel {
    fn credential(&self) -> Option<Credential> {
        Some(Credential::Bearer(self.bearer.clone()))
    }

    async fn send<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl ArgumentEncoder,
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
        let kernel = screen::kernel().ok_or_else(busy)?;
        let call =
            Call::bounded_wait(kernel, method).change_timeout(WAIT_SECONDS).with_args(&arguments);
        if ic_cdk::api::canister_liquid_cycle_balance() < call.get_cost() + WORKING_ROOM {
            return Err(busy());
        }
        let reply = counted(call)
            .await
            .map_err(|failure| if failure.is_clean_reject() { busy() } else { unknown() })?;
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
