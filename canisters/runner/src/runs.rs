//! Carries each run from hop to hop.
//!
//! A trap undoes the message that it ends. If the run was suspended before that, the platform then
//! drops its future, and with it the VM and the slot.

use std::cell::Cell;

use ic_cdk::api::call_context_instruction_counter;
use neutron_lua::{Outcome, Platform, Runtime, Step};
use neutron_protocol::{
    Code, Refusal,
    run::{LeaseRequest, RUNS_AT_ONCE, RunRequest},
};

use crate::{directory, kernel};

thread_local! {
    static RUNTIME: Runtime = Runtime::new(Platform {
        now_ms: kernel::now_ms,
        instructions: call_context_instruction_counter,
        trap: |message| ic_cdk::trap(message),
    });
    static RUNNING: Cell<usize> = const { Cell::new(0) };
}

/// Reads the policies now, so that a fault in one fails the install.
pub fn prepare() {
    RUNTIME.with(|_| ());
}

pub async fn run(mut request: RunRequest) -> Result<Outcome, Refusal> {
    let directory = directory::named(request.directory_digest, request.directory.take())?;
    let _slot = Slot::take()?;
    let RunRequest { lease, deadline_ms, .. } = request;
    let mut step = RUNTIME.with(|runtime| runtime.start(request, directory));
    loop {
        step = match step {
            Step::Done(outcome) => return Ok(outcome),
            Step::Calls(run, calls) => {
                run.resume(&kernel::ask(&LeaseRequest { lease, calls }, deadline_ms).await)
            }
        };
    }
}

struct Slot;

impl Slot {
    fn take() -> Result<Self, Refusal> {
        if RUNNING.get() == RUNS_AT_ONCE {
            return Err(
                Code::Busy.because(format!("{RUNS_AT_ONCE} runs are under way: retry in a moment"))
            );
        }
        RUNNING.set(RUNNING.get() + 1);
        Ok(Self)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        RUNNING.set(RUNNING.get() - 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_past_the_limit_is_busy_until_another_ends() {
        let mut slots: Vec<_> = (0..RUNS_AT_ONCE).map(|_| Slot::take().unwrap()).collect();
        assert_eq!(Slot::take().err().unwrap().code, Code::Busy);
        slots.pop();
        assert!(Slot::take().is_ok());
    }
}
