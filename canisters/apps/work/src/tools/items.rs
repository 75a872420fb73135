//! Items and their comments.

use neutron_sdk::{Caller, Refusal, tool};
use schemars::JsonSchema;
use serde::Serialize;

use super::stamp;
use crate::{
    domain::{
        Expected,
        item::{Changes, Comment, Item, Status},
        project::ID_LENGTH,
        text::{self, Search},
    },
    page::{Cursor, Limit, Window, paged},
    store,
};

const TITLE_LENGTH: usize = 200;
const DESCRIPTION_LENGTH: usize = 10_000;
/// Room for any caller's name.
const ASSIGNEE_LENGTH: usize = 64;

paged!(Items { items: Card });
paged!(Comments { comments: Comment });

#[derive(JsonSchema, Serialize)]
pub struct Card {
    id: u64,
    project_id: String,
    title: String,
    status: Status,
    assignee: Option<String>,
    revision: u64,
    comment_count: u64,
}

impl From<Item> for Card {
    fn from(item: Item) -> Self {
        let Item { id, project_id, title, status, assignee, revision, comment_count, .. } = item;
        Self { id, project_id, title, status, assignee, revision, comment_count }
    }
}

#[derive(JsonSchema, Serialize)]
pub struct Discussed {
    #[serde(flatten)]
    item: Item,
    #[serde(flatten)]
    comments: Comments,
}

/// Lists the items that pass every filter given, oldest first. work.items.get gives one whole.
#[tool(read, name = "work.items.list", route = "GET /api/work/items")]
pub fn list(
    #[schemars(length(min = 1, max = ID_LENGTH))] project_id: Option<String>,
    status: Option<Status>,
    /// Empty finds the items that nobody has.
    #[schemars(length(max = ASSIGNEE_LENGTH))]
    assignee: Option<String>,
    /// Words that must all occur in the title or description, in any letter case.
    #[schemars(length(max = 100))]
    q: Option<String>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Items, Refusal> {
    let project = project_id.as_deref().map(store::project).transpose()?;
    let assignee = assignee.map(|name| text::line("assignee", &name)).transpose()?;
    let search = Search::new(&q.unwrap_or_default());
    let show = |item: Item| {
        let passes = assignee.as_ref().is_none_or(|wanted| *wanted == item.assignee)
            && search.finds(&[&item.title, &item.description]);
        passes.then(|| item.into())
    };
    Ok(store::items(project.as_ref(), status, Window::new(cursor, limit), show).into())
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
) -> Result<Items, Refusal> {
    let project = project.as_deref().map(store::project).transpose()?;
    let show = |item: Item| item.is_open_to(&caller.name).then(|| item.into());
    Ok(store::items(project.as_ref(), Some(Status::Ready), Window::new(cursor, limit), show).into())
}

/// Creates an item, in the backlog unless `status` says otherwise.
#[tool(write, additive, name = "work.items.create", route = "POST /api/work/items")]
pub fn create(
    caller: &Caller,
    #[schemars(length(max = ID_LENGTH))] project_id: String,
    #[schemars(length(max = TITLE_LENGTH))] title: String,
    #[schemars(length(max = DESCRIPTION_LENGTH))] description: Option<String>,
    status: Option<Status>,
    /// A token's name, or any other label.
    #[schemars(length(max = ASSIGNEE_LENGTH))]
    assignee: Option<String>,
) -> Result<Item, Refusal> {
    let rest = Changes { description, status, assignee, ..Changes::default() };
    store::add_item(|id| Item::new(id, project_id, &title, rest, stamp(caller)))
}

/// Returns an item whole, with a page of its comments, oldest first.
#[tool(read, name = "work.items.get", route = "GET /api/work/items/{id}")]
pub fn get(id: u64, cursor: Option<Cursor>, limit: Option<Limit>) -> Result<Discussed, Refusal> {
    let item = store::item(id)?;
    Ok(Discussed { item, comments: store::comments(id, Window::new(cursor, limit)).into() })
}

/// Replaces the fields given, and returns the item as it now stands.
#[tool(write, name = "work.items.update", route = "PATCH /api/work/items/{id}")]
pub fn update(
    caller: &Caller,
    id: u64,
    expected_revision: Expected,
    #[schemars(length(min = 1, max = TITLE_LENGTH))] title: Option<String>,
    /// Empty clears it.
    #[schemars(length(max = DESCRIPTION_LENGTH))]
    description: Option<String>,
    status: Option<Status>,
    /// Empty leaves the item to nobody.
    #[schemars(length(max = ASSIGNEE_LENGTH))]
    assignee: Option<String>,
) -> Result<Item, Refusal> {
    let changes = Changes { title, description, status, assignee };
    store::put_item(store::item(id)?.edit(expected_revision, changes, stamp(caller))?)
}

/// Moves an item to any column. Its assignee stays.
#[tool(write, name = "work.items.move", route = "POST /api/work/items/{id}/move")]
pub fn move_to(
    caller: &Caller,
    id: u64,
    to_status: Status,
    expected_revision: Expected,
) -> Result<Item, Refusal> {
    update(caller, id, expected_revision, None, None, Some(to_status), None)
}

/// Assigns an item to you and puts it in progress. Of two claims, the second is a conflict.
#[tool(write, name = "work.items.claim", route = "POST /api/work/items/{id}/claim")]
pub fn claim(
    caller: &Caller,
    id: u64,
    expected_revision: Option<Expected>,
) -> Result<Item, Refusal> {
    store::put_item(store::item(id)?.claim(expected_revision, stamp(caller))?)
}

/// Adds a comment in your name. The item's revision stays.
#[tool(write, additive, name = "work.items.comment", route = "POST /api/work/items/{id}/comments")]
pub fn comment(
    caller: &Caller,
    id: u64,
    #[schemars(length(max = 4000))] body: String,
) -> Result<Comment, Refusal> {
    store::add_comment(store::item(id)?.comment(&body, stamp(caller))?)
}
