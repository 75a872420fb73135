//! The app's tables, each with what history, undo and export need of its type.

use std::{cell::RefCell, collections::BTreeMap};

use schemars::JsonSchema;
use serde_json::Value;

use super::{Marks, Record, decode, encode, journal::MarksOf, save};
use crate::{Code, Millis, Result, schema};

type Json<'a> = Option<&'a [u8]>;
type Restore = fn(&str, Json, Json) -> Result<Option<Vec<u8>>>;

#[derive(Clone, Copy)]
pub struct Table {
    pub(crate) memory: u8,
    pub(crate) indexed_by: &'static str,
    pub(crate) marks_of: MarksOf,
    pub(crate) data: Option<Data>,
}

/// A table of what people and agents have made, as against the app's own queues and caches.
#[derive(Clone, Copy)]
pub struct Data {
    pub noun: &'static str,
    pub plural: fn() -> String,
    pub bookkeeping: &'static [&'static str],
    pub recomputed: &'static [&'static str],
    pub schema: fn() -> Value,
    /// Its title, and whom it is about.
    pub describe: fn(&[u8]) -> (String, Vec<String>),
    /// Takes the key, what is there and what is wanted. Gives what is there then.
    pub restore: Restore,
    pub restored: fn(Json, Json, Millis) -> Result<()>,
}

thread_local! {
    static TABLES: RefCell<BTreeMap<u8, Table>> = const { RefCell::new(BTreeMap::new()) };
}

impl Table {
    pub fn working<T: Record>() -> Self {
        Self { memory: T::MEMORY, indexed_by: T::INDEXED_BY, marks_of: marks_of::<T>, data: None }
    }

    pub fn of<T: Record + JsonSchema>() -> Self {
        let data = Data {
            noun: T::NOUN,
            plural: T::plural,
            bookkeeping: T::BOOKKEEPING,
            recomputed: T::RECOMPUTED,
            schema: schema::of_result::<T>,
            describe: |json| {
                let record: T = decode(json);
                (record.title(), record.about())
            },
            restore: |key, now, wanted| {
                let misfit = |_| {
                    Code::Conflict.because(format!(
                        "The earlier {} does not fit what it has become.",
                        T::NOUN
                    ))
                };
                let wanted = wanted.map(serde_json::from_slice).transpose().map_err(misfit)?;
                let restored = T::restore(now.map(decode).as_ref(), wanted)?;
                save(key.into(), restored.as_ref());
                Ok(restored.as_ref().map(encode))
            },
            restored: |old, new, at_ms| {
                T::restored(old.map(decode).as_ref(), new.map(decode).as_ref(), at_ms)
            },
        };
        Self { data: Some(data), ..Self::working::<T>() }
    }
}

pub fn marks_of<T: Record>(json: Json) -> super::record::AnyMarks {
    Marks::<T>::of(json.map(decode).as_ref())
}

pub fn declare(tables: Vec<Table>) {
    let by_memory = BTreeMap::from_iter(tables.iter().map(|table| (table.memory, *table)));
    assert!(by_memory.len() == tables.len(), "each table needs a memory of its own");
    TABLES.set(by_memory);
}

pub fn all() -> Vec<Table> {
    TABLES.with_borrow(|tables| tables.values().copied().collect())
}

pub fn get(memory: u8) -> Option<Table> {
    TABLES.with_borrow(|tables| tables.get(&memory).copied())
}

pub fn data(memory: u8) -> Option<Data> {
    get(memory)?.data
}
