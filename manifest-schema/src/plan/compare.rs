//! What differs between the plans of two releases.

use neutron_protocol::{AppId, Code, Digest, Refusal, Version, digest::canonical_json};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Entry, Plan, kinds};

/// It does not say whether a change widens or narrows anything.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub app_id: AppId,
    pub previous: Release,
    pub target: Release,
    /// In plan order.
    pub entries: Vec<Difference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Release {
    pub version: Version,
    pub plan_fingerprint: Digest,
}

/// One entry, in its wire form on each side that has it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub change: Change,
    pub id: &'static str,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

impl Plan {
    /// Refuses the plan of another app.
    pub fn compare(&self, target: &Self) -> Result<Comparison, Refusal> {
        if self.app != target.app {
            let message = format!("{} and {} are different apps", self.app, target.app);
            return Err(Code::InvalidArguments.because(message));
        }
        let entries = kinds().filter_map(|kind| {
            let (before, after) = (self.entry(kind.id), target.entry(kind.id));
            let change = match (before, after) {
                _ if before == after => return None,
                (None, _) => Change::Added,
                (_, None) => Change::Removed,
                _ => Change::Changed,
            };
            let (before, after) = (before.map(Entry::to_wire), after.map(Entry::to_wire));
            Some(Difference { change, id: kind.id, before, after })
        });
        Ok(Comparison {
            app_id: self.app.clone(),
            previous: self.release(),
            target: target.release(),
            entries: entries.collect(),
        })
    }

    fn release(&self) -> Release {
        Release { version: self.version, plan_fingerprint: self.fingerprint() }
    }
}

impl Comparison {
    pub fn to_json(&self) -> String {
        canonical_json(&mut json!({
            "format": 1,
            "app_id": self.app_id,
            "previous": self.previous,
            "target": self.target,
            "entries": self.entries,
        }))
    }
}
