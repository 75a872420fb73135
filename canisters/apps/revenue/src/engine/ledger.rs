//! Recording touches, and what each one sets in motion.

use neutron_sdk::{
    Caller, Code, Millis, now,
    store::{self, Record},
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    credits, letters,
    sequence::{self, UNREAD},
    suppressions,
};
use crate::{
    domain::{
        Result, Wire,
        deal::Deal,
        letter::{Letter, Status},
        person::{Person, Stage},
        touch::{Direction, Label, Thread, Touch},
    },
    storage::lists,
};

const MOST_OF_ONE_PERSON: u32 = 300;
pub const OPTED_OUT: &str = "they asked to hear no more";

/// A stored turn, and what it changed.
#[derive(JsonSchema, Serialize)]
pub struct Recorded {
    touch_id: u64,
    person_id: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<Label>,
    state: Stage,
    moved: Vec<Move>,
    /// The steps' letters that it has overtaken. Each comes back as it was if its step falls due again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    withdrawn_letters: Vec<u64>,
    /// When an absence ends, and their sequence goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    resumes_at_ms: Option<Millis>,
}

#[derive(JsonSchema, Serialize)]
struct Move {
    what: &'static str,
    from: Value,
    to: Value,
}

/// An empty touch, not yet stored.
pub fn begin(person: &Person, direction: Direction) -> Result<Touch> {
    check_room(person)?;
    Ok(Touch::of(person, store::next_id::<Touch>()?, direction, now()))
}

pub fn check_room(person: &Person) -> Result<()> {
    if person.touches >= MOST_OF_ONE_PERSON {
        return Err(Code::LimitReached
            .because(format!("one person has {MOST_OF_ONE_PERSON} touches at most")));
    }
    Ok(())
}

/// For what became of a letter, which cannot be refused. The limit on letters bounds these.
pub fn begin_of_letter(person: &Person, direction: Direction) -> Touch {
    Touch::of(person, store::take_numbers(Touch::NOUN, 1), direction, now())
}

/// Stores a new or corrected touch, and lets `effect` change its person.
pub fn record(person: Person, touch: &Touch, effect: impl FnOnce(&mut Person)) -> Recorded {
    let (before, stored) = (standing(&person), store::get::<Touch>(&touch.id));
    let (is_new, mut open) =
        (stored.is_none(), Vec::from_iter(letters::open_to(person.id).map(|it| it.id)));
    if touch.is_news() && !stored.is_some_and(|it| it.is_news()) {
        lists::people_at(&person.lead.email).ids().for_each(letters::note_news);
    }
    store::put(touch);
    let person = update(person, |person| {
        if is_new && touch.is_reply() {
            (person.thread_closed, person.snooze) = (false, None);
        } else if is_new && touch.direction == Direction::Outbound && !person.is_snoozed() {
            // The reminder has been acted on, unless it was only the sequence that wrote.
            let is_step = touch.letter_id.and_then(|id| store::get::<Letter>(&id)?.step).is_some();
            person.snooze.take_if(|_| !is_step);
        }
        effect(person);
    });
    let changes =
        before.into_iter().zip(standing(&person)).filter(|(before, after)| before != after);
    open.retain(|id| store::get(id).is_some_and(|it: Letter| it.status() == Status::Withdrawn));
    Recorded {
        withdrawn_letters: open,
        resumes_at_ms: person.away_until_ms.filter(|at| *at > now()),
        touch_id: touch.id,
        person_id: person.id,
        label: touch.label,
        state: person.state(),
        moved: changes.map(|((what, from), (_, to))| Move { what, from, to }).collect(),
    }
}

/// Stores a person as `effect` leaves them, with their thread and their part in the results.
pub fn update(mut person: Person, effect: impl FnOnce(&mut Person)) -> Person {
    let touches: Vec<Touch> = lists::touches_of(person.id).all();
    person.touches = touches.len() as u32;
    effect(&mut person);
    store::put(&person);
    match Thread::of(&person, &touches) {
        Some(thread) => store::put(&thread),
        None => _ = store::remove::<Thread>(&person.id),
    }
    credits::count(person.id, &touches);
    person
}

/// After an undo: a person stands at least where their ledger shows, and their letters follow.
pub fn reconcile(person_id: u64) -> Result<()> {
    let mut person = update(store::need(&person_id)?, |person| {
        for touch in lists::touches_of(person_id).all() {
            person.reach(touch.stage());
            if touch.is_hard_bounce() && Some(touch.at_ms) > person.readdressed_at_ms {
                person.record_hard_bounce();
            }
        }
    });
    if person.state() >= Stage::Qualified && !store::has::<Deal>(&person_id) {
        store::put(&Deal::with(&person));
    }
    letters::review_to(person_id);
    sequence::schedule(&mut person);
    store::put(&person);
    Ok(())
}

/// Keeps that a turn came and how it read, and nothing of who wrote it or what.
pub fn blank(touch: Touch) {
    let Some(person) = store::get(&touch.person_id) else { return };
    let Touch { id, direction, at_ms, channel, label, corrected_by, .. } = touch;
    store::put(&Touch { channel, label, corrected_by, ..Touch::of(&person, id, direction, at_ms) });
    update(person, |_| ());
}

fn standing(person: &Person) -> [(&'static str, Value); 5] {
    [
        ("state", json!(person.state())),
        ("verdict", json!(person.verdict())),
        ("in_sequence", json!(person.is_in_sequence())),
        ("suppressed", json!(suppressions::covers(&person.lead.email))),
        ("deal", json!(store::get::<Deal>(&person.id).map(|deal| deal.state()))),
    ]
}

/// Applies the effects of a turn's reading. No state moves back, and no suppression is lifted.
pub fn record_reading(person: Person, touch: &Touch, by: &Caller) -> Recorded {
    let label = touch.label.unwrap_or(Label::ToTriage);
    wait_elsewhere(&person, touch.id, label == Label::ToTriage);
    record(person, touch, |person| match label {
        Label::OutOfOffice => sequence::wait_for_return(person, touch),
        Label::ToTriage => sequence::stop(person, UNREAD, Some(touch.id)),
        label => {
            // So that the stop names this reading as its cause, and not the doubt before it.
            person.stopped.take_if(|stop| stop.touch_id == Some(touch.id));
            sequence::reach(person, touch.stage(), Some(touch.id));
            if label == Label::Unsubscribe {
                sequence::stop(person, OPTED_OUT, None);
                for address in touch.from.iter().chain([&person.lead.email]) {
                    suppressions::add_person(address, OPTED_OUT, by);
                }
            }
        }
    })
}

/// Their other campaigns wait for as long as the turn may be an opt-out.
fn wait_elsewhere(person: &Person, touch_id: u64, may_opt_out: bool) {
    let records: Vec<Person> = lists::people_at(&person.lead.email).all();
    for mut other in records.into_iter().filter(|it| it.id != person.id) {
        match may_opt_out {
            true if other.is_in_sequence() => sequence::stop(&mut other, UNREAD, Some(touch_id)),
            true => continue,
            false => sequence::forgive(&mut other, touch_id),
        }
        store::put(&other);
    }
}

/// Takes back a turn that proved to be somebody else's, with the stop that it alone had caused.
pub fn retract(touch: &Touch) {
    store::remove::<Touch>(&touch.id);
    let Some(person) = store::get(&touch.person_id) else { return };
    wait_elsewhere(&person, touch.id, false);
    update(person, |person| sequence::forgive(person, touch.id));
}

/// Records a person's word that a letter has left, or that it never will.
pub fn settle(mut letter: Letter, has_left: bool, wire: &Wire) -> Letter {
    letter.settle(wire, has_left, now());
    conclude(&letter);
    letter
}

/// Puts a letter that surely did not leave back in the outbox, if it still belongs there.
pub fn take_back(mut letter: Letter) {
    letter.take_back();
    store::put(&letter);
    letters::review(&letter);
    if let Some(mut person) = store::get(&letter.person_id) {
        sequence::store_and_write(&mut person);
    }
}

/// Stores a letter that has just left or failed.
pub fn conclude(letter: &Letter) {
    store::put(letter);
    let Some(mut person) = store::get(&letter.person_id) else { return };
    if letter.status() != Status::Sent {
        if letter.step.is_some() {
            sequence::stop(&mut person, "a letter failed to leave", None);
        }
        return store::put(&person);
    }
    let content = letter.content().clone();
    let touch = Touch {
        subject: content.subject,
        body_text: content.body_text,
        letter_id: Some(letter.id),
        at_ms: letter.left_at_ms().unwrap_or_else(now),
        ..begin_of_letter(&person, Direction::Outbound)
    };
    record(person, &touch, |person| {
        person.reach(Stage::Contacted);
        person.sender = content.from;
        person.steps_sent += u32::from(letter.step.is_some());
        sequence::schedule(person);
    });
}
