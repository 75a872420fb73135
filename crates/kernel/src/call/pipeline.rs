//! A call's whole way: who is calling, the gate, the budget, the audit log, the app, and back.
//!
//! Every door leads to [`Calls::pass`]. A door says only what the gate is asked, what is sent, and
//! what the audit log keeps.

use candid::Principal;
use neutron_gate::{Admitted, Authority, Denied, Kind, Tool, budget as tariff};
use neutron_protocol::{
    AppId, Code, Refusal,
    audit::{Ending, Step, Subject},
    call::{CallRequest, CallResult, Credential, FunctionCall, Target},
    late,
};
use serde_bytes::ByteBuf;

use super::{
    Calls,
    dispatch::{Previewed, Write},
    functions,
};
use crate::{
    Result,
    access::Identity,
    audit::{OpenRow, Place},
};

/// What the audit log keeps of a call.
pub enum Record {
    Row(Subject),
    /// A run's write or refused call, on the run's own row.
    Step(Place, Step),
    /// A query, a preview, or a run's read.
    Nothing,
}

/// What came back.
pub struct Reply<T> {
    pub result: Result<T>,
    pub ending: Ending,
    pub bytes: usize,
}

impl<T> Reply<T> {
    pub fn of(result: Result<T>, bytes: impl FnOnce(&T) -> usize) -> Self {
        Self { ending: Ending::of(&result), bytes: result.as_ref().map_or(0, bytes), result }
    }
}

impl Calls {
    /// Takes one call from its budget to its reply.
    ///
    /// `admit` gives the gate's verdict, and takes the room that the call needs. `send` is given that
    /// room, and the number of the call's row if it has one.
    pub(super) async fn pass<Room, T>(
        &self,
        caller: &Identity,
        record: Record,
        bytes: usize,
        admit: impl FnOnce() -> Result<Room>,
        send: impl AsyncFnOnce(Room, Option<u64>) -> Reply<T>,
    ) -> Result<T> {
        // Only a row stands for a request of its own. The rest are hops within one.
        let is_request = matches!(record, Record::Row(_));
        let fee = if is_request { tariff::request_fee(bytes) } else { tariff::dispatch_fee(bytes) };
        let room = match self.access.take_fee(caller, fee).and_then(|()| admit()) {
            Ok(room) => room,
            Err(refusal) => return Err(self.record_refusal(record, refusal)),
        };

        // Recorded before it leaves, so that the log shows it whatever becomes of the reply.
        let (mut row, mut step) = (None::<OpenRow>, None);
        match record {
            Record::Row(subject) => {
                self.access.charge(caller, tariff::DISPATCH_FEE);
                row = Some(self.audit.open(subject));
            }
            Record::Step(place, unanswered) => {
                self.audit.trails.add(place, unanswered);
                step = Some(place);
            }
            Record::Nothing => {}
        }
        let number = row.as_ref().map(|row| row.id).or(step.map(|(row, _)| row));
        let Reply { result, mut ending, bytes } = send(room, number).await;

        let stands = self.access.stands(caller);
        ending.code = if stands { ending.code } else { Some(Code::RevokedAfterDispatch) };
        row.into_iter().for_each(|row| row.close(ending));
        step.into_iter().for_each(|place| self.audit.trails.end(place, ending));
        if !stands {
            return Err(Code::RevokedAfterDispatch.because(
                "this caller was revoked while the call ran, so the result is withheld: an owner \
                 can see the outcome with `neutron audit`",
            ));
        }
        let work = if is_request { self.base.platform.request_instructions() } else { 0 };
        self.access.charge(caller, tariff::reply_fee(bytes) + work);
        result
    }

    fn record_refusal(&self, record: Record, refusal: Refusal) -> Refusal {
        match record {
            Record::Row(subject) => return self.audit.refuse(subject, refusal),
            Record::Step(place, step) => {
                let Ending { outcome, code } = Ending::of(&Err::<(), _>(refusal.clone()));
                self.audit.trails.add(place, Step { outcome, code, ..step });
            }
            Record::Nothing => {}
        }
        refusal
    }

    pub(super) fn gate(
        &self,
        caller: &Identity,
        request: &CallRequest,
    ) -> Result<Admitted, Denied> {
        neutron_gate::decide(&self.apps.index.read(), &caller.authority, request)
    }

    pub(super) fn gate_approved(
        &self,
        approver: &Identity,
        request: &CallRequest,
    ) -> Result<Admitted, Denied> {
        neutron_gate::decide_approved(&self.apps.index.read(), &approver.authority, request)
    }

    /// A tool, a procedure or a script.
    pub async fn call(&self, signer: Principal, request: CallRequest) -> Result<CallResult> {
        let caller = self.access.identify(signer, request.credential.clone())?;
        let patience = request.patience.filter(|_| Some(signer) == self.base.proxy());
        match (patience, late::asked_for(&request.target)) {
            (_, Some(handle)) => {
                self.fetch_late(&caller, handle, patience.map_or(0, |it| it.until_ms)).await
            }
            (Some(patience), _) => {
                self.keep_if_late(&caller, patience, self.call_as(&caller, &request)).await
            }
            (None, _) => self.call_as(&caller, &request).await,
        }
    }

    async fn call_as(&self, caller: &Identity, request: &CallRequest) -> Result<CallResult> {
        // Even a caller with no budget left is gated, because the tool says what its row may keep.
        let attempt = async |caller: &Identity| {
            self.attempt(caller, request, self.gate(caller, request), None).await
        };
        match attempt(caller).await {
            // The index has just been refreshed, and the call must pass the gate as it now stands.
            Err(refusal) if refusal.code == Code::ToolsChanged => {
                attempt(&self.access.recheck(caller)?).await
            }
            result => result,
        }
    }

    /// An approved call has `previewed`, if its tool has a preview.
    pub(super) async fn attempt(
        &self,
        caller: &Identity,
        request: &CallRequest,
        verdict: Result<Admitted, Denied>,
        previewed: Option<&Previewed>,
    ) -> Result<CallResult> {
        let mut subject = match &verdict {
            Ok(call) => subject(caller, request, Some(&call.tool), &call.arguments),
            Err(denied) => subject(caller, request, denied.tool.as_deref(), &request.arguments),
        };
        let (bytes, key) = (request.arguments.len(), request.idempotency_key.as_deref());
        match verdict.map_err(|denied| denied.refusal) {
            Ok(call) if call.tool.kind != Kind::InApp => {
                let program = self.program(&call);
                if call.tool.kind == Kind::Script {
                    subject.arguments_bytes = program.source.len() as u64;
                }
                let admit = || Ok((self.room_for_run(caller, &program)?, program));
                let send = async |(room, program), row: Option<u64>| {
                    self.run(caller, &call, program, key, room, row.expect("a run has a row")).await
                };
                self.pass(caller, Record::Row(subject), bytes, admit, send).await
            }
            verdict => {
                let write = Write { idempotency_key: key, previewed, row: None };
                self.pass_to_app(caller, Record::Row(subject), bytes, verdict, write).await
            }
        }
    }

    /// One call of an app's own tool.
    pub(super) async fn pass_to_app(
        &self,
        caller: &Identity,
        record: Record,
        bytes: usize,
        verdict: Result<Admitted>,
        write: Write<'_>,
    ) -> Result<CallResult> {
        let admit = || verdict.and_then(|call| Ok((self.reach(caller, &call.tool.app)?, call)));
        let send = async |((endpoint, _slot), call), row| {
            self.dispatch_one(caller, &endpoint, call, Write { row, ..write }).await
        };
        self.pass(caller, record, bytes, admit, send).await
    }

    /// A `func` of a manifest.
    pub async fn call_function(&self, signer: Principal, request: FunctionCall) -> Result<ByteBuf> {
        let caller = self.access.identify(signer, request.frame.clone().map(Credential::Frame))?;
        let verdict = self.gate_function(&caller, &request);
        let subject = Subject {
            app: verdict.clone().ok(),
            ..caller.subject("function.call", &request.function, &request.arguments)
        };
        let admit = || self.reach(&caller, &verdict?);
        let send = async |(endpoint, _slot), _| functions::send(&endpoint, &request).await;
        self.pass(&caller, Record::Row(subject), request.arguments.len(), admit, send).await
    }

    /// A read as a composite query. The update gives the gate's reason for a refusal, and records it.
    pub async fn query(&self, signer: Principal, request: CallRequest) -> Result<CallResult> {
        let caller = self.access.identify(signer, request.credential.clone())?;
        let is_read = |call: &Admitted| call.tool.kind == Kind::InApp && call.tool.is_query();
        let call = self.gate(&caller, &request).ok().filter(is_read).ok_or_else(not_a_query)?;
        let app = call.tool.app.clone();
        if !call.tool.descriptor.annotations.polled {
            check_may_query(&caller, &app)?;
        }
        let admit = || self.apps.endpoint(&self.apps.get(&app)?);
        let send =
            async |endpoint, _| self.dispatch_one(&caller, &endpoint, call, Write::default()).await;
        match self.pass(&caller, Record::Nothing, 0, admit, send).await {
            // Only an update can keep the new descriptors.
            Err(refusal) if refusal.code == Code::ToolsChanged => Err(not_a_query()),
            result => result,
        }
    }

    pub async fn query_function(
        &self,
        signer: Principal,
        request: FunctionCall,
    ) -> Result<ByteBuf> {
        let caller = self.access.identify(signer, request.frame.clone().map(Credential::Frame))?;
        let app = self.gate_function(&caller, &request)?;
        check_may_query(&caller, &app)?;
        let admit = || self.apps.endpoint(&self.apps.get(&app)?);
        let send = async |endpoint, _| functions::send(&endpoint, &request).await;
        self.pass(&caller, Record::Nothing, 0, admit, send).await
    }
}

pub fn subject(
    caller: &Identity,
    request: &CallRequest,
    tool: Option<&Tool>,
    json: &str,
) -> Subject {
    let target = match (tool, &request.target) {
        (Some(tool), _) => tool.name().to_owned(),
        (None, Target::Tool(name)) => name.clone(),
        // A query is arguments, and those are never kept.
        (None, Target::Route { method, path }) => {
            format!("{method} {}", path.split(['?', '#']).next().unwrap_or_default())
        }
    };
    let is_run = tool.is_some_and(|tool| tool.kind != Kind::InApp);
    let action = if is_run { "procedure.run" } else { "tool.call" };
    let mut subject = caller.subject(action, &target, json.as_bytes());
    subject.app = tool.filter(|tool| tool.kind != Kind::Script).map(|tool| tool.app.clone());
    if tool.is_some_and(|tool| tool.descriptor.annotations.audit.is_some()) {
        subject.arguments_sha256 = None;
    }
    subject
}

/// A query leaves no row, so it is for people, and for frames on their own app.
fn check_may_query(caller: &Identity, app: &AppId) -> Result {
    match &caller.authority {
        Authority::Owner | Authority::Person { .. } => Ok(()),
        Authority::Frame { id, .. } if id == app => Ok(()),
        _ => Err(not_a_query()),
    }
}

fn not_a_query() -> Refusal {
    Code::NotAQuery.because("this call cannot be made as a query: send it as an update")
}
