//! The annotations that Neutron acts on. Any others pass through as hints.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{path::Route, rule::Condition, word::words};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Annotations {
    /// Unless it awaits, the tool runs in the app's query export, and the platform discards what it writes.
    #[serde(rename = "readOnlyHint")]
    pub read_only: bool,
    /// A read that asks a broker, and so runs in the update export.
    #[serde(rename = "neutron:awaits", skip_serializing_if = "std::ops::Not::not")]
    pub awaits: bool,
    /// A read that says only whether there is work. A token may make it as a query, with no audit row.
    #[serde(rename = "neutron:polled", skip_serializing_if = "std::ops::Not::not")]
    pub polled: bool,
    #[serde(rename = "neutron:route", skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// The tool has its own entry in MCP's `tools/list`.
    #[serde(rename = "neutron:listed", skip_serializing_if = "std::ops::Not::not")]
    pub listed: bool,
    #[serde(rename = "neutron:wire", skip_serializing_if = "Option::is_none")]
    pub wire: Option<Wire>,
    #[serde(rename = "neutron:owner", skip_serializing_if = "std::ops::Not::not")]
    pub owner_only: bool,
    /// From an app: every call waits for a person, until an owner's rule says otherwise. In a list
    /// of tools, this and `off` are the rule in force.
    #[serde(rename = "neutron:ask", skip_serializing_if = "Option::is_none")]
    pub ask: Option<Condition>,
    #[serde(rename = "neutron:off", skip_serializing_if = "Option::is_none")]
    pub off: Option<Condition>,
    /// What undo does with a call. Without it, or a person's mark, nothing guards a write.
    #[serde(rename = "neutron:undo", skip_serializing_if = "Option::is_none")]
    pub undo: Option<Undo>,
    /// A call whose arguments do not match this schema only reports. The hooks read this and the next.
    #[serde(rename = "neutron:writes_when", skip_serializing_if = "Option::is_none")]
    pub writes_when: Option<Value>,
    /// A write comes after a call that only reported, and that had the same of these arguments.
    #[serde(rename = "neutron:dry_run_first", skip_serializing_if = "Vec::is_empty")]
    pub dry_run_first: Vec<String>,
    /// What a guard tells an agent that tries a marked call.
    #[serde(rename = "neutron:rule", skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The app can say what a call would do, for the person who approves it.
    #[serde(rename = "neutron:preview", skip_serializing_if = "std::ops::Not::not")]
    pub preview: bool,
    #[serde(rename = "neutron:audit", skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
    #[serde(rename = "neutron:control", skip_serializing_if = "Option::is_none")]
    pub control: Option<Control>,
    #[serde(rename = "neutron:visibility", skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
    #[serde(flatten)]
    pub hints: Map<String, Value>,
}

impl Annotations {
    /// Whether every call takes a person's leave first.
    pub fn needs_person(&self) -> bool {
        self.owner_only
            || self.wire.as_ref().is_some_and(|wire| wire.when.is_none())
            || self.ask.as_ref().is_some_and(Condition::is_always)
    }

    pub fn is_query(&self) -> bool {
        self.read_only && !self.awaits
    }

    /// A misspelt `neutron:wire` must not pass as a harmless hint.
    pub(super) fn check(&self) -> Result<(), String> {
        let is_ours = |key: &&String| key.starts_with("neutron:") && *key != "neutron:effects";
        if let Some(key) = self.hints.keys().find(is_ours) {
            return Err(format!("`{key}` is not an annotation of canister tools"));
        }
        if self.off.is_some() || self.ask.as_ref().is_some_and(|it| *it != Condition::default()) {
            return Err("only an owner sets a rule: `neutron:ask` may be `{}`, and no more".into());
        }
        let not_a_flag = ["destructiveHint", "idempotentHint", "openWorldHint"]
            .into_iter()
            .find(|hint| self.hints.get(*hint).is_some_and(|value| !value.is_boolean()));
        match (not_a_flag, &self.wire) {
            (Some(hint), _) => Err(format!("`{hint}` must be true or false")),
            (_, Some(wire)) if wire.reason.is_empty() => Err("its wire mark needs a reason".into()),
            _ => Ok(()),
        }
    }
}

/// Marks an act that cannot be recalled.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Wire {
    pub reason: String,
    /// With a schema here, only arguments that match it need `wire`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Value>,
}

words! {
    pub enum Undo {
        Undoable = "undoable",
        /// It only makes things safer, so undo never lifts it.
        Protective = "protective",
    }
}

words! {
    pub enum Audit {
        /// The audit keeps the arguments' size, and not even their hash.
        MetadataOnly = "metadata_only",
    }
}

words! {
    pub enum Control {
        Cancel = "cancel",
    }
}

words! {
    pub enum Visibility {
        /// To tokens and other apps, the tool does not exist.
        SameApp = "same_app",
    }
}
