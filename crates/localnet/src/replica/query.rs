//! Query calls, and the call trees of composite queries. Nothing here outlasts the call.

use std::collections::VecDeque;

use super::{Canister, MANAGEMENT, Replica, UserCall, World, builtin};
use crate::limits::QUERY_INSTRUCTIONS;
use crate::reject::{Reject, Response, reject, require};
use crate::wasm::{Call, Entry, Input, LazyCertificate, MethodKind, Mode};

const MAX_DEPTH: usize = 6;
const INSTRUCTIONS_PER_CALL: u64 = 50_000_000;

impl Replica {
    pub fn query(&mut self, call: UserCall) -> Response {
        if call.canister == MANAGEMENT {
            return self.query_management(&call);
        }
        if builtin::exists(call.canister) {
            return self.read_builtin(call.canister, &call.method, &call.arg);
        }
        let certificate = self.data_certificate(call.canister);
        let mut tree = CallTree { replica: self, world: self.world(), budget: QUERY_INSTRUCTIONS };
        tree.call(call, Some(certificate), 0)?
    }
}

struct CallTree<'a> {
    replica: &'a Replica,
    world: World,
    budget: u64,
}

/// One call in the tree, on its own scratch copy of the canister.
struct Frame {
    canister: Canister,
    calls: VecDeque<Call>,
    response: Option<Response>,
    instructions: u64,
}

impl CallTree<'_> {
    /// The outer error ends the whole tree; the inner one goes to the caller's reject callback.
    fn call(
        &mut self,
        call: UserCall,
        certificate: Option<LazyCertificate>,
        depth: usize,
    ) -> Result<Response, Reject> {
        require!(depth <= MAX_DEPTH, QueryCallGraphTooDeep, "queries may nest {MAX_DEPTH} deep");
        let (mut frame, kind, mode) = match self.open(&call) {
            Ok(opened) => opened,
            Err(reject) => return Ok(Err(reject)),
        };
        let input = Input { certificate, ..Input::new(call.sender, call.arg) };
        let mut result = self.step(&mut frame, Entry::Method(kind, &call.method), mode, input);

        while frame.response.is_none()
            && let Some(Call { callee, method, arg, closures, .. }) = frame.calls.pop_front()
        {
            self.budget = self.budget.saturating_sub(INSTRUCTIONS_PER_CALL);
            self.check_budget()?;
            let nested = UserCall { sender: call.canister, canister: callee, method, arg };
            let response = self.call(nested, None, depth + 1)?;
            self.check_budget()?;

            let entry = closures.handling(&response);
            let mode = if response.is_ok() { Mode::CompositeReply } else { Mode::CompositeReject };
            result = self.step(&mut frame, entry, mode, Input::of_response(call.sender, response));
            if let (Err(_), Some(cleanup)) = (&result, closures.cleanup) {
                let input = Input::new(call.sender, Vec::new());
                let _ =
                    self.step(&mut frame, Entry::Closure(cleanup), Mode::CompositeCleanup, input);
            }
        }
        let silence = || reject!(CanisterDidNotReply, "canister {} did not reply", call.canister);
        Ok(frame.response.unwrap_or_else(|| Err(result.err().unwrap_or_else(silence))))
    }

    fn open(&self, call: &UserCall) -> Result<(Frame, MethodKind, Mode), Reject> {
        let canister = self.replica.canister(call.canister)?;
        canister.afford(0)?;
        let kind = canister.open_for_calls()?.method(&call.method)?;
        let mode = match kind {
            MethodKind::Query => Mode::Query,
            MethodKind::CompositeQuery => Mode::Composite,
            MethodKind::Update => {
                return Err(reject!(CanisterMethodNotFound, "`{}` is not a query", call.method));
            }
        };
        let canister = canister.clone();
        Ok((
            Frame { canister, calls: VecDeque::new(), response: None, instructions: 0 },
            kind,
            mode,
        ))
    }

    fn step(
        &mut self,
        frame: &mut Frame,
        entry: Entry,
        mode: Mode,
        input: Input,
    ) -> Result<(), Reject> {
        let input = Input { earlier_instructions: frame.instructions, ..input };
        let outcome = frame.canister.run(&self.world, entry, mode, self.budget, input);
        self.budget -= outcome.instructions;
        frame.instructions += outcome.instructions;
        let effects = outcome.effects?;
        frame.canister.memory = effects.memory;
        frame.calls.extend(effects.calls);
        frame.response = effects.response;
        Ok(())
    }

    fn check_budget(&self) -> Result<(), Reject> {
        require!(
            self.budget > 0,
            QueryCallGraphTotalInstructionLimitExceeded,
            "a composite query may use {QUERY_INSTRUCTIONS} instructions in all"
        );
        Ok(())
    }
}
