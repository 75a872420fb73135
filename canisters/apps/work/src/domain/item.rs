//! An item: a card that moves freely between columns, and that one caller at a time can claim.

use neutron_sdk::{Code, Result, store::fold};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Expected, Stamp, text};

/// Of all of an item's labels together, so that the fullest board fits in a result.
const LABELS_LENGTH: usize = 100;

// The numbers are part of stored keys.
#[derive(Clone, Copy, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Backlog = 1,
    Ready = 2,
    InProgress = 3,
    InReview = 4,
    Done = 5,
    Cancelled = 6,
}

impl Status {
    pub const ALL: [Self; 6] =
        [Self::Backlog, Self::Ready, Self::InProgress, Self::InReview, Self::Done, Self::Cancelled];
}

#[derive(Clone, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Item {
    pub id: u64,
    pub project_id: String,
    pub title: String,
    pub description: String,
    pub status: Status,
    pub assignee: Option<String>,
    /// A day, as `2027-01-31`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    pub revision: u64,
    /// The last id that one of its comments was given.
    #[serde(alias = "comment_count")]
    pub last_comment: u64,
    pub created: Stamp,
    pub updated: Stamp,
}

/// What to replace, as it was typed. A blank assignee is nobody, and a blank day is none.
#[derive(Default)]
pub struct Changes {
    pub project_id: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub status: Option<Status>,
    pub assignee: Option<String>,
    pub due: Option<String>,
    pub labels: Option<Vec<String>>,
}

impl Item {
    pub fn new(
        id: u64,
        project_id: String,
        title: &str,
        rest: Changes,
        stamp: Stamp,
    ) -> Result<Self> {
        let plain = Self {
            id,
            project_id,
            title: text::required_line("title", title)?,
            description: String::new(),
            status: Status::Backlog,
            assignee: None,
            due: None,
            labels: Vec::new(),
            revision: 1,
            last_comment: 0,
            created: stamp.clone(),
            updated: stamp,
        };
        plain.with(rest)
    }

    /// An edit that changes nothing keeps the revision, so it makes nobody else's edit stale.
    pub fn edit(self, expected: Expected, changes: Changes, stamp: Stamp) -> Result<Self> {
        expected.check("item", self.id, self.revision)?;
        let edited = self.clone().with(changes)?;
        Ok(if edited == self { self } else { edited.revised(stamp) })
    }

    pub fn is_open_to(&self, name: &str) -> bool {
        self.assignee.as_deref().is_none_or(|assignee| assignee == name)
    }

    /// A holder's own second claim fails too, because two agents may share one token.
    pub fn claim(self, expected: Option<Expected>, stamp: Stamp) -> Result<Self> {
        let id = self.id;
        expected.map_or(Ok(()), |expected| expected.check("item", id, self.revision))?;
        if matches!(self.status, Status::InReview | Status::Done | Status::Cancelled) {
            return Err(Code::Refused.because(format!(
                "an item that is in review, done or cancelled cannot be claimed: move item {id} \
                 to ready first"
            )));
        }
        if let Some(holder) = &self.assignee
            && (self.status == Status::InProgress || !self.is_open_to(&stamp.by))
        {
            return Err(Code::Conflict.because(format!(
                "an item has one assignee, and {holder} already has item {id}: take another from \
                 work.ready"
            )));
        }
        let assignee = Some(stamp.by.clone());
        Ok(Self { status: Status::InProgress, assignee, ..self }.revised(stamp))
    }

    /// What a search looks through.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        [&self.title, &self.description].into_iter().chain(&self.labels)
    }

    pub fn has_label(&self, label: &str) -> bool {
        self.labels.iter().any(|own| fold(own) == fold(label))
    }

    fn with(mut self, changes: Changes) -> Result<Self> {
        if let Some(title) = changes.title {
            self.title = text::required_line("title", &title)?;
        }
        if let Some(description) = changes.description {
            self.description = text::prose("description", &description)?;
        }
        if let Some(assignee) = changes.assignee {
            self.assignee = text::line("assignee", &assignee)?;
        }
        if let Some(due) = changes.due {
            self.due = text::day("due", &due)?;
        }
        if let Some(labels) = changes.labels {
            self.set_labels(&labels)?;
        }
        let project_id = changes.project_id.unwrap_or(self.project_id);
        Ok(Self { project_id, status: changes.status.unwrap_or(self.status), ..self })
    }

    fn set_labels(&mut self, typed: &[String]) -> Result<()> {
        self.labels.clear();
        for label in typed {
            let label = text::line("labels", label)?.filter(|label| !self.has_label(label));
            self.labels.extend(label);
        }
        if self.labels.concat().chars().count() > LABELS_LENGTH {
            return Err(Code::InvalidArguments
                .because(format!("`labels` have at most {LABELS_LENGTH} characters together")));
        }
        Ok(())
    }

    fn revised(self, updated: Stamp) -> Self {
        Self { revision: self.revision + 1, updated, ..self }
    }
}
