//! The second bound: what the committed policy files permit. What they leave out is denied.

use neutron_protocol::path::Method;
use serde::Deserialize;

use crate::{gate::Call, redaction::Redaction};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    /// What `require` may load.
    pub modules: Vec<String>,
    /// What `env.get` may read.
    pub environment: Vec<String>,
    pub target: Targets,
    pub redaction: Redaction,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Targets {
    /// How a path may begin.
    pub paths: Vec<String>,
    pub methods: Vec<Method>,
    pub tools: Tools,
    /// Whether calls to these targets pass the read-only gate even if they may write.
    pub passes_gate: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Tools {
    Reading,
    All,
}

impl Policy {
    pub fn read_only() -> Self {
        Self::parse(include_str!("../policies/read-only.json"))
    }

    pub fn mutating() -> Self {
        Self::parse(include_str!("../policies/mutating.json"))
    }

    fn parse(file: &str) -> Self {
        serde_json::from_str(file).expect("a committed policy has every section")
    }
}

impl Targets {
    pub fn include(&self, call: Call) -> bool {
        match call {
            Call::Route { method, path } => {
                self.methods.contains(&method)
                    && self.paths.iter().any(|start| path.starts_with(start))
            }
            Call::Tool { reads, .. } => reads || self.tools == Tools::All,
        }
    }
}
