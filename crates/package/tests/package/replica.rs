//! Just enough of `ic0` to run a module and see what it asks for.

use candid::Principal;
use wasmi::{Caller, Config, Engine, Error, Instance, Linker, Module, Store};

pub const CALL_NEW: &str =
    r#"(import "ic0" "call_new" (func $call_new (param i32 i32 i32 i32 i32 i32 i32 i32)))"#;
const FUEL: u64 = 1_000_000;

#[derive(Default)]
pub struct Seen {
    caller: Vec<u8>,
    /// Where `msg_caller_copy` last wrote.
    pub scratch: usize,
    /// The callee of each `call_new`, and its other six arguments.
    pub calls: Vec<(Principal, [u32; 6])>,
    pub accepted: bool,
    pub spent_cycles: bool,
}

pub struct Canister {
    store: Store<Seen>,
    instance: Instance,
}

impl Canister {
    pub fn start(module: &[u8]) -> Result<Self, String> {
        let engine = Engine::new(Config::default().consume_fuel(true));
        let mut store = Store::new(&engine, Seen::default());
        store.set_fuel(FUEL).unwrap();
        let module = Module::new(&engine, module).unwrap();
        let instance = ic0(&engine).unwrap().instantiate_and_start(&mut store, &module);
        Ok(Self { instance: instance.map_err(|error| error.to_string())?, store })
    }

    /// Runs an export, and gives the message of its trap, if any.
    pub fn run(&mut self, export: &str, caller: Principal) -> Result<(), String> {
        self.store.data_mut().caller = caller.as_slice().to_vec();
        self.store.set_fuel(FUEL).unwrap();
        let function = self.instance.get_typed_func::<(), ()>(&self.store, export).unwrap();
        function.call(&mut self.store, ()).map_err(|error| error.to_string())
    }

    pub fn seen(&self) -> &Seen {
        self.store.data()
    }

    pub fn memory(&mut self) -> &mut [u8] {
        self.instance.get_memory(&self.store, "memory").unwrap().data_mut(&mut self.store)
    }

    pub fn fuel_of_last_run(&self) -> u64 {
        FUEL - self.store.get_fuel().unwrap()
    }
}

type Host<'a> = Caller<'a, Seen>;

fn ic0(engine: &Engine) -> Result<Linker<Seen>, Error> {
    let mut ic0 = Linker::new(engine);
    ic0.func_wrap("ic0", "time", || 7_i64)?;
    ic0.func_wrap("ic0", "accept_message", |mut host: Host| host.data_mut().accepted = true)?;
    ic0.func_wrap("ic0", "msg_caller_size", |host: Host| host.data().caller.len() as u32)?;
    ic0.func_wrap("ic0", "msg_caller_copy", |mut host: Host, to: u32, from: u32, size: u32| {
        let caller = host.data().caller[from as usize..][..size as usize].to_vec();
        host.data_mut().scratch = to as usize;
        bytes(&mut host, to, size).map(|bytes| bytes.copy_from_slice(&caller))
    })?;
    ic0.func_wrap("ic0", "trap", |mut host: Host, at: u32, size: u32| -> Result<(), Error> {
        Err(Error::new(String::from_utf8_lossy(bytes(&mut host, at, size)?)))
    })?;
    ic0.func_wrap(
        "ic0",
        "call_new",
        |mut host: Host, at: u32, size: u32, a: u32, b: u32, c: u32, d: u32, e: u32, f: u32| {
            let callee = Principal::from_slice(bytes(&mut host, at, size)?);
            host.data_mut().calls.push((callee, [a, b, c, d, e, f]));
            Ok(())
        },
    )?;
    let spend = |mut host: Host| host.data_mut().spent_cycles = true;
    ic0.func_wrap("ic0", "call_cycles_add", move |host: Host, _: u64| spend(host))?;
    ic0.func_wrap("ic0", "call_cycles_add128", move |host: Host, _: u64, _: u64| spend(host))?;
    ic0.func_wrap("ic0", "cycles_burn128", move |host: Host, _: u64, _: u64, _: u32| spend(host))?;
    Ok(ic0)
}

fn bytes<'a>(host: &'a mut Host, at: u32, size: u32) -> Result<&'a mut [u8], Error> {
    let memory = host.get_export("memory").and_then(|it| it.into_memory()).unwrap();
    let range = at as usize..at as usize + size as usize;
    memory.data_mut(host).get_mut(range).ok_or_else(|| Error::new("out of bounds"))
}
