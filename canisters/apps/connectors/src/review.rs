//! What an owner has made of a tool.

use neutron_sdk::store::{self, Marks, Record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::definition::Definition;

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// The owner takes it for a read.
    Allow,
    Ask,
    Off,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Review {
    pub server: String,
    pub origin: String,
    /// As the owner saw it.
    pub definition: Definition,
    pub choice: Choice,
    /// New at each review, so that what was allowed or asked for before it lapses.
    pub number: u64,
}

impl Record for Review {
    const NOUN: &str = "review";
    const MEMORY: u8 = 0;
    /// Each of 32 servers may have 256 tools.
    const MOST: u64 = 8192;

    fn key(&self) -> String {
        tool_name(&self.server, &self.definition)
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.list(store::List::new(&self.server));
        marks.count(format!("reviewed/{}", self.server));
    }
}

impl Review {
    pub fn of_server(server: &str) -> Vec<Self> {
        store::List::new(server).all()
    }

    /// The servers that have any.
    pub fn servers() -> Vec<String> {
        store::counts("reviewed/").into_keys().collect()
    }
}

/// Neutron's name for a server's tool.
pub fn tool_name(server: &str, tool: &Definition) -> String {
    format!("{server}_{}", tool.slug())
}
