//! An MCP client over Streamable HTTP, in both eras, with no open stream.

pub mod headers;
mod reply;

use std::cell::Cell;

use neutron_sdk::{
    Millis,
    brokers::{Endpoint, Method, OutcallReply},
};
use serde_json::{Value, json};

pub use self::reply::{Failure, quoted};

const MCP: Endpoint = Endpoint::of_provider("mcp");
const MODERN: &str = "2026-07-28";
const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const UNSUPPORTED_VERSION: i64 = -32022;
/// Less than the kernel waits for this app, so that a caller hears which server was slow.
const WAIT_SECONDS: u32 = 22;
const MOST_PAGES: usize = 20;
pub const MOST_TOOLS: usize = 256;

thread_local! {
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
}

/// The way to one server.
#[derive(Clone)]
pub struct Session {
    account: String,
    /// When the account got its key. The kernel refuses a request once it has another.
    pub since_ms: Millis,
    /// Absent during the handshake of the legacy era.
    version: Option<&'static str>,
    id: Option<String>,
}

impl Session {
    pub async fn open(account: &str, since_ms: Millis) -> Result<Self, Failure> {
        let modern = Self { account: account.into(), since_ms, version: Some(MODERN), id: None };
        let has_ours =
            |versions: &Value| versions.as_array().is_some_and(|it| it.contains(&MODERN.into()));
        match modern.request("server/discover", json!({}), &[]).await {
            Ok(found) if has_ours(&found["supportedVersions"]) => Ok(modern),
            Err(Failure::Error { code: UNSUPPORTED_VERSION, data, .. })
                if has_ours(&data["supported"]) =>
            {
                Ok(modern)
            }
            Err(failure) if !failure.is_an_answer() => Err(failure),
            _ => Self { version: None, ..modern }.initialize().await,
        }
    }

    async fn initialize(mut self) -> Result<Self, Failure> {
        let greeting =
            json!({"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": about()});
        let id = next_id();
        let answer = self.post(Some(id), "initialize", greeting, &[]).await?;
        let agreed = reply::read(&answer, id)?;
        let version = LEGACY.into_iter().find(|it| agreed["protocolVersion"] == *it);
        self.version =
            Some(version.ok_or(Failure::Odd("speaks no version of MCP that Neutron knows"))?);
        self.id = answer.header("mcp-session-id").map(Into::into);
        self.post(None, "notifications/initialized", json!({}), &[]).await?;
        Ok(self)
    }

    pub fn is_modern(&self) -> bool {
        self.version == Some(MODERN)
    }

    pub async fn list_tools(&self) -> Result<Vec<Value>, Failure> {
        let (mut tools, mut params) = (Vec::new(), json!({}));
        for _ in 0..MOST_PAGES {
            let mut page = self.request("tools/list", params, &[]).await?;
            let listed = page.get_mut("tools").and_then(Value::as_array_mut);
            tools.append(listed.ok_or(Failure::Odd("gave no list of tools"))?);
            if tools.len() > MOST_TOOLS {
                return Err(Failure::Odd(
                    "has more than 256 tools: narrow them in its URL or its settings",
                ));
            }
            match page["nextCursor"].as_str() {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => return Ok(tools),
            }
        }
        Err(Failure::Odd("lists its tools on more than 20 pages"))
    }

    pub async fn request(
        &self,
        method: &str,
        params: Value,
        more: &[(String, String)],
    ) -> Result<Value, Failure> {
        let id = next_id();
        let answer = self.post(Some(id), method, params, more).await?;
        match answer.status {
            // Many servers say 400 where they should say 404.
            400 | 404 if self.id.is_some() => Err(Failure::SessionLost),
            _ => reply::read(&answer, id),
        }
    }

    async fn post(
        &self,
        id: Option<u64>,
        method: &str,
        mut params: Value,
        more: &[(String, String)],
    ) -> Result<OutcallReply, Failure> {
        let name = params["name"].as_str().map(headers::encode);
        let own = [
            ("accept", Some("application/json, text/event-stream")),
            ("content-type", Some("application/json")),
            ("mcp-protocol-version", self.version),
            ("mcp-session-id", self.id.as_deref()),
            ("mcp-method", Some(method)),
            ("mcp-name", name.as_deref()),
        ];
        let own = own.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let headers = own.chain(more.iter().map(|(name, value)| (&**name, &**value)));
        let request =
            MCP.request(Method::Post, "").account(&self.account).first_sent_at(self.since_ms + 1);
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        if self.is_modern() {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": about(),
            });
        }
        let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        id.inspect(|id| message["id"] = (*id).into());
        Ok(request.body(message.to_string()).wait_seconds(WAIT_SECONDS).send().await?)
    }
}

fn next_id() -> u64 {
    LAST_ID.set(LAST_ID.get() + 1);
    LAST_ID.get()
}

fn about() -> Value {
    json!({"name": "neutron", "version": env!("CARGO_PKG_VERSION")})
}
