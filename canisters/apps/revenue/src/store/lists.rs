//! The names of the lists that records put themselves on. No campaign means all of them.

use neutron_sdk::Millis;
use revenue_formats::{Address, Domain};

use crate::domain::{letter::Status, person::Stage, text::Slug, word};

/// Letters that have neither left nor been given up.
pub const OPEN: &str = "open";
const OUTGOING: &str = "outgoing/";

pub(super) fn or_all(campaign: Option<&Slug>) -> &str {
    campaign.map_or("", |id| id)
}

/// One for each campaign that has the address.
pub fn people_at(address: &Address) -> String {
    format!("at/{address}")
}

/// Not kept for `FOUND`, which would slow every import.
pub fn people_in(campaign: &Slug, state: Stage) -> String {
    format!("people/{campaign}/{}", word(state))
}

pub fn unchecked(campaign: &Slug) -> String {
    format!("unchecked/{campaign}")
}

/// The people whose verdict rests on the domain's taking mail, or on its taking none.
pub fn checked_at(domain: &str, takes_mail: bool) -> String {
    format!("checked-at/{domain}/{takes_mail}")
}

pub fn enrollable(campaign: &Slug) -> String {
    format!("enrollable/{campaign}")
}

/// These names sort by time.
pub fn due(at: Millis) -> String {
    format!("due/{at:016}")
}

/// These names sort by age.
pub fn previews(number: u64) -> String {
    format!("previews/{number:020}")
}

pub fn letters(campaign: Option<&Slug>, status: Status) -> String {
    format!("letters/{}/{}", or_all(campaign), word(status))
}

pub fn pending(campaign: Option<&Slug>) -> String {
    format!("pending/{}", or_all(campaign))
}

pub fn letters_to(person_id: u64) -> String {
    format!("letters-to/{person_id}")
}

/// Approved letters that wait for the provider, and for the same cap and window.
pub fn outgoing(campaign: &Slug, domain: &Domain) -> String {
    format!("{OUTGOING}{campaign}/{domain}")
}

pub fn all_outgoing() -> Vec<String> {
    super::counts(OUTGOING).into_keys().map(|group| format!("{OUTGOING}{group}")).collect()
}

pub fn outgoing_count() -> i64 {
    super::counts(OUTGOING).values().sum()
}

/// The campaign and the domain of an outgoing group.
pub fn sender_of(group: &str) -> Option<(&str, &str)> {
    let mut parts = group.split('/').skip(1);
    parts.next().zip(parts.next())
}

/// The letter that a provider sent with this Message-ID.
pub fn letter_with(message_id: &str) -> String {
    format!("letter-with/{message_id}")
}

pub fn touch_with(message_id: &str) -> String {
    format!("touch-with/{message_id}")
}

pub fn unmatched_answering(message_id: &str) -> String {
    format!("unmatched-answering/{message_id}")
}

pub fn unmatched_from(address: &Address) -> String {
    format!("unmatched-from/{address}")
}

pub fn touches_of(person_id: u64) -> String {
    format!("touches-of/{person_id}")
}

pub fn unanswered(campaign: Option<&Slug>) -> String {
    format!("unanswered/{}", or_all(campaign))
}
