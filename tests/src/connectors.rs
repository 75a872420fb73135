//! An instance with the Connectors app, whose servers a test plays.

use candid::{CandidType, utils::ArgumentEncoder};
use neutron_protocol::{
    call::CallResult,
    connection::{Connection, NewCredential, Secret},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    instance::{Actor, Instance, Reply},
    outcalls::{Answer, Outcall, reply},
};

pub const APP: &str = "connectors";
pub const PROVIDER: &str = "server";

pub trait Server: FnMut(&Outcall) -> Answer {}
impl<F: FnMut(&Outcall) -> Answer> Server for F {}

/// What a modern server answers to a request's body. It has so many tools, and the even ones read.
pub fn modern_answer(request: &[u8], tools: usize) -> String {
    let message: Value = serde_json::from_slice(request).unwrap();
    let tool = |number| {
        let text = |about: &str| json!({"type": "string", "description": about});
        json!({
            "name": format!("tool_{number}"),
            "description": "Finds the issues of a repository by their words, their state and their labels. \
                The newest come first, and a page has thirty of them unless a call asks for another number.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "owner": text("The account that has the repository"),
                    "repo": text("The repository's name"),
                    "state": {"enum": ["open", "closed"]},
                    "amount": {"type": "integer", "minimum": 0},
                },
            },
            "annotations": {"readOnlyHint": number % 2 == 0},
        })
    };
    let result = match message["method"].as_str().unwrap() {
        "server/discover" => json!({"supportedVersions": ["2026-07-28"]}),
        "tools/list" => json!({"tools": Value::from_iter((0..tools).map(tool))}),
        _ => json!({"content": [{"type": "text", "text": "Three issues are open."}]}),
    };
    json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string()
}

pub fn modern(tools: usize) -> impl Server {
    move |outcall: &Outcall| reply(200, modern_answer(&outcall.body, tools))
}

impl Instance {
    pub fn add_server(&self, name: &str, url: &str, key: Option<&str>) {
        let (account, url, key) = (Some(name.into()), Some(Secret::new(url)), key.map(Secret::new));
        let new = NewCredential {
            account,
            url,
            key,
            ..NewCredential::of(APP.parse().unwrap(), PROVIDER)
        };
        self.admin::<Connection>("connection_add", (new,)).unwrap();
    }

    pub fn call_serving(
        &self,
        actor: impl Into<Actor>,
        tool: &str,
        arguments: Value,
        key: Option<&str>,
        server: impl Server,
    ) -> Reply<Value> {
        let call = self.serve_until_done(self.submit(actor, tool, arguments, key), server);
        self.finish(call).map(|CallResult { json, .. }| json.parse().unwrap())
    }

    pub fn admin_serving<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl ArgumentEncoder,
        server: impl Server,
    ) -> Reply<T> {
        let arguments = candid::encode_args(arguments).unwrap();
        let call = self.pic.submit_call(self.kernel, self.owner, method, arguments).unwrap();
        candid::decode_one(&self.pic.await_call(self.serve_until_done(call, server)).unwrap())
            .unwrap()
    }

    /// Lists the server's tools, takes the suggested rules, and gives what was shown.
    pub fn accept_tools(&self, name: &str, server: impl Server) -> Value {
        let sync = json!({"server": name, "sync": true});
        let shown = self.call_serving(self.owner, "connectors.get", sync, None, server).unwrap();
        let chosen = |it: &Value| json!({"digest": it["digest"], "choice": it["suggested"]});
        let tools = Vec::from_iter(shown["tools"].as_array().unwrap().iter().map(chosen));
        if !tools.is_empty() {
            self.run("connectors.review", json!({"server": name, "tools": tools}));
        }
        shown
    }
}
