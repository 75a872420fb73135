//! Records in stable memory, with the counts, lists and words that are kept beside them.
//!
//! A record says what it adds to those ([`Marks`]). Saving it applies the difference from its old
//! self, so no caller can forget to, and no summary has to scan. What a tool changes here has a history,
//! and can be undone. See `docs/reference/store.md`.

mod counts;
pub(crate) mod journal;
pub(crate) mod lists;
pub(crate) mod migration;
mod page;
pub(crate) mod raw;
mod record;
pub(crate) mod tables;
pub(crate) mod words;

use std::fmt::Display;

use serde::{Serialize, de::DeserializeOwned};

pub use self::{
    counts::{count, counts, counts_from, last_number, next_id, skip_numbers, take_numbers},
    journal::transaction,
    lists::{List, list_names},
    migration::Migration,
    page::{Cursor, Limit, Page, Source},
    record::{Key, Marks, Record},
    words::{Query, fold},
};
use crate::{Code, Result};
pub use crate::{
    history::{announce_erasure, forget},
    paged,
};

pub(crate) fn decode<T: DeserializeOwned>(json: &[u8]) -> T {
    serde_json::from_slice(json)
        .expect("a stored record no longer fits its type: give the app a migration")
}

pub(crate) fn encode(record: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(record).expect("stored records have text keys")
}

pub fn get<T: Record>(key: &(impl Key + ?Sized)) -> Option<T> {
    raw::table(T::MEMORY).get(&key.text()).map(|json| decode(&json))
}

pub fn has<T: Record>(key: &(impl Key + ?Sized)) -> bool {
    raw::table(T::MEMORY).contains_key(&key.text())
}

pub fn need<T: Record>(key: &(impl Key + Display + ?Sized)) -> Result<T> {
    get(key).ok_or_else(|| Code::NotFound.because(format!("there is no {} {key}", T::NOUN)))
}

/// For a table that is small by its limit.
pub fn all<T: Record>() -> Vec<T> {
    raw::table(T::MEMORY).values().map(|json| decode(&json)).collect()
}

pub fn len<T: Record>() -> u64 {
    raw::table(T::MEMORY).len()
}

pub fn check_room<T: Record>(new: usize) -> Result<()> {
    if len::<T>() + new as u64 > T::MOST {
        return Err(Code::LimitReached.because(format!(
            "the app keeps at most {} {}",
            T::MOST,
            T::plural()
        )));
    }
    Ok(())
}

/// Whether a new record could be stored under this key.
pub fn check_free<T: Record>(key: &(impl Key + Display + ?Sized)) -> Result<()> {
    match has::<T>(key) {
        true => Err(Code::Conflict.because(format!("the {} {key} already exists", T::NOUN))),
        false => check_room::<T>(1),
    }
}

/// Stores a record that may be new, if there is room for it.
pub fn add<T: Record>(record: T) -> Result<T> {
    check_room::<T>(1).or_else(|full| has::<T>(&record.key()).then_some(()).ok_or(full))?;
    record.check_parents()?;
    put(&record);
    Ok(record)
}

pub fn change<T: Record>(
    key: &(impl Key + Display + ?Sized),
    edit: impl FnOnce(&mut T) -> Result<()>,
) -> Result<T> {
    let mut record = need(key)?;
    edit(&mut record)?;
    record.check_parents()?;
    put(&record);
    Ok(record)
}

/// Stores a record whether or not there is room.
pub fn put<T: Record>(record: &T) {
    save(record.key(), Some(record));
}

pub fn remove<T: Record>(key: &(impl Key + ?Sized)) -> Option<T> {
    save(key.text(), None)
}

/// Removes a record that must be there, and that nothing belongs to.
pub fn delete<T: Record>(key: &(impl Key + Display + ?Sized)) -> Result<T> {
    if let Some(child) = lists::child_table(T::MEMORY, &key.text()).and_then(tables::data) {
        let children = (child.plural)();
        return Err(Code::Conflict
            .because(format!("the {} {key} still has {children}: delete those first", T::NOUN)));
    }
    need(key).inspect(|_| _ = remove::<T>(key))
}

fn save<T: Record>(key: String, new: Option<&T>) -> Option<T> {
    let after = new.map(encode);
    let before = raw::write(T::MEMORY, &key, after.as_deref());
    let old: Option<T> = before.as_deref().map(decode);
    if before != after {
        raw::update_marks(T::MEMORY, &key, Marks::of(old.as_ref()), Marks::of(new));
        journal::note(T::MEMORY, key, before, after, tables::marks_of::<T>);
        T::changed(old.as_ref(), new);
    }
    old
}
