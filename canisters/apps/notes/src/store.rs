//! The notes, in stable memory.

use std::{cell::RefCell, ops::Not};

use neutron_sdk::{
    Code, Millis, Refusal,
    memory::{self, Memory, StableBTreeMap, StableCell, Stored},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::BODY_LENGTH;

const MOST_NOTES: u64 = 20_000;

#[derive(Default, JsonSchema, Serialize)]
pub struct Note {
    pub id: u64,
    // Optional in the schema, so that a result that 0.1.0 kept under an idempotency key still fits.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub revision: u64,
    pub title: String,
    pub body: String,
    // Then the title and body only stand in for the real ones. Not a doc comment, which every
    // schema in MCP's `tools/list` would repeat.
    #[serde(skip_serializing_if = "Not::not")]
    pub encrypted: bool,
    pub created_at_ms: Millis,
    pub updated_at_ms: Millis,
}

/// What a write tells the tile. The SDK keeps each result for a day, so it holds no text.
#[derive(JsonSchema, Serialize)]
pub struct Stamp {
    id: u64,
    revision: u64,
    created_at_ms: Millis,
    updated_at_ms: Millis,
}

pub struct Change {
    pub title: Option<String>,
    pub body: Option<String>,
    pub append: Option<String>,
    pub expected_revision: Option<u64>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
struct Record {
    id: u64,
    /// Changes since it was created.
    #[serde(default)]
    edits: u64,
    title: String,
    body: String,
    /// The last writer, if they are known to have seen all of the text.
    author: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    encrypted: bool,
    created_at_ms: Millis,
    updated_at_ms: Millis,
}

impl From<Record> for Note {
    fn from(record: Record) -> Self {
        let Record { id, edits, title, body, encrypted, created_at_ms, updated_at_ms, .. } = record;
        Self { id, revision: edits + 1, title, body, encrypted, created_at_ms, updated_at_ms }
    }
}

impl From<Note> for Stamp {
    fn from(Note { id, revision, created_at_ms, updated_at_ms, .. }: Note) -> Self {
        Self { id, revision, created_at_ms, updated_at_ms }
    }
}

thread_local! {
    static NOTES: RefCell<StableBTreeMap<u64, Stored<Record>, Memory>> =
        RefCell::new(StableBTreeMap::init(memory::open(0)));
    /// Kept apart from the notes, so that a deleted note's id is never given out again.
    static LAST_ID: RefCell<StableCell<u64, Memory>> =
        RefCell::new(StableCell::init(memory::open(1), 0));
}

pub fn create(title: String, body: String, writer: String, now: Millis) -> Result<Note, Refusal> {
    Ok(put(Record { title, body, author: Some(writer), ..blank(now)? }))
}

/// What agents and search see of an encrypted note.
pub fn create_stand_in(now: Millis) -> Result<Note, Refusal> {
    Ok(put(Record { title: "Encrypted note".into(), encrypted: true, ..blank(now)? }))
}

fn blank(now: Millis) -> Result<Record, Refusal> {
    Ok(Record { id: next_id()?, created_at_ms: now, updated_at_ms: now, ..Record::default() })
}

fn next_id() -> Result<u64, Refusal> {
    if NOTES.with_borrow(StableBTreeMap::len) >= MOST_NOTES {
        return Err(Code::LimitReached
            .because(format!("there are already {MOST_NOTES} notes: delete some first")));
    }
    Ok(LAST_ID.with_borrow_mut(|last| last.set(last.get() + 1) + 1))
}

pub fn get(id: u64) -> Result<Note, Refusal> {
    record(id).map(Note::from)
}

pub fn update(id: u64, change: Change, writer: String, now: Millis) -> Result<Note, Refusal> {
    let old = plain_record(id)?;
    let has_seen_all = match change.expected_revision {
        Some(expected) if expected != old.edits + 1 => {
            return Err(Code::Conflict.because(format!(
                "note {id} has changed since `expected_revision` {expected}: read it again with \
                 notes_get, and make your change to that text"
            )));
        }
        Some(_) => true,
        None => old.author.as_ref() == Some(&writer),
    };
    if !has_seen_all && (change.title.is_some() || change.body.is_some()) {
        return Err(Code::Conflict.because(format!(
            "note {id} holds text that someone else wrote: read it with notes_get and pass its \
             revision as `expected_revision`, or use `append`"
        )));
    }
    let title = change.title.unwrap_or_else(|| old.title.clone());
    let body = change.body.unwrap_or_else(|| old.body.clone());
    let body = appended(body, &change.append.unwrap_or_default())?;
    if title == old.title && body == old.body {
        return Ok(old.into());
    }
    let author = has_seen_all.then_some(writer);
    Ok(put(Record { title, body, author, edits: old.edits + 1, updated_at_ms: now, ..old }))
}

fn appended(body: String, more: &str) -> Result<String, Refusal> {
    if more.is_empty() {
        return Ok(body);
    }
    let is_new_line = body.is_empty() || body.ends_with('\n') || more.starts_with(['\r', '\n']);
    let body = body + if is_new_line { "" } else { "\n" } + more;
    if body.chars().count() > BODY_LENGTH {
        return Err(Code::InvalidArguments.because(format!(
            "`append` would take the body past {BODY_LENGTH} characters: start another note"
        )));
    }
    Ok(body)
}

pub fn touch(id: u64, now: Millis) -> Result<Note, Refusal> {
    Ok(put(Record { updated_at_ms: now, ..record(id)? }))
}

pub fn delete(id: u64) -> Result<Note, Refusal> {
    plain_record(id).inspect(|_| remove(id)).map(Note::from)
}

pub fn remove(id: u64) {
    NOTES.with_borrow_mut(|notes| notes.remove(&id));
}

/// Lends out the notes from the id `newest` downwards. Each is read only when it is reached.
pub fn with_newest_first<T>(
    newest: Option<u64>,
    read: impl FnOnce(&mut dyn Iterator<Item = Note>) -> T,
) -> T {
    NOTES.with_borrow(|notes| {
        let records = notes.values_range(..=newest.unwrap_or(u64::MAX)).rev();
        read(&mut records.map(|Stored(record)| record.into()))
    })
}

fn put(record: Record) -> Note {
    NOTES.with_borrow_mut(|notes| notes.insert(record.id, Stored(record.clone())));
    record.into()
}

fn record(id: u64) -> Result<Record, Refusal> {
    NOTES.with_borrow(|notes| notes.get(&id)).map(|Stored(record)| record).ok_or_else(|| {
        Code::NotFound.because(format!("there is no note {id}: find its id with notes_search"))
    })
}

/// Whoever cannot read a note may neither change nor delete it.
fn plain_record(id: u64) -> Result<Record, Refusal> {
    let note = record(id)?;
    if note.encrypted {
        return Err(Code::Refused.because(format!(
            "note {id} is encrypted: ask an owner to change or delete it in the Notes tile"
        )));
    }
    Ok(note)
}
