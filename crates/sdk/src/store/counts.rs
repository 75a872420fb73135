//! Counts that records add to, and series of numbers.

use std::collections::BTreeMap;

use super::{Record, check_room, has, journal, raw};
use crate::Result;

pub(super) const SERIES: &str = "issued/";

pub fn count(name: &str) -> i64 {
    raw::counts().get(&name.to_owned()).map_or(0, |count| count.0)
}

/// The counts whose names start with `prefix`, by the rest of their names. None is zero.
pub fn counts(prefix: &str) -> BTreeMap<String, i64> {
    counts_from(prefix, "")
}

pub fn counts_from(prefix: &str, first: &str) -> BTreeMap<String, i64> {
    let counts = raw::counts();
    let entries = counts.range(format!("{prefix}{first}")..);
    entries
        .map_while(|it| Some((it.key().strip_prefix(prefix)?.to_owned(), it.value().0)))
        .collect()
}

fn add_to(name: String, change: i64) -> i64 {
    journal::note_count(&name, change);
    raw::add_to(name, change)
}

/// Takes the next `amount` numbers of a series, and gives the first. Undo gives none out again.
pub fn take_numbers(series: &str, amount: u64) -> u64 {
    add_to(format!("{SERIES}{series}"), amount as i64) as u64 + 1 - amount
}

/// The last number that a series gave out.
pub fn last_number(series: &str) -> u64 {
    count(&format!("{SERIES}{series}")) as u64
}

/// Makes sure that a series never gives out a number up to `last`.
pub fn skip_numbers(series: &str, last: u64) {
    take_numbers(series, last.saturating_sub(last_number(series)));
}

/// An id for a new record, if there is room for one.
pub fn next_id<T: Record>() -> Result<u64> {
    check_room::<T>(1)?;
    let id = take_numbers(T::NOUN, 1);
    if !has::<T>(&id) {
        return Ok(id);
    }
    // The type has been renamed, or records came with ids of their own.
    let last = raw::table(T::MEMORY).keys().next_back().and_then(|key| key.parse().ok());
    skip_numbers(T::NOUN, last.unwrap_or(id));
    Ok(take_numbers(T::NOUN, 1))
}
