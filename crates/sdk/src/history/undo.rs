//! Taking calls back, newest first. Each write goes back whole or not at all.
//!
//! A later call on one of its records is in its way. What the app itself or a protective call has
//! changed since is not, and stays.

use neutron_protocol::history::{self as shown, Activity, LaterCall, UndoRequest};
use serde_json::Value;

use super::{
    Call,
    entry::{Change, Entry, differing, position},
    in_words, named, record,
    showing::{Room, select, show, summary},
};
use crate::{
    Caller, Code, Refusal, Result, is_long,
    store::{
        self, Key, decode, encode,
        journal::{self, journaled},
        lists, raw, tables, words,
    },
};

const WRITES_AT_ONCE: usize = 200;
const CHANGES_SHOWN: usize = 3;
/// Past this, only their summaries are.
const BYTES_SHOWN: usize = 200_000;
const MOST_NAMED: usize = 5;

#[derive(Default)]
struct Outcome {
    obstacle: Option<String>,
    in_the_way: Vec<LaterCall>,
    remarks: Vec<String>,
}

pub fn undo(caller: &Caller, row: u64, UndoRequest { filter, is_trial }: &UndoRequest) -> Activity {
    let call = Call { caller, tool: "undo", row, obstacle: None, is_protective: false };
    let (entries, mut next) = select(filter, WRITES_AT_ONCE, |it| {
        (it.is_open_to(caller) && !it.is_undone).then_some(it.id)
    });
    words::IS_PAUSED.set(*is_trial);
    let (entries, journal) = journaled(|| {
        let mut calls: Vec<(Vec<Entry>, Outcome)> = Vec::new();
        for (done, id) in entries.into_iter().enumerate() {
            if done > 0 && is_long(done) {
                next = Some(id + 1);
                break;
            }
            let Some(entry) = Entry::get(id).filter(|entry| !entry.is_undone) else { continue };
            let outcome = take_back(&entry, &call, filter.row.is_some());
            match calls
                .iter_mut()
                .find(|(parts, its)| parts[0].row == entry.row && its.obstacle == outcome.obstacle)
            {
                Some((parts, _)) => parts.insert(0, entry),
                None => calls.push((vec![entry], outcome)),
            }
        }
        let mut bytes = 0;
        let report = |(parts, Outcome { obstacle, in_the_way, remarks }): (Vec<Entry>, _)| {
            let mut room = Room::IN_A_LIST;
            room.changes = if bytes < BYTES_SHOWN { CHANGES_SHOWN } else { 0 };
            let entry = show(&parts, room);
            bytes += entry.bytes();
            shown::Entry {
                is_undone: !is_trial && obstacle.is_none(),
                obstacle,
                in_the_way,
                remarks,
                ..entry
            }
        };
        calls.into_iter().map(report).collect()
    });
    if *is_trial {
        journal.roll_back();
    }
    words::IS_PAUSED.set(false);
    Activity { entries, next, unavailable: Vec::new() }
}

/// A deletion that `is_named` alone goes back whenever its place is free, whatever has been there since.
fn take_back(entry: &Entry, call: &Call, is_named: bool) -> Outcome {
    let mut outcome = Outcome { obstacle: entry.obstacle.clone(), ..Outcome::default() };
    if outcome.obstacle.is_some() {
        return outcome;
    }
    let mut changes = entry.changes(usize::MAX);
    let created = entry
        .created
        .iter()
        .flat_map(|&(table, first, last)| (first..=last).map(move |id| (table, id)));
    changes.extend(created.map(|(table, id)| Change {
        table,
        key: id.text(),
        ..Change::default()
    }));
    let is_free = |it: &Change| {
        it.before.is_some() && it.after.is_none() && !raw::table(it.table).contains_key(&it.key)
    };
    for change in changes.iter().filter(|it| !(it.is_side_effect || is_named && is_free(it))) {
        for later in later_calls(entry, change) {
            outcome.obstacle.get_or_insert_with(|| {
                format!("{} has been changed since.", capitalised(&name_of(change)))
            });
            let later = LaterCall {
                row: later.row,
                actor: later.actor.clone(),
                summary: summary(&[later]),
            };
            if outcome.in_the_way.len() < MOST_NAMED && !outcome.in_the_way.contains(&later) {
                outcome.in_the_way.push(later);
            }
        }
    }
    if outcome.obstacle.is_some() {
        return outcome;
    }
    let (restored, journal) = journaled(|| {
        restore_all(entry, &changes, &mut outcome.remarks)?;
        journal::begin_side_effects();
        crate::serve::after_write(call.caller);
        Ok::<_, Refusal>(())
    });
    if let Err(refusal) = restored {
        journal.roll_back();
        let sentence = capitalised(refusal.message.trim_end_matches('.')) + ".";
        return Outcome { obstacle: Some(sentence), ..Outcome::default() };
    }
    let ((), of_history) = journaled(|| {
        record(call, &journal, Some(entry.id));
        set_undone(entry.id, true);
    });
    journal.keep();
    of_history.keep();
    outcome.remarks.truncate(MOST_NAMED);
    outcome
}

/// Undoing an undo brings back what that one took back.
fn set_undone(id: u64, is_undone: bool) {
    if let Some(entry) = Entry::get(id) {
        entry.undoes.into_iter().for_each(|earlier| set_undone(earlier, !is_undone));
        store::put(&Entry { is_undone, ..entry });
    }
}

fn later_writes(entry: &Entry, change: &Change) -> impl Iterator<Item = Entry> {
    let keys = Change::to(change.table, &change.key).keys(&position(entry.id + 1), usize::MAX);
    keys.into_iter().filter_map(|key| store::get(key.split_once('/')?.0))
}

/// Those that stand. A later call and its undo cancel out.
fn later_calls(entry: &Entry, change: &Change) -> impl Iterator<Item = Entry> {
    let id = entry.id;
    let stands = move |it: &Entry| {
        !it.is_undone && !it.is_protective && it.undoes.is_none_or(|undone| undone < id)
    };
    later_writes(entry, change).filter(stands).take(MOST_NAMED)
}

fn restore_all(entry: &Entry, changes: &[Change], remarks: &mut Vec<String>) -> Result<()> {
    let mut restored = Vec::new();
    for change in changes.iter().rev() {
        let Some(data) = tables::data(change.table) else { continue };
        let now = raw::table(change.table).get(&change.key);
        let [before, after] = [&change.before, &change.after].map(|json| entry.value(change, json));
        let current: Option<Value> = now.as_deref().map(decode);
        // An edit goes back field by field. A record that was made or deleted must be as it was left.
        let can_go_back = || match current.as_ref().zip(after.as_ref()) {
            Some((now, left)) => before.is_some() || differing(now, left, &data).next().is_none(),
            None => current == after,
        };
        if change.is_side_effect && (!can_go_back() || later_calls(entry, change).next().is_some())
        {
            continue;
        }
        let wanted = match (before, &after, current) {
            (None, _, None) => continue,
            (None, ..) => None,
            (before, None, None) => before,
            // What is there was left behind by a call that has been undone.
            (before, None, Some(_)) if later_writes(entry, change).any(|it| it.is_undone) => before,
            (_, None, Some(_)) => return Err(in_conflict(change, "has been made again since")),
            (_, Some(_), None) => return Err(in_conflict(change, "has been deleted since")),
            (Some(before), Some(after), Some(now)) => {
                let (wanted, is_whole) = merged(&before, after, now, &data);
                remarks.extend(
                    (!is_whole)
                        .then(|| format!("What has happened to {} since stays.", name_of(change))),
                );
                Some(wanted)
            }
        };
        match (data.restore)(&change.key, now.as_deref(), wanted.as_ref().map(encode).as_deref()) {
            Ok(Some(_)) if wanted.is_none() => {
                remarks.push(format!("{} stays.", capitalised(&name_of(change))))
            }
            Ok(new) => {
                if let Some((wanted, got)) = wanted.zip(new.as_deref().map(decode)) {
                    let fields =
                        Vec::from_iter(differing(&wanted, &got, &data).map(|it| in_words(it)));
                    remarks.extend((!fields.is_empty()).then(|| {
                        let name = capitalised(&name_of(change));
                        format!("{name} is not quite as it was ({}).", fields.join(", "))
                    }));
                }
                restored.push((change, data, now, new));
            }
            Err(_) if change.is_side_effect => {}
            Err(refusal) => return Err(refusal),
        }
    }
    for (change, data, old, new) in restored {
        (data.restored)(old.as_deref(), new.as_deref(), entry.at_ms)?;
        check_relations(change, new.as_deref())?;
    }
    Ok(())
}

/// `now`, with each field that the call changed and that is still as it left it put back.
fn merged(before: &Value, after: &Value, mut now: Value, data: &tables::Data) -> (Value, bool) {
    let mut is_whole = true;
    for name in differing(before, after, data) {
        let stays = now[name] != after[name] && !data.recomputed.contains(&name.as_str());
        match before.get(name) {
            _ if stays => is_whole &= now[name] == before[name],
            Some(value) => now[name] = value.clone(),
            None => _ = now.as_object_mut().and_then(|fields| fields.remove(name)),
        }
    }
    (now, is_whole)
}

fn check_relations(change: &Change, new: Option<&[u8]>) -> Result<()> {
    let child = new.is_none().then(|| lists::child_table(change.table, &change.key)).flatten();
    if let Some(children) = child.and_then(tables::data) {
        return Err(in_conflict(change, &format!("has {} now", (children.plural)())));
    }
    let parents =
        tables::get(change.table).map(|table| (table.marks_of)(new).parents).unwrap_or_default();
    match parents
        .iter()
        .find(|(table, key)| !raw::table(*table).contains_key(key))
        .and_then(|(table, _)| tables::data(*table))
    {
        Some(parent) => Err(in_conflict(change, &format!("has lost its {} since", parent.noun))),
        None => Ok(()),
    }
}

fn in_conflict(change: &Change, how: &str) -> Refusal {
    Code::Conflict.because(format!("{} {how}", name_of(change)))
}

fn name_of(change: &Change) -> String {
    let Some(data) = tables::data(change.table) else { return "a record".into() };
    let now = || Some((data.describe)(&raw::table(change.table).get(&change.key)?).0);
    named(data.noun, &now().unwrap_or_else(|| change.title.clone()))
}

fn capitalised(text: &str) -> String {
    let mut rest = text.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}
