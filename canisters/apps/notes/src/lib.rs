//! Notes that people and agents share.

mod format_1;
mod note;
mod sealed;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Not;

use neutron_sdk::{Caller, Millis, Preview, Result, app, store, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    note::{BODY_LENGTH, Change, Note, Stamp, TITLE_LENGTH},
    search::Matches,
};

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: neutron_sdk::heap::Pooled = neutron_sdk::heap::Pooled;

#[derive(JsonSchema, Serialize)]
struct Shown {
    id: u64,
    // Optional in the schema, so that a result that 0.1.0 kept under an idempotency key still fits.
    #[schemars(skip_serializing_if = "Option::is_none")]
    revision: u64,
    title: String,
    body: String,
    // Then the title and body only stand in for the real ones. Not a doc comment, which every
    // schema in MCP's `tools/list` would repeat.
    #[serde(skip_serializing_if = "Not::not")]
    encrypted: bool,
    created_at_ms: Millis,
    updated_at_ms: Millis,
}

impl From<Note> for Shown {
    fn from(note: Note) -> Self {
        let Note { id, revision, title, body, created_at_ms, updated_at_ms, .. } = note;
        let encrypted = note.ciphertext.is_some();
        Self { id, revision, title, body, encrypted, created_at_ms, updated_at_ms }
    }
}

/// Creates a note, and returns it with its id.
#[tool(write, additive, listed, route = "POST /api/notes")]
fn notes_create(
    caller: &Caller,
    #[schemars(length(min = 1, max = TITLE_LENGTH))] title: String,
    #[schemars(length(max = BODY_LENGTH))]
    #[serde(default)]
    body: String,
) -> Result<Shown> {
    Note { title, body, author: Some(caller.origin()), ..Note::default() }.create().map(Shown::from)
}

/// Returns one note, whole.
#[tool(read, listed, route = "GET /api/notes/{id}")]
fn notes_get(id: u64) -> Result<Shown> {
    Note::find(id).map(Shown::from)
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
) -> Result<Shown> {
    // Nobody clears a body to add to it.
    let body = body.filter(|body| !body.is_empty() || append.is_none());
    let change = Change { title, body, append, expected_revision };
    Note::find_plain(id)?.update(change, caller).map(Shown::from)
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
) -> Result<Stamp> {
    let Some(Version { id, revision }) = over else {
        let note = Note { title, body, author: Some(caller.origin()), ..Note::default() };
        return Ok(note.create()?.stamp());
    };
    let (title, body, expected_revision) = (Some(title), Some(body), Some(revision));
    let change = Change { title, body, append: None, expected_revision };
    Ok(Note::find_plain(id)?.update(change, caller)?.stamp())
}

/// Deletes a note, and returns what it held. An owner can undo that.
#[tool(write, listed, route = "DELETE /api/notes/{id}")]
#[tool(preview = show_deletion)]
fn notes_delete(id: u64) -> Result<Shown> {
    Note::find_plain(id)?;
    store::delete::<Note>(&id).map(Shown::from)
}

fn show_deletion(notes_delete { id }: notes_delete) -> Result<Preview> {
    let Note { title, .. } = Note::find_plain(id)?;
    Ok(Preview::about(&title).line("Note", title))
}

/// Finds notes, newest first. Each match has an excerpt; notes_get gives the whole note.
#[tool(read, listed, route = "GET /api/notes")]
fn notes_search(
    /// Words, or their starts, that must all occur in the title or body. Empty matches every note.
    #[schemars(length(max = 200))]
    #[serde(default)]
    query: String,
    /// The `next` of the page before.
    cursor: Option<u64>,
) -> Matches {
    // No page gives the cursor 0, and clients send it for the first.
    search::search(&query, cursor.filter(|id| *id > 0))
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
    ],
    tables = [Note],
    format = 2,
    migrations = [format_1::notes(), format_1::heads(), format_1::bodies()],
    start = format_1::carry_last_id,
);
