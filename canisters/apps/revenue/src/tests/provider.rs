//! The kernel and the mail provider as the app meets them, and rewinds of the app's memory.

use std::cell::RefCell;

use neutron_sdk::{
    Millis,
    brokers::{Delivery, Kind, Method, Outcall, OutcallReply, Resource, TaskRun},
    jobs,
};

use super::*;
use crate::sending::{scheduler, webhooks};

pub const REAL_SENDER: &str = "sales@firm.test";

thread_local! {
    static PROVIDER: RefCell<Provider> = RefCell::default();
}

#[derive(Default)]
pub struct Provider {
    /// Since when the kernel has held its key. Each key is another account's.
    pub key_since: Option<Millis>,
    pub is_local: bool,
    /// What befalls the next letter.
    pub fault: Option<Fault>,
    pub sent: Vec<Sent>,
    received: Vec<Value>,
    /// The links' tokens that the kernel was told of.
    pub expected: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// It leaves, and the answer is a 500.
    Unanswered,
    /// It does not, and the answer is the same.
    Lost,
    Refused,
}

#[derive(Clone)]
pub struct Sent {
    account: Option<Millis>,
    key: Option<String>,
    pub request: Value,
    /// As the provider lists it.
    pub listed: Value,
}

impl Sent {
    pub fn to(&self) -> &str {
        text(&self.request["to"][0])
    }

    pub fn message_id(&self) -> &str {
        text(&self.listed["message_id"])
    }

    pub fn token(&self) -> Option<&str> {
        Some(text(&self.request["text"]).split_once("?token=")?.1)
    }
}

pub fn provider<T>(act: impl FnOnce(&mut Provider) -> T) -> T {
    PROVIDER.with_borrow_mut(act)
}

fn timestamp() -> String {
    jiff::Timestamp::from_millisecond(now() as i64).unwrap().to_string()
}

impl Provider {
    fn send(&mut self, request: Outcall) -> (u16, Value) {
        let (account, key) = (self.key_since, request.idempotency_key);
        if let Some(known) = self.sent.iter().find(|it| (it.account, &it.key) == (account, &key)) {
            return (200, known.listed.clone());
        }
        let request: Value = serde_json::from_slice(&request.body).unwrap();
        let id = format!("out-{}", self.sent.len());
        let listed = json!({"id": id, "message_id": format!("<{id}@provider.test>"),
            "to": request["to"], "last_event": "sent", "created_at": timestamp()});
        let fault = self.fault.take();
        if let None | Some(Fault::Unanswered) = fault {
            self.sent.push(Sent { account, key, request, listed: listed.clone() });
        }
        match fault {
            None => (200, listed),
            Some(Fault::Refused) => (422, json!({"name": "validation_error", "message": "No."})),
            Some(_) => (500, json!({"name": "application_error", "message": "Oh."})),
        }
    }

    fn answer(&mut self, request: Outcall) -> (u16, Value) {
        let list = |mails: Vec<&Value>| (200, json!({"has_more": false, "data": mails}));
        match (request.method, &*request.endpoint, &*request.path) {
            (Method::Post, ..) => self.send(request),
            (_, "sent", _) => list(self.sent.iter().rev().map(|it| &it.listed).collect()),
            (_, _, "") => list(self.received.iter().rev().collect()),
            (_, _, id) => (200, self.received.iter().find(|it| it["id"] == id).unwrap().clone()),
        }
    }
}

struct Kernel;

impl testing::Kernel for Kernel {
    fn resources(&mut self) -> Vec<Resource> {
        let (has_key, is_local) = provider(|it| (it.key_since.is_some(), it.is_local));
        let gateway = if is_local { "http://a.localhost:8000" } else { "https://a.icp0.io" };
        let resource = |(kind, id)| Resource {
            ready: has_key || id == "unsubscribe",
            url: Some(format!("{gateway}/{id}")),
            ..testing::resource(kind, id)
        };
        let declared = [
            (Kind::ProviderCalls, "send"),
            (Kind::ScheduledTasks, "sending"),
            (Kind::DeferredTimers, "default"),
            (Kind::Webhooks, "resend"),
            (Kind::Webhooks, "unsubscribe"),
        ];
        declared.map(resource).into()
    }

    fn outcall(&mut self, request: Outcall) -> Result<OutcallReply, Refusal> {
        if &*request.endpoint == "dns" {
            return Err(Code::Disabled.because("this kernel has no resolver"));
        }
        let key_since = provider(|it| it.key_since).ok_or(Code::NotFound.because("no key"))?;
        if request.first_sent_at_ms.is_some_and(|first| first < key_since) {
            return Err(Code::Conflict.because("the key was replaced"));
        }
        let (status, body) = provider(|it| it.answer(request));
        Ok(OutcallReply::new(status, body.to_string()))
    }

    fn expect(&mut self, _: &str, tokens: Vec<String>) {
        provider(|it| it.expected.extend(tokens));
    }
}

pub fn play_the_kernel() {
    testing::set_kernel(Kernel);
}

/// Connects a key, and lets `campaign` send through it.
pub fn connect(campaign: &str) {
    play_the_kernel();
    provider(|it| it.key_since = Some(now()));
    wired("identities.create", json!({"address": REAL_SENDER, "display_name": "Sales"}));
    wired("campaigns.setup_put", json!({"id": campaign, "identity_pool": [REAL_SENDER]}));
    run_task();
}

pub fn run_task() {
    testing::run(scheduler::on_schedule(TaskRun { id: 0 }));
}

/// Moves the clock, and runs the job `sending`, due or not.
pub fn wait(time: Millis) {
    testing::set_now(now() + time);
    testing::run(jobs::run("sending")).unwrap();
}

pub fn sent() -> Vec<Sent> {
    provider(|it| it.sent.clone())
}

fn delivery(token: Option<&str>, body: String) -> Delivery {
    Delivery {
        account: None,
        route: String::new(),
        event_id: None,
        query_params: Vec::from_iter(token.map(|token| ("token".into(), token.into()))),
        headers: Vec::new(),
        body: body.into_bytes().into(),
    }
}

/// Gives the status that the reader sees.
pub fn click(token: &str) -> u16 {
    webhooks::on_unsubscribe(delivery(Some(token), String::new())).status
}

fn announce(kind: &str, mut data: Value) {
    data["email_id"] = data["id"].clone();
    let body = json!({"type": format!("email.{kind}"), "data": data}).to_string();
    assert_eq!(webhooks::on_event(delivery(None, body)).status, 200);
}

/// Whether the provider's webhook gets through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Webhook {
    Heard,
    Lost,
}

/// The provider learns what became of a letter.
pub fn report(letter: &Sent, kind: &str, webhook: Webhook) {
    provider(|it| {
        let own = it.sent.iter_mut().find(|it| it.listed["id"] == letter.listed["id"]).unwrap();
        own.listed["last_event"] = kind.into();
    });
    let mut data = letter.listed.clone();
    data["tags"] = json!({"neutron_letter": letter.request["tags"][0]["value"]});
    if webhook == Webhook::Heard {
        announce(kind, data);
    }
}

/// Mail comes to the provider. Gives its Message-ID.
pub fn receive(from: &str, answers: Option<&str>, words: &str, webhook: Webhook) -> String {
    let id = provider(|it| format!("in-{}", it.received.len()));
    let message_id = format!("<{id}@lead.test>");
    let mail = json!({"id": id, "message_id": message_id, "from": from, "subject": "Re: Hello",
        "text": words, "headers": {"in-reply-to": answers}, "created_at": timestamp()});
    provider(|it| it.received.push(mail.clone()));
    if webhook == Webhook::Heard {
        announce("received", mail);
    }
    message_id
}

pub struct Backup(Millis, Vec<Vec<u8>>);

impl Backup {
    pub fn take() -> Self {
        Self(now(), testing::image())
    }

    pub fn taken_at(&self) -> Millis {
        self.0
    }

    /// Unless `is_whole`, the later data cannot be asked for its facts.
    pub fn restore(&self, is_whole: bool) {
        testing::rewind(self.0, is_whole, || testing::put_back(&self.1));
    }
}
