//! Spreading long work over many messages, so that none nears the limit and calls run between them.

use ic_cdk::{
    api::{canister_self, instruction_counter},
    call::{Call, CallFailed},
    query,
};
use neutron_protocol::{Code, Refusal};

/// What the platform runs of one message in a round.
const SLICE_INSTRUCTIONS: u64 = 2_000_000_000;

/// Ends this message if it has done a slice of work.
pub async fn breathe() -> Result<(), Refusal> {
    if instruction_counter() < SLICE_INSTRUCTIONS {
        return Ok(());
    }
    end_message().await
}

pub async fn end_message() -> Result<(), Refusal> {
    match Call::unbounded_wait(canister_self(), "idle").await {
        // A reject arrives in a new message too.
        Ok(_) | Err(CallFailed::CallRejected(_)) => Ok(()),
        Err(_) => Err(Code::Busy.because("the kernel cannot make another call: retry in a moment")),
    }
}

#[query(hidden = true)]
fn idle() {}
