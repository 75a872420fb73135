//! Why letters cannot leave just now. It changes with the clock, so it is worked out and never stored.

use std::collections::BTreeMap;

use neutron_sdk::{now, store};

use super::budgets;
use crate::{
    domain::{
        campaign::Campaign,
        conditions::{Hold, Timing},
        fleet::SendingDomain,
        letter::{Letter, Status},
        text::Slug,
    },
    storage::{
        Settings,
        tallies::{self, Tally},
    },
};

const MOST_NAMED: usize = 20;

pub fn timing(campaign: &str, domain: &str) -> Option<Timing> {
    let (campaign, domain): (Campaign, SendingDomain) =
        store::get(campaign).zip(store::get(domain))?;
    Some(Timing {
        sent_today: tallies::sent_today(&domain.domain, now()),
        is_budget_spent: budgets::is_spent(&campaign.id),
        are_opt_outs_unconfirmed: Settings::get().are_opt_outs_unconfirmed,
        campaign,
        domain,
        now: now(),
    })
}

pub fn timing_of(letter: &Letter) -> Option<Timing> {
    timing(&letter.campaign, letter.content().from.as_ref()?.domain().as_str())
}

/// Finds each campaign's and domain's delay once, however many letters share it.
#[derive(Default)]
pub struct Delays(BTreeMap<(Slug, String), Option<Hold>>);

impl Delays {
    pub fn of(&mut self, letter: &Letter) -> Option<Hold> {
        let from = letter.content().from.as_ref();
        let from = from.filter(|_| letter.status().is_open() && letter.status() != Status::Held)?;
        let known = self.0.entry((letter.campaign.clone(), from.domain().to_string()));
        known.or_insert_with(|| timing_of(letter)?.delays().next()).clone()
    }
}

/// What delays the queued and approved letters of one campaign, or of all.
pub fn in_force(campaign: Option<&Slug>) -> Vec<Hold> {
    let campaigns: Vec<Campaign> =
        campaign.map_or_else(store::all, |id| Vec::from_iter(store::get(id)));
    let has_letters = |campaign: &&Campaign| {
        [Status::Queued, Status::Approved]
            .iter()
            .any(|it| Tally::Letters.count(Some(&campaign.id), it) > 0)
    };
    let mut delays = Vec::new();
    for Campaign { id, setup, .. } in campaigns.iter().filter(has_letters).take(MOST_NAMED) {
        let mut domains =
            Vec::from_iter(setup.identity_pool.iter().map(|it| it.domain().to_string()));
        domains.sort();
        domains.dedup();
        for delay in domains.iter().filter_map(|domain| timing(id, domain)?.delays().next()) {
            if !delays.contains(&delay) {
                delays.push(delay);
            }
        }
    }
    delays.truncate(MOST_NAMED);
    delays
}
