//! The lists that records put themselves on. No campaign means all of them.

use neutron_sdk::{
    Millis,
    store::{self, List},
};
use revenue_formats::Address;

use crate::domain::{
    import::Preview,
    letter::{Letter, Status},
    mail::Unmatched,
    person::{Person, Stage},
    text::Slug,
    touch::{Thread, Touch},
    word,
};

const OUTGOING: &str = "outgoing/";

pub(super) fn or_all(campaign: Option<&Slug>) -> &str {
    campaign.map_or("", |id| id)
}

/// One for each campaign that has the address.
pub fn people_at(address: &Address) -> List<Person> {
    List::new(format!("at/{address}"))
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

/// Approved letters that wait for the provider, and for the same cap and window.
pub struct Group {
    pub campaign: String,
    pub domain: String,
}

impl Group {
    /// Those that have letters.
    pub fn all() -> Vec<Self> {
        let named = |name: String| {
            let (campaign, domain) = name.split_once('/')?;
            Some(Self { campaign: campaign.into(), domain: domain.into() })
        };
        store::counts(OUTGOING).into_keys().filter_map(named).collect()
    }

    /// A count of the same name says how many they are.
    pub fn letters(&self) -> List<Letter> {
        List::new(format!("{OUTGOING}{}/{}", self.campaign, self.domain))
    }
}

pub fn outgoing_count() -> i64 {
    store::counts(OUTGOING).values().sum()
}
