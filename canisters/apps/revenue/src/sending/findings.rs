//! Mail that a relay has found in a mailbox. Each has its effect once, however often it is found.

use std::collections::BTreeSet;

use neutron_sdk::{
    Digest, Millis, now,
    store::{self, Record},
};
use revenue_formats::{
    Address,
    relay::{Failure, FailureKind, Finding, Found, LONGEST_SUBJECT},
};

use super::{arrivals, author, events};
use crate::{
    domain::{
        Result,
        letter::{Letter, Status},
        mail::Mail,
        person::{Person, Stage},
        text::clipped,
        touch::{Direction, Touch},
        transit::Fate,
    },
    engine::{ledger, letters, replies},
    mailer::provider::News,
    storage::lists,
};

const RELAY: &str = "the mail relay";
const LONGEST_CAUSE: usize = 300;
const LONGEST_ID: usize = 250;
const MOST_RECIPIENTS: usize = 50;
const UNREADABLE: &str = "[The text of this mail could not be read. Open it in your mail program.]";

pub fn file(mailbox: &Address, Found { message_id, at_ms, what }: Found) -> Result<()> {
    let (message_id, at_ms) = (clipped(&message_id, LONGEST_ID), at_ms.min(now()));
    // Someone may have recorded it by hand.
    let is_recorded = !lists::touch_with(&message_id).is_empty();
    if is_recorded || !arrivals::is_new(Digest::of(&message_id).to_string())? {
        return Ok(());
    }
    match what {
        Finding::Reply { from, subject, text, mut headers } => {
            headers.insert("message-id".into(), message_id);
            let (subject, lacks_text) = (clipped(&subject, LONGEST_SUBJECT), text.is_none());
            let body_text = text.map_or(UNREADABLE.into(), |it| arrivals::tidied(&it));
            let mail = Mail { from, subject, body_text, headers, lacks_text };
            replies::file(store::next_id::<Touch>()?, mail, at_ms, &author(RELAY))?;
        }
        Finding::Bounce { of, recipient, failure } => bounce(&of, recipient, failure),
        Finding::Copy { of } => {
            replies::letter_with(&of).into_iter().for_each(|it| copy(it, &message_id))
        }
        Finding::Written { to, subject, text } => {
            let people = to.iter().take(MOST_RECIPIENTS).filter_map(replies::person_at);
            let ids = BTreeSet::from_iter(people.map(|it| it.id));
            for person in ids.iter().filter_map(store::get) {
                written(person, mailbox, &message_id, at_ms, [&subject, &text]);
            }
        }
    }
    Ok(())
}

/// A copy under Sent shows that a letter has left, be it one in doubt or one that was sent by hand.
fn copy(letter: Letter, message_id: &str) {
    let id = letter.id;
    if letter.status() != Status::Sent {
        events::confirm(letter);
    }
    if let Some(mut letter) = store::get::<Letter>(&id) {
        letter.transit.iter_mut().for_each(|it| it.message_id = Some(message_id.into()));
        store::put(&letter);
    }
}

fn written(
    person: Person,
    mailbox: &Address,
    message_id: &str,
    at_ms: Millis,
    [subject, text]: [&str; 2],
) {
    if ledger::check_room(&person).is_err() {
        return;
    }
    let touch = Touch {
        subject: clipped(subject, LONGEST_SUBJECT),
        body_text: arrivals::tidied(text),
        message_id: Some(message_id.into()),
        ..Touch::of(&person, store::take_numbers(Touch::NOUN, 1), Direction::Outbound, at_ms)
    };
    ledger::record(person, &touch, |person| {
        person.reach(Stage::Contacted);
        person.sender.get_or_insert_with(|| mailbox.clone());
    });
    letters::review_to(touch.person_id);
}

fn bounce(of: &[String], recipient: Option<Address>, Failure { kind, cause }: Failure) {
    let fate = match kind {
        FailureKind::NoSuchAddress => Fate::HardBounce,
        FailureKind::Passing => Fate::SoftBounce,
        FailureKind::Other => Fate::Dropped,
    };
    let cause = clipped(&cause, LONGEST_CAUSE);
    if let Some(letter) = of.iter().find_map(|id| replies::letter_with(id)) {
        return events::apply(letter, None, None, News::Ended(fate, Some(cause)));
    }
    // What a person wrote themselves may have gone to others too.
    let touches = of.iter().flat_map(|id| lists::touch_with(id).all());
    let mut people = touches.filter_map(|touch| store::get::<Person>(&touch.person_id));
    if let Some(person) = people.find(|it| Some(&it.lead.email) == recipient.as_ref())
        && ledger::check_room(&person).is_ok()
    {
        events::record_return(None, person, fate, cause);
    }
}
