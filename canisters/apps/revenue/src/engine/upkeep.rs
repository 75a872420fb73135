//! Work that has come due. A bounded share of it follows each write and each run of the job `sending`.

use neutron_sdk::{
    Caller, Millis, now,
    store::{self, Cursor, Limit, Source},
};

use super::{
    ledger, letters,
    sequence::{self, Place},
};
use crate::{
    domain::{campaign::Campaign, person::Person, text::Slug},
    storage::{Settings, lists},
};

const FOLLOW_UPS: usize = 200;
const REVIEWS: usize = 500;
const RESCHEDULINGS: u16 = 500;

pub fn after_write(_: &Caller) {
    run();
}

pub fn run() {
    continue_review();
    continue_rescheduling();
    for person in lists::until(lists::snoozed, now(), FOLLOW_UPS) {
        ledger::update(person, |it| it.snooze.iter_mut().for_each(|snooze| snooze.is_over = true));
    }
    for letter in lists::until(lists::later, now(), FOLLOW_UPS) {
        letters::review(&letter);
    }
    for mut person in lists::until(lists::due, now(), FOLLOW_UPS) {
        sequence::store_and_write(&mut person);
    }
}

/// When there is next something to do here.
pub fn next_due() -> Option<Millis> {
    let Settings { recheck_from, reschedule_from, .. } = Settings::get();
    if recheck_from.is_some() || !reschedule_from.is_empty() {
        return Some(now());
    }
    let dues = [
        lists::earliest(lists::due).and_then(|it| it.due_at_ms),
        lists::earliest(lists::snoozed).and_then(|it| Some(it.snooze?.until_ms)),
        lists::earliest(lists::later).and_then(|it| it.content().send_at_ms),
    ];
    dues.into_iter().flatten().min()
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
