//! The names of the kept counts, and the summaries that are read from them.

use std::collections::BTreeMap;

use neutron_sdk::{
    Millis,
    store::{count, counts, counts_from},
};
use revenue_formats::Domain;
use serde::Serialize;

use super::lists::or_all;
use crate::domain::{
    calendar::Day,
    deal::{self, Deal},
    money::{Currency, Scope},
    text::Slug,
    touch::Label,
    word,
};

/// What is zero is left out.
pub type Counts = BTreeMap<String, i64>;

/// Records by their state, in a campaign or, for mailboxes, in a fleet.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tally {
    People,
    Verdicts,
    Prospects,
    Letters,
    Held,
    Unanswered,
    Deals,
    /// Not a count, but the value of the won deals in each currency.
    WonCents,
    Mailboxes,
    Lookups,
}

impl Tally {
    pub fn name(self, within: Option<&Slug>, state: impl Serialize) -> String {
        format!("{}/{}/{}", word(self), or_all(within), word(state))
    }

    pub fn of(self, within: Option<&Slug>) -> Counts {
        counts(&self.name(within, ""))
    }

    pub fn count(self, within: Option<&Slug>, state: impl Serialize) -> i64 {
        count(&self.name(within, state))
    }
}

/// A domain's letters, by the day on which they left.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Daily {
    Sent,
    Bounced,
    Complained,
}

pub fn daily_name(what: Daily, domain: &Domain, at: Millis) -> String {
    format!("{}/{}/{domain}", word(what), Day::of(at))
}

pub fn of_day(what: Daily, domain: &Domain, at: Millis) -> u64 {
    count(&daily_name(what, domain, at)) as u64
}

pub fn sent_today(domain: &Domain, now: Millis) -> u64 {
    of_day(Daily::Sent, domain, now)
}

pub fn reply_name(campaign: &Slug, at: Millis, label: Label) -> String {
    format!("replies/{campaign}/{}/{}", Day::of(at), word(label))
}

/// Inbound turns by their label.
pub fn replies(campaign: &Slug, since: Option<&Day>) -> Counts {
    summed(replies_by_day(campaign, since).values())
}

pub fn replies_by_day(campaign: &Slug, since: Option<&Day>) -> BTreeMap<String, Counts> {
    let first = since.map(Day::to_string).unwrap_or_default();
    grouped(counts_from(&format!("replies/{campaign}/"), &first))
}

/// The name of the sum that a won deal adds to, and what it adds.
pub fn won_value(deal: &Deal) -> Option<(String, i64)> {
    let currency = deal.currency.as_ref().filter(|_| deal.state() == deal::Stage::Won)?;
    Some((Tally::WonCents.name(Some(&deal.campaign), currency), deal.value_cents?))
}

fn spend_prefix(scope: Scope, at: Millis) -> String {
    format!("spent/{}/{}/", Day::of(at).month(), word(scope))
}

pub fn spend_name(scope: Scope, id: &Slug, currency: &Currency, at: Millis) -> String {
    format!("{}{id}/{currency}", spend_prefix(scope, at))
}

/// This month's cents, by currency.
pub fn spend_of(scope: Scope, id: &Slug, now: Millis) -> Counts {
    counts(&format!("{}{id}/", spend_prefix(scope, now)))
}

/// The same for each vendor, or for each campaign.
pub fn spend_by(scope: Scope, now: Millis) -> BTreeMap<String, Counts> {
    grouped(counts(&spend_prefix(scope, now)))
}

fn grouped(counts: Counts) -> BTreeMap<String, Counts> {
    let mut groups = BTreeMap::<String, Counts>::new();
    for (name, count) in counts {
        let (group, rest) = name.split_once('/').unwrap_or_default();
        groups.entry(group.into()).or_default().insert(rest.into(), count);
    }
    groups
}

pub fn summed<'a>(groups: impl Iterator<Item = &'a Counts>) -> Counts {
    let mut sums = Counts::new();
    for (name, count) in groups.flatten() {
        *sums.entry(name.clone()).or_default() += count;
    }
    sums
}
