//! Calling an app's tools in its native unit tests, with no replica.
//!
//! Each test's thread has its own clock and its own stable memory.

use std::{
    cell::{Cell, RefCell},
    pin::pin,
    task::{Context, Poll, Waker},
};

use candid::{CandidType, utils::ArgumentEncoder};
use neutron_protocol::{broker::ResourceName, facts::Step};
use serde_bytes::ByteArray;
use serde_json::Value;

use crate::{
    Caller, CallerKind, Code, Digest, Millis, Refusal, Scope,
    brokers::{Kind, Outcall, OutcallReply, Resource},
    facts, serve,
    tool::Handler,
    tools,
};

thread_local! {
    pub(crate) static NOW: Cell<Millis> = const { Cell::new(0) };
    static KERNEL: RefCell<Option<Box<dyn Kernel>>> = const { RefCell::new(None) };
}

/// The brokers, as a test plays them. Timers are accepted and never ring.
pub trait Kernel {
    fn resources(&mut self) -> Vec<Resource>;

    fn outcall(&mut self, request: Outcall) -> Result<OutcallReply, Refusal>;

    fn expect(&mut self, _route: &str, _tokens: Vec<String>) {}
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
            "broker_https" | "broker_provider" => {
                reply(kernel.outcall(candid::decode_one(&arguments).ok()?))
            }
            "broker_webhook_expect" => {
                let (route, tokens): (String, _) = candid::decode_args(&arguments).ok()?;
                kernel.expect(&route, tokens);
                reply(Ok(()))
            }
            "broker_random" => reply(Ok(ByteArray::new(Digest::of(NOW.get().to_be_bytes()).0))),
            "broker_timer_arm" => reply(Ok(NOW.get())),
            "broker_timer_cancel" => reply(Ok(())),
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

pub fn caller(kind: CallerKind, name: &str, scopes: &[Scope]) -> Caller {
    Caller { kind, id: name.into(), name: name.into(), scopes: scopes.iter().copied().collect() }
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
        Handler::Immediate(handler) => handler(caller.clone(), arguments)?,
        Handler::Awaiting(handler) => run(handler(caller.clone(), arguments))?,
    };
    if !tool.descriptor.annotations.read_only {
        serve::after_write(caller);
    }
    Ok(tool
        .contract
        .check_result(&json)
        .unwrap_or_else(|fault| panic!("the result of {name} {fault}")))
}
