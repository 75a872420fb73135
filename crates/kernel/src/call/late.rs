//! The results of calls that outlasted their HTTP requests, until their callers fetch them.

use std::{
    cell::RefCell,
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use neutron_gate::budget as tariff;
use neutron_protocol::{
    AppId, Code,
    call::CallResult,
    heap::lasting,
    late::{ENDLESS, Patience, still_running},
    time::{MINUTE, Millis},
};

use super::Calls;
use crate::{Result, access::Identity};

const KEPT_FOR: Millis = 10 * MINUTE;
const MOST_KEPT: usize = 64;
/// A reply this near to the proxy's deadline may not reach it in time.
const NEAR: Millis = 3_000;
/// Each is two rounds. A quick replica would otherwise spin until the deadline.
const MOST_WAITS: usize = 10;

/// The caller, and the handle.
type Key = (String, u64);

#[derive(Default)]
pub struct Late {
    running: RefCell<BTreeSet<Key>>,
    kept: RefCell<BTreeMap<Key, (Millis, Result<CallResult>)>>,
}

/// Dropping it ends the call, and a trapped callback drops too.
struct Running<'a>(&'a Late, Key);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.running.borrow_mut().remove(&self.1);
    }
}

impl Calls {
    pub(super) async fn keep_if_late(
        &self,
        caller: &Identity,
        Patience { handle, until_ms }: Patience,
        call: impl Future<Output = Result<CallResult>>,
    ) -> Result<CallResult> {
        let running = Running(&self.late, (caller.caller.key(), handle));
        self.late.running.borrow_mut().insert(running.1.clone());
        let result = call.await;
        let now = self.base.now();
        if now + 2 * NEAR >= until_ms {
            let mut kept = self.late.kept.borrow_mut();
            kept.retain(|_, (since, _)| now < *since + KEPT_FOR);
            if kept.len() == MOST_KEPT {
                // The oldest of whoever has most, so that no caller pushes out another's few.
                let held_by = |caller: &str| kept.keys().filter(|it| it.0 == caller).count();
                let oldest =
                    kept.iter().max_by_key(|(key, (since, _))| (held_by(&key.0), Reverse(since)));
                let oldest = oldest.map(|it| it.0.clone());
                oldest.map(|key| kept.remove(&key));
            }
            lasting(|| kept.insert(running.1.clone(), (now, result.clone())));
        }
        result
    }

    /// Waits for the result for as long as the proxy will.
    pub(super) async fn fetch_late(
        &self,
        caller: &Identity,
        handle: u64,
        until_ms: Millis,
    ) -> Result<CallResult> {
        self.access.take_fee(caller, tariff::request_fee(0))?;
        let key = (caller.caller.key(), handle);
        let is_running = || handle == ENDLESS || self.late.running.borrow().contains(&key);
        for _ in 0..MOST_WAITS {
            if !is_running() || self.base.now() + NEAR >= until_ms {
                break;
            }
            let Ok(_slot) = self.take_slot(caller, &AppId::kernel()) else { break };
            self.access.charge(caller, tariff::DISPATCH_FEE);
            self.base.management().pass_two_rounds().await;
        }
        self.access.recheck(caller)?;
        match self.late.kept.borrow().get(&key) {
            Some((since, result)) if self.base.now() < since + KEPT_FOR => {
                let bytes = result.as_ref().map_or(0, |result| result.json.len());
                self.access.charge(caller, tariff::reply_fee(bytes));
                result.clone()
            }
            _ if is_running() => Err(still_running(handle)),
            _ => Err(Code::OutcomeUnknown.because(
                "no result is kept under this handle, so the call may or may not have run: repeat \
                 it with the same idempotency key, or read to find out",
            )),
        }
    }
}
