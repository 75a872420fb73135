//! One tool, as its server describes it.

use neutron_sdk::{Digest, Tool, text::one_line, tools};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    mcp::headers::{self, Mirror},
    schema,
};

const NAME_BYTES: usize = 100;
/// A descriptor has 1,000, and composing letters can add some.
const DESCRIPTION_CHARACTERS: usize = 990;

#[derive(Clone, Deserialize, Serialize)]
pub struct Definition {
    /// The server's own.
    pub name: String,
    /// This and the schema are all that an agent is told.
    pub description: String,
    pub schema: Value,
    pub says_it_reads: bool,
    pub mirrors: Vec<Mirror>,
    /// Of the server's origin, and of all that it said of the tool.
    pub digest: String,
}

/// A tool that cannot be offered.
#[derive(Clone)]
pub struct Unusable {
    pub name: String,
    pub reason: String,
}

impl Definition {
    /// One of `known` that has not changed is not checked again.
    pub fn read(origin: &str, raw: &Value, known: &[Self]) -> Result<Self, Unusable> {
        let says_it_reads = raw["annotations"]["readOnlyHint"] == true;
        let mut said =
            json!([origin, raw["name"], raw["description"], raw["inputSchema"], says_it_reads]);
        said.sort_all_objects();
        let digest = Digest::of(said.to_string()).to_string();
        if let Some(same) = known.iter().find(|it| it.digest == digest) {
            return Ok(same.clone());
        }

        let name = raw["name"].as_str().unwrap_or_default();
        let unusable =
            |reason: &str| Unusable { name: one_line(name, NAME_BYTES), reason: reason.into() };
        if !(1..=NAME_BYTES).contains(&name.len()) || one_line(name, NAME_BYTES) != name {
            return Err(unusable("has no name, a hidden character in it, or one over 100 bytes"));
        }
        let mirrors = headers::mirrors(&raw["inputSchema"]).map_err(unusable)?;
        let is_fit = |schema: &Value| {
            let trial = Tool::read("trial", "A trial.", |_, _: Map<String, Value>| Ok(()));
            tools::check(trial.schema(schema.clone())).is_ok()
        };
        let schema = schema::forms(&raw["inputSchema"]).into_iter().find(is_fit);
        let schema =
            schema.ok_or_else(|| unusable("has a schema that is malformed or too large"))?;
        let description =
            one_line(raw["description"].as_str().unwrap_or_default(), DESCRIPTION_CHARACTERS);
        Ok(Self { name: name.into(), description, schema, says_it_reads, mirrors, digest })
    }

    /// What follows the server's name in Neutron's name for it.
    pub fn slug(&self) -> String {
        self.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
    }
}
