//! A note as it is stored, and who may change it.

use neutron_sdk::{
    Caller, Code, Millis, Result, now,
    store::{self, Key, List, Marks, Record},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const TITLE_LENGTH: usize = 200;
pub const BODY_LENGTH: usize = 50_000;

#[derive(Clone, Default, Deserialize, JsonSchema, Serialize)]
pub struct Note {
    pub id: u64,
    pub revision: u64,
    pub title: String,
    pub body: String,
    /// The last writer, if they are known to have seen all of the text.
    pub author: Option<String>,
    /// With this, the title and body only stand in for the real ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ciphertext: Option<Ciphertext>,
    pub created_at_ms: Millis,
    pub updated_at_ms: Millis,
}

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Ciphertext {
    /// The fingerprint of the key's generation, in hex.
    #[schemars(length(equal = 64))]
    pub key: String,
    #[schemars(length(max = sealed_length(TITLE_LENGTH)))]
    pub title: String,
    #[schemars(length(max = sealed_length(BODY_LENGTH)))]
    pub body: String,
}

/// The base64 of a nonce, that many characters of up to four bytes each, and a tag.
const fn sealed_length(characters: usize) -> usize {
    (12 + 4 * characters + 16).div_ceil(3) * 4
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

impl Record for Note {
    const NOUN: &str = "note";
    const MEMORY: u8 = 4;
    const MOST: u64 = 20_000;
    const BOOKKEEPING: &[&str] = &["revision", "author"];

    fn key(&self) -> String {
        self.id.text()
    }

    fn title(&self) -> String {
        if self.title.is_empty() { &self.body } else { &self.title }.clone()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        match &self.ciphertext {
            Some(ciphertext) => marks.list(Self::sealed_with(&ciphertext.key)),
            None => [&self.title, &self.body].into_iter().for_each(|text| marks.words(text)),
        }
    }

    /// Its versions under one key leave history together.
    fn about(&self) -> Vec<String> {
        self.ciphertext.iter().map(|it| format!("{}/{}", self.id, it.key)).collect()
    }

    /// Undo is a change that no writer has seen, so none may write over it blindly.
    fn restore(now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        let revision = |old: &Self| now.map_or(old.revision, |now| now.revision + 1);
        Ok(wanted.map(|old| Self { revision: revision(&old), author: None, ..old }))
    }
}

impl Note {
    pub fn sealed_with(key: &str) -> List<Self> {
        List::new(format!("key/{key}"))
    }

    /// Stores it, with a new id.
    pub fn create(self) -> Result<Self> {
        let id = store::next_id::<Self>()?;
        store::add(Self { id, revision: 1, created_at_ms: now(), updated_at_ms: now(), ..self })
    }

    pub fn find(id: u64) -> Result<Self> {
        store::get(&id).ok_or_else(|| {
            Code::NotFound.because(format!("there is no note {id}: it may have been deleted"))
        })
    }

    /// Whoever cannot read a note may neither change nor delete it.
    pub fn find_plain(id: u64) -> Result<Self> {
        let note = Self::find(id)?;
        if note.ciphertext.is_some() {
            return Err(Code::Refused.because(format!(
                "note {id} is encrypted: ask a person to change or delete it in the Notes tile"
            )));
        }
        Ok(note)
    }

    pub fn update(self, change: Change, writer: &Caller) -> Result<Self> {
        let (id, writer) = (self.id, writer.origin());
        let has_seen_all = match change.expected_revision {
            Some(expected) if expected != self.revision => {
                return Err(Code::Conflict.because(format!(
                    "note {id} has changed since `expected_revision` {expected}: read it again \
                     with notes_get, and make your change to that text"
                )));
            }
            Some(_) => true,
            None => self.author.as_ref() == Some(&writer),
        };
        if !has_seen_all && (change.title.is_some() || change.body.is_some()) {
            return Err(Code::Conflict.because(format!(
                "note {id} holds text that someone else wrote: read it with notes_get and pass \
                 its revision as `expected_revision`, or use `append`"
            )));
        }
        let title = change.title.unwrap_or_else(|| self.title.clone());
        let body = change.body.unwrap_or_else(|| self.body.clone());
        let body = appended(body, &change.append.unwrap_or_default())?;
        if title == self.title && body == self.body {
            return Ok(self);
        }
        let (author, revision) = (has_seen_all.then_some(writer), self.revision + 1);
        store::add(Self { title, body, author, revision, updated_at_ms: now(), ..self })
    }

    pub fn stamp(&self) -> Stamp {
        let Self { id, revision, created_at_ms, updated_at_ms, .. } = *self;
        Stamp { id, revision, created_at_ms, updated_at_ms }
    }
}

fn appended(body: String, more: &str) -> Result<String> {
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
