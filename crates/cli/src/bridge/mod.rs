//! An instance's tools, as an MCP server on standard input and output.

mod profile;
mod relay;
mod signed;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use neutron_mcp_tools::{API_DESCRIBE, elicitation, marks};
use neutron_protocol::{Code, Refusal};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;

pub use self::{
    profile::{Profile, Store},
    relay::Relay,
    signed::Signer,
};
use crate::{connection::Gateway, folder::replace, identity, kernel::Kernel};

/// One way to reach an instance as one token.
pub enum Link {
    Bearer(Relay),
    Signed(Signer),
}

impl Link {
    pub async fn open(profile: &Profile) -> Result<Self> {
        Ok(match profile {
            Profile::Bearer { url, store } => Self::Bearer(Relay::new(url.clone(), store.get()?)?),
            Profile::Signed { gateway, kernel, key } => {
                let gateway = Gateway::connect(gateway.clone(), identity::from_file(key)?).await?;
                Self::Signed(Signer::new(Kernel::new(gateway, *kernel)).await?)
            }
        })
    }

    pub async fn list(&self) -> Result<Value, Refusal> {
        match self {
            Self::Bearer(relay) => relay.send("tools/list", json!({})).await,
            Self::Signed(signer) => neutron_mcp_tools::list(signer).await,
        }
    }

    /// Writes the marks beside `profile`. An app that does not answer just now keeps its old ones.
    pub async fn keep_marks(&self, profile: &Path) -> Result<()> {
        let answer = match self.call(marks::REQUEST, Map::new()).await {
            // The instance is of a release that has none.
            Err(Refusal { code: Code::UnknownTool, .. }) => return Ok(()),
            answer => answer?,
        };
        let lines = answer["structuredContent"]["lines"].as_str().unwrap_or_default();
        let (file, fresh) = (marks_file(profile), marks::read(lines)?);
        let old = neutron_hooks::marks::read(&file).unwrap_or_default().into_iter();
        let kept =
            old.filter(|old| fresh.iter().all(|tool| tool.name != old.name)).map(marks::line);
        replace(&file, &(lines.to_owned() + &String::from_iter(kept)), None)
    }

    async fn call(&self, name: &str, arguments: Map<String, Value>) -> Result<Value, Refusal> {
        match self {
            Self::Bearer(relay) => {
                relay.send("tools/call", json!({"name": name, "arguments": arguments})).await
            }
            Self::Signed(signer) => neutron_mcp_tools::call(signer, name.into(), arguments).await,
        }
    }
}

fn marks_file(profile: &Path) -> PathBuf {
    profile.with_extension(neutron_hooks::marks::EXTENSION)
}

pub struct Bridge {
    /// The marks are kept beside this.
    place: PathBuf,
    /// Read again once the token is refused, so that a rotation needs no restart.
    profile: Option<PathBuf>,
    link: Mutex<Arc<Link>>,
}

impl Bridge {
    pub fn new(link: Link, profile: Option<PathBuf>, place: PathBuf) -> Self {
        Self { place, profile, link: Mutex::new(Arc::new(link)) }
    }

    /// The gate holds without the hooks, so a failure here stops no work.
    async fn keep_marks(&self) {
        let link = Arc::clone(&*self.link.lock().await);
        if let Err(failure) = link.keep_marks(&self.place).await {
            eprintln!("The hooks may not know this instance's newest tools: {failure:#}");
        }
    }

    /// Whether an answer of `api_describe` names a tool that was installed since the marks were kept.
    fn has_news(&self, described: &Value) -> bool {
        let known = neutron_hooks::marks::read(&marks_file(&self.place)).unwrap_or_default();
        let mut tools = described["tools"].as_array().into_iter().flatten();
        tools.any(|tool| known.iter().all(|known| tool["name"] != *known.name))
    }

    async fn ask<Answer: Future<Output = Result<Value, Refusal>>>(
        &self,
        question: impl Fn(Arc<Link>) -> Answer,
    ) -> Result<Value, ErrorData> {
        let link = Arc::clone(&*self.link.lock().await);
        let mut answer = question(link).await;
        if let (Err(Refusal { code: Code::Unauthenticated, .. }), Some(path)) =
            (&answer, &self.profile)
            && let Ok(profile) = Profile::read(path)
            && let Ok(link) = Link::open(&profile).await.map(Arc::new)
        {
            *self.link.lock().await = Arc::clone(&link);
            answer = question(link).await;
        }
        answer.map_err(|Refusal { code, message }| {
            let data = Some(json!({"code": code}));
            match code {
                Code::UnknownTool => ErrorData::invalid_params(message, data),
                _ => ErrorData::internal_error(message, data),
            }
        })
    }
}

impl ServerHandler for Bridge {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("neutron", env!("CARGO_PKG_VERSION")))
            .with_instructions(neutron_mcp_tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools: ListToolsResult =
            typed(self.ask(|link| async move { link.list().await }).await?)?;
        self.keep_marks().await;
        Ok(tools.with_cache_scope(CacheScope::Private).with_ttl_ms(0))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let CallToolRequestParams { name, arguments, request_state, .. } = request;
        let call = |name: String, arguments: Map<String, Value>| async move {
            let (name, arguments) = (&name, &arguments);
            self.ask(|link| async move { link.call(name, arguments.clone()).await }).await
        };
        // Only a request of 2026-07-28 or later carries them.
        let capabilities = json!(context.meta.client_capabilities());
        let (arguments, state) = (arguments.unwrap_or_default(), request_state.as_deref());
        let result =
            elicitation::around(name.to_string(), arguments, state, &capabilities, call).await?;
        if result["resultType"] == elicitation::INPUT_REQUIRED {
            return typed(result).map(CallToolResponse::InputRequired);
        }
        if name == API_DESCRIBE && self.has_news(&result["structuredContent"]) {
            self.keep_marks().await;
        }
        typed(result).map(CallToolResponse::Complete)
    }
}

fn typed<T: DeserializeOwned>(result: Value) -> Result<T, ErrorData> {
    serde_json::from_value(result)
        .map_err(|fault| ErrorData::internal_error(fault.to_string(), None))
}

/// Without a refusal from the instance, nobody knows how far the call got.
fn refusal(error: anyhow::Error) -> Refusal {
    error.downcast().unwrap_or_else(|error| {
        Code::OutcomeUnknown.because(format!(
            "{error:#}; a write may or may not have run: repeat it with the same idempotency key"
        ))
    })
}
