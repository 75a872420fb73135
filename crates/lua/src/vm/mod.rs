//! Everything that knows omnilua. It is used through its C-like stack interface, the only one
//! that lets a native function suspend.

mod api;
pub mod environment;
mod indexes;
mod json;
pub mod prelude;
mod stack;
mod watch;

use std::mem;

use lua_gc::HeapGuard;
use lua_stdlib::auxlib;
use lua_types::{LuaError, LuaStatus, LuaValue};
use lua_vm::{
    api::{self as lua, GcArgs},
    state::LuaState,
};
use neutron_protocol::{Refusal, text::one_line};
use serde_json::Value;
pub use watch::last_line;

use self::stack::Stack;
use crate::{run::Bounds, source::Fault};

/// The name of every chunk, which Lua puts before the line in its messages.
const CHUNK: &str = "script";
/// A syntax error quotes one token, and a token can be most of the source.
const QUOTED_CHARACTERS: usize = 24;
/// The one syntax error that Lua gives without a line.
const TOO_DEEP: &str = "C stack overflow";

pub type Setup = fn(&mut LuaState) -> Result<(), LuaError>;

pub enum Pause {
    /// The session holds calls for the kernel.
    Asking,
    Returned(Value),
}

pub enum Failure {
    Refused(Refusal),
    Fault(Fault),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub struct Vm {
    state: LuaState,
}

impl Vm {
    /// A VM without a single global.
    pub fn new() -> Self {
        let mut state = lua_vm::state::new_state().expect("a VM needs only memory");
        omnilua::install_parser_hook(&mut state);
        Self { state }
    }

    pub fn furnish(&mut self, bounds: &Bounds) {
        let _heap = self.heap();
        for setup in [bounds.globals, api::install, bounds.prelude] {
            setup(&mut self.state).expect("setting up runs nothing of the script's");
        }
        lua::gc(&mut self.state, GcArgs::Restart);
        watch::attach(&mut self.state);
    }

    /// Compiles the script, for [`Self::resume`] to start.
    pub fn load(&mut self, code: &str) -> Result<(), Fault> {
        let _heap = self.heap();
        // As written first, so that a syntax error quotes only the script's own text.
        let compiled = self.compile(code).and_then(|()| {
            let Some(unfolded) = indexes::unfolded(code) else { return Ok(()) };
            self.state.pop();
            self.compile(&unfolded)
        });
        let Err(message) = compiled else {
            // The watch points into the compiled script, which a tail call could let go of.
            self.state.external_root_value(self.state.at(-1));
            return Ok(());
        };
        if message == TOO_DEEP {
            let line = self.first_line_too_deep(code);
            return Err(Fault::new(line, "this is nested too deeply (stack overflow): flatten it"));
        }
        let mut fault = located(&message, 1);
        if let Some((what, token)) = fault.message.split_once(" near ") {
            fault.message = format!("{what} near {}", one_line(token, QUOTED_CHARACTERS));
        }
        Err(fault)
    }

    fn compile(&mut self, code: &str) -> Result<(), String> {
        let name = format!("={CHUNK}");
        match auxlib::load_bufferx(&mut self.state, code.as_bytes(), name.as_bytes(), Some(b"t")) {
            Ok(0) => Ok(()),
            Ok(_) => Err(LuaError::from_value(self.state.pop()).message_lossy()),
            Err(error) => Err(error.message_lossy()),
        }
    }

    fn first_line_too_deep(&mut self, code: &str) -> u32 {
        let ends: Vec<usize> = code.match_indices('\n').map(|(end, _)| end).collect();
        let fits = |&end: &usize| self.compile(&code[..end]).err().as_deref() != Some(TOO_DEEP);
        ends.partition_point(fits) as u32 + 1
    }

    pub fn resume(&mut self) -> Result<Pause, Failure> {
        let _heap = self.heap();
        let _watching = watch::begin(&self.state);
        let mut results = 0;
        match lua_vm::do_::lua_resume(&mut self.state, None, 0, &mut results) {
            LuaStatus::Yield => Ok(Pause::Asking),
            LuaStatus::Ok if results == 0 => Ok(Pause::Returned(Value::Null)),
            LuaStatus::Ok => json::from_lua(self.state.at(-results), "result")
                .map(Pause::Returned)
                .map_err(|message| Fault::new(watch::last_line(), message).into()),
            _ => Err(self.failure()),
        }
    }

    /// The line on which the script waits, or failed.
    pub fn line(&self) -> u32 {
        watch::line(&self.state)
    }

    fn failure(&self) -> Failure {
        let raised = self.state.at(-1);
        let message = match raised {
            LuaValue::Table(_) => match json::from_lua(raised, "error") {
                Ok(table) => match api::refusal(&table) {
                    Some(refusal) => return Failure::Refused(refusal),
                    None => table.to_string(),
                },
                Err(message) => message,
            },
            _ => LuaError::from_value(raised).message_lossy(),
        };
        located(&message, self.line()).into()
    }

    /// omnilua allocates on whichever heap was named last.
    fn heap(&self) -> HeapGuard {
        HeapGuard::push(&self.state.global().heap)
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        // Coroutines and the state that lists them hold each other.
        let threads = mem::take(&mut self.state.global_mut().threads);
        drop(threads);
    }
}

/// Splits Lua's `script:N: message`. Other messages belong to the line `otherwise`.
fn located(message: &str, otherwise: u32) -> Fault {
    let split = || {
        let (line, rest) = message.strip_prefix(CHUNK)?.strip_prefix(':')?.split_once(": ")?;
        Some(Fault::new(line.parse().ok()?, rest))
    };
    split().unwrap_or_else(|| Fault::new(otherwise, message))
}
