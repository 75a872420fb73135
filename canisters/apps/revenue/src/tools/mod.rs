//! The routes under `/api/admin/crm`. Each write is a transaction, so a refusal leaves nothing behind.

pub mod by_hand;
pub mod campaigns;
pub mod claims;
pub mod corrections;
pub mod deals;
pub mod domains;
pub mod drafts;
pub mod fleet;
pub mod identities;
pub mod imports;
pub mod inbox;
pub mod mailboxes;
pub mod money;
pub mod notes;
pub mod people;
mod previews;
pub mod queue;
pub mod relay;
pub mod results;
pub mod sends;
pub mod sequences;
mod sifting;
pub mod summaries;
pub mod suppressions;
pub mod today;
pub mod touches;
pub mod unmatched;
pub mod verifying;

use neutron_sdk::{
    Millis, now,
    store::{self, Source},
};

use crate::{
    domain::{
        Result, calendar, campaign::Campaign, claim::Claim, invalid, letter::Wording,
        person::Person, text::Slug,
    },
    engine::fields,
};

const NEVER_SEND: &str = "An agent may draft. An agent may never send.";

/// A misspelt campaign is refused, and does not pass for an empty one.
fn known(campaign: Option<Slug>) -> Result<Option<Slug>> {
    campaign.map(|id| store::need(&id).map(|campaign: Campaign| campaign.id)).transpose()
}

/// For records that have their person's id.
fn of_campaign<T>(campaign: Option<&Slug>) -> Result<Source<T>> {
    campaign
        .map_or(Ok(Source::All), |id| Ok(Source::Ids(store::need::<Campaign>(id)?.person_ids())))
}

fn member(campaign: &Slug, id: u64) -> Result<Person> {
    let person: Person = store::need(&id)?;
    match person.campaign == *campaign {
        true => Ok(person),
        false => {
            Err(invalid(format!("person {id} is in {}, and not in {campaign}", person.campaign)))
        }
    }
}

/// Each once, in order of id.
fn members(campaign: &Slug, mut ids: Vec<u64>) -> Result<Vec<Person>> {
    ids.sort_unstable();
    ids.dedup();
    ids.into_iter().map(|id| member(campaign, id)).collect()
}

fn check_wording(wording: &Wording, campaign: &Slug) -> Result<()> {
    wording.check(&fields::names(campaign))?;
    wording.claim_ids.iter().try_for_each(|id| store::need::<Claim>(id).map(drop))
}

/// A day begins at `hour`. Without an offset, it is in the zone in which the person is written to.
fn time_for(person: &Person, text: &str, hour: i8) -> Result<Millis> {
    let campaign: Campaign = store::need(&person.campaign)?;
    let theirs = person.timezone().filter(|_| campaign.setup.in_lead_timezone);
    calendar::time_ahead(text, hour, &campaign.zone(theirs.as_deref())?, now())
}

/// A field after a call that may give it, clear it, or leave it alone.
fn edited<T>(old: Option<T>, given: Option<T>, is_cleared: bool) -> Option<T> {
    given.or(old.filter(|_| !is_cleared))
}
