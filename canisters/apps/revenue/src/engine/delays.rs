//! Why letters cannot leave just now. It changes with the clock, so it is worked out and never stored.

use std::collections::{BTreeMap, BTreeSet};

use neutron_sdk::{Millis, now, store};
use revenue_formats::Address;

use super::{budgets, mailboxes};
use crate::{
    domain::{
        campaign::Campaign,
        conditions::{Hold, Reason, Timing},
        fleet::SendingDomain,
        letter::{Letter, Status},
        text::Slug,
        transit::Way,
    },
    storage::{
        Group, Settings,
        tallies::{self, Tally},
    },
};

const MOST_NAMED: usize = 20;

pub fn timing(group: &Group) -> Option<Timing> {
    let (campaign, domain): (Campaign, SendingDomain) =
        store::get(&group.campaign).zip(store::get(group.domain()))?;
    let mailbox = group.sender.parse().ok().filter(|_| group.way == Way::Mailbox);
    Some(Timing {
        sent_today: tallies::sent_today(&domain.domain, now()),
        is_budget_spent: budgets::is_spent(&campaign.id),
        are_opt_outs_unconfirmed: Settings::get().are_opt_outs_unconfirmed,
        mailbox: mailbox.map(mailboxes::standing_of),
        timezone: group.timezone.clone(),
        send_at_ms: None,
        campaign,
        domain,
        now: now(),
    })
}

/// One that is not yet approved is taken to leave from its mailbox, if that is connected.
fn group_of(letter: &Letter) -> Option<Group> {
    let approved_for = letter.way().filter(|_| letter.status() != Status::Queued);
    Group::of(letter, approved_for.unwrap_or(likely_way(letter.content().from.as_ref()?)))
}

fn likely_way(from: &Address) -> Way {
    if mailboxes::is_connected(from) { Way::Mailbox } else { Way::Provider }
}

pub fn timing_of(letter: &Letter) -> Option<Timing> {
    Some(Timing { send_at_ms: letter.content().send_at_ms, ..timing(&group_of(letter)?)? })
}

/// Finds each delay once, however many letters share it.
#[derive(Default)]
pub struct Delays(BTreeMap<(Group, Option<Millis>), Option<Hold>>);

impl Delays {
    pub fn of(&mut self, letter: &Letter) -> Option<Hold> {
        (letter.status().is_open() && letter.status() != Status::Held).then_some(())?;
        let known = self.0.entry((group_of(letter)?, letter.content().send_at_ms));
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
        let groups = setup.identity_pool.iter().map(|from| Group::new(likely_way(from), from, id));
        // Each lead has hours of their own, so none holds for the campaign.
        let is_shared = |it: &Hold| !(setup.in_lead_timezone && it.reason == Reason::OutsideWindow);
        for delay in
            BTreeSet::from_iter(groups).iter().filter_map(|it| timing(it)?.delays().find(is_shared))
        {
            if !delays.contains(&delay) {
                delays.push(delay);
            }
        }
    }
    delays.truncate(MOST_NAMED);
    delays
}
