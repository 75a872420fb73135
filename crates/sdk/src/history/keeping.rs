//! How long history is kept, and how much of it. Nobody's calls push out another's.

use std::cell::Cell;

use neutron_protocol::time::{DAY, MINUTE};

use super::entry::{BYTES, Change, Entry};
use crate::{
    Caller, Code, Millis, Result, now, replay,
    store::{self, Record, decode, journal, raw},
};

const KEPT_FOR: Millis = 30 * DAY;
const BYTES_OF_ONE_ACTOR: i64 = 256 << 20;
const BYTES_IN_ALL: i64 = 2 << 30;
/// Beside twice as many as the call has written, so that dropping keeps up.
const DROPPED_WITH_EACH_WRITE: usize = 16;
/// A screen saves as a person types. Saves that are closer than this are one entry.
const PAUSE_IN_TYPING: Millis = 5 * MINUTE;
const RECORDS_OF_A_SAVE: usize = 3;

thread_local! {
    static NEXT_EXPIRY: Cell<Millis> = const { Cell::new(0) };
}

fn has_had_its_share(caller: &Caller) -> bool {
    store::count(&Entry::bytes_of(&caller.payer())) >= BYTES_OF_ONE_ACTOR
}

pub(super) fn is_full_for(caller: &Caller) -> bool {
    let bytes = store::count(BYTES);
    !caller.is_person()
        && (bytes >= BYTES_IN_ALL || bytes >= BYTES_OF_ONE_ACTOR && has_had_its_share(caller))
}

/// If an agent's older calls made way for its newer ones, it could cover its tracks.
pub fn check_room(caller: &Caller) -> Result<()> {
    match is_full_for(caller) {
        true => Err(Code::LimitReached.because(
            "this app has no room for more of this caller's history, without which nobody could undo \
             its writes: tell an owner, or wait until its older changes are 30 days old",
        )),
        false => Ok(()),
    }
}

/// Drops some of what is too old, and the oldest of a person who has too much.
pub fn prune(caller: &Caller, written: usize) {
    let mut room = DROPPED_WITH_EACH_WRITE + 2 * written;
    while room > 0 && now() >= NEXT_EXPIRY.get() {
        let oldest = raw::first_after(Entry::MEMORY, None).map(|(_, json)| decode::<Entry>(&json));
        NEXT_EXPIRY.set(oldest.as_ref().map_or(now(), |entry| entry.at_ms) + KEPT_FOR + 1);
        oldest
            .filter(|_| now() >= NEXT_EXPIRY.get())
            .into_iter()
            .for_each(|it| drop_some(it, &mut room));
    }
    while room > 0 && caller.is_person() && has_had_its_share(caller) {
        let Some(oldest) = Entry::by(&caller.actor()).first(1).pop() else { break };
        drop_some(oldest, &mut room);
    }
}

fn drop_some(entry: Entry, room: &mut usize) {
    let changes = entry.changes(*room);
    changes.iter().for_each(|change| _ = store::remove::<Change>(&change.key()));
    match changes.len() < *room {
        true => _ = store::remove::<Entry>(&entry.key()),
        false => {
            store::put(&Entry { obstacle: Some("Its history is no longer kept.".into()), ..entry })
        }
    }
    *room -= changes.len().max(1);
}

/// Puts this save in the place of the one before, if that was of the same records and just now.
pub(super) fn continue_typing(entry: &Entry, changes: &mut [Change]) {
    let newest = raw::table(Entry::MEMORY).last_key_value().map(|(_, json)| decode::<Entry>(&json));
    let is_the_same = |last: &Entry| {
        (&last.actor, &last.tool, last.format)
            == (&entry.actor, &entry.tool, crate::memory::format())
            && !last.is_undone
            && last.obstacle.is_none()
            && entry.at_ms < last.at_ms + PAUSE_IN_TYPING
    };
    let Some(last) = newest.filter(is_the_same) else { return };
    let earlier = last.changes(RECORDS_OF_A_SAVE + 1);
    let follows = |(old, new): (&Change, &Change)| {
        (old.table, &old.key) == (new.table, &new.key) && old.after.is_some() && new.after.is_some()
    };
    if earlier.len() == changes.len()
        && earlier.len() <= RECORDS_OF_A_SAVE
        && earlier.iter().zip(&*changes).all(follows)
    {
        for (old, new) in earlier.into_iter().zip(changes) {
            store::remove::<Change>(&old.key());
            new.about.extend(
                old.about.into_iter().filter(|it| !new.about.contains(it)).collect::<Vec<_>>(),
            );
            new.before = old.before;
        }
        store::remove::<Entry>(&last.key());
    }
}

/// Takes out of history every version of a record that is [about](Record::about) `subject`, and keeps
/// none of those that this call removes. The results that are kept of the calls that made them are
/// blanked. Gives the keys of those that were of the table `T`.
pub fn forget<T: Record>(subject: &str) -> Vec<String> {
    journal::note_forgotten(subject);
    let changes = Change::about(subject).keys("", usize::MAX);
    let changes = Vec::from_iter(changes.iter().filter_map(store::remove::<Change>));
    // Undo would otherwise report that a call went back, of which nothing is left.
    let is_emptied = |entry: &Entry| entry.created.is_empty() && entry.changes(1).is_empty();
    let entries = Vec::from_iter(changes.iter().filter_map(|change| Entry::get(change.entry)));
    entries.iter().for_each(|entry| replay::erase_row(entry.row));
    for entry in entries.into_iter().filter(is_emptied) {
        store::put(&Entry { obstacle: Some("What it changed has been erased.".into()), ..entry });
    }
    changes.into_iter().filter(|it| it.table == T::MEMORY).map(|change| change.key).collect()
}
