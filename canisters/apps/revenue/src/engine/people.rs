//! Finding a person by their address, correcting one, and removing one.

use neutron_sdk::store::{self, List, Record};
use revenue_formats::{Address, Country, Lead};

use super::{ledger, letters};
use crate::{
    domain::{
        campaign::Campaign,
        deal::Deal,
        letter::Letter,
        note::Note,
        person::{Person, Stage},
        results::Credit,
        touch::Thread,
    },
    storage::lists,
};

pub fn in_campaign(campaign: &Campaign, address: &Address) -> Option<Person> {
    let mut ids = lists::people_at(address).ids();
    store::get(&ids.find(|id| campaign.person_ids().contains(id))?)
}

/// Of an address's records, one in each campaign.
pub fn last_written_to(address: &Address) -> Option<Person> {
    let last_letter = |id: &u64| letters::all_to(*id).iter().filter_map(Letter::left_at_ms).max();
    store::get(&lists::people_at(address).ids().max_by_key(last_letter)?)
}

/// Whether anything has passed between us, or may have. `letters` are all of theirs.
pub fn is_touched(person: &Person, letters: &[Letter]) -> bool {
    person.touches > 0
        || person.state() > Stage::Enrolled
        || letters.iter().any(Letter::may_have_left)
}

/// Whether a letter may have left for the address that they have now.
pub fn was_written_to(person: &Person) -> bool {
    letters::all_to(person.id).iter().any(|it| it.to == person.lead.email && it.may_have_left())
}

pub fn notes_on(person_id: u64) -> List<Note> {
    List::belonging_to::<Person>(&person_id)
}

/// Stores a person whose details have been corrected. Their deal, their thread and their letters follow.
pub fn store_corrected(person: Person) -> Person {
    if let Some(mut deal) = store::get::<Deal>(&person.id) {
        deal.company = person.company().into();
        store::put(&deal);
    }
    let old = store::get::<Person>(&person.id).map_or_else(|| person.lead.clone(), |it| it.lead);
    let person = ledger::update(person, |_| ());
    letters::note_correction(&person, &old);
    person
}

/// Whether a change of country would free their letters from the need for consent.
pub fn lifts_consent(old: &Lead, new: &Lead, consent_countries: &[Country]) -> bool {
    let needs_it =
        |lead: &Lead| lead.country.as_ref().is_some_and(|it| consent_countries.contains(it));
    needs_it(old) && !needs_it(new)
}

/// Removes one record, with all that belongs to it.
pub fn remove(id: u64) {
    lists::letters_to(id).remove_all();
    lists::touches_of(id).remove_all();
    notes_on(id).remove_all();
    store::remove::<Thread>(&id);
    store::remove::<Credit>(&id);
    store::remove::<Deal>(&id);
    store::remove::<Person>(&id);
}

/// The record of someone whom later data knew. If they may have been written to, one that is missing
/// is made again, and so is its campaign, so that they never get that letter twice.
pub fn find_again(later: &Person, may_have_heard: bool) -> Option<Person> {
    let known = store::get(&later.campaign);
    if let Some(person) = later.addresses().find_map(|it| in_campaign(known.as_ref()?, it)) {
        return Some(person);
    }
    may_have_heard.then_some(())?;
    let campaign = known.or_else(|| {
        let (id, name) = (later.campaign.clone(), later.campaign.to_string().try_into().ok()?);
        store::add(Campaign::draft(id, store::take_numbers(Campaign::NOUN, 1), name)).ok()
    })?;
    let id = campaign.person_ids().start + store::take_numbers(&id_series(&campaign), 1);
    Some(Person::found(id, campaign.id, later.lead.clone(), 0))
}

pub fn id_series(campaign: &Campaign) -> String {
    format!("{}/{}", Person::NOUN, campaign.id)
}
