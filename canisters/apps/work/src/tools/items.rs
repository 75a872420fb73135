//! Items.

use neutron_sdk::{
    Caller, Preview, Result,
    store::{self, Limit, List, Query, Source, paged},
    tool,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Cursor,
    comments::{self, Comments},
    stamp,
};
use crate::domain::{
    Expected, Stamp,
    item::{Changes, Item, Status},
    project::{ID_LENGTH, Project},
    text,
};

const TITLE_LENGTH: usize = 200;
const DESCRIPTION_LENGTH: usize = 10_000;
/// Room for any caller's name.
const ASSIGNEE_LENGTH: usize = 64;
const LABEL_LENGTH: usize = 40;
const MOST_LABELS: usize = 10;
/// Room for a day that is written wrongly, so that the refusal says how to write it.
const DAY_LENGTH: usize = 40;

paged!(Items { items: Card, next: u64 });

#[derive(JsonSchema, Serialize)]
pub struct Card {
    id: u64,
    project_id: String,
    title: String,
    status: Status,
    assignee: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    due: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<String>,
    revision: u64,
    comment_count: u64,
}

impl From<Item> for Card {
    fn from(item: Item) -> Self {
        let comment_count = item.comment_count();
        let Item { id, project_id, title, status, assignee, due, labels, revision, .. } = item;
        Self { id, project_id, title, status, assignee, due, labels, revision, comment_count }
    }
}

#[derive(JsonSchema, Serialize)]
pub struct Whole {
    description: String,
    created: Stamp,
    updated: Stamp,
    #[serde(flatten)]
    card: Card,
}

impl From<Item> for Whole {
    fn from(item: Item) -> Self {
        let Item { description, created, updated, .. } = item.clone();
        Self { description, created, updated, card: item.into() }
    }
}

#[derive(JsonSchema, Serialize)]
pub struct Discussed {
    #[serde(flatten)]
    item: Whole,
    #[serde(flatten)]
    comments: Comments,
}

/// Lists the items that pass every filter given, oldest first. work.items.get gives one whole.
#[tool(read, name = "work.items.list", route = "GET /api/work/items")]
#[expect(clippy::too_many_arguments, reason = "a caller gives them by name")]
pub fn list(
    #[schemars(length(min = 1, max = ID_LENGTH))] project_id: Option<String>,
    status: Option<Status>,
    /// Empty finds the items that nobody has.
    #[schemars(length(max = ASSIGNEE_LENGTH))]
    assignee: Option<String>,
    /// A whole label, in any letter case.
    #[schemars(length(min = 1, max = LABEL_LENGTH))]
    label: Option<String>,
    /// Finds the items that are due on this day or before, such as 2027-01-31.
    #[schemars(length(min = 1, max = DAY_LENGTH))]
    due_by: Option<String>,
    /// Words, or their starts, that must all occur in the title, description or labels.
    #[schemars(length(max = 100))]
    q: Option<String>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Items> {
    let project_id = project_id.as_deref();
    project_id.map(store::need::<Project>).transpose()?;
    let assignee = assignee.map(|name| text::line("assignee", &name)).transpose()?;
    let label = text::line("label", &label.unwrap_or_default())?;
    let due_by = text::day("due_by", &due_by.unwrap_or_default())?;
    let query = Query::new(&q.unwrap_or_default());
    let source = match (&label, status, project_id) {
        _ if !query.is_empty() => Source::Words(query),
        (Some(label), ..) => Source::List(Item::labelled(label)),
        (_, Some(status), _) => Source::List(Item::in_column(project_id, status)),
        (.., Some(id)) => Source::List(List::belonging_to::<Project>(id)),
        _ => Source::All,
    };
    let passes = |item: &Item| {
        project_id.is_none_or(|id| id == item.project_id)
            && status.is_none_or(|status| status == item.status)
            && assignee.as_ref().is_none_or(|wanted| *wanted == item.assignee)
            && label.as_ref().is_none_or(|label| item.has_label(label))
            && (due_by.is_none() || item.due.is_some() && item.due <= due_by)
    };
    Ok(source.page(cursor.map(Into::into), limit, |item| passes(&item).then(|| item.into())).into())
}

/// Lists the ready items that you can claim, oldest first: those assigned to nobody or to you.
#[tool(read, name = "work.ready", route = "GET /api/work/ready")]
pub fn ready(
    caller: &Caller,
    /// A project's id. By default, every project.
    #[schemars(length(min = 1, max = ID_LENGTH))]
    project: Option<String>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Items> {
    project.as_ref().map(store::need::<Project>).transpose()?;
    let ready = Source::List(Item::in_column(project.as_deref(), Status::Ready));
    let show = |item: Item| item.is_open_to(&caller.name).then(|| item.into());
    Ok(ready.page(cursor.map(Into::into), limit, show).into())
}

/// Creates an item, in the backlog unless `status` says otherwise.
#[tool(write, additive, name = "work.items.create", route = "POST /api/work/items")]
#[expect(clippy::too_many_arguments, reason = "a caller gives them by name")]
pub fn create(
    caller: &Caller,
    #[schemars(length(max = ID_LENGTH))] project_id: String,
    #[schemars(length(max = TITLE_LENGTH))] title: String,
    #[schemars(length(max = DESCRIPTION_LENGTH))] description: Option<String>,
    status: Option<Status>,
    /// A token's name, or any other, such as a role's.
    #[schemars(length(max = ASSIGNEE_LENGTH))]
    assignee: Option<String>,
    /// A day, such as 2027-01-31.
    #[schemars(length(max = DAY_LENGTH))]
    due: Option<String>,
    #[schemars(length(max = MOST_LABELS), inner(length(max = LABEL_LENGTH)))] labels: Option<
        Vec<String>,
    >,
) -> Result<Whole> {
    let rest = Changes { description, status, assignee, due, labels, ..Changes::default() };
    save(Item::new(store::next_id::<Item>()?, project_id, &title, rest, stamp(caller))?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct New {
    #[schemars(length(max = TITLE_LENGTH))]
    title: String,
    #[schemars(length(max = DESCRIPTION_LENGTH))]
    description: Option<String>,
    status: Option<Status>,
    #[schemars(length(max = ASSIGNEE_LENGTH))]
    assignee: Option<String>,
    /// A day, such as 2027-01-31.
    #[schemars(length(max = DAY_LENGTH))]
    due: Option<String>,
    #[schemars(length(max = MOST_LABELS), inner(length(max = LABEL_LENGTH)))]
    labels: Option<Vec<String>>,
}

#[derive(JsonSchema, Serialize)]
pub struct Created {
    items: Vec<Card>,
}

/// Creates several items of one project, all or none, in the backlog unless `status` says otherwise.
#[tool(
    write,
    additive,
    name = "work.items.create_many",
    route = "POST /api/work/projects/{id}/items"
)]
pub fn create_many(
    caller: &Caller,
    /// The project's.
    #[schemars(length(max = ID_LENGTH))]
    id: String,
    #[schemars(length(min = 1, max = 50))] items: Vec<New>,
) -> Result<Created> {
    let add = |New { title, description, status, assignee, due, labels }| {
        create(caller, id.clone(), title, description, status, assignee, due, labels)
    };
    Ok(Created { items: items.into_iter().map(|it| Ok(add(it)?.card)).collect::<Result<_>>()? })
}

/// Returns an item whole, with a page of its comments, oldest first.
#[tool(read, name = "work.items.get", route = "GET /api/work/items/{id}")]
pub fn get(id: u64, cursor: Option<Cursor>, limit: Option<Limit>) -> Result<Discussed> {
    let item = store::need::<Item>(&id)?;
    Ok(Discussed { comments: comments::page(&item, cursor, limit), item: item.into() })
}

/// Replaces the fields given, and returns the item as it now stands.
#[tool(write, name = "work.items.update", route = "PATCH /api/work/items/{id}")]
#[expect(clippy::too_many_arguments, reason = "a caller gives them by name")]
pub fn update(
    caller: &Caller,
    id: u64,
    expected_revision: Expected,
    /// Moves it to that project.
    #[schemars(length(min = 1, max = ID_LENGTH))]
    project_id: Option<String>,
    #[schemars(length(min = 1, max = TITLE_LENGTH))] title: Option<String>,
    /// Empty clears it.
    #[schemars(length(max = DESCRIPTION_LENGTH))]
    description: Option<String>,
    status: Option<Status>,
    /// Empty leaves the item to nobody.
    #[schemars(length(max = ASSIGNEE_LENGTH))]
    assignee: Option<String>,
    /// A day, such as 2027-01-31. Empty clears it.
    #[schemars(length(max = DAY_LENGTH))]
    due: Option<String>,
    /// All that it is to have. An empty list clears them.
    #[schemars(length(max = MOST_LABELS), inner(length(max = LABEL_LENGTH)))]
    labels: Option<Vec<String>>,
) -> Result<Whole> {
    let changes = Changes { project_id, title, description, status, assignee, due, labels };
    save(store::need::<Item>(&id)?.edit(expected_revision, changes, stamp(caller))?)
}

/// Moves an item to any column. Its assignee stays.
#[tool(write, name = "work.items.move", route = "POST /api/work/items/{id}/move")]
pub fn move_to(
    caller: &Caller,
    id: u64,
    to_status: Status,
    expected_revision: Expected,
) -> Result<Whole> {
    let changes = Changes { status: Some(to_status), ..Changes::default() };
    save(store::need::<Item>(&id)?.edit(expected_revision, changes, stamp(caller))?)
}

/// Assigns an item to you and puts it in progress. Of two claims, the second is a conflict.
#[tool(write, name = "work.items.claim", route = "POST /api/work/items/{id}/claim")]
pub fn claim(caller: &Caller, id: u64, expected_revision: Option<Expected>) -> Result<Whole> {
    save(store::need::<Item>(&id)?.claim(expected_revision, stamp(caller))?)
}

/// Deletes an item with its comments, and returns what it held. An owner can undo that.
#[tool(write, name = "work.items.delete", route = "DELETE /api/work/items/{id}")]
#[tool(title = "Delete an item", preview = show_deletion)]
pub fn delete(id: u64, expected_revision: Option<Expected>) -> Result<Whole> {
    let item = store::need::<Item>(&id)?;
    expected_revision.map_or(Ok(()), |expected| expected.check("item", id, item.revision))?;
    let last = item.clone().into();
    item.remove_with_comments();
    Ok(last)
}

fn show_deletion(delete { id, .. }: delete) -> Result<Preview> {
    let Item { title, .. } = store::need::<Item>(&id)?;
    Ok(Preview::about(&title).line("Item", title))
}

fn save(item: Item) -> Result<Whole> {
    store::need::<Project>(&item.project_id)?;
    store::add(item).map(Whole::from)
}
