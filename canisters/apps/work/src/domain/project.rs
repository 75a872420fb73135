//! A project, and the id that it goes by.

use neutron_sdk::{Code, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Stamp, text};

pub const ID_LENGTH: usize = 40;

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Project {
    pub id: String,
    /// Its place in the order of creation, from 1.
    pub number: u64,
    pub name: String,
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
    ) -> Result<Self> {
        let name = text::required_line("name", name)?;
        let id = id.map_or_else(|| free_id(number, &name, &holder_of), Ok)?;
        if !is_id(&id) {
            return Err(Code::InvalidArguments.because(format!(
                "a project's `id` has 1 to {ID_LENGTH} of a to z, 0 to 9, `-` and `_`"
            )));
        }
        if holder_of(&id).is_some() {
            return Err(Code::Conflict.because(format!(
                "a project's id is unique, and {id} is taken: give another `id`"
            )));
        }
        Ok(Self { id, number, name, created })
    }
}

fn is_id(id: &str) -> bool {
    (1..=ID_LENGTH).contains(&id.len())
        && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}

/// "C++" gets `c`, and then "C#" gets `c-2`. The same name again is more likely a repeat.
fn free_id(number: u64, name: &str, holder_of: impl Fn(&str) -> Option<Project>) -> Result<String> {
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
