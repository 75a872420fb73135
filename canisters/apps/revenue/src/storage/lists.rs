//! The lists that records put themselves on. No campaign means all of them.

use neutron_sdk::{
    Millis,
    store::{List, Record, list_names},
};
use revenue_formats::{Address, relay};

use crate::domain::{
    import::Preview,
    letter::{Letter, Status},
    mail::Unmatched,
    mailbox::Relayed,
    person::{Person, Stage},
    text::Slug,
    touch::{Thread, Touch},
    word,
};

/// The latest whose list still sorts by it.
const LAST_TIME: Millis = 9_999_999_999_999_998;

pub(super) fn or_all(campaign: Option<&Slug>) -> &str {
    campaign.map_or("", |id| id)
}

/// One for each campaign that has the address, or has written to it before it was corrected.
pub fn people_at(address: &Address) -> List<Person> {
    List::new(format!("at/{address}"))
}

/// By what makes mail ours: a lead's address, or a Message-ID of their thread.
pub fn known<T: Record>(text: &str) -> List<T> {
    List::new(format!("known/{}", relay::fingerprint(text)))
}

pub fn known_fingerprints(prefix: &str) -> impl Iterator<Item = String> {
    list_names(&format!("known/{prefix}")).into_iter().map(move |rest| format!("{prefix}{rest}"))
}

/// Not kept for `FOUND`, which would slow every import.
pub fn people_in(campaign: &Slug, state: Stage) -> List<Person> {
    List::new(format!("people/{campaign}/{}", word(state)))
}

pub fn unchecked(campaign: &Slug) -> List<Person> {
    List::new(format!("unchecked/{campaign}"))
}

/// The people whose verdict rests on the domain's taking mail, or on its taking none.
pub fn checked_at(domain: &str, takes_mail: bool) -> List<Person> {
    List::new(format!("checked-at/{domain}/{takes_mail}"))
}

pub fn enrollable(campaign: &Slug) -> List<Person> {
    List::new(format!("enrollable/{campaign}"))
}

/// These names sort by time.
pub fn due(at: Millis) -> List<Person> {
    List::new(format!("due/{at:016}"))
}

/// These names sort by age.
pub fn previews(number: u64) -> List<Preview> {
    List::new(format!("previews/{number:020}"))
}

/// Letters that have neither left nor been given up.
pub fn open() -> List<Letter> {
    List::new("open")
}

pub fn letters(campaign: Option<&Slug>, status: Status) -> List<Letter> {
    List::new(format!("letters/{}/{}", or_all(campaign), word(status)))
}

pub fn pending(campaign: Option<&Slug>) -> List<Letter> {
    List::new(format!("pending/{}", or_all(campaign)))
}

pub fn letters_to(person_id: u64) -> List<Letter> {
    List::new(format!("letters-to/{person_id}"))
}

/// The letter that a provider sent with this Message-ID.
pub fn letter_with(message_id: &str) -> List<Letter> {
    List::new(format!("letter-with/{message_id}"))
}

pub fn touch_with(message_id: &str) -> List<Touch> {
    List::new(format!("touch-with/{message_id}"))
}

pub fn unmatched_answering(message_id: &str) -> List<Unmatched> {
    List::new(format!("unmatched-answering/{message_id}"))
}

pub fn unmatched_from(address: &Address) -> List<Unmatched> {
    List::new(format!("unmatched-from/{address}"))
}

/// What the address wrote in somebody else's thread.
pub fn touches_from(address: &Address) -> List<Touch> {
    List::new(format!("touches-from/{address}"))
}

pub fn touches_of(person_id: u64) -> List<Touch> {
    List::new(format!("touches-of/{person_id}"))
}

pub fn unanswered(campaign: Option<&Slug>) -> List<Thread> {
    List::new(format!("unanswered/{}", or_all(campaign)))
}

/// Letters that are written for later. These names sort by time.
pub fn later(at: Millis) -> List<Letter> {
    List::new(format!("later/{at:016}"))
}

/// People whose snooze ends then. These names sort by time.
pub fn snoozed(until: Millis) -> List<Person> {
    List::new(format!("snoozed/{until:016}"))
}

/// People whose snooze is over, and whom nobody has seen to.
pub fn reminders() -> List<Person> {
    List::new("reminders")
}

/// Letters that a relay took then, and has not reported on. These names sort by time.
pub fn taken(at: Millis) -> List<Letter> {
    List::new(format!("taken/{at:016}"))
}

pub fn taken_with(ticket: &str) -> List<Letter> {
    List::new(format!("taken-with/{ticket}"))
}

/// These names sort by time.
pub fn alerts(at: Millis) -> List<Relayed> {
    List::new(format!("alerts/{at:016}"))
}

/// The first `most` records on lists that sort by time, up to `last`.
pub fn until<T: Record>(list: fn(Millis) -> List<T>, last: Millis, most: usize) -> Vec<T> {
    List::first_among(list(0)..list(last + 1), most)
}

pub fn earliest<T: Record>(list: fn(Millis) -> List<T>) -> Option<T> {
    until(list, LAST_TIME, 1).pop()
}
