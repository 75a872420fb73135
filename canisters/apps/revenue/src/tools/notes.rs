//! Notes on a person.

use neutron_sdk::{
    Caller, Code, now,
    store::{self, Cursor, Limit, Source, paged},
    tool,
};

use crate::{
    domain::{Result, note::Note, person::Person, text::Prose},
    engine::people,
};

const MOST_OF_ONE_PERSON: usize = 200;

paged!(Notes { notes: Note });

/// Lists the notes on a person, newest first.
#[tool(read, name = "crm.people.notes", route = "GET /api/admin/crm/people/{id}/notes")]
pub fn list(id: u64, cursor: Option<Cursor>, limit: Option<Limit>) -> Result<Notes> {
    store::need::<Person>(&id)?;
    Ok(Source::List(people::notes_on(id)).newest_first().page(cursor, limit, Some).into())
}

/// Adds a note on a person. It is no touch: it moves nothing, and stops no sequence.
#[tool(
    write,
    additive,
    name = "crm.people.note_add",
    route = "POST /api/admin/crm/people/{id}/notes"
)]
pub fn add(caller: &Caller, id: u64, text: Prose<4000>) -> Result<Note> {
    store::need::<Person>(&id)?;
    if people::notes_on(id).ids().count() >= MOST_OF_ONE_PERSON {
        return Err(Code::LimitReached
            .because(format!("one person has {MOST_OF_ONE_PERSON} notes at most: delete one")));
    }
    let by = caller.name.clone();
    store::add(Note { id: store::next_id::<Note>()?, person_id: id, text, by, at_ms: now() })
}

/// Replaces a note's text.
#[tool(write, name = "crm.people.note_update", route = "PATCH /api/admin/crm/notes/{id}")]
pub fn update(caller: &Caller, id: u64, text: Prose<4000>) -> Result<Note> {
    store::add(Note { text, by: caller.name.clone(), at_ms: now(), ..store::need(&id)? })
}

/// Deletes a note, and returns it.
#[tool(write, name = "crm.people.note_delete", route = "DELETE /api/admin/crm/notes/{id}")]
pub fn delete(id: u64) -> Result<Note> {
    store::delete(&id)
}
