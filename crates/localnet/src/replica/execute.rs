//! Replicated execution: requests, responses and system tasks, each in its call context.

use candid::Principal;

use super::ingress::size;
use super::message::{CallContext, Callback, Message, Origin, Request};
use super::{Canister, MANAGEMENT, Replica};
use crate::limits::{
    CLEANUP_INSTRUCTIONS, QUERY_INSTRUCTIONS, RESPONSE_BYTES, UPDATE_INSTRUCTIONS,
};
use crate::reject::{Reject, Response, reject, require};
use crate::wasm::{Call, Entry, Hook, Input, MethodKind, Mode};

/// What entering the engine takes of a round, in instructions.
const EXECUTION_OVERHEAD: u64 = 2_000_000;

/// One message's execution within a call context.
struct Turn {
    canister: Principal,
    context: u64,
    /// The instructions that were paid for in advance.
    limit: u64,
    used: u64,
}

impl Replica {
    pub(super) fn call_canister(&mut self, request: Request) {
        let context = self.serial();
        let opened = self.canister_mut(request.callee).and_then(|it| open(it, context, &request));
        let (kind, mode, limit) = match opened {
            Ok(opened) => opened,
            Err(reject) => return self.respond(request.origin, Err(reject), request.cycles),
        };
        let mut turn = Turn { canister: request.callee, context, limit, used: 0 };
        let input = Input::new(request.origin.sender(), request.arg);
        let result = self.step(&mut turn, Entry::Method(kind, &request.method), mode, input);
        self.finish(turn, result);
    }

    pub(super) fn run_callback(
        &mut self,
        id: Principal,
        callback: u64,
        response: Response,
        refund: u128,
    ) {
        let Ok(canister) = self.canister_mut(id) else { return };
        let Some(Callback { context, closures, .. }) = canister.callbacks.remove(&callback) else {
            return;
        };
        let transmission = canister.prices.response(size(&response).min(RESPONSE_BYTES));
        canister.meter.message_fees += transmission;
        canister.deposit(refund);
        canister.deposit(canister.prices.response(RESPONSE_BYTES) - transmission);
        let Some(open) = canister.contexts.get_mut(&context) else {
            // The canister was uninstalled while it waited, so nothing runs.
            return canister.deposit(canister.prices.execution(UPDATE_INSTRUCTIONS));
        };
        open.open_calls -= 1;

        let mut turn = Turn { canister: id, context, limit: UPDATE_INSTRUCTIONS, used: 0 };
        let (caller, reject) = (open.caller, response.as_ref().err().cloned());
        let entry = closures.handling(&response);
        let mode = if response.is_ok() { Mode::Reply } else { Mode::Reject };
        let input = Input { cycles_refunded: refund, ..Input::of_response(caller, response) };
        let kept_back = if closures.cleanup.is_some() { CLEANUP_INSTRUCTIONS } else { 0 };
        turn.limit -= kept_back;
        let mut result = self.step(&mut turn, entry, mode, input);
        turn.limit += kept_back;
        if let (Err(first), Some(cleanup)) = (&mut result, closures.cleanup) {
            let input = Input { reject, ..Input::new(caller, Vec::new()) };
            if let Err(second) = self.step(&mut turn, Entry::Closure(cleanup), Mode::Cleanup, input)
            {
                first.message += &format!("\n\ncall_on_cleanup also failed:\n\n{}", second.message);
            }
        }
        self.finish(turn, result);
    }

    pub(super) fn run_task(&mut self, id: Principal, hook: Hook) {
        let context = self.serial();
        let Ok(canister) = self.canister_mut(id) else { return };
        if canister.withdraw(canister.prices.execution(UPDATE_INSTRUCTIONS)).is_err() {
            return;
        }
        match hook {
            Hook::Timer => canister.memory.timer = 0,
            Hook::LowMemory => canister.warned_of_low_memory = true,
            _ => {}
        }
        canister.contexts.insert(context, CallContext::new(None, 0));
        let mut turn = Turn { canister: id, context, limit: UPDATE_INSTRUCTIONS, used: 0 };
        let input = Input::new(MANAGEMENT, Vec::new());
        let result = self.step(&mut turn, Entry::Hook(hook), Mode::Task, input);
        self.finish(turn, result);
    }

    /// Sends the one response that `origin` will get. A later one is dropped with its cycles.
    pub(super) fn respond(&mut self, origin: Origin, response: Response, refund: u128) {
        match origin {
            Origin::User { request, .. } => self.answer_user(request, response),
            Origin::Canister { sender, callback, .. } => {
                self.answer_canister(sender, callback, response, refund);
            }
        }
    }

    pub(super) fn answer_canister(
        &mut self,
        canister: Principal,
        callback: u64,
        response: Response,
        refund: u128,
    ) {
        let waiting =
            self.canister_mut(canister).ok().and_then(|it| it.callbacks.get_mut(&callback));
        if let Some(waiting) = waiting.filter(|waiting| !waiting.answered) {
            waiting.answered = true;
            self.state.queue.push_back(Message::Response { canister, callback, response, refund });
        }
    }

    /// Runs one entry point and commits it, unless it traps.
    fn step(
        &mut self,
        turn: &mut Turn,
        entry: Entry,
        mode: Mode,
        input: Input,
    ) -> Result<(), Reject> {
        let world = self.world();
        let canister = self.canister_mut(turn.canister)?;
        let mut context = canister.contexts[&turn.context].clone();
        let input = Input {
            cycles_available: context.cycles,
            deadline: if mode == Mode::ReplicatedQuery { 0 } else { context.deadline },
            may_respond: context.owed.is_some(),
            earlier_instructions: context.instructions + turn.used,
            ..input
        };
        let outcome = canister.run(&world, entry, mode, turn.limit - turn.used, input);
        turn.used += outcome.instructions;
        let effects = canister.account(world.time, outcome)?;

        let version = canister.version;
        if mode != Mode::ReplicatedQuery {
            canister.memory = effects.memory;
            canister.version += 1;
        }
        canister.balance = effects.balance;
        context.cycles -= effects.cycles_accepted;
        context.open_calls += effects.calls.len();
        let response = effects.response.and_then(|response| {
            Some((context.owed.take()?, response, std::mem::take(&mut context.cycles)))
        });
        canister.contexts.insert(turn.context, context);

        for call in effects.calls {
            self.send(turn, version, call)?;
        }
        if let Some((origin, response, refund)) = response {
            self.respond(origin, response, refund);
        }
        Ok(())
    }

    fn send(&mut self, turn: &Turn, version: u64, call: Call) -> Result<(), Reject> {
        let callback = self.serial();
        let canister = self.canister_mut(turn.canister)?;
        canister.meter.message_fees += canister.prices.request(call.bytes() as u128);
        let Call { callee, method, arg, cycles, deadline, closures } = call;
        let waiting =
            Callback { context: turn.context, callee, closures, deadline, answered: false };
        canister.callbacks.insert(callback, waiting);
        let origin = Origin::Canister { sender: turn.canister, version, callback, deadline };
        self.state.queue.push_back(Message::Request(Request {
            origin,
            callee,
            method,
            arg,
            cycles,
        }));
        Ok(())
    }

    /// Settles the bill, and closes the call context if nothing more can happen in it.
    fn finish(&mut self, turn: Turn, result: Result<(), Reject>) {
        self.spent_in_round += turn.used + EXECUTION_OVERHEAD;
        let Ok(canister) = self.canister_mut(turn.canister) else { return };
        canister.settle(turn.limit, turn.used);
        let Some(context) = canister.contexts.get_mut(&turn.context) else { return };
        context.instructions += turn.used;
        if context.open_calls == 0
            && let Some(CallContext { owed: Some(origin), cycles, .. }) =
                canister.contexts.remove(&turn.context)
        {
            let silence =
                || reject!(CanisterDidNotReply, "canister {} did not reply", turn.canister);
            self.respond(origin, Err(result.err().unwrap_or_else(silence)), cycles);
        }
    }
}

/// Takes payment for a request and opens its call context. Returns how the method is to run.
fn open(
    canister: &mut Canister,
    context: u64,
    request: &Request,
) -> Result<(MethodKind, Mode, u64), Reject> {
    let kind = canister.open_for_calls()?.method(&request.method)?;
    let (mode, limit) = match kind {
        MethodKind::Update => (Mode::Update, UPDATE_INSTRUCTIONS),
        MethodKind::Query => (Mode::ReplicatedQuery, QUERY_INSTRUCTIONS),
        MethodKind::CompositeQuery => {
            return Err(reject!(
                CompositeQueryCalledInReplicatedMode,
                "only a query call reaches a composite query"
            ));
        }
    };
    let minimum = canister.settings.minimum_call_cycles;
    let is_exempt =
        matches!(request.origin, Origin::User { .. }) || request.origin.sender() == canister.id;
    require!(
        is_exempt || request.cycles >= minimum,
        InsufficientCyclesInCall,
        "calls must carry {minimum} cycles"
    );
    canister.withdraw(canister.prices.execution(limit))?;
    canister.contexts.insert(context, CallContext::new(Some(request.origin), request.cycles));
    Ok((kind, mode, limit))
}
