//! Owners' rules on tools: which calls wait for a person, and which are refused.

use candid::CandidType;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{AppId, word::words};

words! {
    pub enum Verdict {
        Allow = "allow",
        Ask = "ask",
        Off = "off",
    }
}

/// The calls that a rule holds for. An empty one takes them all.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// Follows the verdict in a sentence: "when amount > 100".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
    /// A schema that the arguments match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Value>,
}

impl Condition {
    pub fn is_always(&self) -> bool {
        self.when.is_none()
    }

    pub fn words(&self) -> &str {
        self.words.as_deref().unwrap_or("always")
    }
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct NewRule {
    pub tool: String,
    pub verdict: Verdict,
    /// A comparison such as `amount > 100`, or a JSON schema.
    pub when: Option<String>,
}

/// What holds for a tool now. Each condition is in words, and a call that neither takes is allowed.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Rule {
    pub app: AppId,
    pub tool: String,
    pub ask: Option<String>,
    pub off: Option<String>,
    /// Whether an owner has set it. If not, the app has its tool ask, or the kernel withholds it.
    pub is_owners: bool,
}
