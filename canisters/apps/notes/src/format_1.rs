//! Data of format 1, which lies in the memories 0 to 3.

use neutron_sdk::{
    Millis,
    memory::{self, StableCell, Stored},
    store::{self, Migration, Record},
};
use serde::{Deserialize, Serialize};

use crate::note::{Ciphertext, Note};

#[derive(Deserialize, Serialize)]
struct Plain {
    id: u64,
    #[serde(default)]
    edits: u64,
    title: String,
    body: String,
    author: Option<String>,
    created_at_ms: Millis,
    updated_at_ms: Millis,
}

/// All of an encrypted note but its body.
#[derive(Deserialize, Serialize)]
struct Head {
    revision: u64,
    key: String,
    title: String,
}

pub fn notes() -> Migration {
    Migration::adopt(2, 0, |_: u64, Stored(old)| {
        let Plain { id, edits, title, body, author, created_at_ms, updated_at_ms } = old;
        let (revision, ciphertext) = (edits + 1, None);
        let note =
            Note { id, revision, title, body, author, ciphertext, created_at_ms, updated_at_ms };
        store::put(&note);
    })
}

pub fn heads() -> Migration {
    Migration::adopt(2, 2, |id, Stored(Head { revision, key, title })| {
        let ciphertext = Some(Ciphertext { key, title, body: String::new() });
        store::put(&Note { revision, ciphertext, ..stand_in(id) });
    })
}

pub fn bodies() -> Migration {
    Migration::adopt(2, 3, |id, body: String| {
        let note = stand_in(id);
        store::put(&Note {
            ciphertext: note.ciphertext.map(|it| Ciphertext { body, ..it }),
            ..note
        });
    })
}

fn stand_in(id: u64) -> Note {
    store::get(&id).expect("each encrypted note is among the notes")
}

pub fn carry_last_id() {
    if memory::format_before() == Some(1) {
        store::skip_numbers(Note::NOUN, *StableCell::init(memory::open(1), 0).get());
    }
}
