//! Projects and their boards.

use std::collections::BTreeMap;

use neutron_sdk::{
    Caller, Code, Preview, Result,
    store::{self, Limit, List, Record, Source},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Cursor, items::Items, stamp};
use crate::{
    domain::{
        item::{Item, Status},
        plan::Plan,
        project::{ID_LENGTH, Project},
        text,
    },
    tables::Chosen,
};

const NAME_LENGTH: usize = 120;
/// What one message can delete, and another bring back, with the words that are indexed.
const RECORDS_DELETED_AT_ONCE: usize = 2_000;
const TEXT_BYTES_DELETED_AT_ONCE: usize = 300_000;

#[derive(JsonSchema, Serialize)]
pub struct Counted {
    #[serde(flatten)]
    project: Project,
    /// How many items each column holds.
    counts: BTreeMap<Status, u64>,
    plan_count: u64,
}

impl From<Project> for Counted {
    fn from(project: Project) -> Self {
        let counts = Status::ALL.map(|status| (status, project.count(status))).into();
        Self { counts, plan_count: project.plan_count(), project }
    }
}

#[derive(JsonSchema, Serialize)]
pub struct Listing {
    projects: Vec<Counted>,
    /// Present while there may be more: pass it as `cursor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<u64>,
    /// The project that the tile opens on.
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen: Option<String>,
}

#[derive(JsonSchema, Serialize)]
pub struct Board {
    project: Counted,
    columns: Vec<Column>,
}

#[derive(JsonSchema, Serialize)]
struct Column {
    status: Status,
    count: u64,
    #[serde(flatten)]
    first_page: Items,
}

/// Lists the projects, oldest first, each with the count in every column.
#[tool(read, name = "work.projects.list", route = "GET /api/work/projects")]
pub fn list(cursor: Option<Cursor>, limit: Option<Limit>) -> Listing {
    let mut all = store::all::<Project>();
    all.sort_by_key(|project| project.number);
    let first = cursor.map_or(0, |Cursor(number)| number);
    let mut rest = all.into_iter().skip_while(|project| project.number < first);
    let page = rest.by_ref().take(limit.map_or(50, |Limit(limit)| limit.into()));
    let chosen = store::all::<Chosen>().pop().map(|chosen| chosen.project_id);
    Listing {
        projects: page.map(Counted::from).collect(),
        next: rest.next().map(|project| project.number),
        chosen: chosen.filter(store::has::<Project>),
    }
}

/// Sets the project that the tile opens on.
#[tool(write, same_app, name = "work.projects.choose")]
pub fn choose(#[schemars(length(max = ID_LENGTH))] id: String) -> Result<Counted> {
    let project = store::need::<Project>(&id)?;
    store::put(&Chosen { project_id: id });
    Ok(project.into())
}

/// Creates a project with an empty board.
#[tool(write, additive, name = "work.projects.create", route = "POST /api/work/projects")]
pub fn create(
    caller: &Caller,
    #[schemars(length(max = NAME_LENGTH))] name: String,
    /// Of a to z, 0 to 9, `-` and `_`. By default it is made from the name.
    #[schemars(length(min = 1, max = ID_LENGTH))]
    id: Option<String>,
) -> Result<Counted> {
    let number = store::take_numbers(Project::NOUN, 1);
    store::add(Project::new(number, id, &name, stamp(caller), store::get)?).map(Counted::from)
}

/// Renames a project. Its id stays.
#[tool(write, name = "work.projects.update", route = "PATCH /api/work/projects/{id}")]
pub fn update(
    #[schemars(length(max = ID_LENGTH))] id: String,
    #[schemars(length(max = NAME_LENGTH))] name: String,
) -> Result<Counted> {
    let mut project = store::need::<Project>(&id)?;
    project.name = text::required_line("name", &name)?;
    store::add(project).map(Counted::from)
}

fn show_deletion(delete { id }: delete) -> Result<Preview> {
    let Project { name, .. } = store::need::<Project>(&id)?;
    Ok(Preview::about(&name).line("Project", format!("{name}, with its plans, items and comments")))
}

/// Deletes a project with all of its plans, items and comments. An owner can undo that.
#[tool(write, name = "work.projects.delete", route = "DELETE /api/work/projects/{id}")]
#[tool(title = "Delete a project", preview = show_deletion)]
pub fn delete(#[schemars(length(max = ID_LENGTH))] id: String) -> Result<Counted> {
    let last = store::need::<Project>(&id)?.into();
    let items = List::<Item>::belonging_to::<Project>(&id).first(RECORDS_DELETED_AT_ONCE + 1);
    let records: usize = items.iter().map(|item| 1 + item.comment_count() as usize).sum();
    let bytes: usize = items.iter().flat_map(Item::texts).map(String::len).sum();
    if records > RECORDS_DELETED_AT_ONCE || bytes > TEXT_BYTES_DELETED_AT_ONCE {
        return Err(Code::LimitReached.because(format!(
            "a project can be deleted with at most {RECORDS_DELETED_AT_ONCE} items and comments, \
             and {} KB of text in its items: delete some of its items first",
            TEXT_BYTES_DELETED_AT_ONCE / 1000
        )));
    }
    store::remove::<Project>(&id);
    List::<Plan>::belonging_to::<Project>(&id).remove_all();
    items.iter().for_each(Item::remove_with_comments);
    Ok(last)
}

/// Returns a project's six columns, each with its count and its oldest items. work.items.list
/// continues a column from its `next`.
#[tool(read, name = "work.projects.board", route = "GET /api/work/projects/{id}/board")]
pub fn board(
    #[schemars(length(max = ID_LENGTH))] id: String,
    /// The most items to show of each column: 20 by default.
    #[schemars(range(min = 1, max = 50))]
    limit: Option<u16>,
) -> Result<Board> {
    let project = store::need::<Project>(&id)?;
    let columns = Status::ALL.map(|status| {
        let column = Source::List(Item::in_column(Some(&id), status));
        let page = column.page(None, Some(Limit(limit.unwrap_or(20))), |item| Some(item.into()));
        Column { status, count: project.count(status), first_page: page.into() }
    });
    Ok(Board { project: project.into(), columns: columns.into() })
}
