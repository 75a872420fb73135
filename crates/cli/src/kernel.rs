//! Signed calls to Neutron's canisters. Their refusals become errors that keep their code.

use std::time::Duration;

use anyhow::{Context, Result};
use candid::{CandidType, Deserialize, Principal, utils::ArgumentEncoder};
use ic_agent::AgentError;
use neutron_author::managed::plain;
use neutron_protocol::{
    AppId, Code, Refusal,
    admin::{AppInfo, Status, TokenInfo},
    call::{CallRequest, CallResult, Target},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::sleep;

use crate::connection::Gateway;

const OTHER_VERSION: &str = "this program cannot read the instance's answer, so their versions \
    differ: run `neutron upgrade`, or install the instance's version";
pub const CUT_SHORT: &str = "part of the instance is stopped. If `neutron upgrade`, `neutron restore` \
    or `neutron backup` was cut short, a controller of the kernel runs it again";
pub const MISSING: &str = "this network has no such canister: check --network and --kernel. If a \
    local replica was started afresh, remove its entry from neutron.ids.json";
const BUSY_RETRIES: usize = 60;
const BUSY_PAUSE: Duration = Duration::from_secs(1);

pub struct Kernel {
    pub gateway: Gateway,
    pub id: Principal,
}

impl Kernel {
    pub fn new(gateway: Gateway, id: Principal) -> Self {
        Self { gateway, id }
    }

    pub async fn update<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Result<T> {
        self.gateway.update(self.id, method, arguments).await
    }

    pub async fn query<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Result<T> {
        let call = self.gateway.agent.query(&self.id, method);
        read(call.with_arg(candid::encode_args(arguments)?).call().await)
    }

    /// Calls one of an app's tools.
    pub async fn tool<T: DeserializeOwned>(&self, name: &str, arguments: Value) -> Result<T> {
        let request = CallRequest::new(Target::Tool(name.into()), arguments.to_string());
        let CallResult { json, .. } = self.update("call", (request,)).await?;
        Ok(serde_json::from_str(&json)?)
    }

    /// As a query, which is free, unless the kernel wants an update.
    pub async fn read_tool<T: DeserializeOwned>(&self, name: &str, arguments: Value) -> Result<T> {
        let request = CallRequest::new(Target::Tool(name.into()), arguments.to_string());
        match self.query::<CallResult>("call_query", (request,)).await {
            Err(error) if refusal(&error, Code::NotAQuery).is_some() => {
                self.tool(name, arguments).await
            }
            result => Ok(serde_json::from_str(&result?.json)?),
        }
    }

    pub async fn status(&self) -> Result<Status> {
        self.update("status", ()).await.map_err(needs_an_owner)
    }

    /// The proxy and its URL, once `setup` has named it.
    pub async fn proxy(&self) -> Result<Option<(Principal, String)>> {
        #[derive(CandidType, Deserialize)]
        struct Pulse {
            proxy: Option<Principal>,
            mcp_origin: Option<String>,
        }
        let Pulse { proxy, mcp_origin } = self.query("pulse", ()).await?;
        Ok(proxy.map(|proxy| (proxy, self.gateway.mcp_url(proxy, mcp_origin.as_deref()))))
    }

    pub async fn mcp_url(&self, proxy: Principal) -> Result<String> {
        Ok(self.proxy().await?.map_or_else(|| self.gateway.mcp_url(proxy, None), |(_, url)| url))
    }

    pub async fn apps(&self) -> Result<Vec<AppInfo>> {
        self.query("app_list", ()).await
    }

    pub async fn tokens(&self) -> Result<Vec<TokenInfo>> {
        self.query("token_list", ()).await
    }

    pub async fn app(&self, id: &AppId) -> Result<AppInfo> {
        let app = self.apps().await?.into_iter().find(|app| app.id == *id);
        Ok(app.ok_or_else(|| {
            Code::NotFound.because(format!("no app {id} is installed: see `neutron app list`"))
        })?)
    }
}

impl Gateway {
    pub async fn update<T: CandidType + DeserializeOwned>(
        &self,
        canister: Principal,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Result<T> {
        let call = self.agent.update(&canister, method);
        read(call.with_arg(candid::encode_args(arguments)?).call_and_wait().await)
    }
}

fn read<T: CandidType + DeserializeOwned>(reply: Result<Vec<u8>, AgentError>) -> Result<T> {
    let reply = candid::decode_one::<Result<T, Refusal>>(&reply.map_err(explain)?);
    // Candid's own error is a page of hexadecimal.
    Ok(reply.ok().context(OTHER_VERSION)??)
}

/// Before consensus a canister can refuse only by trapping, with the refusal as the trap's text.
fn explain(error: AgentError) -> anyhow::Error {
    if let AgentError::CertifiedReject { reject, .. } | AgentError::UncertifiedReject { reject, .. } =
        &error
        && let Some(advice) = reject.error_code.as_deref().and_then(advice)
    {
        return plain(error).context(advice);
    }
    let is_early = matches!(error, AgentError::UncertifiedReject { .. });
    let error = plain(error);
    let text = error.to_string();
    let refusal = [Code::Unauthenticated, Code::Busy].into_iter().find_map(|code| {
        let (message, _) = text.split_once(&format!(" ({code})"))?;
        let own = message.rsplit_once("`ic0.trap`").and_then(|(_, rest)| rest.split_once(": "));
        Some(code.because(own.map_or(message, |(_, own)| own.trim_start_matches('\''))))
    });
    refusal.filter(|_| is_early).map_or(error, Into::into)
}

/// For the platform's error codes.
fn advice(code: &str) -> Option<&'static str> {
    Some(match code {
        "IC0207" => "a canister is out of cycles: top it up",
        "IC0301" => MISSING,
        "IC0508" | "IC0509" => CUT_SHORT,
        "IC0537" => "the instance is unfinished: run `neutron deploy` again",
        _ => return None,
    })
}

/// Tells a signer whom the kernel does not know what it can do.
pub fn needs_an_owner(error: anyhow::Error) -> anyhow::Error {
    match refusal(&error, Code::Unauthenticated).or(refusal(&error, Code::OwnerOnly)) {
        Some(_) => error
            .context("this needs an owner (a controller becomes one with `neutron owner restore`)"),
        None => error,
    }
}

/// The refusal behind an error, if it has this code.
pub fn refusal(error: &anyhow::Error, code: Code) -> Option<&Refusal> {
    error.downcast_ref().filter(|it: &&Refusal| it.code == code)
}

pub async fn when_not_busy<T>(step: impl AsyncFn() -> Result<T>) -> Result<T> {
    for _ in 0..BUSY_RETRIES {
        match step().await {
            Err(error) if refusal(&error, Code::Busy).is_some() => sleep(BUSY_PAUSE).await,
            result => return result,
        }
    }
    step().await
}
