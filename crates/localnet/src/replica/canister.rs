//! One canister: its state, its purse, and what it is able to run.

use std::collections::BTreeMap;
use std::sync::Arc;

use candid::Principal;
use serde::{Deserialize, Serialize};

use super::changes::Changes;
use super::logs::Logs;
use super::message::{CallContext, Callback, Origin};
use super::{Snapshot, SnapshotId, World};
use crate::cost::Prices;
use crate::encoding::Hash;
use crate::limits;
use crate::reject::{Reject, reject, require};
use crate::settings::Settings;
use crate::wasm::{
    Code, Effects, Entry, Execution, Hook, Input, Memory, Mode, Outcome, Surroundings,
};

/// Running totals of what a canister has done and paid since this process started.
#[derive(Clone, Copy, Default, Debug)]
pub struct Meter {
    /// Replicated message executions.
    pub executions: u64,
    /// Instructions charged, page charges included.
    pub instructions: u64,
    /// The part of `instructions` that is page charges.
    pub page_instructions: u64,
    /// The most instructions that one entry point was charged.
    pub longest_execution: u64,
    /// Cycles paid for ingress, for each execution's base fee and for sending calls and receiving
    /// their responses. Rent and the price of instructions are not included.
    pub message_fees: u128,
    /// Cycles paid for outcalls and key derivations, after refunds.
    pub service_fees: u128,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Status {
    Running,
    Stopping(Vec<Stop>),
    Stopped,
}

/// A `stop_canister` call that is waiting for its answer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stop {
    pub origin: Origin,
    pub refund: u128,
    pub timeout: u64,
}

/// The fields that serde skips are large, and the store keeps them piece by piece.
#[derive(Clone, Serialize, Deserialize)]
pub struct Canister {
    pub id: Principal,
    pub settings: Arc<Settings>,
    pub balance: u128,
    pub memory: Memory,
    #[serde(skip)]
    pub code: Option<Arc<Code>>,
    #[serde(skip)]
    pub chunks: BTreeMap<Hash, Arc<[u8]>>,
    #[serde(skip)]
    pub snapshots: BTreeMap<SnapshotId, Snapshot>,
    #[serde(skip)]
    pub meter: Meter,
    #[serde(skip)]
    pub(super) prices: Prices,
    pub(super) version: u64,
    pub(super) status: Status,
    pub(super) contexts: BTreeMap<u64, CallContext>,
    pub(super) callbacks: BTreeMap<u64, Callback>,
    pub(super) logs: Logs,
    pub(super) changes: Changes,
    /// The low-memory hook has run, and memory has been low ever since.
    pub(super) warned_of_low_memory: bool,
}

impl Canister {
    pub(super) fn new(id: Principal, settings: Settings, prices: Prices, balance: u128) -> Self {
        Self {
            id,
            settings: Arc::new(settings),
            balance,
            memory: Memory::default(),
            code: None,
            chunks: BTreeMap::new(),
            snapshots: BTreeMap::new(),
            meter: Meter::default(),
            prices,
            version: 0,
            status: Status::Running,
            contexts: BTreeMap::new(),
            callbacks: BTreeMap::new(),
            logs: Logs::default(),
            changes: Changes::default(),
            warned_of_low_memory: false,
        }
    }

    // Storage and cycles

    /// The billed sizes of the module, metadata, globals, chunks, changes and log.
    pub(super) fn overheads(&self) -> [usize; 6] {
        let code = self.code.as_deref();
        [
            code.map_or(0, |code| code.source.len()),
            code.map_or(0, Code::metadata_bytes),
            self.memory.globals.len() * size_of::<u64>(),
            self.chunks.len() * limits::MIB,
            self.changes.bytes(),
            self.settings.log_memory_limit,
        ]
    }

    fn overhead_bytes(&self) -> u64 {
        self.overheads().iter().sum::<usize>() as u64 + self.snapshot_bytes()
    }

    pub(super) fn used_bytes(&self) -> u64 {
        self.overhead_bytes() + self.memory.heap.bytes() + self.memory.stable.bytes()
    }

    pub(super) fn rent(&self, seconds: u64) -> u128 {
        self.settings.rent(self.prices, self.used_bytes(), seconds)
    }

    pub(super) fn freezing_reserve(&self, growth: u64) -> u128 {
        self.settings.freezing_reserve(self.prices, self.used_bytes() + growth)
    }

    /// Fails unless the canister can spend `amount` without freezing.
    pub(super) fn afford(&self, amount: u128) -> Result<(), Reject> {
        let needed = self.freezing_reserve(0).saturating_add(amount);
        let (id, balance) = (self.id, self.balance);
        require!(
            needed <= balance,
            CanisterOutOfCycles,
            "canister {id} is out of cycles: it has {balance} and needs {needed}"
        );
        Ok(())
    }

    pub(super) fn withdraw(&mut self, amount: u128) -> Result<(), Reject> {
        self.afford(amount)?;
        self.balance -= amount;
        Ok(())
    }

    /// Pays for work that the system does on the canister's behalf.
    pub(super) fn pay_for(&mut self, instructions: u64) -> Result<(), Reject> {
        self.withdraw(self.prices.execution(instructions))?;
        self.meter.instructions += instructions;
        self.meter.message_fees += self.prices.execution(0);
        Ok(())
    }

    pub fn deposit(&mut self, amount: u128) {
        self.balance = self.balance.saturating_add(amount);
    }

    /// Ends an execution that prepaid `limit` instructions, refunding those that it did not use.
    pub(super) fn settle(&mut self, limit: u64, used: u64) {
        self.deposit(self.prices.execution(limit) - self.prices.execution(used));
        self.meter.executions += 1;
        self.meter.message_fees += self.prices.execution(0);
    }

    // Running

    /// The code that would take a new call.
    pub(super) fn open_for_calls(&self) -> Result<&Code, Reject> {
        let id = self.id;
        match (&self.status, &self.code) {
            (Status::Stopping(_), _) => Err(reject!(CanisterStopping, "canister {id} is stopping")),
            (Status::Stopped, _) => Err(reject!(CanisterStopped, "canister {id} is stopped")),
            (_, None) => Err(reject!(CanisterWasmModuleNotFound, "canister {id} has no code")),
            (_, Some(code)) => Ok(code),
        }
    }

    pub(super) fn exports(&self, hook: Hook) -> bool {
        self.code.as_ref().is_some_and(|code| code.exports(hook))
    }

    pub(super) fn is_low_on_heap(&self) -> bool {
        self.settings.is_low_on_heap(self.memory.heap.bytes())
    }

    /// The system tasks that the canister can pay for, each with the time from which it is due.
    pub(super) fn tasks(&self) -> impl Iterator<Item = (Hook, u64)> {
        let able = self.open_for_calls().is_ok()
            && self.afford(self.prices.execution(limits::UPDATE_INSTRUCTIONS)).is_ok();
        let warning = self.is_low_on_heap() && !self.warned_of_low_memory;
        let timer = self.memory.timer;
        [
            (Hook::LowMemory, 0, warning),
            (Hook::Heartbeat, 0, true),
            (Hook::Timer, timer, timer != 0),
        ]
        .into_iter()
        .filter(move |(hook, _, armed)| able && *armed && self.exports(*hook))
        .map(|(hook, due, _)| (hook, due))
    }

    /// Runs an entry point of the installed code, and changes nothing.
    pub(super) fn run(
        &self,
        world: &World,
        entry: Entry,
        mode: Mode,
        limit: u64,
        input: Input,
    ) -> Outcome {
        let mut open_calls = BTreeMap::new();
        if mode.is_replicated() {
            for callback in self.callbacks.values() {
                *open_calls.entry(callback.callee).or_default() += 1;
            }
        }
        let surroundings = Surroundings {
            canister: self.id,
            keys: world.keys.clone(),
            settings: self.settings.clone(),
            prices: self.prices,
            time: world.time,
            version: self.version,
            status: match self.status {
                Status::Running => 1,
                Status::Stopping(_) => 2,
                Status::Stopped => 3,
            },
            balance: self.balance,
            overhead_bytes: self.overhead_bytes(),
            open_calls,
        };
        let code = self.code.as_ref().expect("uninstalling closes every way into a canister");
        let execution = Execution { entry, mode, instruction_limit: limit, surroundings, input };
        code.run(self.memory.clone(), execution)
    }

    /// Keeps what outlasts even a trap, the log and the counts, and passes on the rest.
    pub(super) fn account(&mut self, time: u64, outcome: Outcome) -> Result<Effects, Reject> {
        self.logs.append(outcome.logs, time, self.settings.log_memory_limit);
        self.meter.instructions += outcome.instructions;
        self.meter.page_instructions += outcome.page_instructions;
        self.meter.longest_execution = self.meter.longest_execution.max(outcome.instructions);
        outcome.effects
    }
}
