//! The stable structures, as bytes. All that is generic over a record stays out of here.

use std::{cell::Cell, ops::Bound};

use ic_stable_structures::StableBTreeMap;
use neutron_protocol::stored::{Memory, Stored};

use super::{record::AnyMarks, words};
use crate::memory::{self, Reserved};

/// Between a list's name and a key. It sorts before anything that a name can hold.
pub const ON_LIST: char = '\x1f';

thread_local! {
    /// The memories of the counts and of the lists.
    pub static MARKS: Cell<[u8; 2]> = const { Cell::new([Reserved::Counts as u8, Reserved::Lists as u8]) };
}

pub fn table(number: u8) -> StableBTreeMap<String, Vec<u8>, Memory> {
    StableBTreeMap::init(memory::numbered(number))
}

pub fn counts() -> StableBTreeMap<String, Stored<i64>, Memory> {
    StableBTreeMap::init(memory::numbered(MARKS.get()[0]))
}

/// A set, kept as a map because only a map can be read backwards.
pub fn lists() -> StableBTreeMap<String, (), Memory> {
    StableBTreeMap::init(memory::numbered(MARKS.get()[1]))
}

/// Gives what was there.
pub fn write(number: u8, key: &str, bytes: Option<&[u8]>) -> Option<Vec<u8>> {
    match bytes {
        Some(bytes) => table(number).insert(key.into(), bytes.into()),
        None => table(number).remove(&key.into()),
    }
}

pub fn first_after(number: u8, key: Option<String>) -> Option<(String, Vec<u8>)> {
    let after = key.map_or(Bound::Unbounded, Bound::Excluded);
    table(number).range((after, Bound::Unbounded)).next().map(|entry| entry.into_pair())
}

pub fn add_to(name: String, change: i64) -> i64 {
    let mut counts = counts();
    let total = counts.get(&name).map_or(0, |Stored(count)| count) + change;
    match total {
        0 => counts.remove(&name),
        _ => counts.insert(name, Stored(total)),
    };
    total
}

pub fn update_marks(number: u8, key: &str, before: AnyMarks, mut after: AnyMarks) {
    before
        .counts
        .into_iter()
        .for_each(|(name, amount)| *after.counts.entry(name).or_default() -= amount);
    for (name, change) in after.counts.into_iter().filter(|(_, change)| *change != 0) {
        add_to(name, change);
    }
    for list in before.lists.symmetric_difference(&after.lists) {
        let entry = format!("{list}{ON_LIST}{key}");
        match after.lists.contains(list) {
            true => lists().insert(entry, ()),
            false => lists().remove(&entry),
        };
    }
    if before.text != after.text {
        words::update(number, key, &before.text, &after.text);
    }
}

/// The first text past all that begin with `prefix`.
pub fn past(prefix: &str) -> String {
    format!("{prefix}{}", char::MAX)
}
