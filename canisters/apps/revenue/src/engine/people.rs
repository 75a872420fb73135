//! Finding a person by their address, and removing one.

use revenue_formats::Address;

use super::letters;
use crate::{
    domain::{
        campaign::Campaign,
        deal::Deal,
        letter::Letter,
        mail::Unmatched,
        person::Person,
        suppression::{Subject, Suppression},
        touch::{Thread, Touch},
    },
    mailer::links,
    store::{self, Record, lists},
};

pub fn in_campaign(campaign: &Campaign, address: &Address) -> Option<Person> {
    let mut ids = store::ids_on(&lists::people_at(address));
    store::get(&ids.find(|id| campaign.person_ids().contains(id))?)
}

/// Of an address's records, one in each campaign.
pub fn last_written_to(address: &Address) -> Option<Person> {
    let last_letter = |id: &u64| letters::all_to(*id).iter().filter_map(Letter::left_at_ms).max();
    store::get(&store::ids_on(&lists::people_at(address)).max_by_key(last_letter)?)
}

/// Removes one record, with all that belongs to it.
pub fn forget(id: u64) {
    store::remove_listed::<Letter>(&lists::letters_to(id));
    store::remove_listed::<Touch>(&lists::touches_of(id));
    store::remove::<Thread>(&id);
    store::remove::<Deal>(&id);
    store::remove::<Person>(&id);
}

/// Removes all that names the address, and gives the ids of its records. Their links go on working.
pub fn erase(address: &Address) -> Vec<u64> {
    let ids = Vec::from_iter(store::ids_on(&lists::people_at(address)));
    for id in &ids {
        letters::all_to(*id).iter().for_each(links::keep_format_1);
        forget(*id);
    }
    store::remove_listed::<Unmatched>(&lists::unmatched_from(address));
    store::remove::<Suppression>(&Subject::address(address));
    ids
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
