//! A run, from its request to its outcome.

use std::{cell::Cell, rc::Rc};

use neutron_protocol::{
    Code, Digest, Refusal,
    run::{Directory, LeaseCall, LeaseReply, RUN_SECONDS, RunRequest},
    time::Millis,
};
use serde_json::Value;

use crate::{
    gate::{self, Gate},
    output,
    policy::Policy,
    session::{Hop, Session},
    source::{self, Fault},
    vm::{self, Failure, Pause, Setup, Vm},
};

/// What the runtime needs of the machine under it.
#[derive(Clone, Copy)]
pub struct Platform {
    pub now_ms: fn() -> Millis,
    /// Used so far by the run that is executing.
    pub instructions: fn() -> u64,
    /// Ends the run that is executing, with this message.
    pub trap: fn(&str) -> !,
}

/// The bounds other than the policy.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub gate: Gate,
    pub globals: Setup,
    pub variable: fn(&str) -> Option<String>,
    pub prelude: Setup,
}

pub struct Runtime {
    platform: Platform,
    pub(crate) bounds: Bounds,
    pub(crate) read_only: Rc<Policy>,
    pub(crate) mutating: Rc<Policy>,
}

pub enum Step {
    /// The run waits for the kernel's answers to these calls.
    Calls(Run, Vec<LeaseCall>),
    Done(Outcome),
}

#[derive(Debug)]
pub struct Outcome {
    /// JSON.
    pub result: Result<String, Refusal>,
    pub printed: String,
}

/// A suspended run. Dropping it frees its VM.
pub struct Run {
    vm: Box<Vm>,
    session: Rc<Session>,
    deadline_ms: Millis,
}

impl Runtime {
    pub fn new(platform: Platform) -> Self {
        Self {
            platform,
            bounds: Bounds {
                gate: gate::read_only,
                globals: vm::environment::globals,
                variable: vm::environment::variable,
                prelude: vm::prelude::run,
            },
            read_only: Rc::new(Policy::read_only()),
            mutating: Rc::new(Policy::mutating()),
        }
    }

    pub fn start(&self, request: RunRequest, directory: Rc<Directory>) -> Step {
        let RunRequest { lease, file, source, read_only, arguments, deadline_ms, .. } = request;
        let session = Rc::new(Session {
            platform: self.platform,
            bounds: self.bounds,
            policy: Rc::clone(if read_only { &self.read_only } else { &self.mutating }),
            directory,
            file,
            arguments,
            random: Cell::new(seed(lease, deadline_ms)),
            memory: Cell::default(),
            printed: Default::default(),
            hop: Default::default(),
            heard: Default::default(),
        });
        Run { vm: Box::new(Vm::new()), session, deadline_ms }.advance(|run| {
            run.vm.furnish(&run.session.bounds);
            Ok(run.vm.load(source::code(&source)?)?)
        })
    }
}

/// Differs from run to run, and tells a script nothing about its lease.
fn seed(lease: u64, deadline_ms: Millis) -> u64 {
    let Digest(hash) = Digest::of([lease, deadline_ms].map(u64::to_le_bytes).as_flattened());
    u64::from_le_bytes(std::array::from_fn(|index| hash[index]))
}

impl Run {
    pub fn resume(self, reply: &LeaseReply) -> Step {
        self.advance(|run| {
            // Copied while the meter runs, so that the run is charged for what it later frees.
            let answers = reply.clone().map_err(Failure::Refused)?;
            run.session.hop.replace(Hop::Answered(answers));
            Ok(())
        })
    }

    fn advance(mut self, prepare: impl FnOnce(&mut Self) -> Result<(), Failure>) -> Step {
        let entered = self.session.enter();
        let pause = prepare(&mut self).and_then(|()| self.check_deadline());
        let result = match pause.and_then(|()| self.vm.resume()) {
            Ok(Pause::Asking) => {
                drop(entered);
                let calls = self.session.asked();
                return Step::Calls(self, calls);
            }
            Ok(Pause::Returned(value)) => Ok(self.result(value)),
            Err(failure) => Err(self.refusal(failure)),
        };
        let text = result.as_ref().unwrap_or_else(|refusal| &refusal.message);
        let printed = self.session.printed.borrow().beside(text);
        Step::Done(Outcome { result, printed })
    }

    fn check_deadline(&self) -> Result<(), Failure> {
        if (self.session.platform.now_ms)() < self.deadline_ms {
            return Ok(());
        }
        let message = format!(
            "the run passed its {RUN_SECONDS} seconds: make fewer calls, or send them in batches"
        );
        Err(Fault::new(self.vm.line(), message).into())
    }

    fn result(&self, mut value: Value) -> String {
        self.session.policy.redaction.value(&mut value, &|text| self.session.has_heard(text));
        output::result(&value, self.session.printed.borrow().room_for_result())
    }

    fn refusal(&self, failure: Failure) -> Refusal {
        let clean = |message: &str| output::message(&self.session.policy.redaction.text(message));
        match failure {
            // From the runner this code means that nothing ran, and the kernel would start again.
            Failure::Refused(Refusal { code: Code::ToolsChanged, message }) => {
                Code::ScriptFailed.because(clean(&message))
            }
            Failure::Refused(Refusal { code, message }) => code.because(clean(&message)),
            Failure::Fault(Fault { line, message }) => {
                let fault = Fault::new(line, clean(&message));
                Code::ScriptFailed.because(fault.describe(self.session.file.as_deref()))
            }
        }
    }
}
