//! What a call to an outside server costs, with one server and with twenty.

use std::fmt;

use neutron_tests::{
    cli::{json_of, stdout_of},
    connectors::{APP, modern_answer},
    mcp::{rpc, send},
};
use serde::Serialize;
use serde_json::json;

use crate::{
    calls::CALLS,
    outside::{Cost, Outside},
};

const SERVERS: usize = 20;
const TOOLS: usize = 50;

#[derive(Serialize)]
pub struct Connectors {
    pub one: Figures,
    twenty: Figures,
}

#[derive(Serialize)]
pub struct Figures {
    pub call: Cost,
    tools_list_bytes: usize,
}

pub fn measure() -> Connectors {
    let outside = Outside::serving(APP, "mcp.example", |request| modern_answer(request, TOOLS));
    let add = |number| {
        let name = format!("server{number}");
        stdout_of(&mut outside.bench.neutron(&[
            "connector",
            "add",
            &name,
            "https://mcp.example/mcp",
            "--yes",
        ]));
    };
    let figures = || {
        let (path, body) =
            ("/api/connectors/server0/tool_0", json!({"owner": "acme", "repo": "shop"}));
        let call = || {
            outside.as_agent("api_request", json!({"method": "POST", "path": path, "body": body}))
        };
        call();
        let list = outside
            .bench
            .gateway
            .post_mcp(&outside.bench.bearer)
            .json(&rpc("tools/list", json!({})));
        Figures {
            tools_list_bytes: send(list).json.to_string().len(),
            call: outside.cost(CALLS.into(), || (0..CALLS).for_each(|_| _ = call())),
        }
    };
    add(0);
    let one = figures();
    (1..SERVERS).for_each(add);
    let offered = json_of(&mut outside.bench.neutron(&["tools"]))["tools"].take();
    let is_a_servers =
        |tool: &&serde_json::Value| tool["name"].as_str().unwrap().starts_with("server");
    assert_eq!(offered.as_array().unwrap().iter().filter(is_a_servers).count(), SERVERS * TOOLS);
    Connectors { one, twenty: figures() }
}

impl Connectors {
    pub fn growth(&self) -> f64 {
        self.twenty.call.cycles() as f64 / self.one.call.cycles() as f64
    }
}

impl fmt::Display for Connectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (servers, Figures { call, tools_list_bytes }) in
            [(1, &self.one), (SERVERS, &self.twenty)]
        {
            write!(
                f,
                "\na read, with {servers} x {TOOLS} tools; tools/list has {tools_list_bytes} bytes\n{call}"
            )?;
        }
        Ok(())
    }
}
