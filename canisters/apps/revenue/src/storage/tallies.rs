//! The names of the kept counts, and the summaries that are read from them.

use std::{collections::BTreeMap, fmt::Display};

use neutron_sdk::{
    Millis,
    store::{count, counts, counts_from},
};
use serde::Serialize;

use super::lists::or_all;
use crate::domain::{
    calendar::Day,
    deal::{self, Deal},
    money::{Currency, Scope},
    results::{Figures, Origin},
    sequence::Arm,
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
    /// Letters, by the way that they are approved for.
    Approved,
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

/// A domain's letters or a mailbox's, by the day on which they left.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Daily {
    Sent,
    Bounced,
    Complained,
}

pub fn daily_name(what: Daily, sender: &impl Display, at: Millis) -> String {
    format!("{}/{}/{sender}", word(what), Day::of(at))
}

pub fn of_day(what: Daily, sender: &impl Display, at: Millis) -> u64 {
    count(&daily_name(what, sender, at)) as u64
}

pub fn sent_today(sender: &impl Display, now: Millis) -> u64 {
    of_day(Daily::Sent, sender, now)
}

/// What a campaign's results are counted by.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum By {
    Day,
    Step,
    Arm,
    Mailbox,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Sent,
    Replied,
    Won,
}

pub fn arm_key(step_id: u64, Arm { pair, is_b }: &Arm) -> String {
    format!("{step_id}-{pair}-{is_b}")
}

/// A letter that is no step's is counted under the step 0.
pub fn result_names(origin: &Origin, event: Event) -> impl Iterator<Item = String> {
    let Origin { campaign, left_at_ms, step_id, arm, from } = origin;
    let keys = [
        (By::Day, Some(Day::of(*left_at_ms).to_string())),
        (By::Step, Some(step_id.unwrap_or(0).to_string())),
        (By::Arm, step_id.zip(arm.as_ref()).map(|(id, arm)| arm_key(id, arm))),
        (By::Mailbox, from.as_ref().map(ToString::to_string)),
    ];
    let name = move |(by, key): (By, Option<String>)| {
        Some(format!("results/{campaign}/{}/{} {}", word(by), key?, word(event)))
    };
    keys.into_iter().filter_map(name)
}

/// From the key `first` on.
pub fn results(campaign: &Slug, by: By, first: &str) -> BTreeMap<String, Figures> {
    let mut all = BTreeMap::<String, Figures>::new();
    for (name, count) in counts_from(&format!("results/{campaign}/{}/", word(by)), first) {
        let (key, event) = name.split_once(' ').unwrap_or_default();
        let figures = all.entry(key.into()).or_default();
        *match event {
            "sent" => &mut figures.sent,
            "replied" => &mut figures.replied,
            _ => &mut figures.won,
        } = count;
    }
    all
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
