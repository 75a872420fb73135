//! Notes that people and agents share.

mod sealed;
mod search;
mod store;
#[cfg(test)]
mod tests;

use neutron_sdk::{Caller, Refusal, app, now, tool};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    search::Matches,
    store::{Change, Note, Stamp},
};

const TITLE_LENGTH: usize = 200;
const BODY_LENGTH: usize = 50_000;

/// Creates a note, and returns it with its id.
#[tool(write, additive, listed, route = "POST /api/notes")]
fn notes_create(
    caller: &Caller,
    #[schemars(length(min = 1, max = TITLE_LENGTH))] title: String,
    #[schemars(length(max = BODY_LENGTH))]
    #[serde(default)]
    body: String,
) -> Result<Note, Refusal> {
    store::create(title, body, caller.origin(), now())
}

/// Returns one note, whole.
#[tool(read, listed, route = "GET /api/notes/{id}")]
fn notes_get(id: u64) -> Result<Note, Refusal> {
    store::get(id)
}

/// Replaces a note's title or body, or adds to its body, and returns the note as it now stands.
#[tool(write, listed, route = "PATCH /api/notes/{id}")]
fn notes_update(
    caller: &Caller,
    id: u64,
    #[schemars(length(min = 1, max = TITLE_LENGTH))] title: Option<String>,
    /// Empty clears it.
    #[schemars(length(max = BODY_LENGTH))]
    body: Option<String>,
    /// Added to the end of the body, on a new line. Needs no revision.
    #[schemars(length(min = 1, max = BODY_LENGTH))]
    append: Option<String>,
    /// The revision that you read. Needed to replace text that someone else wrote.
    expected_revision: Option<u64>,
) -> Result<Note, Refusal> {
    // Nobody clears a body to add to it.
    let body = body.filter(|body| !body.is_empty() || append.is_none());
    store::update(id, Change { title, body, append, expected_revision }, caller.origin(), now())
}

#[derive(Deserialize, JsonSchema)]
struct Version {
    id: u64,
    revision: u64,
}

/// Saves what a person has typed in the tile, which may have no title yet.
#[tool(write, same_app)]
fn notes_save(
    caller: &Caller,
    /// What it replaces. Without one, it is a new note.
    over: Option<Version>,
    #[schemars(length(max = TITLE_LENGTH))] title: String,
    #[schemars(length(max = BODY_LENGTH))] body: String,
) -> Result<Stamp, Refusal> {
    let Some(Version { id, revision }) = over else {
        return store::create(title, body, caller.origin(), now()).map(Stamp::from);
    };
    let (title, body, expected_revision) = (Some(title), Some(body), Some(revision));
    let change = Change { title, body, append: None, expected_revision };
    store::update(id, change, caller.origin(), now()).map(Stamp::from)
}

/// Deletes a note for good, and returns what it held.
#[tool(write, listed, route = "DELETE /api/notes/{id}")]
fn notes_delete(id: u64) -> Result<Note, Refusal> {
    store::delete(id)
}

/// Finds notes, newest first. Each match has an excerpt; notes_get gives the whole note.
#[tool(read, listed, route = "GET /api/notes")]
fn notes_search(
    /// Words that must all occur in the title or body, in any letter case. Empty matches every note.
    #[schemars(length(max = 200))]
    #[serde(default)]
    query: String,
    /// The `next` of the page before.
    cursor: Option<u64>,
) -> Matches {
    // No page gives the cursor 0, and clients send it for the first.
    store::with_newest_first(cursor.filter(|id| *id > 0), |notes| search::search(notes, &query))
}

app!(
    "notes",
    tools = [
        notes_create,
        notes_get,
        notes_update,
        notes_save,
        notes_delete,
        notes_search,
        sealed::notes_sealed_create,
        sealed::notes_sealed_get,
        sealed::notes_sealed_replace,
        sealed::notes_sealed_delete,
        sealed::notes_sealed_titles,
        sealed::notes_sealed_with,
    ]
);
