//! A project, which keeps the count of what it holds.

use std::collections::BTreeMap;

use neutron_sdk::{Code, Refusal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Capacity, Stamp, item::Status, text};

pub const ID_LENGTH: usize = 40;

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Project {
    pub id: String,
    /// Its place in the order of creation, from 1.
    pub number: u64,
    name: String,
    /// How many items each column holds.
    counts: BTreeMap<Status, u64>,
    plan_count: u64,
    created: Stamp,
}

impl Project {
    /// `holder_of` finds the project that has an id.
    pub fn new(
        number: u64,
        id: Option<String>,
        name: &str,
        created: Stamp,
        holder_of: impl Fn(&str) -> Option<Self>,
    ) -> Result<Self, Refusal> {
        let name = text::required_line("name", name)?;
        let id = id.map_or_else(|| free_id(number, &name, holder_of), Ok)?;
        if !is_id(&id) {
            return Err(Code::InvalidArguments.because(format!(
                "a project's `id` has 1 to {ID_LENGTH} of a to z, 0 to 9, `-` and `_`"
            )));
        }
        let counts = Status::ALL.map(|status| (status, 0)).into();
        Ok(Self { id, number, name, counts, plan_count: 0, created })
    }

    pub fn count(&self, column: Status) -> u64 {
        self.counts[&column]
    }

    /// Counts an item that has arrived in a column: from another, or newly made.
    pub fn count_arrival(&mut self, from: Option<Status>, to: Status) {
        *self.counts.entry(to).or_default() += 1;
        if let Some(from) = from {
            *self.counts.entry(from).or_default() -= 1;
        }
    }

    pub fn with_another_plan(self) -> Result<Self, Refusal> {
        Ok(Self { plan_count: Capacity::PLANS_OF_PROJECT.admit(self.plan_count)?, ..self })
    }
}

fn is_id(id: &str) -> bool {
    (1..=ID_LENGTH).contains(&id.len())
        && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}

/// "C++" gets `c`, and then "C#" gets `c-2`. The same name again is more likely a repeat.
fn free_id(
    number: u64,
    name: &str,
    holder_of: impl Fn(&str) -> Option<Project>,
) -> Result<String, Refusal> {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("-").to_lowercase();
    let fallback = format!("project-{number}");
    let mut ids = numbered(&stem).take_while(|id| is_id(id)).chain(numbered(&fallback));
    loop {
        let id = ids.next().expect("the numbers have no end");
        match holder_of(&id) {
            None => return Ok(id),
            Some(other) if other.name.to_lowercase() == name.to_lowercase() => {
                return Err(Code::Conflict.because(format!(
                    "there is already a project {:?} ({id}): give another name",
                    other.name
                )));
            }
            Some(_) => {}
        }
    }
}

fn numbered(stem: &str) -> impl Iterator<Item = String> {
    (1_u64..).map(move |n| if n == 1 { stem.to_owned() } else { format!("{stem}-{n}") })
}
