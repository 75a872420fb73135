//! All that a run's native functions know about it.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    rc::Rc,
};

use neutron_protocol::{
    Refusal,
    limits::{BATCH_CALLS, MIB},
    run::{Directory, LeaseCall},
};
use serde_json::Value;

use crate::{
    gate::Call,
    meter::{self, Memory},
    output::Printed,
    policy::Policy,
    run::{Bounds, Platform},
};

/// Well inside one message between canisters.
const HOP_BYTES: usize = MIB;

pub type Answer = Result<String, Refusal>;

pub struct Session {
    pub platform: Platform,
    pub bounds: Bounds,
    pub policy: Rc<Policy>,
    pub directory: Rc<Directory>,
    pub file: Option<String>,
    pub arguments: String,
    pub random: Cell<u64>,
    pub memory: Cell<Memory>,
    pub printed: RefCell<Printed>,
    pub hop: RefCell<Hop>,
    /// Hashes of the texts that calls have returned.
    pub heard: RefCell<BTreeSet<u64>>,
}

/// Where the run's exchange with the kernel stands.
#[derive(Debug, Default)]
pub enum Hop {
    #[default]
    None,
    Asking(Vec<LeaseCall>),
    Answered(Vec<Answer>),
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<Session>>> = const { RefCell::new(None) };
}

impl Session {
    pub fn current() -> Rc<Self> {
        CURRENT.with_borrow(Clone::clone).expect("Lua executes only inside a session")
    }

    /// Makes this the current session and meters it, until the guard is dropped.
    pub fn enter(self: &Rc<Self>) -> Entered {
        CURRENT.set(Some(Rc::clone(self)));
        meter::start(self.platform.instructions, self.memory.get());
        Entered(Rc::clone(self))
    }

    /// Says why `calls` may not leave the runtime, if any of them may not.
    pub fn admit(&self, calls: &[LeaseCall]) -> Result<(), String> {
        if calls.len() > BATCH_CALLS {
            return Err(format!("a batch holds at most {BATCH_CALLS} calls: split it"));
        }
        let mut bytes = 0;
        for LeaseCall { target, arguments } in calls {
            let call = Call::parse(target, &self.directory)?;
            (self.bounds.gate)(call, &self.policy.target)?;
            if !self.policy.target.include(call) {
                return Err(format!("the policy does not let this run call {call}"));
            }
            bytes += arguments.len() + call.text().len();
        }
        if bytes > HOP_BYTES {
            return Err(format!("{bytes} bytes are too many to send at once: the limit is 1 MiB"));
        }
        Ok(())
    }

    pub fn is_asking(&self) -> bool {
        matches!(*self.hop.borrow(), Hop::Asking(_))
    }

    pub fn asked(&self) -> Vec<LeaseCall> {
        match &*self.hop.borrow() {
            Hop::Asking(calls) => calls.clone(),
            _ => Vec::new(),
        }
    }

    pub fn hear(&self, value: &Value) {
        match value {
            // Redaction changes no other text.
            Value::String(text) if text.contains([':', '=', ' ']) => {
                _ = self.heard.borrow_mut().insert(hash(text))
            }
            Value::Array(items) => items.iter().for_each(|item| self.hear(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.hear(field)),
            _ => {}
        }
    }

    pub fn has_heard(&self, text: &str) -> bool {
        self.heard.borrow().contains(&hash(text))
    }

    pub fn print(&self, line: &str) {
        self.printed.borrow_mut().push_line(&self.policy.redaction.text(line));
    }
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}

pub struct Entered(Rc<Session>);

impl Drop for Entered {
    fn drop(&mut self) {
        self.0.memory.set(meter::pause());
        CURRENT.set(None);
    }
}
