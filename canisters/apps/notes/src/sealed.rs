//! Encrypted notes. The app's own frames hold the key, so only they are given these tools.

use neutron_sdk::{
    Code, Result, now,
    store::{self, Key, Record},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    note::{Ciphertext, Note, Stamp},
    search::PAGE_MATCHES,
};

const PAGE_IDS: usize = 1_000;

#[derive(JsonSchema, Serialize)]
pub struct SealedNote {
    stamp: Stamp,
    ciphertext: Ciphertext,
}

#[derive(JsonSchema, Serialize)]
pub struct SealedTitle {
    id: u64,
    key: String,
    title: String,
}

#[derive(JsonSchema, Serialize)]
pub struct IdPage {
    ids: Vec<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<u64>,
}

/// Stores a new encrypted note.
#[tool(write, additive, same_app)]
pub fn notes_sealed_create(ciphertext: Ciphertext) -> Result<Stamp> {
    let note =
        Note { title: "Encrypted note".into(), ciphertext: Some(ciphertext), ..Note::default() };
    Ok(note.create()?.stamp())
}

/// Returns an encrypted note as it is stored.
#[tool(read, same_app)]
pub fn notes_sealed_get(id: u64) -> Result<SealedNote> {
    find(id).map(|(note, ciphertext)| SealedNote { stamp: note.stamp(), ciphertext })
}

/// Replaces an encrypted note, unless it has changed since it was read. With another generation of
/// the key, its earlier versions leave history.
#[tool(write, same_app)]
pub fn notes_sealed_replace(
    id: u64,
    /// The one that was read.
    revision: u64,
    ciphertext: Ciphertext,
    /// False when only the key has changed, so that the note keeps its time.
    edited: bool,
) -> Result<Stamp> {
    let (note, old) = find(id)?;
    if note.revision != revision {
        return Err(Code::Conflict.because(format!("note {id} has just changed: try again")));
    }
    // The old key may have leaked, and once it is retired undo would make the note unreadable.
    if old.key != ciphertext.key {
        note.about().iter().for_each(|versions| _ = store::forget::<Note>(versions));
    }
    let updated_at_ms = if edited { now() } else { note.updated_at_ms };
    let note = Note { revision: revision + 1, ciphertext: Some(ciphertext), updated_at_ms, ..note };
    Ok(store::add(note)?.stamp())
}

/// Deletes an encrypted note. An owner can undo that.
#[tool(write, deletes, same_app)]
pub fn notes_sealed_delete(id: u64) -> Result<Stamp> {
    find(id)?;
    Ok(store::delete::<Note>(&id)?.stamp())
}

/// Returns the encrypted titles of those of the notes that have one.
#[tool(read, same_app)]
pub fn notes_sealed_titles(
    #[schemars(length(max = PAGE_MATCHES))] ids: Vec<u64>,
) -> Vec<SealedTitle> {
    let title = |id| find(id).ok().map(|(_, it)| SealedTitle { id, key: it.key, title: it.title });
    ids.into_iter().filter_map(title).collect()
}

/// Finds the notes that are encrypted with one generation of the key.
#[tool(read, same_app)]
pub fn notes_sealed_with(
    #[schemars(length(equal = 64))] key: String,
    /// The `next` of the page before.
    cursor: Option<u64>,
) -> IdPage {
    let keys = Note::sealed_with(&key).keys(&cursor.unwrap_or_default().text(), PAGE_IDS + 1);
    let mut ids = keys.iter().filter_map(|key| key.parse().ok());
    IdPage { ids: ids.by_ref().take(PAGE_IDS).collect(), next: ids.next() }
}

fn find(id: u64) -> Result<(Note, Ciphertext)> {
    let found = store::get(&id).and_then(|note: Note| note.ciphertext.clone().map(|it| (note, it)));
    found.ok_or_else(|| Code::NotFound.because(format!("there is no encrypted note {id}")))
}
