//! The hooks that a harness runs around an agent's tool calls. Each reads one event on standard
//! input, and needs neither a network nor an instance. See `docs/reference/agents.md`.
//!
//! A harness lets a call through on any exit status but 2. So whatever goes wrong in a guard ends
//! in 2, and whatever goes wrong in the ledger ends in 0.

mod event;
mod import;
mod ledger;
pub mod marks;
mod shell;
mod state;
#[cfg(test)]
mod tests;
mod wire;

use std::{
    io::{self, Read, Write},
    process::ExitCode,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow, ensure};

use self::{event::Event, marks::Sources};
pub use self::{
    shell::{OPTIONS_WITH_VALUES, OWNERS_COMMANDS, owners_command},
    state::{folder as state_folder, profiles},
};

/// Shorter than the harness's timeout, after which older harnesses let the call through.
const DEADLINE: Duration = Duration::from_secs(5);
const EVENT_BYTES: u64 = 16 << 20;
const BLOCK: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    Wire,
    Import,
    Ledger,
}

#[derive(Debug, PartialEq, Eq)]
enum Verdict {
    Pass,
    Refuse(String),
}

impl Hook {
    /// `bundled` has the marks of the bundled apps.
    pub fn run(self, bundled: &'static str) -> ExitCode {
        let decide = move || self.decide(io::stdin(), &Sources { folder: profiles(), bundled });
        let (message, status) = self.outcome(within(DEADLINE, decide));
        if let Some(message) = message {
            // The status is what counts, even if nobody is listening.
            let _ = writeln!(io::stderr(), "{message}");
        }
        status.into()
    }

    fn decide(self, input: impl Read, marks: &Sources) -> Result<Verdict> {
        let mut json = Vec::new();
        let bytes = input.take(EVENT_BYTES + 1).read_to_end(&mut json)?;
        ensure!(bytes as u64 <= EVENT_BYTES, "its input is over {} MiB", EVENT_BYTES >> 20);
        let event = Event::parse(&json)?;
        match self {
            Self::Wire => wire::decide(&event, marks),
            Self::Import => import::decide(&event, marks, &state::folder()?),
            Self::Ledger => {
                ledger::record(&event, marks, &state::folder()?).map(|()| Verdict::Pass)
            }
        }
    }

    fn outcome(self, verdict: Result<Verdict>) -> (Option<String>, u8) {
        let fails_closed = |guard, fault| {
            (Some(format!("Neutron's {guard} guard refuses, because {fault:#}.")), BLOCK)
        };
        match (self, verdict) {
            (_, Ok(Verdict::Pass)) => (None, 0),
            (_, Ok(Verdict::Refuse(reason))) => (Some(reason), BLOCK),
            (Self::Wire, Err(fault)) => fails_closed("wire", fault),
            (Self::Import, Err(fault)) => fails_closed("import", fault),
            (Self::Ledger, Err(fault)) => {
                (Some(format!("Neutron's ledger missed a call, because {fault:#}.")), 0)
            }
        }
    }
}

/// Turns a hang or a panic in `work` into an error.
fn within(
    deadline: Duration,
    work: impl FnOnce() -> Result<Verdict> + Send + 'static,
) -> Result<Verdict> {
    let (sender, receiver) = mpsc::sync_channel(1);
    thread::Builder::new().spawn(move || sender.send(work()))?;
    receiver.recv_timeout(deadline).unwrap_or_else(|failure| match failure {
        RecvTimeoutError::Timeout => Err(anyhow!("it had no whole event after {deadline:?}")),
        RecvTimeoutError::Disconnected => Err(anyhow!("it panicked")),
    })
}
