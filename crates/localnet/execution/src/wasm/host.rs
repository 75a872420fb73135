//! The system's side of one execution: its instruction budget, its cycles and its pending effects.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use wasmtime::ResourceLimiter;

use super::heap::Pager;
use super::pages::{self, PAGE_BYTES};
use super::{Call, Effects, Execution, Input, Memory, Mode, Outcome, Surroundings};
use crate::limits;
use crate::reject::{Reject, Response, reject, require};

/// Charged when an execution first reads a 64 KiB page, and again when it first writes it.
const PAGE_INSTRUCTIONS: u64 = 80_000;
const MAX_LOG_LINE_BYTES: usize = 32 * limits::KIB;
const MAX_LOG_LINES: usize = 1_024;
const SYS_TRANSIENT: u32 = 2;

pub struct Host {
    pub mode: Mode,
    pub surroundings: Surroundings,
    pub input: Input,
    pub effects: Effects,
    pub pager: Option<Arc<Pager>>,
    /// Instructions left. wasmtime owns the count while Wasm runs, and system calls borrow it.
    pub fuel: u64,
    instruction_limit: u64,
    reply: Vec<u8>,
    call: Option<Call>,
    logs: VecDeque<Vec<u8>>,
    /// Each stable page touched: 1 if it was read, 2 if it was written.
    stable_access: BTreeMap<u64, u64>,
    stable_faults: u64,
    charged_faults: u64,
}

pub fn out_of_instructions() -> Reject {
    reject!(CanisterInstructionLimitExceeded, "the canister exceeded its instruction limit")
}

impl Host {
    pub fn new(memory: Memory, execution: Execution) -> Self {
        let Execution { mode, instruction_limit, surroundings, input, .. } = execution;
        Self {
            effects: Effects { memory, balance: surroundings.balance, ..Effects::default() },
            mode,
            surroundings,
            input,
            pager: None,
            fuel: instruction_limit,
            instruction_limit,
            reply: Vec::new(),
            call: None,
            logs: VecDeque::new(),
            stable_access: BTreeMap::new(),
            stable_faults: 0,
            charged_faults: 0,
        }
    }

    pub fn finish(mut self, result: Result<(), Reject>) -> Outcome {
        self.abandon_call();
        if let Some(pager) = self.pager.take() {
            let pager = Arc::into_inner(pager).expect("its store is gone");
            self.effects.memory.heap = pager.finish(self.surroundings.canister);
        }
        if let Err(trap) = &result {
            self.log(format!("[TRAP]: {}", trap.message).as_bytes());
        }
        let instructions = self.instructions();
        Outcome {
            instructions,
            page_instructions: instructions.min(self.charged_faults * PAGE_INSTRUCTIONS),
            logs: self.logs.into(),
            effects: result.map(|()| self.effects),
        }
    }

    pub fn instructions(&self) -> u64 {
        self.instruction_limit - self.fuel
    }

    pub fn charge(&mut self, instructions: u64) -> Result<(), Reject> {
        self.fuel = self.fuel.saturating_sub(instructions);
        if self.fuel == 0 { Err(out_of_instructions()) } else { Ok(()) }
    }

    /// A fault handler cannot reach the fuel, so each system call and the end settle up.
    pub fn charge_for_pages(&mut self) -> Result<(), Reject> {
        let faults = self.stable_faults + self.pager.as_ref().map_or(0, |pager| pager.faults());
        let unpaid = faults - std::mem::replace(&mut self.charged_faults, faults);
        self.charge(unpaid * PAGE_INSTRUCTIONS)
    }

    pub fn log(&mut self, line: &[u8]) {
        if self.logs.len() == MAX_LOG_LINES {
            self.logs.pop_front();
        }
        self.logs.push_back(line[..line.len().min(MAX_LOG_LINE_BYTES)].to_vec());
    }

    // Responding

    pub fn append_reply(&mut self, bytes: &[u8]) -> Result<(), Reject> {
        self.check_response(self.reply.len() + bytes.len())?;
        self.reply.extend_from_slice(bytes);
        Ok(())
    }

    pub fn reply(&mut self) -> Result<(), Reject> {
        let reply = std::mem::take(&mut self.reply);
        self.respond(reply.len(), Ok(reply.into()))
    }

    pub fn reject(&mut self, message: &str) -> Result<(), Reject> {
        self.respond(message.len(), Err(reject!(CanisterRejectedMessage, "{message}")))
    }

    fn respond(&mut self, bytes: usize, response: Response) -> Result<(), Reject> {
        self.check_response(bytes)?;
        self.effects.response = Some(response);
        self.input.may_respond = false;
        self.input.cycles_available = 0;
        Ok(())
    }

    fn check_response(&self, bytes: usize) -> Result<(), Reject> {
        let max = self.mode.max_response_bytes();
        require!(self.input.may_respond, CanisterContractViolation, "no response is owed");
        require!(bytes <= max, CanisterContractViolation, "a response may hold {max} bytes");
        Ok(())
    }

    // Cycles

    fn freezing_reserve(&self) -> u128 {
        let Memory { heap, stable, .. } = &self.effects.memory;
        let bytes = self.surroundings.overhead_bytes + heap.bytes() + stable.bytes();
        self.surroundings.settings.freezing_reserve(self.surroundings.prices, bytes)
    }

    pub fn liquid_balance(&self) -> u128 {
        self.effects.balance.saturating_sub(self.freezing_reserve())
    }

    pub fn accept_cycles(&mut self, max: u128) -> u128 {
        let amount = max.min(self.input.cycles_available);
        self.input.cycles_available -= amount;
        self.effects.cycles_accepted += amount;
        self.effects.balance = self.effects.balance.saturating_add(amount);
        amount
    }

    pub fn burn_cycles(&mut self, max: u128) -> u128 {
        let amount = max.min(self.liquid_balance());
        self.effects.balance -= amount;
        amount
    }

    // Calling

    pub fn begin_call(&mut self, call: Call) {
        self.abandon_call();
        self.call = Some(call);
    }

    pub fn pending_call(&mut self) -> Result<&mut Call, Reject> {
        self.call
            .as_mut()
            .ok_or_else(|| reject!(CanisterContractViolation, "no call is being built"))
    }

    pub fn attach_cycles(&mut self, amount: u128) -> Result<(), Reject> {
        let liquid = self.liquid_balance();
        require!(amount <= liquid, CanisterContractViolation, "only {liquid} cycles can be spent");
        let call = self.pending_call()?;
        call.cycles = call.cycles.saturating_add(amount);
        self.effects.balance -= amount;
        Ok(())
    }

    pub fn perform_call(&mut self) -> Result<u32, Reject> {
        let call = self.pending_call()?;
        let (callee, bytes) = (call.callee, call.bytes() as u128);
        let price =
            if self.mode.is_replicated() { self.surroundings.prices.call(bytes) } else { 0 };
        let liquid = self.liquid_balance();
        let open = self.surroundings.open_calls.entry(callee).or_default();
        if *open >= limits::OPEN_CALLS || price > liquid {
            self.abandon_call();
            return Ok(SYS_TRANSIENT);
        }
        *open += 1;
        self.effects.balance -= price;
        self.effects.calls.extend(self.call.take());
        Ok(0)
    }

    fn abandon_call(&mut self) {
        let attached = self.call.take().map_or(0, |call| call.cycles);
        self.effects.balance = self.effects.balance.saturating_add(attached);
    }

    // Memory

    /// Returns the old size in pages, or `None` if the new one would exceed `max_bytes`.
    pub fn grow_stable(&mut self, pages: u64, max_bytes: u64) -> Result<Option<u64>, Reject> {
        let old = self.effects.memory.stable.count;
        if old.saturating_add(pages) > max_bytes / PAGE_BYTES as u64 {
            return Ok(None);
        }
        self.effects.memory.stable.count += pages;
        self.check_growth_is_affordable()?;
        Ok(Some(old))
    }

    pub fn touch_stable(&mut self, offset: u64, size: usize, write: bool) -> Result<(), Reject> {
        let in_bounds = self.effects.memory.stable.contains(offset, size as u64);
        require!(in_bounds, CanisterTrapped, "the canister trapped: stable memory out of bounds");
        for index in pages::indices(offset, size) {
            let access = self.stable_access.entry(index).or_default();
            let faults = (1 + u64::from(write)).saturating_sub(*access);
            *access += faults;
            self.stable_faults += faults;
        }
        let max = self.mode.max_stable_access_bytes();
        require!(
            (self.stable_access.len() * PAGE_BYTES) as u64 <= max,
            CanisterMemoryAccessLimitExceeded,
            "this message may touch {max} bytes of stable memory"
        );
        Ok(())
    }

    /// Callbacks are exempt, so that a canister can always finish what it began.
    fn check_growth_is_affordable(&self) -> Result<(), Reject> {
        use Mode::{Init, PreUpgrade, Start, Task, Update};
        require!(
            !matches!(self.mode, Start | Init | PreUpgrade | Update | Task)
                || self.freezing_reserve() <= self.effects.balance,
            InsufficientCyclesInMemoryGrow,
            "growing its memory would freeze the canister"
        );
        Ok(())
    }

    pub fn check_heap_limit(&self) -> Result<(), Reject> {
        let limit = self.surroundings.settings.heap_limit();
        require!(
            !matches!(self.mode, Mode::Start | Mode::Init | Mode::Update)
                || self.effects.memory.heap.bytes() <= limit,
            CanisterWasmMemoryLimitExceeded,
            "the heap exceeds the canister's wasm_memory_limit of {limit} bytes"
        );
        Ok(())
    }
}

impl ResourceLimiter for Host {
    fn memory_growing(
        &mut self,
        _: usize,
        bytes: usize,
        max: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if bytes > max.unwrap_or(usize::MAX).min(4 * limits::GIB as usize) {
            return Ok(false);
        }
        let pages = (bytes / PAGE_BYTES) as u64;
        self.effects.memory.heap.count = pages;
        self.check_heap_limit()?;
        self.check_growth_is_affordable()?;
        if let Some(pager) = &self.pager {
            pager.grow_to(pages);
        }
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(false)
    }
}
