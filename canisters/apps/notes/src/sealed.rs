//! Encrypted notes. The app's own frames hold the key, so only they are given these tools.

use std::cell::RefCell;

use neutron_sdk::{
    Code, Refusal,
    memory::{self, Memory, StableBTreeMap, Stored},
    now, tool,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    BODY_LENGTH, TITLE_LENGTH,
    search::PAGE_MATCHES,
    store::{self, Stamp},
};

/// Keeps one call far below the platform's instruction limit, however many notes there are.
const SCAN_PAGE: usize = 1_000;

/// The base64 of a nonce, that many characters of up to four bytes each, and a tag.
const fn sealed_length(characters: usize) -> usize {
    (12 + 4 * characters + 16).div_ceil(3) * 4
}

#[derive(Deserialize, JsonSchema, Serialize)]
pub struct Ciphertext {
    /// The fingerprint of the key's generation, in hex.
    #[schemars(length(equal = 64))]
    key: String,
    #[schemars(length(max = sealed_length(TITLE_LENGTH)))]
    title: String,
    #[schemars(length(max = sealed_length(BODY_LENGTH)))]
    body: String,
}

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

/// All but the body, so that a list reads little.
#[derive(Deserialize, Serialize)]
struct Head {
    revision: u64,
    key: String,
    title: String,
}

thread_local! {
    static HEADS: RefCell<StableBTreeMap<u64, Stored<Head>, Memory>> =
        RefCell::new(StableBTreeMap::init(memory::open(2)));
    static BODIES: RefCell<StableBTreeMap<u64, String, Memory>> =
        RefCell::new(StableBTreeMap::init(memory::open(3)));
}

/// Stores a new encrypted note.
#[tool(write, additive, same_app)]
pub fn notes_sealed_create(ciphertext: Ciphertext) -> Result<Stamp, Refusal> {
    let id = store::create_stand_in(now())?.id;
    put(id, 1, ciphertext);
    stamp(id, 1)
}

/// Returns an encrypted note as it is stored.
#[tool(read, same_app)]
pub fn notes_sealed_get(id: u64) -> Result<SealedNote, Refusal> {
    let Head { revision, key, title } = head(id)?;
    let body = BODIES.with_borrow(|bodies| bodies.get(&id)).unwrap_or_default();
    Ok(SealedNote { stamp: stamp(id, revision)?, ciphertext: Ciphertext { key, title, body } })
}

/// Replaces an encrypted note, unless it has changed since it was read.
#[tool(write, same_app)]
pub fn notes_sealed_replace(
    id: u64,
    /// The one that was read.
    revision: u64,
    ciphertext: Ciphertext,
    /// False when only the key has changed, so that the note keeps its time.
    edited: bool,
) -> Result<Stamp, Refusal> {
    if head(id)?.revision != revision {
        return Err(Code::Conflict.because(format!("note {id} has just changed: try again")));
    }
    if edited {
        store::touch(id, now())?;
    }
    put(id, revision + 1, ciphertext);
    stamp(id, revision + 1)
}

/// Deletes an encrypted note for good.
#[tool(write, same_app)]
pub fn notes_sealed_delete(id: u64) -> Result<Stamp, Refusal> {
    let last = stamp(id, head(id)?.revision)?;
    HEADS.with_borrow_mut(|heads| heads.remove(&id));
    BODIES.with_borrow_mut(|bodies| bodies.remove(&id));
    store::remove(id);
    Ok(last)
}

/// Returns the encrypted titles of those of the notes that have one.
#[tool(read, same_app)]
pub fn notes_sealed_titles(
    #[schemars(length(max = PAGE_MATCHES))] ids: Vec<u64>,
) -> Vec<SealedTitle> {
    let title = |id| head(id).ok().map(|Head { key, title, .. }| SealedTitle { id, key, title });
    ids.into_iter().filter_map(title).collect()
}

/// Finds the notes that are encrypted with one generation of the key.
#[tool(read, same_app)]
pub fn notes_sealed_with(
    #[schemars(length(equal = 64))] key: String,
    /// The `next` of the page before.
    cursor: Option<u64>,
) -> IdPage {
    HEADS.with_borrow(|heads| {
        let mut entries = heads.range(cursor.unwrap_or_default()..);
        let page = entries.by_ref().take(SCAN_PAGE);
        let ids = page.filter(|entry| entry.value().0.key == key).map(|entry| *entry.key());
        IdPage { ids: ids.collect(), next: entries.next().map(|entry| *entry.key()) }
    })
}

fn head(id: u64) -> Result<Head, Refusal> {
    let head = HEADS.with_borrow(|heads| heads.get(&id)).map(|Stored(head)| head);
    head.ok_or_else(|| Code::NotFound.because(format!("there is no encrypted note {id}")))
}

fn put(id: u64, revision: u64, Ciphertext { key, title, body }: Ciphertext) {
    HEADS.with_borrow_mut(|heads| heads.insert(id, Stored(Head { revision, key, title })));
    BODIES.with_borrow_mut(|bodies| bodies.insert(id, body));
}

fn stamp(id: u64, revision: u64) -> Result<Stamp, Refusal> {
    Ok(store::Note { revision, ..store::get(id)? }.into())
}
