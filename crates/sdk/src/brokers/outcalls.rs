//! HTTPS requests: the `https_outcalls` and `provider_calls` capabilities.

use neutron_protocol::broker::{Method, Outcall, OutcallReply};
use serde_bytes::ByteBuf;

use crate::{
    Code, Millis, Refusal,
    kernel::{WAIT_SECONDS, ask_within},
};

/// One of the manifest's endpoints.
#[derive(Clone, Copy)]
pub struct Endpoint {
    broker: &'static str,
    id: &'static str,
}

impl Endpoint {
    /// Of `https_outcalls`. Every node makes the request, so a POST needs an idempotency key.
    pub const fn public(id: &'static str) -> Self {
        Self { broker: "broker_https", id }
    }

    /// Of `provider_calls`. One node makes the request, with the owner's key.
    pub const fn of_provider(id: &'static str) -> Self {
        Self { broker: "broker_provider", id }
    }

    /// `path` lies below the endpoint's own, and may be empty.
    pub fn request(self, method: Method, path: &str) -> Request {
        let outcall = Outcall {
            endpoint: self.id.into(),
            account: None,
            method,
            path: path.into(),
            query_params: Vec::new(),
            headers: Vec::new(),
            body: ByteBuf::new(),
            idempotency_key: None,
            max_response_bytes: None,
            first_sent_at_ms: None,
        };
        Request { broker: self.broker, outcall, wait_seconds: WAIT_SECONDS }
    }
}

#[must_use = "nothing is sent until `send` is awaited"]
pub struct Request {
    broker: &'static str,
    outcall: Outcall,
    wait_seconds: u32,
}

impl Request {
    /// One of the named accounts, at an endpoint that declares `accounts`.
    pub fn account(mut self, name: &str) -> Self {
        self.outcall.account = Some(name.into());
        self
    }

    pub fn query(mut self, name: &str, value: &str) -> Self {
        self.outcall.query_params.push((name.into(), value.into()));
        self
    }

    /// One of the endpoint's `request_headers`.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.outcall.headers.push((name.into(), value.into()));
        self
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.outcall.body = ByteBuf::from(body);
        self
    }

    /// Sent as `Idempotency-Key`: 16 to 256 letters, digits, `-` and `_`.
    pub fn idempotency_key(mut self, key: &str) -> Self {
        self.outcall.idempotency_key = Some(key.into());
        self
    }

    /// Marks a repeat of a request to a provider. It is refused as a `Conflict` if the owner's key has
    /// changed since: another account would not know the idempotency key.
    pub fn first_sent_at(mut self, time: Millis) -> Self {
        self.outcall.first_sent_at_ms = Some(time);
        self
    }

    /// Takes less than the endpoint's `max_response_bytes`, headers included.
    pub fn max_response_bytes(mut self, bytes: u64) -> Self {
        self.outcall.max_response_bytes = Some(bytes);
        self
    }

    /// Gives up after so long, with `outcome_unknown`. The request itself may still go on.
    pub fn wait_seconds(mut self, seconds: u32) -> Self {
        self.wait_seconds = seconds;
        self
    }

    /// Any status but a redirect is a reply. See [`may_have_left`] for what a refusal means.
    pub async fn send(self) -> Result<OutcallReply, Refusal> {
        ask_within(self.wait_seconds, self.broker, (self.outcall,), "the request").await
    }
}

/// Whether a server may have received the request that was refused so.
pub fn may_have_left(refusal: &Refusal) -> bool {
    use Code::*;
    // A code from a later kernel reads as `Refused`.
    matches!(
        refusal.code,
        OutcomeUnknown | RevokedAfterDispatch | Redirected | ReplyLimit | BadResult | Refused
    )
}
