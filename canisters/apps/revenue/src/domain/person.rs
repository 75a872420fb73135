//! A person in one campaign, and the spine along which they only move forward.

use std::collections::{BTreeMap, BTreeSet};

use neutron_sdk::Millis;
use revenue_formats::{Address, Lead, dns::Route, fields};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    calendar,
    text::{Line, Slug},
};

/// The field that may hold their time zone.
pub const TIMEZONE: &str = "timezone";
/// A longer field is prose, which a search passes over.
const LONGEST_SEARCHED: usize = 200;

#[derive(
    Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Serialize,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Stage {
    #[default]
    Found,
    Enrolled,
    Contacted,
    Replied,
    Qualified,
    Won,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    #[default]
    Unknown,
    Invalid,
    CatchAll,
    Probable,
    Verified,
}

/// What a check can find. `VERIFIED` is not among them: only a delivery earns that.
#[derive(Clone, Copy, Debug)]
pub enum Check {
    Invalid,
    Probable,
}

impl Check {
    /// An [`Address`] is well formed, so what is left to see is a mailbox that nobody reads.
    pub fn of(address: &Address) -> Self {
        let mailbox = address.local().replace(['-', '_', '.'], "");
        let is_unread = ["noreply", "donotreply", "mailerdaemon"].contains(&mailbox.as_str());
        if is_unread { Self::Invalid } else { Self::Probable }
    }
}

impl From<Check> for Verdict {
    fn from(check: Check) -> Self {
        match check {
            Check::Invalid => Self::Invalid,
            Check::Probable => Self::Probable,
        }
    }
}

/// Its state and verdict are private, and no method sets a state that is not further on.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[schemars(description = "")]
pub struct Person {
    pub id: u64,
    pub campaign: Slug,
    #[serde(flatten)]
    pub lead: Lead,
    state: Stage,
    verdict: Verdict,
    /// Present if DNS alone made the address INVALID. A later lookup can undo that.
    #[serde(skip_serializing_if = "Option::is_none")]
    dns_fault: Option<Route>,
    /// The import that brought them.
    pub batch: u64,
    pub touches: u32,
    pub enrolled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enrolled_at_ms: Option<Millis>,
    pub steps_sent: u32,
    /// No step goes before this, since they are away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub away_until_ms: Option<Millis>,
    /// When their sequence was last restarted. No earlier approval comes back with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restarted_at_ms: Option<Millis>,
    /// When the next step becomes a letter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_at_ms: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consent: Option<Consent>,
    /// Who last wrote to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<Address>,
    /// Why their state was last moved by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Line<400>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snooze: Option<Snooze>,
    /// Whether their thread needs no answer, until they write again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub thread_closed: bool,
    /// Addresses that they were written to before theirs was corrected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_emails: Vec<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readdressed_at_ms: Option<Millis>,
    /// The id of the person who pointed to them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub referred_by: Option<u64>,
}

/// Until then no step goes, and their thread needs no answer. Afterwards it is a reminder.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Snooze {
    pub until_ms: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Line<400>>,
    pub is_over: bool,
}

/// Why a sequence ended early.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Stop {
    pub reason: String,
    /// The turn that stopped it, if nothing else would have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touch_id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_ms: Option<Millis>,
    /// How many later events would have stopped it too. They outlast an undo of the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Consent {
    pub basis: Basis,
    pub evidence: Line<400>,
    pub at_ms: Millis,
    /// Who recorded it, or imported it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// If it was imported: by whom and when the file says that it was recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_recorded: Option<Line<200>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    OptIn,
    ExistingRelationship,
    LegitimateInterest,
    Withdrawn,
}

impl Person {
    pub fn found(id: u64, campaign: Slug, lead: Lead, batch: u64) -> Self {
        Self {
            id,
            campaign,
            lead,
            state: Stage::Found,
            verdict: Verdict::Unknown,
            dns_fault: None,
            batch,
            touches: 0,
            enrolled: false,
            enrolled_at_ms: None,
            steps_sent: 0,
            away_until_ms: None,
            restarted_at_ms: None,
            due_at_ms: None,
            stopped: None,
            consent: None,
            sender: None,
            reason: None,
            snooze: None,
            thread_closed: false,
            former_emails: Vec::new(),
            readdressed_at_ms: None,
            referred_by: None,
        }
    }

    pub fn state(&self) -> Stage {
        self.state
    }

    /// Moves on to `stage`, unless they are there or beyond.
    pub fn reach(&mut self, stage: Stage) {
        self.state = self.state.max(stage);
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// A check never overrules what a bounce or a delivery showed.
    pub fn record_check(&mut self, check: Check) {
        if !matches!(self.verdict, Verdict::Invalid | Verdict::Verified) {
            self.verdict = check.into();
        }
    }

    /// What their verdict takes for granted of their domain, if DNS has a say in it.
    pub fn presumes_mail(&self) -> Option<bool> {
        match self.verdict {
            Verdict::Probable => Some(true),
            Verdict::Invalid => self.dns_fault.map(|_| false),
            _ => None,
        }
    }

    pub fn record_route(&mut self, route: Route) {
        if self.presumes_mail().is_some() {
            self.verdict = if route.takes_mail() { Verdict::Probable } else { Verdict::Invalid };
            self.dns_fault = Some(route).filter(|route| !route.takes_mail());
        }
    }

    /// A hard bounce stands, since events come in any order.
    pub fn record_delivery(&mut self) {
        if self.dns_fault.take().is_some() || self.verdict != Verdict::Invalid {
            self.verdict = Verdict::Verified;
        }
    }

    pub fn record_hard_bounce(&mut self) {
        self.dns_fault = None;
        self.verdict = Verdict::Invalid;
    }

    pub fn is_in_sequence(&self) -> bool {
        self.stopped.is_none() && self.enrolled
    }

    /// Whether a step may be a letter to them now.
    pub fn awaits_a_step(&self, now: Millis) -> bool {
        self.is_in_sequence() && self.waits_until().is_none_or(|back| back <= now)
    }

    pub fn waits_until(&self) -> Option<Millis> {
        self.away_until_ms.max(self.snooze.as_ref().map(|it| it.until_ms))
    }

    pub fn is_snoozed(&self) -> bool {
        self.snooze.as_ref().is_some_and(|it| !it.is_over)
    }

    /// The present one first.
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        [&self.lead.email].into_iter().chain(&self.former_emails)
    }

    /// Nothing that was known of the old address holds for the new.
    pub fn readdress(&mut self, email: Address, was_written_to: bool, now: Millis) {
        let old = std::mem::replace(&mut self.lead.email, email);
        self.former_emails.retain(|it| *it != self.lead.email);
        self.former_emails.extend(was_written_to.then_some(old));
        (self.verdict, self.dns_fault, self.readdressed_at_ms) =
            (Verdict::Unknown, None, Some(now));
    }

    /// By their field of that name, or else by their country.
    pub fn timezone(&self) -> Option<String> {
        let own = self.field(TIMEZONE).and_then(|name| {
            // HubSpot writes `america_slash_new_york`.
            Some(calendar::zone(&name.replace("_slash_", "/")).ok()?.iana_name()?.to_owned())
        });
        own.or_else(|| Some(self.lead.country.as_ref()?.timezone()?.to_owned()))
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        let mut all = self.lead.fields.iter();
        all.find(|(own, _)| fields::is_same(own, name)).map(|(_, value)| value.as_str())
    }

    pub fn enrol(&mut self, now: Millis) {
        (self.enrolled, self.enrolled_at_ms, self.stopped) = (true, Some(now), None);
        self.reach(Stage::Enrolled);
    }

    /// Takes what a later record of them knew of their address, their consent and their absence.
    pub fn learn_from(&mut self, later: Self) {
        (self.verdict, self.dns_fault) = (later.verdict, later.dns_fault);
        (self.lead.email, self.former_emails) = (later.lead.email, later.former_emails);
        self.readdressed_at_ms = later.readdressed_at_ms;
        self.consent = later.consent.or(self.consent.take());
        self.lead.country = self.lead.country.take().or(later.lead.country);
        self.away_until_ms = self.away_until_ms.max(later.away_until_ms);
        if later.enrolled && !self.enrolled {
            (self.enrolled, self.enrolled_at_ms) = (true, later.enrolled_at_ms);
            self.reach(Stage::Enrolled);
        }
    }

    pub fn can_be_enrolled(&self) -> bool {
        !self.enrolled && self.state < Stage::Replied && self.verdict != Verdict::Invalid
    }

    /// Ends their sequence. The first reason stands.
    pub fn stop(&mut self, reason: &str, touch_id: Option<u64>, now: Millis) {
        self.stopped = Some(match self.stopped.take() {
            None => Stop { reason: reason.into(), touch_id, at_ms: Some(now), repeats: None },
            Some(first) => Stop {
                touch_id: first.touch_id.filter(|only| Some(*only) == touch_id),
                repeats: Some(first.repeats.unwrap_or(0).saturating_add(1)),
                ..first
            },
        });
        self.due_at_ms = None;
    }

    pub fn name(&self) -> Option<String> {
        let parts: Vec<&str> = [&self.lead.first_name, &self.lead.last_name]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        Some(parts.join(" ")).filter(|name| !name.is_empty())
    }

    /// What a search finds them by.
    pub fn known_by(&self) -> impl Iterator<Item = &str> {
        let Lead { email, first_name, last_name, company, title, fields, .. } = &self.lead;
        let others = fields.values().filter(|it| it.len() <= LONGEST_SEARCHED);
        let texts = [first_name, last_name, company, title].into_iter().flatten().chain(others);
        texts.map(String::as_str).chain([email.as_str()])
    }

    pub fn has_withdrawn(&self) -> bool {
        self.consent.as_ref().is_some_and(|consent| consent.basis == Basis::Withdrawn)
    }

    /// What their company is called, or failing that what stands for it.
    pub fn company(&self) -> &str {
        let Lead { company, website, email, .. } = &self.lead;
        company.as_deref().or(website.as_deref()).unwrap_or(email.as_str())
    }
}

/// A company in one campaign.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Prospect {
    pub campaign: Slug,
    pub name: String,
    /// One entry for each of its people's states, with how many are in it.
    pub people: BTreeMap<Stage, u64>,
}

impl Prospect {
    /// The furthest state of its people.
    pub fn stage(&self) -> Stage {
        self.people.keys().next_back().copied().unwrap_or_default()
    }
}

/// The names of the other fields that a campaign's people have, or have had.
#[derive(Clone, Deserialize, Serialize)]
pub struct FieldNames {
    pub campaign: Slug,
    pub names: BTreeSet<String>,
}
