//! What an app tells the person who decides a call: what it would do, and what came of it.

use std::fmt::Display;

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::Digest;

/// What a call would do.
#[derive(CandidType, Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct Preview {
    /// What the call is about, in one line. With it, the lines stand in for the arguments.
    pub subject: Option<String>,
    pub lines: Vec<PreviewLine>,
    pub batch: Option<Batch>,
    /// The app would refuse the call from a reviewer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_owner: bool,
}

impl Preview {
    pub fn about(subject: impl Display) -> Self {
        Self { subject: Some(subject.to_string()), ..Self::default() }
    }

    pub fn line(self, label: impl Display, text: impl Display) -> Self {
        self.line_if(label, Some(text))
    }

    /// Adds a line if there is a text for it.
    pub fn line_if(mut self, label: impl Display, text: Option<impl Display>) -> Self {
        self.lines.extend(text.map(|text| PreviewLine::new(label, text)));
        self
    }

    /// Then no reviewer is asked. The tool must still check its caller.
    pub fn needing_owner_if(self, needs_owner: bool) -> Self {
        Self { needs_owner, ..self }
    }

    /// An app may give its lines alone.
    pub fn read(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str::<Vec<_>>(json).map(Self::from).or_else(|_| serde_json::from_str(json))
    }

    /// Its own, and then each part's.
    pub fn into_lines(mut self) -> Vec<PreviewLine> {
        self.lines.extend(self.batch.into_iter().flat_map(|it| it.parts).flat_map(|it| it.lines));
        self.lines
    }

    pub fn parts(&self) -> &[Part] {
        self.batch.as_ref().map_or(&[], |batch| &batch.parts)
    }
}

impl From<Vec<PreviewLine>> for Preview {
    fn from(lines: Vec<PreviewLine>) -> Self {
        Self { lines, ..Self::default() }
    }
}

/// One thing that an app says of a call.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct PreviewLine {
    pub label: String,
    pub text: String,
}

impl PreviewLine {
    pub fn new(label: impl Display, text: impl Display) -> Self {
        Self { label: label.to_string(), text: text.to_string() }
    }
}

/// A list among the arguments, whose items can be approved apart.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Batch {
    pub argument: String,
    /// One for each item.
    pub parts: Vec<Part>,
}

#[derive(CandidType, Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct Part {
    pub subject: Option<String>,
    pub lines: Vec<PreviewLine>,
    /// Why it cannot be approved.
    pub obstacle: Option<String>,
    /// The app gets this back with the approved call, and so knows whether the part has changed.
    pub digest: Digest,
}

/// A part that a call goes without.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Omission {
    /// From 0.
    pub part: u32,
    /// The app's reason. Without one, it was the approver's choice.
    pub obstacle: Option<String>,
}

/// What came of a call, in a person's words.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Outcome {
    pub text: String,
    pub lines: Vec<PreviewLine>,
    /// It fell short of what the approver would expect, or leaves them something to do.
    pub needs_attention: bool,
}

impl Outcome {
    pub fn done(text: impl Display) -> Self {
        Self { text: text.to_string(), lines: Vec::new(), needs_attention: false }
    }

    pub fn warning(text: impl Display) -> Self {
        Self { needs_attention: true, ..Self::done(text) }
    }

    pub fn line(mut self, label: impl Display, text: impl Display) -> Self {
        self.lines.push(PreviewLine::new(label, text));
        self
    }
}

/// What an app says of an approved call that it has made.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Report {
    pub outcome: Option<Outcome>,
    /// Counted among the parts that it was sent.
    pub omitted: Vec<Omission>,
}
