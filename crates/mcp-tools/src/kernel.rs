//! What the tools need of a connection to the kernel.

use candid::CandidType;
use neutron_protocol::{
    Code, Refusal,
    call::{CallRequest, CallResult, Catalog, Credential, Target, ToolsRequest},
    encoding::Arguments,
    late::{self, Patience},
};
use serde::de::DeserializeOwned;

pub trait Kernel {
    /// Nothing, if the caller's signature names its token.
    fn credential(&self) -> Option<Credential>;

    /// For the next call, if this connection cannot wait for ever.
    fn patience(&self) -> Option<Patience> {
        None
    }

    /// `billed_bytes` is what the kernel charges the token for. A query charges nothing.
    fn send<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl Arguments,
        billed_bytes: Option<usize>,
    ) -> impl Future<Output = Result<T, Refusal>>;
}

/// Under which the result of the next call is kept, should it come late.
pub fn handle_of(kernel: &impl Kernel, target: &Target) -> Option<u64> {
    late::asked_for(target).or(kernel.patience().map(|patience| patience.handle))
}

pub async fn call_target(
    kernel: &impl Kernel,
    target: Target,
    arguments: String,
    idempotency_key: Option<String>,
) -> Result<CallResult, Refusal> {
    let (billed_bytes, handle) = (arguments.len(), handle_of(kernel, &target));
    let request = CallRequest {
        credential: kernel.credential(),
        idempotency_key,
        patience: kernel.patience(),
        ..CallRequest::new(target, arguments)
    };
    kernel.send("call", (request,), Some(billed_bytes)).await.map_err(|refusal| match handle {
        Some(handle) if refusal.code == Code::StillRunning => late::still_running(handle),
        _ => refusal,
    })
}

pub(crate) async fn tools(kernel: &impl Kernel, which: ToolsRequest) -> Result<Catalog, Refusal> {
    let request = ToolsRequest { credential: kernel.credential(), ..which };
    kernel.send("tools", (request,), Some(0)).await
}
