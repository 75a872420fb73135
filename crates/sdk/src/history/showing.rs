//! History in words, for Activity.

use std::collections::BTreeSet;

use neutron_protocol::history::{
    self as shown, Activity, ENTRIES_IN_A_PAGE, Field, Filter, POSITIONS_IN_A_MS,
};
use serde_json::Value;

use super::{
    entry::{Change, Entry, differing, position},
    named,
};
use crate::{
    Caller,
    store::{Cursor, Limit, tables},
};

const FIELDS_SHOWN: usize = 30;
/// Around the place where two versions of a text differ.
const CONTEXT: usize = 60;
/// Among these a summary looks for the names of single records.
const CHANGES_NAMED: usize = 6;

/// How much of one call is shown.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub changes: usize,
    bytes: usize,
    /// Of one value.
    characters: usize,
}

impl Room {
    pub const IN_A_LIST: Self = Self { changes: 20, bytes: 40_000, characters: 400 };
    const ALONE: Self = Self { changes: 20, bytes: 200_000, characters: 50_000 };
}

pub fn activity(caller: &Caller, filter: &Filter) -> Activity {
    let room = if filter.row.is_some() { Room::ALONE } else { Room::IN_A_LIST };
    let page = select(filter, ENTRIES_IN_A_PAGE, |entry| {
        // A run is one entry, in the place of its last write.
        let mut parts = Entry::of_row(entry.row).keys("", usize::MAX);
        (entry.is_open_to(caller) && parts.last() == Some(&position(entry.id))).then_some(())?;
        Some(show(&Vec::from_iter(parts.drain(..).filter_map(|key| crate::store::get(&key))), room))
    });
    Activity { entries: page.0, next: page.1, unavailable: Vec::new() }
}

/// What `show` makes of the entries that pass `filter`, and the `before` of the next page.
pub(super) fn select<V: serde::Serialize>(
    filter: &Filter,
    most: usize,
    mut show: impl FnMut(Entry) -> Option<V>,
) -> (Vec<V>, Option<u64>) {
    let Filter { actor, since_ms, row, before, .. } = filter;
    let first = since_ms.unwrap_or(0).saturating_mul(POSITIONS_IN_A_MS);
    let cursor = before.map(|before| Cursor(position(before.saturating_sub(1))));
    let passes = |it: &Entry| it.at_ms >= since_ms.unwrap_or(0) && filter.admits_actor(&it.actor);
    let page =
        Entry::source(*row, actor.as_deref()).page(cursor, Some(Limit(most as u16)), |entry| {
            Some(entry).filter(passes).and_then(&mut show)
        });
    let next = page.next.and_then(|key| key.parse::<u64>().ok());
    (page.items, next.filter(|id| *id >= first).map(|id| id + 1))
}

/// `parts` are the writes of one call, oldest first.
pub(super) fn show(parts: &[Entry], room: Room) -> shown::Entry {
    let last = parts.last().expect("a call has a write");
    let (mut changes, mut bytes) = (Vec::new(), 0);
    for (part, change) in parts
        .iter()
        .flat_map(|it| it.changes(room.changes).into_iter().map(move |change| (it, change)))
        .take(room.changes)
    {
        let fields =
            if bytes < room.bytes { fields(part, &change, room.characters) } else { break };
        bytes += fields
            .iter()
            .flat_map(|it| [&it.before, &it.after])
            .flatten()
            .map(String::len)
            .sum::<usize>();
        changes.push(shown::Change { summary: sentence(&change), fields });
    }
    let count: u64 = parts.iter().flat_map(|part| &part.tallies).map(|(.., count)| count).sum();
    let open = || parts.iter().filter(|part| part.obstacle.is_none());
    shown::Entry {
        position: last.id,
        row: last.row,
        at_ms: last.at_ms,
        actor: last.actor.clone(),
        tools: BTreeSet::from_iter(parts.iter().map(|part| part.tool.clone()))
            .into_iter()
            .collect(),
        summary: summary(parts),
        more_changes: count.saturating_sub(changes.len() as u64),
        changes,
        is_undone: open().count() > 0 && open().all(|part| part.is_undone),
        obstacle: last.obstacle.clone().filter(|_| open().count() == 0),
        ..shown::Entry::default()
    }
}

fn sentence(change: &Change) -> String {
    let noun = tables::data(change.table).map_or("record", |data| data.noun);
    format!("{} {}.", change.verb().word(), named(noun, &change.title))
}

pub(super) fn summary(parts: &[Entry]) -> String {
    let mut all = Entry::default();
    parts
        .iter()
        .flat_map(|part| &part.tallies)
        .for_each(|&(verb, table, count)| all.count(verb, table, count));
    let first = parts.first().map(|part| part.changes(CHANGES_NAMED)).unwrap_or_default();
    let words = |&(verb, table, count): &(super::Verb, u8, u64)| {
        let data = tables::data(table)?;
        Some(match first.iter().find(|it| count == 1 && (it.verb(), it.table) == (verb, table)) {
            Some(change) => sentence(change),
            None if count == 1 => format!("{} 1 {}.", verb.word(), data.noun),
            None => format!("{} {count} {}.", verb.word(), (data.plural)()),
        })
    };
    let undoing = parts.iter().any(|part| part.undoes.is_some()).then(|| "Undo:".to_owned());
    Vec::from_iter(undoing.into_iter().chain(all.tallies.iter().filter_map(words))).join(" ")
}

fn fields(entry: &Entry, change: &Change, characters: usize) -> Vec<Field> {
    let Some(data) = tables::data(change.table) else { return Vec::new() };
    let [old, new] =
        [&change.before, &change.after].map(|json| entry.value(change, json).unwrap_or_default());
    let mut fields = Vec::new();
    differing(&old, &new, &data)
        .for_each(|name| compare(name.clone(), &old[name], &new[name], &mut fields));
    fields.into_iter().map(|field| shortened(field, characters)).collect()
}

fn compare(name: String, old: &Value, new: &Value, fields: &mut Vec<Field>) {
    let is_nested = |value: &Value| value.is_object() || value[0].is_object();
    if old == new || fields.len() == FIELDS_SHOWN {
        return;
    }
    if !is_nested(old) && !is_nested(new) {
        let [before, after] = [old, new].map(|it| Some(text(it)).filter(|it| !it.is_empty()));
        return fields.extend((before != after).then_some(Field {
            name,
            before,
            after,
            is_partial: false,
        }));
    }
    let members = [old, new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    for key in BTreeSet::from_iter(members) {
        compare(format!("{name}.{key}"), &old[key], &new[key], fields);
    }
    let length = |value: &Value| value.as_array().map_or(0, Vec::len);
    for at in 0..length(old).max(length(new)) {
        compare(format!("{name}.{}", at + 1), &old[at], &new[at], fields);
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(text)).join(", "),
        other => other.to_string(),
    }
}

/// Leaves out what a long text's two versions share at either end, and then the middle if need be.
fn shortened(field: Field, most: usize) -> Field {
    let [old, new] = [&field.before, &field.after].map(|it| it.as_deref().unwrap_or_default());
    if old.len().max(new.len()) <= most {
        return field;
    }
    let [old, new] = [old, new].map(|it| Vec::from_iter(it.chars()));
    let is_same = |(one, other): &(&char, &char)| one == other;
    let start = old.iter().zip(&new).take_while(is_same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_same).count();
    let [start, end] = [start, end].map(|shared| shared.saturating_sub(CONTEXT));
    let is_partial = old.len().max(new.len()) - start - end > most;
    let dots = |left_out: usize| Some(&'…').filter(|_| left_out > 0);
    let [before, after] = [old, new].map(|all| {
        let part = &all[start..all.len() - end];
        let (head, rest) = part.split_at(part.len().min(most / 2));
        let (middle, tail) = rest.split_at(rest.len().saturating_sub(most / 2));
        let shown = dots(start).into_iter().chain(head).chain(dots(middle.len())).chain(tail);
        Some(String::from_iter(shown.chain(dots(end)))).filter(|it| !it.is_empty())
    });
    Field { before, after, is_partial, ..field }
}
