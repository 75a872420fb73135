//! The one canister that an app talks to.

use std::cell::Cell;

use candid::Principal;
use ic_cdk::call::{Call, CallErrorExt};
use neutron_protocol::{
    call::{CallRequest, Target},
    dispatch::Output,
};
use serde::{Serialize, de::DeserializeOwned};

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
    let call = Call::bounded_wait(id(), "call").change_timeout(WAIT_SECONDS).with_arg(request);
    let response = call.await.map_err(|failure| {
        if failure.is_clean_reject() {
            Code::Busy.because("the kernel could not be reached: retry in a moment")
        } else {
            Code::OutcomeUnknown
                .because(format!("{tool} may or may not have run: read to find out"))
        }
    })?;
    let unreadable = |fault: String| Code::BadResult.because(format!("{tool} answered: {fault}"));
    let output: Result<Output, Refusal> =
        response.candid().map_err(|fault| unreadable(fault.to_string()))?;
    serde_json::from_str(&output?.json).map_err(|fault| unreadable(fault.to_string()))
}
