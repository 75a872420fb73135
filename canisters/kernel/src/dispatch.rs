//! One bounded call to an app, and the slot that it holds meanwhile. Nothing an app says is trusted.

use std::cell::RefCell;

use candid::{CandidType, DecoderConfig, Principal, utils::ArgumentDecoder};
use ic_cdk::call::{Call, CallErrorExt, CallFailed, RejectCode, Response};
use neutron_gate::traffic::Traffic;
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    dispatch::{Answer, Dispatch, Invocation},
    facts,
    identity::CallerKind,
    names::{TOOLS_QUERY, TOOLS_UPDATE},
    text::one_line,
};

use crate::{
    apps::{self, release::ReleaseId},
    brokers, budget, cycles, funding,
    identity::Identity,
};

/// Twice this, for a call that is gated again, is within the 60 s that MCP clients wait.
const CALL_SECONDS: u32 = 25;
const DISCOVERY_SECONDS: u32 = 10;
/// The platform's limits on instructions.
const IN_A_QUERY: u64 = 5_000_000_000;
const IN_AN_UPDATE: u64 = 40_000_000_000;
/// What taking a message costs an app. The tariff's fee for the hop includes it.
const MESSAGE_FEE: u64 = 5_000_000;

thread_local! {
    static TRAFFIC: RefCell<Traffic> = RefCell::default();
}

pub fn calls_in_flight() -> u32 {
    TRAFFIC.with_borrow(Traffic::in_flight) + brokers::in_flight()
}

/// The right to have one call in flight. Runs count as calls to the app `kernel`.
pub struct Seat {
    caller_key: String,
    app: AppId,
}

impl Seat {
    pub fn take(identity: &Identity, app: &AppId) -> Result<Self, Refusal> {
        if identity.caller.kind == CallerKind::Token {
            cycles::afford_work()?;
        }
        let (caller_key, free) = (identity.caller.key(), cycles::free_slots(identity.is_owner()));
        TRAFFIC.with_borrow_mut(|traffic| traffic.enter(&caller_key, app, free))?;
        Ok(Self { caller_key, app: app.clone() })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        TRAFFIC.with_borrow_mut(|traffic| traffic.leave(&self.caller_key, &self.app));
    }
}

/// A seat for a call to an app that can take one.
pub struct Slot {
    pub endpoint: Endpoint,
    _seat: Seat,
}

impl Slot {
    pub fn take(identity: &Identity, app: &AppId) -> Result<Self, Refusal> {
        let app = apps::get(app)?;
        let endpoint = app.endpoint()?;
        app.check_cap()?;
        Ok(Self { endpoint, _seat: Seat::take(identity, &app.id)? })
    }
}

pub struct Endpoint {
    pub app: AppId,
    pub canister: Principal,
    /// Absent while the code that answers is still on trial.
    pub release: Option<ReleaseId>,
}

impl Endpoint {
    /// Whether the app has been neither upgraded nor removed since this was taken.
    pub fn is_current(&self) -> bool {
        let now = apps::get(&self.app).and_then(|app| app.endpoint());
        now.is_ok_and(|now| now.release == self.release)
    }

    /// The app's descriptors, unless they have the digest `known`.
    pub async fn describe(
        &self,
        caller: &Identity,
        known: Digest,
    ) -> Result<Option<String>, Refusal> {
        let answer = self.discover(known).await?;
        self.bill(caller, answer.instructions.unwrap_or_default().min(IN_A_QUERY));
        Ok(answer.descriptors)
    }

    async fn discover(&self, digest: Digest) -> Result<Answer, Refusal> {
        self.send(TOOLS_QUERY, Dispatch { digest, calls: Vec::new() }, DISCOVERY_SECONDS).await
    }

    /// The app's descriptors as they are now.
    pub async fn descriptors(&self) -> Result<String, Refusal> {
        self.discover(Digest::default()).await?.descriptors.ok_or_else(|| {
            Code::BadResult.because(format!("{} did not describe its tools", self.app))
        })
    }

    /// Charges `caller` for the app's work.
    pub async fn invoke(
        &self,
        caller: &Identity,
        digest: Digest,
        calls: Vec<Invocation>,
        only_reads: bool,
    ) -> Result<Answer, Refusal> {
        let (export, most) =
            if only_reads { (TOOLS_QUERY, IN_A_QUERY) } else { (TOOLS_UPDATE, IN_AN_UPDATE) };
        let answer = self.send(export, Dispatch { digest, calls }, CALL_SECONDS).await;
        let used = match &answer {
            Ok(answer) => answer.instructions.unwrap_or_default().min(most),
            // The platform says nothing of a failed call's cost, and marks this cause only in words.
            Err(Refusal { code: Code::AppFailed, message }) if message.contains("instruction") => {
                most
            }
            Err(_) => 0,
        };
        self.bill(caller, used);
        answer
    }

    /// What a caller has paid for is left out of the app's cap, so that no token can use that up.
    fn bill(&self, caller: &Identity, instructions: u64) {
        let is_paid = caller.daily_budget.is_some() && caller.stands();
        if is_paid {
            budget::charge(caller, instructions);
        }
        if ic_cdk::api::in_replicated_execution() {
            funding::count_work(&self.app, instructions + MESSAGE_FEE, is_paid);
        }
    }

    pub async fn call_function(&self, name: &str, arguments: &[u8]) -> Result<Vec<u8>, Refusal> {
        self.call(name, arguments, CALL_SECONDS).await
    }

    /// Calls an internal function on the kernel's own behalf.
    pub async fn wake(
        &self,
        name: &str,
        with: impl CandidType,
        wait: u32,
    ) -> Result<Vec<u8>, Refusal> {
        self.call(name, &candid::encode_one(with).expect("a Candid value encodes"), wait).await
    }

    async fn call(&self, function: &str, arguments: &[u8], wait: u32) -> Result<Vec<u8>, Refusal> {
        let method = self.app.physical_name(function);
        let call = Call::bounded_wait(self.canister, &method).change_timeout(wait);
        let reply = call.with_raw_args(arguments).await;
        // A query costs the app nothing, and may not set a timer.
        if ic_cdk::api::in_replicated_execution() {
            funding::count_call(&self.app, reply.is_err());
        }
        reply.map(Response::into_bytes).map_err(|failure| self.explain(&failure))
    }

    /// One step of carrying the app's facts. An app that has none gives no page.
    pub async fn carry(&self, step: facts::Step) -> Result<Option<facts::Page>, Refusal> {
        let only_reads = matches!(step, facts::Step::Read { .. });
        let export = if only_reads { TOOLS_QUERY } else { TOOLS_UPDATE };
        let nothing = Dispatch { digest: Digest::default(), calls: Vec::new() };
        let arguments = candid::encode_args((nothing, Some(step))).expect("a step always encodes");
        let reply = self.call(export, &arguments, CALL_SECONDS).await?;
        self.decode::<(Answer, facts::Answer)>(&reply)?.1.transpose()
    }

    async fn send(&self, export: &str, dispatch: Dispatch, wait: u32) -> Result<Answer, Refusal> {
        let dispatch = candid::encode_one(dispatch).expect("a dispatch always encodes");
        self.decode(&self.call(export, &dispatch, wait).await?).map(|(answer,)| answer)
    }

    fn decode<T: for<'a> ArgumentDecoder<'a>>(&self, reply: &[u8]) -> Result<T, Refusal> {
        let mut quota = DecoderConfig::new();
        quota
            .set_decoding_quota(4_000_000)
            .set_skipping_quota(10_000)
            .set_full_error_message(false);
        candid::utils::decode_args_with_config(reply, &quota).map_err(|_| {
            Code::BadResult
                .because(format!("{} gave an unreadable answer: tell its author", self.app))
        })
    }

    fn explain(&self, failure: &CallFailed) -> Refusal {
        let app = &self.app;
        match failure {
            CallFailed::CallRejected(reject) if !reject.is_clean_reject() => {
                if reject.reject_code() == Ok(RejectCode::SysUnknown) {
                    return Code::OutcomeUnknown.because(format!(
                        "{app} did not answer in time, so the call may or may not have run: \
                         repeat it with the same idempotency key, or read to find out"
                    ));
                }
                let detail = one_line(reject.reject_message(), 400);
                Code::AppFailed.because(format!("{app} failed, so tell an owner: {detail}"))
            }
            _ => Code::Busy.because(format!(
                "{app} is overloaded or out of cycles, and nothing was done: retry in a moment, \
                 and if that lasts ask an owner to run `neutron status`"
            )),
        }
    }
}
