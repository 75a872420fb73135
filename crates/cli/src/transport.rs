//! Carrying signed requests over a network that loses them, to nodes that lag.
//!
//! The subnet takes a signed request once however often it comes, so sending it again is safe.

use std::{sync::Mutex, time::Duration};

use axum::body::Bytes;
use http::{Request, Response, StatusCode};
use ic_agent::{
    AgentError,
    agent::{Envelope, EnvelopeContent, HttpService},
    agent_error::TransportError,
};
use serde::Deserialize;
use tokio::time::{Instant, sleep, sleep_until};
use url::{Host, Url};

const PAUSES_IN_MS: [u64; 7] = [100, 500, 1000, 2000, 4000, 8000, 15_000];
const PASSING: [StatusCode; 4] = [
    StatusCode::TOO_MANY_REQUESTS,
    StatusCode::BAD_GATEWAY,
    StatusCode::SERVICE_UNAVAILABLE,
    StatusCode::GATEWAY_TIMEOUT,
];

/// When every node will know of this process's last update.
static SETTLED_AT: Mutex<Option<Instant>> = Mutex::new(None);

#[derive(Debug)]
pub struct Transport {
    client: reqwest::Client,
    /// Nothing is gained by waiting for a local replica that is not running.
    is_local: bool,
    lag: Duration,
}

type Answer = Result<Response<Bytes>, AgentError>;
type Build<'a> = &'a (dyn Fn() -> Result<Request<Bytes>, AgentError> + Send + Sync);

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

/// Returns once a query, this process's or the next one's, sees what this process has done.
pub async fn settle() {
    if let Some(moment) = settled_at() {
        sleep_until(moment).await;
    }
}

fn settled_at() -> Option<Instant> {
    SETTLED_AT.lock().expect("nothing panics with it").filter(|moment| *moment > Instant::now())
}

impl Transport {
    pub fn new(url: &Url, round: Duration) -> reqwest::Result<Self> {
        let mut client = reqwest::Client::builder().timeout(Duration::from_secs(360));
        if url.scheme() == "http" {
            // Reading the system's authorities takes longer than a local call.
            client = client.tls_certs_only([]);
        }
        let is_local = is_loopback(url);
        if is_local {
            client = client.no_proxy();
        }
        Ok(Self { client: client.build()?, is_local, lag: round * 3 / 2 })
    }

    async fn send(&self, build: Build<'_>, limit: Option<usize>) -> Answer {
        for pause in PAUSES_IN_MS {
            match self.client.call(build, 0, limit).await {
                Err(AgentError::TransportError(TransportError::Reqwest(failure)))
                    if self.is_local && failure.is_connect() =>
                {
                    break;
                }
                Err(AgentError::TransportError(_)) => {}
                Ok(response) if PASSING.contains(&response.status()) => {}
                answer => return answer,
            }
            sleep(Duration::from_millis(pause)).await;
        }
        self.client.call(build, 0, limit).await
    }
}

#[async_trait::async_trait]
impl HttpService for Transport {
    async fn call<'a>(&'a self, build: Build<'a>, _: usize, limit: Option<usize>) -> Answer {
        if self.lag.is_zero() {
            return self.send(build, limit).await;
        }
        if !is_of_an_update(build()?.body()) {
            settle().await;
            return self.send(build, limit).await;
        }
        let may_lag = settled_at().is_some();
        let mut response = self.send(build, limit).await?;
        if may_lag && is_refused_by_one_node(response.body()) {
            settle().await;
            response = self.send(build, limit).await?;
        }
        *SETTLED_AT.lock().expect("nothing panics with it") = Some(Instant::now() + self.lag);
        Ok(response)
    }
}

/// Whether it makes an update, or asks how one has ended.
fn is_of_an_update(request: &[u8]) -> bool {
    serde_cbor::from_slice(request).is_ok_and(|it: Envelope| match &*it.content {
        EnvelopeContent::Call { .. } => true,
        EnvelopeContent::ReadState { paths, .. } => {
            paths.iter().flatten().any(|label| label.as_bytes() == b"request_status")
        }
        EnvelopeContent::Query { .. } => false,
    })
}

fn is_refused_by_one_node(response: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Outcome {
        status: String,
    }
    serde_cbor::from_slice(response)
        .is_ok_and(|it: Outcome| it.status == "non_replicated_rejection")
}
