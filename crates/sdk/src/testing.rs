//! Calling an app's tools in its native unit tests, with no replica.
//!
//! Each test's thread has its own clock and its own stable memory.

mod approving;
mod undoing;

use std::{
    cell::{Cell, RefCell},
    pin::pin,
    task::{Context, Poll, Waker},
};

use candid::{CandidType, Principal, utils::ArgumentEncoder};
use ic_stable_structures::Memory;
pub use neutron_protocol::history::Filter;
use neutron_protocol::{
    broker::{CallBatch, ResourceName},
    call::{CallRequest, CallResult, Target},
    descriptor::Descriptor,
    facts::Step,
    history::{Entry, UndoRequest},
};
use serde_bytes::{ByteArray, ByteBuf};
use serde_json::Value;
pub use serde_json::json;

pub use self::{
    approving::{approve, preview},
    undoing::{check_undo, unguarded_tools},
};
use crate::{
    Caller, CallerKind, Code, Digest, Millis, Refusal, Scope,
    app::App,
    brokers::{CanisterCall, Connection, Kind, Outcall, OutcallReply, Resource},
    facts, history, jobs,
    memory::{self, Reserved},
    store::{migration, raw, tables, words},
    tool::Handler,
    tools, writing,
};

thread_local! {
    pub(crate) static NOW: Cell<Millis> = const { Cell::new(0) };
    static LAST_ROW: Cell<u64> = const { Cell::new(0) };
    static FORMAT_BEFORE: Cell<Option<u32>> = const { Cell::new(None) };
    static KERNEL: RefCell<Option<Box<dyn Kernel>>> = const { RefCell::new(None) };
}

/// The brokers, as a test plays them. What it leaves out is refused. Timers are accepted and never ring.
pub trait Kernel {
    fn resources(&mut self) -> Vec<Resource> {
        Vec::new()
    }

    fn accounts(&mut self, _provider: &str) -> Vec<Connection> {
        Vec::new()
    }

    fn outcall(&mut self, _request: Outcall) -> Result<OutcallReply, Refusal> {
        Err(unscripted())
    }

    /// Another app's tool.
    fn tool(&mut self, _name: &str, _arguments: Value) -> Result<Value, Refusal> {
        Err(unscripted())
    }

    /// Gives the reply's Candid.
    fn canister(&mut self, _call: CanisterCall) -> Result<Vec<u8>, Refusal> {
        Err(unscripted())
    }

    fn expect(&mut self, _route: &str, _tokens: Vec<String>) {}
}

/// A closure answers outcalls.
impl<F: FnMut(Outcall) -> Result<OutcallReply, Refusal>> Kernel for F {
    fn outcall(&mut self, request: Outcall) -> Result<OutcallReply, Refusal> {
        self(request)
    }
}

fn unscripted() -> Refusal {
    Code::NotDeclared.because("the test's kernel does not answer this")
}

#[doc(hidden)]
pub fn start(app: App) {
    FORMAT_BEFORE.get().inspect(|format| memory::enter_format(*format, true));
    app.start(FORMAT_BEFORE.get().is_none(), Principal::anonymous()).expect("the app starts");
    while migration::is_unfinished() {
        migration::advance();
    }
}

/// Makes `start_for_test` an upgrade, over whatever the test has stored in that format.
pub fn set_format_before(format: u32) {
    FORMAT_BEFORE.set(Some(format));
}

/// One that is switched on and ready.
pub fn resource(kind: Kind, id: &str) -> Resource {
    Resource {
        name: ResourceName { app: "test".parse().expect("it is an id"), kind, id: id.into() },
        enabled: true,
        provider: None,
        ready: true,
        url: None,
        rewound_at_ms: None,
        usage: Default::default(),
    }
}

pub fn set_kernel(kernel: impl Kernel + 'static) {
    KERNEL.set(Some(Box::new(kernel)));
}

pub(crate) fn ask_kernel(method: &str, arguments: &impl ArgumentEncoder) -> Option<Vec<u8>> {
    fn reply<T: CandidType>(reply: Result<T, Refusal>) -> Vec<u8> {
        candid::encode_one(reply).expect("a reply encodes")
    }
    let arguments = candid::utils::encode_args_ref(arguments).expect("arguments encode");
    KERNEL.with_borrow_mut(|kernel| {
        let kernel = kernel.as_mut()?;
        Some(match method {
            "resource_list" => reply(Ok(kernel.resources())),
            "rule_list" => reply(Ok(Vec::<crate::kernel::Rule>::new())),
            "broker_accounts" => reply(Ok(kernel.accounts(candid::decode_one(&arguments).ok()?))),
            "broker_https" | "broker_provider" => {
                reply(kernel.outcall(candid::decode_one(&arguments).ok()?))
            }
            "broker_webhook_expect" => {
                let (route, tokens): (String, _) = candid::decode_args(&arguments).ok()?;
                kernel.expect(&route, tokens);
                reply(Ok(()))
            }
            "call" => {
                let request: CallRequest = candid::decode_one(&arguments).ok()?;
                let Target::Tool(name) = request.target else { return None };
                let result = kernel.tool(&name, serde_json::from_str(&request.arguments).ok()?);
                reply(result.map(|json| CallResult::of(json.to_string())))
            }
            "broker_call" => {
                let calls = candid::decode_one::<CallBatch>(&arguments).ok()?.calls.into_iter();
                reply(Ok(Vec::from_iter(
                    calls.map(|call| kernel.canister(call).map(ByteBuf::from)),
                )))
            }
            "broker_random" => reply(Ok(ByteArray::new(Digest::of(NOW.get().to_be_bytes()).0))),
            "broker_timer_arm" => reply(Ok(NOW.get())),
            "broker_timer_cancel" | "broker_account_drop" => reply(Ok(())),
            _ => return None,
        })
    })
}

/// Runs a task, a timer or other code that awaits the [`Kernel`].
///
/// # Panics
/// If it awaits anything else.
pub fn run<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => panic!("this awaits more than the test's kernel, so needs a replica"),
    }
}

/// Carries the app's [`Facts`](crate::Facts) across `go_back`, which puts back its data of `since`.
/// Unless `is_whole`, all are lost.
pub fn rewind(since: Millis, is_whole: bool, go_back: impl FnOnce()) {
    let carry = |step| facts::carry(step).expect("the app declares facts").expect("they are read");
    let (mut pages, mut cursor) = (Vec::new(), None);
    while is_whole && (pages.is_empty() || cursor.is_some()) {
        let page = carry(Step::Read { since_ms: since, cursor });
        pages.push(page.facts);
        cursor = page.next;
    }
    go_back();
    pages.into_iter().filter(|facts| !facts.is_empty()).for_each(|it| _ = carry(Step::Write(it)));
    while let Some(next) = carry(Step::Finish { is_whole, cursor }).next {
        cursor = Some(next);
    }
}

/// Sets what [`now`](crate::now) gives.
pub fn set_now(now: Millis) {
    NOW.set(now);
}

/// Unless it is an app, it acts for an owner. Set its `person` for anyone else.
pub fn caller(kind: CallerKind, name: &str, scopes: &[Scope]) -> Caller {
    let owner = crate::Person { id: 1, name: "owner".into(), role: crate::Role::Owner };
    let (scopes, person) =
        (scopes.iter().copied().collect(), (kind != CallerKind::App).then_some(owner));
    Caller { kind, id: name.into(), name: name.into(), scopes, person }
}

/// Calls a tool as a kernel would once its gate had let the call through, so scopes and marks are
/// not checked. `app!` gives tests a `start_for_test()`, which comes first.
///
/// # Panics
/// If its result breaks its schema, or it awaits what the [`Kernel`] does not answer.
pub fn call(caller: &Caller, name: &str, mut arguments: Value) -> Result<Value, Refusal> {
    let unknown = || Code::UnknownTool.because(format!("no tool {name} runs here"));
    let tool = tools::get(name).ok_or_else(unknown)?;
    arguments.as_object_mut().into_iter().for_each(|it| tool.descriptor.tidy(it));
    tool.contract.check_arguments(&arguments)?;
    let json = match &tool.handler {
        Handler::Immediate(read) if tool.descriptor.annotations.read_only => {
            read(caller.clone(), arguments)?
        }
        _ => run(writing::write(&tool, caller, arguments, next_row()))?,
    };
    Ok(tool
        .contract
        .check_result(&json)
        .unwrap_or_else(|fault| panic!("the result of {name} {fault}")))
}

fn next_row() -> u64 {
    LAST_ROW.set(last_row() + 1);
    last_row()
}

/// The audit row of the last write.
pub fn last_row() -> u64 {
    LAST_ROW.get()
}

/// A token that may read and write.
pub fn agent() -> Caller {
    caller(CallerKind::Token, "agent", &[Scope::Read, Scope::Write])
}

fn owner() -> Caller {
    caller(CallerKind::Owner, "owner", Scope::ALL)
}

pub fn descriptors() -> Vec<Descriptor> {
    tools::descriptors()
}

/// The first page of Activity.
pub fn activity(filter: Filter) -> Vec<Entry> {
    activity_for(&owner(), filter)
}

pub fn activity_for(reader: &Caller, filter: Filter) -> Vec<Entry> {
    history::showing::activity(reader, &filter).entries
}

/// Takes calls back as an owner, to the end, and says what came of each.
pub fn undo(filter: Filter, is_trial: bool) -> Vec<Entry> {
    let (mut request, mut entries) = (UndoRequest { filter, is_trial }, Vec::new());
    loop {
        let mut page = history::undo::undo(&owner(), next_row(), &request);
        entries.append(&mut page.entries);
        request.filter.before = page.next;
        if page.next.is_none() || is_trial {
            return entries;
        }
    }
}

/// Takes back all that `caller` has done.
pub fn undo_all(caller: &Caller) -> Vec<Entry> {
    undo(Filter { actor: Some(caller.actor()), ..Filter::default() }, false)
}

/// Runs each job that is due.
pub fn run_jobs() {
    jobs::names().into_iter().for_each(|name| run(jobs::run_if_due(name)).expect("it is a job"));
}

/// Whether a job has asked for attention since this was last called.
pub fn needs_attention() -> bool {
    jobs::end().needs_attention
}

/// Everything in the store but its history and series, by memory and key. Lists and words have no value.
pub fn contents() -> std::collections::BTreeMap<(u8, String), Value> {
    let mut all = std::collections::BTreeMap::new();
    for memory in tables::all().iter().map(|it| it.memory).filter(|it| *it < memory::APP_MEMORIES) {
        all.extend(
            raw::table(memory)
                .iter()
                .map(|it| ((memory, it.key().clone()), crate::store::decode(&it.value()))),
        );
    }
    let place = |memory: Reserved, name: String| (memory as u8, name);
    all.extend(
        raw::counts()
            .iter()
            .map(|it| (place(Reserved::Counts, it.key().clone()), it.value().0.into())),
    );
    all.extend(raw::lists().keys().map(|entry| (place(Reserved::Lists, entry), Value::Null)));
    all.extend(words::index().keys().map(|(word, id)| {
        (place(Reserved::Words, format!("{} {id}", word.escape_ascii())), Value::Null)
    }));
    all.retain(|(memory, name), _| {
        *memory < memory::APP_MEMORIES
            || !name.starts_with("history/") && !name.starts_with("issued/")
    });
    all
}

/// All that history holds, as it is stored, to look for what should have been forgotten.
pub fn history() -> Vec<Value> {
    let of = |memory: Reserved| Vec::from_iter(raw::table(memory as u8).values());
    let records = [Reserved::Entries, Reserved::Changes].map(of).concat();
    records.iter().map(|json| crate::store::decode(json)).collect()
}

/// All of stable memory, to look through or to [`put_back`].
pub fn image() -> Vec<Vec<u8>> {
    let bytes = |number| {
        let mut bytes = vec![0; memory::numbered(number).size() as usize * 65536];
        memory::numbered(number).read(0, &mut bytes);
        bytes
    };
    (0..u8::MAX).map(bytes).collect()
}

pub fn put_back(image: &[Vec<u8>]) {
    (0..u8::MAX).zip(image).for_each(|(number, bytes)| memory::numbered(number).write(0, bytes));
}
