//! An item: a card that moves freely between columns, and that one caller at a time can claim.

use neutron_sdk::{Code, Refusal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Capacity, Expected, Stamp, text};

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
    pub revision: u64,
    pub comment_count: u64,
    created: Stamp,
    updated: Stamp,
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Comment {
    /// Its place among its item's comments, from 1.
    pub id: u64,
    pub item_id: u64,
    pub body: String,
    created: Stamp,
}

/// What to replace, as it was typed. A blank assignee is nobody.
#[derive(Default)]
pub struct Changes {
    pub title: Option<String>,
    pub description: Option<String>,
    pub status: Option<Status>,
    pub assignee: Option<String>,
}

impl Item {
    pub fn new(
        id: u64,
        project_id: String,
        title: &str,
        rest: Changes,
        stamp: Stamp,
    ) -> Result<Self, Refusal> {
        let plain = Self {
            id,
            project_id,
            title: text::required_line("title", title)?,
            description: String::new(),
            status: Status::Backlog,
            assignee: None,
            revision: 1,
            comment_count: 0,
            created: stamp.clone(),
            updated: stamp,
        };
        plain.with(rest)
    }

    /// An edit that changes nothing keeps the revision, so it makes nobody else's edit stale.
    pub fn edit(self, expected: Expected, changes: Changes, stamp: Stamp) -> Result<Self, Refusal> {
        expected.check("item", self.id, self.revision)?;
        let edited = self.clone().with(changes)?;
        Ok(if edited == self { self } else { edited.revised(stamp) })
    }

    pub fn is_open_to(&self, name: &str) -> bool {
        self.assignee.as_deref().is_none_or(|assignee| assignee == name)
    }

    /// A holder's own second claim fails too, because two agents may share one token.
    pub fn claim(self, expected: Option<Expected>, stamp: Stamp) -> Result<Self, Refusal> {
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

    /// A comment is no edit, so the revision stays.
    pub fn comment(self, body: &str, created: Stamp) -> Result<(Self, Comment), Refusal> {
        let body = text::prose("body", body)?;
        if body.is_empty() {
            return Err(text::blank("body"));
        }
        let id = Capacity::COMMENTS_OF_ITEM.admit(self.comment_count)?;
        let comment = Comment { id, item_id: self.id, body, created };
        Ok((Self { comment_count: id, ..self }, comment))
    }

    fn with(mut self, changes: Changes) -> Result<Self, Refusal> {
        if let Some(title) = changes.title {
            self.title = text::required_line("title", &title)?;
        }
        if let Some(description) = changes.description {
            self.description = text::prose("description", &description)?;
        }
        if let Some(assignee) = changes.assignee {
            self.assignee = text::line("assignee", &assignee)?;
        }
        Ok(Self { status: changes.status.unwrap_or(self.status), ..self })
    }

    fn revised(self, updated: Stamp) -> Self {
        Self { revision: self.revision + 1, updated, ..self }
    }
}
