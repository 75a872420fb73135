//! What ties the sending estate together: fleets, and the identities that campaigns send as.

use neutron_sdk::{Code, store};
use revenue_formats::Address;

use crate::{
    domain::{
        Result,
        campaign::Campaign,
        fleet::{Fleets, SendingDomain},
        rule,
        text::Slug,
    },
    storage::{Settings, tallies::Tally},
};

const MOST_FLEETS: usize = 100;

/// A fleet comes to be when it is first named.
pub fn note(id: Option<&Slug>) -> Result<()> {
    let mut fleets = Settings::get().fleets;
    let Some(id) = id.filter(|id| !fleets.contains_key(id)) else { return Ok(()) };
    fleets.extend(id.to_string().try_into().map(|name| (id.clone(), name)));
    replace(fleets)
}

pub fn replace(fleets: Fleets) -> Result<()> {
    if fleets.len() > MOST_FLEETS {
        return Err(
            Code::LimitReached.because(format!("the app keeps at most {MOST_FLEETS} fleets"))
        );
    }
    let before = Settings::get().fleets;
    Settings::change(|settings| settings.fleets = fleets);
    check_kept(&before)
}

/// Refuses if one of the fleets that there were `before` is gone, and still in use.
pub fn check_kept(before: &Fleets) -> Result<()> {
    let (fleets, domains) = (Settings::get().fleets, store::all::<SendingDomain>());
    let is_used = |id: &&Slug| {
        domains.iter().any(|it| it.fleet.as_ref() == Some(id))
            || !Tally::Mailboxes.of(Some(id)).is_empty()
    };
    match before.keys().filter(|id| !fleets.contains_key(id)).find(is_used) {
        Some(id) => Err(rule(format!("the fleet {id} has a domain or a mailbox, so it must stay"))),
        None => Ok(()),
    }
}

pub fn sending_as(address: &Address) -> Vec<Campaign> {
    let mut campaigns: Vec<Campaign> = store::all();
    campaigns.retain(|campaign| campaign.setup.identity_pool.contains(address));
    campaigns
}
