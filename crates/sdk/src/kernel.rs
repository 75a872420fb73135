//! The one canister that an app talks to.

use std::{cell::Cell, fmt::Display};

use candid::{CandidType, DecoderConfig, Principal, utils::ArgumentEncoder};
use ic_cdk::call::{Call, CallErrorExt};
use neutron_protocol::call::{CallRequest, CallResult, FunctionCall, Target};
use serde::{Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

use crate::{Code, Refusal};

const WAIT_SECONDS: u32 = 60;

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
    let arguments = serde_json::to_string(arguments)
        .map_err(|fault| Code::InvalidArguments.because(fault.to_string()))?;
    let request = CallRequest::new(Target::Tool(tool.to_owned()), arguments);
    let output: CallResult = ask("call", request, tool).await?;
    serde_json::from_str(&output.json).map_err(|fault| unreadable(tool, fault))
}

/// Calls a function of the app that the manifest's `dependencies` name `alias`.
pub async fn call_function<R: CandidType + DeserializeOwned>(
    alias: &str,
    function: &str,
    arguments: impl ArgumentEncoder,
) -> Result<R, Refusal> {
    let arguments = candid::encode_args(arguments)
        .map_err(|fault| Code::InvalidArguments.because(fault.to_string()))?;
    let request =
        FunctionCall { app: alias.into(), function: function.into(), arguments: arguments.into() };
    let reply: ByteBuf = ask("function_call", request, function).await?;
    let mut quota = DecoderConfig::new();
    quota.set_skipping_quota(10_000).set_full_error_message(false);
    candid::decode_one_with_config(&reply, &quota).map_err(|fault| unreadable(function, fault))
}

async fn ask<R: CandidType + DeserializeOwned>(
    method: &str,
    request: impl CandidType,
    what: &str,
) -> Result<R, Refusal> {
    let call = Call::bounded_wait(id(), method).change_timeout(WAIT_SECONDS).with_arg(request);
    let response = call.await.map_err(|failure| {
        if failure.is_clean_reject() {
            Code::Busy.because("the kernel could not be reached: retry in a moment")
        } else {
            Code::OutcomeUnknown
                .because(format!("{what} may or may not have run: read to find out"))
        }
    })?;
    response.candid().map_err(|fault| unreadable(what, fault))?
}

fn unreadable(what: &str, fault: impl Display) -> Refusal {
    Code::BadResult.because(format!("{what} answered: {fault}"))
}
