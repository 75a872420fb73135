//! How the records are stored, found and taken back.

use neutron_sdk::{
    Code, Millis, Result,
    store::{self, Key, List, Marks, Record, fold},
};
use serde::{Deserialize, Serialize};

use crate::domain::{
    comment::Comment,
    item::{Item, Status},
    plan::Plan,
    project::Project,
};

const PLANS_OF_PROJECT: u64 = 200;
const COMMENTS_OF_ITEM: u64 = 200;

impl Record for Project {
    const NOUN: &str = "project";
    const MEMORY: u8 = 8;
    const MOST: u64 = 200;

    fn key(&self) -> String {
        self.id.clone()
    }

    fn title(&self) -> String {
        self.name.clone()
    }
}

impl Project {
    pub fn count(&self, status: Status) -> u64 {
        count(&column(&self.id, status))
    }

    pub fn plan_count(&self) -> u64 {
        count(&plans_of(&self.id))
    }
}

impl Record for Plan {
    const NOUN: &str = "plan";
    const MEMORY: u8 = 9;
    const MOST: u64 = Project::MOST * PLANS_OF_PROJECT;
    const BOOKKEEPING: &[&str] = &["revision"];

    fn key(&self) -> String {
        self.id.text()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.belongs_to::<Project>(&self.project_id);
        marks.count(plans_of(&self.project_id));
    }

    fn restore(now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        Ok(wanted
            .map(|old| Self { revision: now.map_or(old.revision, |now| now.revision + 1), ..old }))
    }

    fn restored(_: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        new.map_or(Ok(()), Self::check_fits)
    }
}

impl Plan {
    /// Once it is stored.
    pub fn check_fits(&self) -> Result<()> {
        check_count(&plans_of(&self.project_id), "a project", PLANS_OF_PROJECT, "plans")
    }
}

impl Record for Item {
    const NOUN: &str = "item";
    const MEMORY: u8 = 10;
    const MOST: u64 = 50_000;
    const BOOKKEEPING: &[&str] = &["revision", "last_comment"];

    fn key(&self) -> String {
        self.id.text()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.belongs_to::<Project>(&self.project_id);
        marks.count(column(&self.project_id, self.status));
        marks.list(Self::in_column(Some(&self.project_id), self.status));
        marks.list(Self::in_column(None, self.status));
        self.labels.iter().for_each(|label| marks.list(Self::labelled(label)));
        self.texts().for_each(|text| marks.words(text));
    }

    fn restore(now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        Ok(wanted
            .map(|old| Self { revision: now.map_or(old.revision, |now| now.revision + 1), ..old }))
    }
}

impl Item {
    /// Of one project, or of all.
    pub fn in_column(project_id: Option<&str>, status: Status) -> List<Self> {
        List::new(column(project_id.unwrap_or_default(), status))
    }

    pub fn labelled(label: &str) -> List<Self> {
        List::new(format!("label/{}", fold(label)))
    }

    pub fn comments(&self) -> List<Comment> {
        List::belonging_to::<Self>(&self.id)
    }

    pub fn comment_count(&self) -> u64 {
        count(&comments_of(self.id))
    }

    pub fn remove_with_comments(&self) {
        store::remove::<Self>(&self.id);
        self.comments().remove_all();
    }
}

impl Record for Comment {
    const NOUN: &str = "comment";
    const MEMORY: u8 = 11;
    const MOST: u64 = 100_000;

    fn key(&self) -> String {
        Self::key_of(self.item_id, self.id)
    }

    fn title(&self) -> String {
        self.body.clone()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.belongs_to::<Item>(&self.item_id);
        marks.count(comments_of(self.item_id));
    }

    fn restored(_: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        new.map_or(Ok(()), Self::check_fits)
    }
}

impl Comment {
    pub fn key_of(item_id: u64, id: u64) -> String {
        format!("{}/{}", item_id.text(), id.text())
    }

    pub fn find(item_id: u64, id: u64) -> Result<Self> {
        let comment = store::get(&Self::key_of(item_id, id));
        let missing = format!("there is no comment {id} on item {item_id}");
        comment.ok_or_else(|| Code::NotFound.because(missing))
    }

    /// Once it is stored.
    pub fn check_fits(&self) -> Result<()> {
        check_count(&comments_of(self.item_id), "an item", COMMENTS_OF_ITEM, "comments")
    }
}

/// The project that the tile opens on, if it still exists.
#[derive(Clone, Deserialize, Serialize)]
pub struct Chosen {
    pub project_id: String,
}

impl Record for Chosen {
    const NOUN: &str = "choice";
    const MEMORY: u8 = 12;
    const MOST: u64 = 1;

    fn key(&self) -> String {
        Self::NOUN.into()
    }
}

fn column(project_id: &str, status: Status) -> String {
    format!("column/{project_id}/{}", status as u8)
}

fn plans_of(project_id: &str) -> String {
    format!("plans/{project_id}")
}

fn comments_of(item_id: u64) -> String {
    format!("comments/{item_id}")
}

fn count(name: &str) -> u64 {
    store::count(name).unsigned_abs()
}

fn check_count(name: &str, place: &str, most: u64, records: &str) -> Result<()> {
    if count(name) <= most {
        return Ok(());
    }
    Err(Code::LimitReached
        .because(format!("{place} holds at most {most} {records}: delete some first")))
}
