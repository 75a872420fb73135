//! Runs one entry point of a canister as a pure function: state and a message in, effects out.
//!
//! Nothing here changes a canister. The replica commits the [`Effects`] or drops them.

mod cache;
mod code;
mod engine;
mod entry;
mod heap;
mod host;
mod ic0;
mod mapping;
mod pages;
mod prepare;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use candid::Principal;
use serde::{Deserialize, Serialize};
use wasmtime::{Global, Instance, Store, Trap, Val};

pub use self::cache::load;
pub use self::code::{Code, GlobalType, MethodKind};
pub use self::engine::THREAD_STACK_BYTES;
pub use self::entry::{Closure, Closures, Entry, Hook, Mode};
use self::host::Host;
use self::mapping::Mapping;
pub use self::pages::{PAGE_BYTES, Pages};
pub use self::prepare::complexity;
use crate::cost::Prices;
use crate::keys::Keys;
use crate::reject::{Reject, Response, reject};
use crate::settings::Settings;

/// Everything about a canister that a trap rolls back.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    pub heap: Pages,
    pub stable: Pages,
    /// The bits of each mutable global. Empty until the module first runs.
    pub globals: Vec<u128>,
    pub certified_data: Vec<u8>,
    /// When the global timer fires; 0 is never.
    pub timer: u64,
}

/// What an execution can learn about its canister.
pub struct Surroundings {
    pub canister: Principal,
    pub keys: Arc<Keys>,
    pub settings: Arc<Settings>,
    pub prices: Prices,
    pub time: u64,
    pub version: u64,
    pub status: u32,
    pub balance: u128,
    /// Billed storage other than the heap and stable memory.
    pub overhead_bytes: u64,
    /// Unanswered calls, by callee.
    pub open_calls: BTreeMap<Principal, usize>,
}

/// A data certificate, signed only if the canister asks for it.
pub type LazyCertificate = LazyLock<Vec<u8>, Box<dyn FnOnce() -> Vec<u8> + Send>>;

/// What an execution can learn about its message.
pub struct Input {
    pub caller: Principal,
    pub method: String,
    pub arg: Vec<u8>,
    pub reject: Option<Reject>,
    pub cycles_available: u128,
    pub cycles_refunded: u128,
    pub deadline: u64,
    /// Whether the call context still owes its caller a response.
    pub may_respond: bool,
    /// Instructions that the call context has used before this execution.
    pub earlier_instructions: u64,
    pub certificate: Option<LazyCertificate>,
}

impl Input {
    pub fn new(caller: Principal, arg: Vec<u8>) -> Self {
        Self {
            caller,
            method: String::new(),
            arg,
            reject: None,
            cycles_available: 0,
            cycles_refunded: 0,
            deadline: 0,
            may_respond: true,
            earlier_instructions: 0,
            certificate: None,
        }
    }

    /// The input of the callback that handles `response`.
    pub fn of_response(caller: Principal, response: Response) -> Self {
        match response {
            Ok(reply) => Self::new(caller, reply.into_vec()),
            Err(reject) => Self { reject: Some(reject), ..Self::new(caller, Vec::new()) },
        }
    }
}

/// A call that an execution made.
pub struct Call {
    pub callee: Principal,
    pub method: String,
    pub arg: Vec<u8>,
    pub cycles: u128,
    /// 0 for an unbounded wait.
    pub deadline: u64,
    pub closures: Closures,
}

impl Call {
    pub fn bytes(&self) -> usize {
        self.method.len() + self.arg.len()
    }
}

/// What an execution that did not trap wants done.
#[derive(Default)]
pub struct Effects {
    pub memory: Memory,
    pub balance: u128,
    pub cycles_accepted: u128,
    pub response: Option<Response>,
    pub calls: Vec<Call>,
    pub message_accepted: bool,
}

pub struct Outcome {
    /// Page charges included.
    pub instructions: u64,
    pub page_instructions: u64,
    pub logs: Vec<Vec<u8>>,
    pub effects: Result<Effects, Reject>,
}

pub struct Execution<'a> {
    pub entry: Entry<'a>,
    pub mode: Mode,
    pub instruction_limit: u64,
    pub surroundings: Surroundings,
    pub input: Input,
}

impl Code {
    /// The calling thread needs [`THREAD_STACK_BYTES`] of stack.
    pub fn run(&self, memory: Memory, execution: Execution) -> Outcome {
        let (entry, limit) = (execution.entry, execution.instruction_limit);
        let mut store = Store::new(&engine::ENGINE, Host::new(memory, execution));
        let called = self.instantiate(&mut store).and_then(|instance| {
            store.set_fuel(limit)?;
            let called = entry.call(&mut store, instance);
            store.data_mut().fuel = store.get_fuel()?;
            called.map(|()| instance)
        });
        let paid = store.data_mut().charge_for_pages();
        let saved = called.map_err(explain).and_then(|instance| {
            paid?;
            self.save(&mut store, instance);
            Ok(())
        });
        store.into_data().finish(saved)
    }

    fn instantiate(&self, store: &mut Store<Host>) -> wasmtime::Result<Instance> {
        store.set_fuel(u64::MAX)?;
        store.data().check_heap_limit()?;
        Mapping::reuse(store.data().surroundings.canister);
        let instance = self.instance.instantiate(&mut *store)?;
        let Memory { heap, globals, .. } = store.data().effects.memory.clone();
        if let Some(memory) = instance.get_memory(&mut *store, prepare::MEMORY_EXPORT) {
            let growth = heap.count.saturating_sub(memory.size(&*store));
            memory.grow(&mut *store, growth)?;
            store.data_mut().pager = Some(heap::Pager::attach(store, memory, heap));
            store.limiter(|host| host);
        }
        for (global, bits) in self.globals(store, instance).into_iter().zip(globals) {
            let value = match global.get(&mut *store) {
                Val::I32(_) => Val::I32(bits as i32),
                Val::I64(_) => Val::I64(bits as i64),
                Val::F32(_) => Val::F32(bits as u32),
                Val::F64(_) => Val::F64(bits as u64),
                _ => Val::V128(bits.into()),
            };
            global.set(&mut *store, value)?;
        }
        Ok(instance)
    }

    fn save(&self, store: &mut Store<Host>, instance: Instance) {
        let globals = self.globals(store, instance).into_iter();
        store.data_mut().effects.memory.globals = globals
            .map(|global| match global.get(&mut *store) {
                Val::I32(value) => value as u128,
                Val::I64(value) => value as u128,
                Val::F32(bits) => bits.into(),
                Val::F64(bits) => bits.into(),
                Val::V128(bits) => bits.into(),
                _ => unreachable!("mutable references are refused at install"),
            })
            .collect();
    }

    fn globals(&self, store: &mut Store<Host>, instance: Instance) -> Vec<Global> {
        self.globals.iter().filter_map(|name| instance.get_global(&mut *store, name)).collect()
    }
}

fn explain(error: wasmtime::Error) -> Reject {
    match (error.downcast_ref::<Reject>(), error.downcast_ref::<Trap>()) {
        (Some(reject), _) => reject.clone(),
        (_, Some(Trap::OutOfFuel)) => host::out_of_instructions(),
        (_, Some(trap)) => reject!(CanisterTrapped, "the canister trapped: {trap}"),
        _ => reject!(CanisterWasmEngineError, "the canister could not run: {error:#}"),
    }
}
