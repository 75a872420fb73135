//! The one canister that an app talks to.

use std::{cell::Cell, fmt::Display};

use candid::{CandidType, DecoderConfig, Principal, utils::ArgumentEncoder};
use ic_cdk::call::{Call, CallErrorExt};
use neutron_protocol::{
    approval::ApprovalRequest,
    call::{CallRequest, CallResult, Credential, FunctionCall, Target},
};
pub use neutron_protocol::{
    approval::{ApprovalDetail, State as ApprovalState},
    rule::Rule,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

use crate::{Code, Refusal};

/// Longer than the kernel waits for anything on an app's behalf.
pub(crate) const WAIT_SECONDS: u32 = 90;

thread_local! {
    static KERNEL: Cell<Principal> = const { Cell::new(Principal::management_canister()) };
}

/// The kernel is whoever installs or upgrades the app, so no id is compiled in.
pub(crate) fn remember(installer: Principal) {
    KERNEL.set(installer);
}

pub fn id() -> Principal {
    KERNEL.get()
}

/// Calls another app's tool as this app, which needs an owner's grant for it.
pub async fn call_tool<R: DeserializeOwned>(
    tool: &str,
    arguments: &impl Serialize,
) -> Result<R, Refusal> {
    let request = CallRequest::new(Target::Tool(tool.to_owned()), to_json(arguments)?);
    let output: CallResult = ask("call", (request,), tool).await?;
    serde_json::from_str(&output.json).map_err(|fault| unreadable(tool, fault))
}

/// Asks an owner to call a tool that this app may not. [`approval`] later tells what came of it.
pub async fn request_approval(
    tool: &str,
    arguments: &impl Serialize,
    note: &str,
) -> Result<ApprovalDetail, Refusal> {
    let (target, note) = (Target::Tool(tool.to_owned()), Some(note.to_owned()));
    let request = ApprovalRequest {
        credential: None,
        target,
        arguments: to_json(arguments)?,
        note,
        then: None,
    };
    ask("approval_request", (request,), "the request").await
}

/// One of this app's requests, as it now stands.
pub async fn approval(id: u64) -> Result<ApprovalDetail, Refusal> {
    ask("approval_get", (None::<Credential>, id), "the read").await
}

/// The rules that hold for this app's tools. One that is not listed is allowed.
pub async fn rules() -> Result<Vec<Rule>, Refusal> {
    ask("rule_list", (), "the read").await
}

fn to_json(arguments: &impl Serialize) -> Result<String, Refusal> {
    serde_json::to_string(arguments)
        .map_err(|fault| Code::InvalidArguments.because(fault.to_string()))
}

/// Calls a function of the app that the manifest's `dependencies` name `alias`.
pub async fn call_function<R: CandidType + DeserializeOwned>(
    alias: &str,
    function: &str,
    arguments: impl ArgumentEncoder,
) -> Result<R, Refusal> {
    let arguments = candid::encode_args(arguments)
        .map_err(|fault| Code::InvalidArguments.because(fault.to_string()))?;
    let request = FunctionCall::new(alias, function, arguments);
    let reply: ByteBuf = ask("function_call", (request,), function).await?;
    let mut quota = DecoderConfig::new();
    quota.set_skipping_quota(10_000).set_full_error_message(false);
    candid::decode_one_with_config(&reply, &quota).map_err(|fault| unreadable(function, fault))
}

pub(crate) async fn ask<R: CandidType + DeserializeOwned>(
    method: &str,
    arguments: impl ArgumentEncoder,
    what: &str,
) -> Result<R, Refusal> {
    ask_within(WAIT_SECONDS, method, arguments, what).await
}

pub(crate) async fn ask_within<R: CandidType + DeserializeOwned>(
    seconds: u32,
    method: &str,
    arguments: impl ArgumentEncoder,
    what: &str,
) -> Result<R, Refusal> {
    #[cfg(not(target_family = "wasm"))]
    if let Some(reply) = crate::testing::ask_kernel(method, &arguments) {
        return candid::decode_one(&reply).map_err(|fault| unreadable(what, fault))?;
    }
    let call = Call::bounded_wait(id(), method).change_timeout(seconds).with_args(&arguments);
    let response = call.await.map_err(|failure| {
        if failure.is_clean_reject() {
            Code::Busy.because("the kernel could not be reached: retry in a moment")
        } else {
            Code::OutcomeUnknown.because(format!(
                "no answer came in {seconds} s, so {what} may or may not have run: read to find out"
            ))
        }
    })?;
    response.candid().map_err(|fault| unreadable(what, fault))?
}

/// Sends a call whose reply nobody reads. A native test has no kernel to tell.
pub(crate) fn tell(method: &str, arguments: impl ArgumentEncoder) {
    if cfg!(target_family = "wasm") {
        let _ = Call::bounded_wait(id(), method).with_args(&arguments).oneway();
    }
}

fn unreadable(what: &str, fault: impl Display) -> Refusal {
    Code::BadResult.because(format!("{what} answered: {fault}"))
}
