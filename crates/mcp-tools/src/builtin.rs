//! The tools that reach every route without listing each one to the model.

use std::{cmp::Reverse, collections::BTreeSet};

use neutron_protocol::{
    AppId, Code, Refusal,
    call::{CallResult, CatalogEntry, Target, ToolsRequest},
    descriptor::{Descriptor, IDEMPOTENCY_KEY, decode},
    path::{ADMIN, Method},
    run::RUN,
    search::{Query, is_name},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    kernel::{self, Kernel},
    members, portable, signature,
};

pub const API_REQUEST: &str = "api_request";
pub const ADMIN_REQUEST: &str = "admin_request";
pub const API_DESCRIBE: &str = "api_describe";

/// How many of its best matches `api_describe` gives with their arguments.
const DETAILED_MATCHES: usize = 3;

const RUN_MANUAL: &str = "Runs a Lua 5.4 script and returns what it returns. A script may call \
    this instance's API as this token, many calls in one go, and nothing else: no shell, no files, \
    no other hosts, and no approval_request. c:request(method, path, body) and c:tool(name, args) \
    return two values: the body and the status. c:batch{{\"GET\", path}, {tool = name, args = {}}} \
    makes up to 64 calls in one hop and returns a list of {body = …, status = …}. lib.must(…) gives \
    the body or raises the refusal, and lib.all(path, key) joins every page's list. json, print and \
    time are there too. It has 60 seconds, and an error undoes no write. Example: \
    local lib = require(\"_lib\"); local c = lib.client; \
    return #lib.must(c:request(\"GET\", \"/api/notes?query=milk\")).matches";

/// The kernel does not know what language its scripts are in.
pub fn with_manual(mut tool: Descriptor) -> Descriptor {
    if tool.name == RUN {
        tool.description = Some(RUN_MANUAL.into());
        tool.input_schema["properties"]["script"]["description"] =
            "End it with: return <value>".into();
    }
    tool
}

pub fn with_advice(mut refusal: Refusal) -> Refusal {
    if matches!(refusal.code, Code::UnknownRoute | Code::BadPath) {
        refusal.message += " (api_describe lists the routes)";
    }
    refusal
}

pub fn idempotency_key_schema() -> Value {
    json!({"type": "string"})
}

pub fn entries() -> Vec<Value> {
    let request = |name: &str, description: &str, example: &str| {
        json!({
            "name": name,
            "description": description,
            "inputSchema": {
                "type": "object",
                "properties": {
                    "method": {"type": "string", "enum": Method::ALL},
                    "path": {"type": "string", "description": format!("With any query, such as {example}")},
                    "body": {"type": "object"},
                    IDEMPOTENCY_KEY: idempotency_key_schema(),
                },
                "required": ["method", "path"],
                "additionalProperties": false,
            },
        })
    };
    let describe = json!({
        "name": API_DESCRIBE,
        "description": "Finds the routes and tools that this token may use, or with needs_person ask for by approval_request. The best matches come first, with their arguments.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "Words, or all the tools' names that a job needs. One name also gives its result's schema."},
            },
            "additionalProperties": false,
        },
        "annotations": {"readOnlyHint": true, "openWorldHint": false},
    });
    vec![
        describe,
        request(
            API_REQUEST,
            "Calls a route under /api/. Find routes with api_describe.",
            "/api/notes?query=milk",
        ),
        request(
            ADMIN_REQUEST,
            "Calls a route under /api/admin/. Find routes with api_describe.",
            "/api/admin/…?limit=10",
        ),
    ]
}

/// What `api_request` or `admin_request` asks for. The hooks read a call with this too.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouteRequest {
    pub method: String,
    pub path: String,
    #[serde(default)]
    pub body: Map<String, Value>,
}

impl RouteRequest {
    pub fn read(arguments: Map<String, Value>) -> Result<Self, Refusal> {
        let request: Self = decode(crate::tidied(API_REQUEST, arguments).into())?;
        Ok(Self { method: request.method.to_ascii_uppercase(), ..request })
    }
}

pub fn route(tool: &str, arguments: Map<String, Value>) -> Result<(Target, String), Refusal> {
    let RouteRequest { method, path, body } = RouteRequest::read(arguments)?;
    if tool == ADMIN_REQUEST && !path.starts_with(ADMIN) {
        return Err(
            Code::BadPath.because(format!("{tool} reaches only {ADMIN}: use {API_REQUEST}"))
        );
    }
    Ok((Target::Route { method, path }, Value::Object(body).to_string()))
}

pub async fn describe(
    kernel: &impl Kernel,
    arguments: Map<String, Value>,
) -> Result<CallResult, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        query: Option<String>,
    }
    let query = decode::<Arguments>(arguments.into())?.query.unwrap_or_default();
    let matching = ToolsRequest { words: Some(query.clone()), ..ToolsRequest::default() };
    let catalog = kernel::tools(kernel, matching).await?;
    let askable = Vec::from_iter(catalog.askable.iter().flatten().filter_map(CatalogEntry::read));
    let needs_person = BTreeSet::from_iter(askable.iter().map(|(_, tool)| tool.name.clone()));
    let tools = catalog.descriptors().chain(askable).map(|(app, tool)| (app, with_manual(tool)));
    let (mut tools, query) = (Vec::from_iter(tools), Query::new(&query));
    tools.sort_by_cached_key(|(_, tool)| Reverse(query.rank(tool)));
    let is_alone = query.names().count() == 1;
    let is_missing = |name: &&str| tools.iter().all(|(_, tool)| !tool.name.contains(name));
    let missing = Vec::from_iter(query.names().filter(|part| is_name(part)).filter(is_missing));
    let tools = Vec::from_iter(tools.into_iter().enumerate().map(|(place, (app, mut tool))| {
        let is_named = query.names().any(|name| name == tool.name);
        let detailed = is_named || (place < DETAILED_MATCHES && !query.is_empty());
        let is_whole = is_alone && is_named;
        tool.output_schema.take_if(|_| !is_whole);
        if detailed && !is_whole {
            portable::simplify(&mut tool.input_schema);
        }
        let needs_person = needs_person.contains(&tool.name);
        let arguments = match (is_named && !is_alone, detailed) {
            (true, _) => Some(("arguments", signature::of(&tool.input_schema).into())),
            (_, true) => Some(("inputSchema", tool.input_schema.take())),
            _ => None,
        };
        summary(app, tool, arguments, needs_person)
    }));
    let mut found = json!({"tools": tools, "unavailable": catalog.unavailable});
    if !missing.is_empty() {
        found["not_found"] = json!(missing);
    }
    if let Some(more @ 1..) = catalog.left_out {
        found["left_out"] = format!("{more} more match: narrow the query").into();
    }
    Ok(CallResult::of(found.to_string()))
}

fn summary(
    app: &AppId,
    tool: Descriptor,
    arguments: Option<(&str, Value)>,
    needs_person: bool,
) -> Value {
    let marks = tool.annotations;
    let members = members([
        ("app", Some(json!(app))),
        ("name", Some(tool.name.into())),
        ("description", tool.description.map(Value::from)),
        ("route", marks.route.map(|route| route.to_string().into())),
        ("writes", Some((!marks.read_only).into())),
        ("needs_person", needs_person.then(|| true.into())),
        ("wire", marks.wire.map(|wire| json!(wire))),
        ("asks", marks.ask.map(|it| it.words().into())),
        ("off", marks.off.map(|it| it.words().into())),
        ("outputSchema", tool.output_schema),
    ]);
    members.into_iter().chain(arguments.map(|(key, value)| (key.into(), value))).collect()
}
