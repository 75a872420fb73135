//! Finding a person by their address, and removing one.

use neutron_sdk::store::{self, Record};
use revenue_formats::Address;

use super::letters;
use crate::{
    domain::{
        campaign::Campaign,
        deal::Deal,
        letter::Letter,
        person::{Person, Stage},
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

/// Removes one record, with all that belongs to it.
pub fn remove(id: u64) {
    lists::letters_to(id).remove_all();
    lists::touches_of(id).remove_all();
    store::remove::<Thread>(&id);
    store::remove::<Deal>(&id);
    store::remove::<Person>(&id);
}

/// The record of someone whom later data knew. If they may have been written to, one that is missing
/// is made again, and so is its campaign, so that they never get that letter twice.
pub fn find_again(later: &Person, may_have_heard: bool) -> Option<Person> {
    let known = store::get(&later.campaign);
    if let Some(person) = known.as_ref().and_then(|it| in_campaign(it, &later.lead.email)) {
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
