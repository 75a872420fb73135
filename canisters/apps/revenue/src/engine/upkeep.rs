//! Work that has come due. A bounded share of it follows each write and each run of the job `sending`.

use neutron_sdk::{
    Caller, Millis, now,
    store::{self, Cursor, Limit, List, Source},
};

use super::{
    letters,
    sequence::{self, Place},
};
use crate::{
    domain::{campaign::Campaign, person::Person, text::Slug},
    storage::{Settings, lists},
};

/// The latest time whose list still sorts by it.
const LAST_DUE: Millis = 9_999_999_999_999_999;
const FOLLOW_UPS: usize = 200;
const REVIEWS: usize = 500;
const RESCHEDULINGS: u16 = 500;

pub fn after_write(_: &Caller) {
    run();
}

pub fn run() {
    continue_review();
    continue_rescheduling();
    for mut person in List::first_among(lists::due(0)..lists::due(now() + 1), FOLLOW_UPS) {
        sequence::store_and_write(&mut person);
    }
}

/// When there is next something to do here.
pub fn next_due() -> Option<Millis> {
    let Settings { recheck_from, reschedule_from, .. } = Settings::get();
    if recheck_from.is_some() || !reschedule_from.is_empty() {
        return Some(now());
    }
    List::first_among(lists::due(0)..lists::due(LAST_DUE), 1).pop()?.due_at_ms
}

/// For a change that any open letter may depend on. Nothing leaves in the meantime unchecked,
/// since a letter is examined again when it is approved and when it leaves.
pub fn review_all_letters() {
    Settings::change(|settings| settings.recheck_from = Some(String::new()));
}

/// For a sequence that has changed.
pub fn reschedule(campaign: &Slug) {
    Settings::change(|settings| {
        _ = settings.reschedule_from.insert(campaign.clone(), String::new())
    });
}

fn continue_review() {
    let Some(first) = Settings::get().recheck_from else { return };
    let mut keys = lists::open().keys(&first, REVIEWS + 1);
    let rest = if keys.len() > REVIEWS { keys.pop() } else { None };
    for letter in keys.iter().filter_map(store::get) {
        letters::review(&letter);
    }
    Settings::change(|settings| settings.recheck_from = rest);
}

fn continue_rescheduling() {
    let Some((id, first)) = Settings::get().reschedule_from.pop_first() else { return };
    let mut rest = None;
    if let Some((campaign, steps)) = store::get::<Campaign>(&id).zip(store::get(&id)) {
        let (cursor, limit) = (Some(Cursor(first)), Some(Limit(RESCHEDULINGS)));
        let in_sequence = |person: Person| person.is_in_sequence().then_some(person);
        let page = Source::Ids(campaign.person_ids()).page(cursor, limit, in_sequence);
        for mut person in page.items {
            let due_at_ms = Place::of(&person, &steps).due_at_ms();
            if due_at_ms != person.due_at_ms {
                person.due_at_ms = due_at_ms;
                store::put(&person);
            }
        }
        rest = page.next;
    }
    Settings::change(|settings| match rest {
        Some(key) => _ = settings.reschedule_from.insert(id, key),
        None => _ = settings.reschedule_from.remove(&id),
    });
}
