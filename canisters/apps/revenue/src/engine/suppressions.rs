//! The do-not-contact list, and the letters that it holds.

use neutron_sdk::{Caller, now, store};
use revenue_formats::Address;

use super::{letters, upkeep};
use crate::{
    domain::{
        Result,
        suppression::{Subject, Suppression},
        text::Line,
    },
    storage::lists,
};

pub fn covers(address: &Address) -> bool {
    Subject::address(address).and_wider().iter().any(store::has::<Suppression>)
}

pub fn is_unwanted(address: &Address) -> bool {
    Subject::address(address).and_wider().iter().any(|it| lasting(it).is_some())
}

/// A bounce's entry gives way to any other, since a corrected address escapes it.
pub fn lasting(subject: &Subject) -> Option<Suppression> {
    store::get(subject).filter(|it: &Suppression| !it.is_bounce())
}

pub fn entry(subject: Subject, note: Option<Line<400>>, by: &Caller) -> Suppression {
    Suppression { subject, note, by: by.name.clone(), at_ms: now() }
}

/// Gives the entry as stored, which is the earlier one if there was one.
pub fn add(entry: Suppression) -> Result<Suppression> {
    if let Some(earlier) = lasting(&entry.subject) {
        return Ok(earlier);
    }
    let entry = store::add(entry)?;
    review_letters(&entry.subject);
    Ok(entry)
}

/// For someone's own wish, or a dead mailbox. There is one of these for a person at most, so it is
/// kept even when the list is full.
pub fn add_person(address: &Address, note: &str, by: &Caller) {
    add_own(Subject::address(address), note, by);
}

pub fn add_own(subject: Subject, note: &str, by: &Caller) {
    if lasting(&subject).is_none() {
        store::put(&entry(subject.clone(), note.to_owned().try_into().ok(), by));
        review_letters(&subject);
    }
}

pub fn review_letters(subject: &Subject) {
    match subject.value.parse() {
        Ok(address) => lists::people_at(&address).ids().for_each(letters::review_to),
        Err(_) => upkeep::review_all_letters(),
    }
}
