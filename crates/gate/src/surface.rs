//! The part of an app's tools that an owner approved, and that the app cannot widen alone.

use std::collections::{BTreeMap, BTreeSet};

use neutron_protocol::{
    descriptor::{Descriptor, Wire},
    path,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Surface {
    pub prefixes: BTreeSet<String>,
    pub listed: BTreeSet<String>,
    wire: BTreeMap<String, Wire>,
    owner_only: BTreeSet<String>,
    #[serde(default)]
    asking: BTreeSet<String>,
    /// Whether the app may have reads whose writes the platform does not discard.
    #[serde(default)]
    awaits: bool,
}

impl Surface {
    /// Takes `tool` as it is now.
    pub fn approve(&mut self, tool: &Descriptor) {
        let (name, marks) = (&tool.name, &tool.annotations);
        self.prefixes.extend(prefix_of(tool).map(str::to_owned));
        self.listed.extend(marks.listed.then(|| name.clone()));
        self.wire.extend(marks.wire.clone().map(|wire| (name.clone(), wire)));
        self.owner_only.extend(marks.owner_only.then(|| name.clone()));
        self.asking.extend(marks.ask.as_ref().map(|_| name.clone()));
        self.awaits |= marks.awaits;
    }

    /// How `tool` goes beyond what was approved, if it does. Any change to a wire mark counts:
    /// whether one schema covers less than another cannot be told in general.
    pub fn widening(&self, tool: &Descriptor) -> Option<String> {
        let (name, marks) = (&tool.name, &tool.annotations);
        if let Some(prefix) = prefix_of(tool).filter(|prefix| !self.prefixes.contains(*prefix)) {
            Some(format!("it would serve routes under {prefix}"))
        } else if marks.listed && !self.listed.contains(name) {
            Some("it would be listed to every agent".into())
        } else if marks.wire.as_ref() != self.wire.get(name) {
            Some(match &marks.wire {
                Some(wire) => format!("it has a new wire mark: {}", wire.reason),
                None => "it would no longer need wire".into(),
            })
        } else if !marks.owner_only && self.owner_only.contains(name) {
            Some("it would no longer be for owners only".into())
        } else if marks.ask.is_none() && self.asking.contains(name) {
            Some("it would no longer ask a person".into())
        } else if marks.awaits && !self.awaits {
            Some("only the app's word would say that it reads".into())
        } else {
            None
        }
    }
}

pub fn prefix_of(tool: &Descriptor) -> Option<&str> {
    tool.annotations.route.as_ref().map(|route| path::prefix(&route.path))
}
