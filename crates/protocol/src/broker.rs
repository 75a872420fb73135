//! Between an app's backend and the brokers, which do privileged things for it.

use candid::{CandidType, Principal};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{AppId, Code, time::Millis, word::words};

words! {
    /// The capabilities that have a broker.
    pub enum Kind else Other {
        BackendCalls = "backend_calls",
        Connections = "connections",
        DeferredTimers = "deferred_timers",
        HttpsOutcalls = "https_outcalls",
        ProviderCalls = "provider_calls",
        Randomness = "randomness",
        ScheduledTasks = "scheduled_tasks",
        Vetkeys = "vetkeys",
        Webhooks = "webhooks",
        /// A kind that a later kernel knows and this code does not.
        Other = "other",
    }
}

/// The id of the resource of a kind that has only one.
pub const SOLE: &str = "default";

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ResourceName {
    pub app: AppId,
    pub kind: Kind,
    pub id: String,
}

/// One thing that a manifest declares and an owner can switch off.
#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Resource {
    pub name: ResourceName,
    pub enabled: bool,
    pub provider: Option<String>,
    /// Whether the kernel holds the credential that it needs, if it needs one.
    pub ready: bool,
    /// Of a webhook.
    pub url: Option<String>,
    /// Of a provider's endpoint: when a rollback or a restore last took the app's data back in time.
    /// What that data says is still to be done there may have been done.
    pub rewound_at_ms: Option<Millis>,
    pub usage: Usage,
}

#[derive(CandidType, Clone, Debug, Default, Deserialize, Serialize)]
pub struct Usage {
    pub calls: u64,
    pub failures: u64,
    pub cycles: u128,
    pub last_used_at_ms: Option<Millis>,
    pub last_failure: Option<Code>,
}

impl Usage {
    pub fn count(&mut self, failure: Option<Code>, cycles: u128, now: Millis) {
        self.calls += 1;
        self.failures += u64::from(failure.is_some());
        self.cycles += cycles;
        self.last_used_at_ms = Some(now);
        self.last_failure = failure.or(self.last_failure);
    }
}

words! {
    pub enum Method {
        Delete = "delete",
        Get = "get",
        Head = "head",
        Patch = "patch",
        Post = "post",
        Put = "put",
    }
}

/// An HTTPS request to one of the manifest's endpoints.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Outcall {
    pub endpoint: String,
    /// Which of the app's accounts at the provider, if it has several.
    pub account: Option<String>,
    pub method: Method,
    /// Below the endpoint's own, with no leading `/`.
    pub path: String,
    pub query_params: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub body: ByteBuf,
    pub idempotency_key: Option<String>,
    /// Less than the endpoint allows, to pay less. It counts the reply's headers too.
    pub max_response_bytes: Option<u64>,
    /// Of a repeat: when the first request was made. Another key may be another account's, which
    /// would not know the idempotency key, so the repeat is refused if the key has changed since.
    pub first_sent_at_ms: Option<Millis>,
}

#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct OutcallReply {
    pub status: u16,
    /// Those of the endpoint's `response_headers` that the reply had, with names in small letters.
    pub headers: Vec<(String, String)>,
    pub body: ByteBuf,
}

impl OutcallReply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: ByteBuf::from(body) }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(it, _)| it == name).map(|(_, value)| value.as_str())
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct CanisterCall {
    pub canister: Principal,
    pub method: String,
    /// Candid, as is the reply.
    pub args: ByteBuf,
    pub cycles: u128,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct CallBatch {
    pub calls: Vec<CanisterCall>,
    /// The [`TaskRun`] that the calls count against.
    pub run: Option<u64>,
}

/// One method of a canister, all its methods, or one method of any canister.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ReservationScope {
    pub principal: Option<Principal>,
    pub method: Option<String>,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct Reservation {
    pub id: u64,
    pub app: AppId,
    pub installation: u64,
    pub scope: ReservationScope,
    pub created_at_ms: Millis,
    pub created_by: Principal,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub enum ReservationAction {
    #[serde(rename = "reserve")]
    Reserve(ReservationScope),
    #[serde(rename = "release")]
    Release(ReservationScope),
}

/// What a scheduled task's function is given.
#[derive(CandidType, Clone, Copy, Debug, Deserialize)]
pub struct TaskRun {
    pub id: u64,
}

/// What a webhook's handler is given.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Delivery {
    pub route: String,
    /// Of a signed route: the provider's id for the event, or else its body's digest. A retry has the same one.
    pub event_id: Option<String>,
    /// Whose secret signed it, if the app has several accounts at the provider.
    pub account: Option<String>,
    pub query_params: Vec<(String, String)>,
    /// Those of the route's `forward_headers` that the request had.
    pub headers: Vec<(String, String)>,
    pub body: ByteBuf,
}

/// What a webhook's handler answers. The body is served as plain text, never as a page.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Receipt {
    pub status: u16,
    pub body: String,
}
