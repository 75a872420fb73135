//! What a harness tells a hook, and the call to an instance that it describes.

use anyhow::{Context, Result};
use neutron_mcp_tools::{ADMIN_REQUEST, API_REQUEST, RouteRequest};
use neutron_protocol::{
    descriptor::{Descriptor, IDEMPOTENCY_KEY, Schema},
    path::{ApiPath, Method},
};
use serde::Deserialize;
use serde_json::{Map, Value, from_value, json};

use crate::marks::Sources;

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Cursor and VS Code run Claude Code's hooks too, for any tool, and spell its events their own way.
pub struct Event {
    session_id: Option<String>,
    pub moment: Moment,
    pub tool_name: String,
    pub tool_input: Value,
    pub tool_use_id: Option<String>,
    tool_response: Value,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
pub enum Moment {
    #[serde(rename = "PreToolUse", alias = "preToolUse")]
    Before,
    #[serde(rename = "PostToolUse", alias = "postToolUse")]
    After,
    #[serde(rename = "PostToolUseFailure", alias = "postToolUseFailure")]
    AfterFailure,
}

/// A call as the gate will see it, whether it named a tool or a route.
pub struct Call {
    /// Nothing for a tool that no file of marks has.
    pub tool: Option<Descriptor>,
    pub body: Map<String, Value>,
    /// From the path and the query.
    pub parameters: Vec<(String, String)>,
    pub mints: bool,
}

impl Event {
    pub fn parse(json: &[u8]) -> Result<Self> {
        Self::read(json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json))
            .context("its input is not a hook event")
    }

    /// Serde's aliases would refuse an event that has two spellings of one field.
    fn read(json: &[u8]) -> serde_json::Result<Self> {
        let mut fields: Map<String, Value> = serde_json::from_slice(json)?;
        let mut take =
            |names: &[&str]| names.iter().find_map(|name| fields.remove(*name)).unwrap_or_default();
        Ok(Self {
            session_id: from_value(take(&["session_id", "sessionId", "conversation_id"]))?,
            moment: from_value(take(&["hook_event_name", "hookEventName"]))?,
            tool_name: from_value(take(&["tool_name", "toolName"]))?,
            tool_input: take(&["tool_input", "toolInput"]),
            tool_use_id: from_value(take(&["tool_use_id"]))?,
            tool_response: take(&["tool_response"]),
        })
    }

    pub fn session(&self) -> Result<&str> {
        self.session_id.as_deref().filter(|id| !id.is_empty()).context("its input names no session")
    }

    /// The server and the tool, if VS Code names one of a server that begins with `neutron`.
    pub fn server_and_tool_in_vs_code(&self) -> Option<(&str, &str)> {
        self.tool_name.strip_prefix("mcp_").filter(|it| it.starts_with("neutron"))?.split_once('_')
    }

    /// The server and the tool, if the server's name begins with `neutron`.
    pub fn server_and_tool(&self) -> Option<(&str, &str)> {
        let (server, tool) = self.tool_name.strip_prefix("mcp__")?.rsplit_once("__")?;
        let in_plugin = server.strip_prefix("plugin_").is_some_and(|it| it.contains("_neutron"));
        (server.starts_with("neutron") || in_plugin).then_some((server, tool))
    }

    pub fn succeeded(&self) -> bool {
        self.moment == Moment::After && self.tool_response["isError"] != true
    }

    pub fn call(&self, server: &str, tool: &str, marks: &Sources) -> Result<Call> {
        let mut body = self.tool_input.as_object().context("its arguments are no object")?.clone();
        let tools = marks.read(server)?;
        if !matches!(tool, API_REQUEST | ADMIN_REQUEST) {
            let mints = tool == "token_mint";
            return Ok(Call { tool: tools.named(tool), body, parameters: Vec::new(), mints });
        }
        body.remove(IDEMPOTENCY_KEY);
        let RouteRequest { method, path, body } = RouteRequest::read(body)?;
        let method: Method = method
            .parse()
            .ok()
            .context("the method is none of GET, POST, PUT, PATCH and DELETE")?;
        let path = ApiPath::parse(&path)?;
        let (tool, parameters) = tools.at(method, path.path()).unzip();
        let parameters = parameters.into_iter().flatten().chain(path.query_pairs().into_owned());
        let mints = method == Method::Post && path.path() == neutron_gate::TOKENS_PATH;
        Ok(Call { tool, body, parameters: parameters.collect(), mints })
    }
}

impl Call {
    /// The gate refuses a name that has two values, and takes a `null` for absent.
    pub fn arguments(&self) -> Value {
        let parameters = self.parameters.iter().map(|(name, it)| (name.clone(), json!(it)));
        parameters.chain(self.body.clone()).filter(|(_, it)| !it.is_null()).collect()
    }

    /// A tool that no file of marks has is not guessed at.
    pub fn writes(&self) -> Result<bool> {
        match self.tool.as_ref().map(|tool| &tool.annotations) {
            Some(marks) if !marks.read_only => matches(&marks.writes_when, &self.arguments()),
            _ => Ok(false),
        }
    }
}

/// With no schema, all arguments match.
pub fn matches(when: &Option<Value>, arguments: &Value) -> Result<bool> {
    let schema = when.as_ref().map(Schema::compile).transpose().map_err(anyhow::Error::msg)?;
    Ok(schema.is_none_or(|it| it.validate(arguments).is_ok()))
}
