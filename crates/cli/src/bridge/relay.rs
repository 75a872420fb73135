//! Requests passed on to the proxy with a bearer, which the harness then never has to hold.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use neutron_protocol::{Code, Refusal, connection::Secret, run::LEASE_SECONDS};
use reqwest::{Client, StatusCode, redirect::Policy};
use serde_json::{Value, json};
use url::Url;

use crate::transport::is_loopback;

/// The last revision whose requests need no handshake with the proxy and no mirrored headers.
const REVISION: &str = "2025-11-25";
const WAIT: Duration = Duration::from_secs(LEASE_SECONDS as u64 + 30);

pub struct Relay {
    client: Client,
    url: Url,
    bearer: Secret,
}

impl Relay {
    pub fn new(url: Url, bearer: Secret) -> Result<Self> {
        let is_local = is_loopback(&url);
        ensure!(
            url.scheme() == "https" || is_local,
            "a token travels only over https, not to {url}"
        );
        let client = Client::builder().redirect(Policy::none()).timeout(WAIT);
        let client = if is_local { client.no_proxy() } else { client };
        Ok(Self { client: client.build()?, url, bearer })
    }

    pub async fn send(&self, method: &str, params: Value) -> Result<Value, Refusal> {
        self.post(method, params).await.map_err(super::refusal)
    }

    async fn post(&self, method: &str, params: Value) -> Result<Value> {
        let url = &self.url;
        let request = self
            .client
            .post(url.clone())
            .bearer_auth(self.bearer.expose())
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", REVISION)
            .json(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let response = match request.send().await {
            Err(error) if error.is_connect() => {
                Err(Code::Busy.because(format!("nothing answers at {url}, so nothing was done")))?
            }
            response => response?,
        };
        let status = response.status();
        if status == StatusCode::UNAUTHORIZED {
            Err(Code::Unauthenticated.because("the instance does not accept this token: a person mints a new one, and runs `neutron connect --rotate`"))?;
        }
        let mut reply: Value = response.json().await.unwrap_or_default();
        if let Some(result) = reply.get_mut("result") {
            return Ok(result.take());
        }
        // A JSON-RPC error, or a refusal from before the proxy read the request.
        let (message, code) = match &reply["error"] {
            Value::Object(_) => (&reply["error"]["message"], &reply["error"]["data"]["code"]),
            message => (message, &reply["code"]),
        };
        let message = message.as_str();
        let message = message.with_context(|| format!("{url} answers {status}, and not in MCP"))?;
        let code = serde_json::from_value(code.clone()).unwrap_or(Code::OutcomeUnknown);
        Err(code.because(message).into())
    }
}
