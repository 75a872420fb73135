//! Projects and their boards.

use neutron_sdk::{Caller, Refusal, tool};
use schemars::JsonSchema;
use serde::Serialize;

use super::{items::Items, stamp};
use crate::{
    domain::{
        item::Status,
        project::{ID_LENGTH, Project},
    },
    page::{Cursor, Limit, Window, paged},
    store,
};

paged!(Projects { projects: Project });

#[derive(JsonSchema, Serialize)]
pub struct Listing {
    #[serde(flatten)]
    page: Projects,
    /// The project that the tile opens on.
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen: Option<String>,
}

#[derive(JsonSchema, Serialize)]
pub struct Board {
    project: Project,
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
    let page = store::projects(Window::new(cursor, limit)).into();
    Listing { page, chosen: store::chosen() }
}

/// Sets the project that the tile opens on.
#[tool(write, same_app, name = "work.projects.choose")]
pub fn choose(#[schemars(length(max = ID_LENGTH))] id: String) -> Result<Project, Refusal> {
    store::project(&id).inspect(store::choose)
}

/// Creates a project with an empty board.
#[tool(write, additive, name = "work.projects.create", route = "POST /api/work/projects")]
pub fn create(
    caller: &Caller,
    #[schemars(length(max = 120))] name: String,
    /// Of a to z, 0 to 9, `-` and `_`. By default it is made from the name.
    #[schemars(length(min = 1, max = ID_LENGTH))]
    id: Option<String>,
) -> Result<Project, Refusal> {
    let holder_of = |id: &str| store::project(id).ok();
    store::add_project(|number| Project::new(number, id, &name, stamp(caller), holder_of))
}

/// Returns a project's six columns, each with its count and its oldest items. work.items.list
/// continues a column from its `next`.
#[tool(read, name = "work.projects.board", route = "GET /api/work/projects/{id}/board")]
pub fn board(
    #[schemars(length(max = ID_LENGTH))] id: String,
    /// The most items to show of each column: 20 by default.
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
) -> Result<Board, Refusal> {
    let project = store::project(&id)?;
    let window = Window { first: 0, limit: limit.unwrap_or(20) };
    let columns = Status::ALL.map(|status| {
        let page = store::items(Some(&project), Some(status), window, |item| Some(item.into()));
        Column { status, count: project.count(status), first_page: page.into() }
    });
    Ok(Board { project, columns: columns.into() })
}
