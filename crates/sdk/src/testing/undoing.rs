//! Holding a whole app to the promise that what an agent does can be taken back.

use std::collections::{BTreeMap, BTreeSet};

use neutron_protocol::{
    descriptor::{Annotations, Undo},
    history::Entry,
};
use serde_json::Value;

use super::{agent, call, contents, descriptors, last_row, owner, undo_all};
use crate::{memory::APP_MEMORIES, store::tables};

/// The writes that are neither undoable, nor protective, nor guarded by a person.
pub fn unguarded_tools() -> Vec<String> {
    writes(|marks| marks.undo.is_none() && !marks.needs_person())
}

/// Makes `count` calls, each an owner's if `next` says so and otherwise the [`agent`]'s. Then it undoes
/// the agent, and says what came of each of its calls.
///
/// # Panics
/// - If the agent never succeeded with one of the undoable tools that it may call.
/// - If the owner changed nothing, and any record, count or index is not as it was.
/// - If a record is not as the owner left it, though no call that has changed it since was named as staying.
#[track_caller]
pub fn check_undo(
    count: usize,
    mut next: impl FnMut() -> (bool, (&'static str, Value)),
) -> Vec<Entry> {
    let is_open = |it: &Annotations| {
        it.undo == Some(Undo::Undoable) && it.visibility.is_none() && !it.needs_person()
    };
    let mut untried = BTreeSet::from_iter(writes(is_open));
    let first = data();
    // By place: what the owner left there, and the rows in which the agent has changed it since.
    let (mut before, mut owners) = (first.clone(), BTreeMap::<_, (Option<Value>, Vec<u64>)>::new());
    for _ in 0..count {
        let (is_owners, (tool, arguments)) = next();
        if call(&if is_owners { owner() } else { agent() }, tool, arguments).is_err() {
            continue;
        }
        untried.retain(|name| is_owners || name != tool);
        let after = data();
        let records =
            before.keys().chain(after.keys()).filter(|(memory, _)| *memory < APP_MEMORIES);
        for place in records.filter(|place| before.get(place) != after.get(place)) {
            match is_owners {
                true => _ = owners.insert(place.clone(), (after.get(place).cloned(), Vec::new())),
                false => {
                    owners.get_mut(place).into_iter().for_each(|(_, rows)| rows.push(last_row()))
                }
            }
        }
        before = after;
    }
    assert!(untried.is_empty(), "no call succeeded of {untried:?}");

    let (entries, last) = (undo_all(&agent()), data());
    if owners.is_empty() {
        assert_eq!(last, first, "undo has left something behind");
    }
    for (place, (left, rows)) in owners {
        if !entries.iter().any(|entry| entry.obstacle.is_some() && rows.contains(&entry.row)) {
            assert_eq!(last.get(&place), left.as_ref(), "the owner's write to {place:?} is lost");
        }
    }
    entries
}

fn writes(is_wanted: impl Fn(&Annotations) -> bool) -> Vec<String> {
    let tools = descriptors()
        .into_iter()
        .filter(|it| !it.annotations.read_only && is_wanted(&it.annotations));
    tools.map(|tool| tool.name).collect()
}

/// [`contents`], without bookkeeping.
fn data() -> BTreeMap<(u8, String), Value> {
    let mut all = contents();
    for ((memory, _), record) in &mut all {
        if let Some((table, fields)) = tables::data(*memory).zip(record.as_object_mut()) {
            fields.retain(|name, _| !table.bookkeeping.contains(&name.as_str()));
        }
    }
    all
}
