//! A person's way along a campaign's sequence and along the spine.
//!
//! These functions change the person that they are given, and the caller stores them.

use neutron_sdk::{DAY, Millis, now, store};

use super::letters;
use crate::{
    domain::{
        deal::{self, Deal},
        letter::{Letter, Status},
        person::{Person, Stage},
        sequence::{Sequence, Step},
        text::Slug,
        touch::{Thread, Touch},
        word,
    },
    storage::{Settings, lists},
};

pub const UNREAD: &str = "a reply waits to be read";
/// If an automatic reply names no day.
const DAYS_AWAY: u64 = 7;

/// A campaign's sequence, which may have no steps yet.
pub fn saved(campaign: &Slug) -> Sequence {
    store::get(campaign).unwrap_or_else(|| Sequence {
        last_step_id: store::last_number(&step_series(campaign)),
        ..Sequence::empty(campaign.clone())
    })
}

/// For a sequence that is removed. A later step with one of its ids would pass for sent.
pub fn retire_step_ids(sequence: &Sequence) {
    store::skip_numbers(&step_series(&sequence.campaign), sequence.last_step_id);
}

fn step_series(campaign: &Slug) -> String {
    format!("step/{campaign}")
}

/// Where someone stands in a sequence.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Out,
    /// A step's letter is open or in doubt.
    Underway,
    Before {
        step_id: u64,
        due_at_ms: Millis,
    },
    Finished,
}

impl Place {
    /// The next step is the one after the furthest that they have had, counted from their last letter.
    pub fn of(person: &Person, sequence: &Sequence) -> Self {
        if !person.is_in_sequence() {
            return Self::Out;
        }
        let mut letters = letters::all_to(person.id);
        letters.retain(|letter| letter.step.is_some());
        let is_current = |it: &Letter| it.step_id().and_then(|id| sequence.find(id)).is_some();
        if letters.iter().any(|it| it.is_in_doubt() || it.status().is_open() && is_current(it)) {
            return Self::Underway;
        }
        // One that bounced is sent again, once the address has been corrected.
        letters.retain(|it| it.status() == Status::Sent && !it.has_bounced());
        // A step that is removed and typed in again has another id, and is the same letter.
        let has_had = |step: &Step| {
            letters.iter().any(|letter| match is_current(letter) {
                true => letter.step_id() == step.id,
                false => step.wordings().iter().any(|it| letters::says(letter, it, person)),
            })
        };
        let next = sequence.steps.iter().rposition(has_had).map_or(0, |furthest| furthest + 1);
        let Some(step @ &Step { id: Some(step_id), .. }) = sequence.steps.get(next) else {
            return Self::Finished;
        };
        let last_sent = letters.iter().filter_map(Letter::left_at_ms).max();
        let wait = step.days_to_wait(last_sent.is_none()) * DAY;
        let planned = last_sent.or(person.enrolled_at_ms).map(|since| since + wait);
        let due_at_ms = planned.or(person.due_at_ms).max(person.waits_until()).unwrap_or_else(now);
        Self::Before { step_id, due_at_ms }
    }

    pub fn due_at_ms(self) -> Option<Millis> {
        match self {
            Self::Before { due_at_ms, .. } => Some(due_at_ms),
            _ => None,
        }
    }
}

/// Sets when their next step falls due, if there is one.
pub fn schedule(person: &mut Person) -> Place {
    let place = store::get(&person.campaign).map_or(Place::Out, |it| Place::of(person, &it));
    person.due_at_ms = place.due_at_ms();
    place
}

/// Schedules and stores the person, and turns their next step into a letter if it is due.
pub fn store_and_write(person: &mut Person) -> Option<Letter> {
    let letter = match schedule(person) {
        Place::Before { step_id, due_at_ms } if due_at_ms <= now() => {
            person.due_at_ms = None;
            wait_for_unread_reply(person);
            person.is_in_sequence().then(|| letter_for(person, step_id)).flatten()
        }
        _ => None,
    };
    store::put(person);
    let mut letter = letter?;
    letters::refresh(&mut letter);
    store::put(&letter);
    Some(letter)
}

/// One in another campaign may be an opt-out.
fn wait_for_unread_reply(person: &mut Person) {
    let mut others = lists::people_at(&person.lead.email).ids().filter(|id| *id != person.id);
    if let Some(touch_id) = others.find_map(|id| store::get::<Thread>(&id)?.unread_touch()) {
        stop(person, UNREAD, Some(touch_id));
    }
}

/// A step has one letter for each person, so one that was handed out never comes back as new.
fn letter_for(person: &mut Person, step_id: u64) -> Option<Letter> {
    let is_earlier = |it: &Letter| it.step_id() == Some(step_id) && it.status().is_given_up();
    if let Some(mut letter) = letters::all_to(person.id).into_iter().rfind(is_earlier) {
        let restarted = person.restarted_at_ms.unwrap_or_default();
        letter.reopen(restarted.max(Settings::get().rewound_at_ms));
        return Some(letter);
    }
    let letter = letters::begin(person).inspect_err(|full| stop(person, &full.message, None));
    let mut letter = letter.ok()?;
    letter.follow(step_id, store::get::<Sequence>(&person.campaign)?.find(step_id)?.0);
    letter.queue(None);
    Some(letter)
}

pub fn stop(person: &mut Person, reason: &str, touch_id: Option<u64>) {
    person.stop(reason, touch_id, now());
    withdraw_steps(person.id);
}

pub fn restart(person: &mut Person) -> Place {
    (person.stopped, person.restarted_at_ms) = (None, Some(now()));
    schedule(person)
}

/// Lets the sequence go on if nothing but this turn had stopped it.
pub fn forgive(person: &mut Person, touch_id: u64) {
    person.stopped.take_if(|stop| stop.touch_id == Some(touch_id));
    schedule(person);
}

/// For an automatic reply: the next step waits until they are back.
pub fn wait_for_return(person: &mut Person, touch: &Touch) {
    let back = touch.returns_on.as_ref().map_or(now() + DAYS_AWAY * DAY, |day| day.start());
    person.away_until_ms = person.away_until_ms.max(Some(back));
    withdraw_steps(person.id);
    forgive(person, touch.id);
}

pub fn withdraw_steps(person_id: u64) {
    letters::open_to(person_id).filter(|letter| letter.step.is_some()).for_each(letters::withdraw);
}

/// Moves them on to `stage`, with the deal that goes with it. A reply, if that was the cause.
pub fn reach(person: &mut Person, stage: Stage, reply: Option<u64>) {
    person.reach(stage);
    if stage >= Stage::Replied {
        let moved = || format!("they were moved to {}", word(stage));
        stop(person, &reply.map_or_else(moved, |_| "they replied".into()), reply);
    }
    if stage >= Stage::Qualified {
        let mut deal = store::get(&person.id).unwrap_or_else(|| Deal::with(person));
        if stage == Stage::Won {
            // A deal that has ended stays as it ended.
            deal.advance(Some(deal::Stage::Won)).ok();
        }
        store::put(&deal);
    }
}
