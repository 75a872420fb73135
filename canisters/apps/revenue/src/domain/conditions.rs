//! What must be so for a letter to leave.
//!
//! A failed [`Permission`] holds it: it may not leave, and loses its approval. A failed [`Timing`] only
//! delays it, and takes nothing from a letter or from its reviewer.

use neutron_sdk::{DAY, Millis};
use revenue_formats::Country;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    calendar::{self, Day},
    campaign::{Campaign, Status},
    claim::Claim,
    fleet::{DomainState, SendingDomain},
    letter::Content,
    mailbox::{Standing, State},
    person::{Basis, Person, Verdict},
};

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Suppressed,
    AddressUnverified,
    ConsentMissing,
    ClaimNotCitable,
    MissingField,
    NoIdentity,
    OptOutsUnconfirmed,
    DomainPaused,
    MailboxPaused,
    CampaignPaused,
    BudgetSpent,
    Scheduled,
    DailyCap,
    OutsideWindow,
    MailboxOffline,
}

/// Among a letter's missing fields, when its campaign has none.
pub const POSTAL_ADDRESS: &str = "postal_address";

/// A condition that has failed.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
pub struct Hold {
    pub reason: Reason,
    pub sentence: String,
}

fn failed<const N: usize>(conditions: [(Reason, Option<String>); N]) -> impl Iterator<Item = Hold> {
    conditions.into_iter().filter_map(|(reason, it)| Some(Hold { reason, sentence: it? }))
}

/// All that decides whether a letter may leave.
pub struct Permission<'a> {
    pub content: &'a Content,
    pub person: &'a Person,
    pub campaign: &'a Campaign,
    pub is_suppressed: bool,
    pub consent_countries: &'a [Country],
    pub claims: Vec<Claim>,
    pub today: Day,
}

impl Permission<'_> {
    pub fn hold(&self) -> Option<Hold> {
        let (to, campaign) = (&self.person.lead.email, &self.campaign.name);
        let listed = format!("{to} is on the do-not-contact list.");
        let nameless = format!("{campaign} has no active identity to send as.");
        let archived = format!("{campaign} is archived.");
        failed([
            (Reason::Suppressed, self.is_suppressed.then_some(listed)),
            (Reason::AddressUnverified, self.doubt_of_address()),
            (Reason::ConsentMissing, self.lack_of_consent()),
            (Reason::ClaimNotCitable, self.uncitable_claim()),
            (Reason::MissingField, self.lack_of_fields()),
            (Reason::NoIdentity, self.content.from.is_none().then_some(nameless)),
            (
                Reason::CampaignPaused,
                (self.campaign.status == Status::Archived).then_some(archived),
            ),
        ])
        .next()
    }

    /// A field is named as its writer typed it. Nobody types the postal address.
    fn lack_of_fields(&self) -> Option<String> {
        let missing = &self.content.missing_fields;
        if missing.iter().any(|name| name == POSTAL_ADDRESS) {
            return Some(format!(
                "{} has no postal address: add one in its setup.",
                self.campaign.name
            ));
        }
        let names = Some(missing.join(", ")).filter(|names| !names.is_empty())?;
        Some(format!("Nothing fills {names}: supply it or a fallback, or edit the letter."))
    }

    fn uncitable_claim(&self) -> Option<String> {
        self.content.claim_ids.iter().find_map(|id| {
            let claim = self.claims.iter().find(|claim| claim.id == *id);
            claim.map_or(Some(format!("Claim {id} has been deleted.")), |it| {
                it.why_not_citable(&self.today)
            })
        })
    }

    fn doubt_of_address(&self) -> Option<String> {
        let to = &self.person.lead.email;
        match self.person.verdict() {
            Verdict::Unknown => Some(format!("{to} has never been checked: verify it.")),
            Verdict::Invalid => Some(format!("{to} is invalid.")),
            Verdict::CatchAll | Verdict::Probable | Verdict::Verified => None,
        }
    }

    fn lack_of_consent(&self) -> Option<String> {
        let basis = self.person.consent.as_ref().map(|consent| consent.basis);
        match (basis, &self.person.lead.country) {
            (Some(Basis::OptIn | Basis::ExistingRelationship), _) => None,
            (Some(Basis::Withdrawn), _) => Some("They withdrew their consent.".into()),
            (_, None) => Some("Their country is not known: record it, or their consent.".into()),
            (_, Some(country)) => (self.consent_countries.contains(country))
                .then(|| format!("{country} needs prior consent, and none is recorded.")),
        }
    }
}

/// All that decides when a campaign's letters may leave from one domain, or one mailbox.
pub struct Timing {
    pub campaign: Campaign,
    pub domain: SendingDomain,
    pub sent_today: u64,
    pub mailbox: Option<Standing>,
    /// The reader's, if the campaign's hours are kept in that.
    pub timezone: Option<String>,
    /// Of a letter that is written for later.
    pub send_at_ms: Option<Millis>,
    pub is_budget_spent: bool,
    pub are_opt_outs_unconfirmed: bool,
    pub now: Millis,
}

pub const UNCONFIRMED: &str = "The data has gone back in time, and later opt-outs may be missing. \
    Nothing leaves until a person has brought them in, and confirms it.";

impl Timing {
    /// Those that only a person can end come first.
    pub fn delays(&self) -> impl Iterator<Item = Hold> + use<> {
        let (campaign, SendingDomain { domain, daily_cap, state, .. }) =
            (&self.campaign, &self.domain);
        let name = &campaign.name;
        let inactive = match campaign.status {
            Status::Active => None,
            Status::Draft => Some(format!("{name} has not been activated yet.")),
            Status::Paused => Some(format!("{name} is paused until a person resumes it.")),
            Status::Archived => Some(format!("{name} is archived.")),
        };
        let paused = format!("The domain {domain} is paused until a person resumes it.");
        let spent = format!("{name} has spent this month's budget.");
        let capped = format!("{domain} has reached today's cap of {daily_cap}.");
        let capped = (self.sent_today >= u64::from(*daily_cap)).then_some(capped).or_else(|| {
            let full =
                self.mailbox.as_ref().filter(|it| it.sent_today >= u64::from(it.cap_today()))?;
            Some(format!(
                "{} has reached today's cap of {}.",
                full.mailbox.address,
                full.cap_today()
            ))
        });
        let zone = self.timezone.as_deref();
        let later = self.send_at_ms.filter(|at| *at > self.now).and_then(|at| {
            Some(format!(
                "It is written for {}.",
                calendar::in_words(at, campaign.zone(zone).ok()?)
            ))
        });
        let there = zone.map(|zone| format!(", by the time in {zone}")).unwrap_or_default();
        let closed = format!("It is outside the hours in which {name} sends{there}.");
        let is_closed = campaign.next_open(self.now, zone) != Some(self.now);
        let trouble = |is_paused| {
            let mailbox = self.mailbox.as_ref();
            mailbox.filter(|it| (it.state() == State::Paused) == is_paused)?.trouble()
        };
        failed([
            (Reason::OptOutsUnconfirmed, self.are_opt_outs_unconfirmed.then(|| UNCONFIRMED.into())),
            (Reason::DomainPaused, (*state == DomainState::Paused).then_some(paused)),
            (Reason::MailboxPaused, trouble(true)),
            (Reason::CampaignPaused, inactive),
            (Reason::Scheduled, later),
            (Reason::BudgetSpent, self.is_budget_spent.then_some(spent)),
            (Reason::DailyCap, capped),
            (Reason::OutsideWindow, is_closed.then_some(closed)),
            (Reason::MailboxOffline, trouble(false)),
        ])
    }

    /// The earliest time at which no delay may be left. None while a person must act. A relay that asks
    /// is not offline.
    pub fn opens_at(&self) -> Option<Millis> {
        let from = match self.delays().next().map(|delay| delay.reason) {
            None | Some(Reason::OutsideWindow | Reason::MailboxOffline) => self.now,
            Some(Reason::BudgetSpent | Reason::DailyCap) => (self.now / DAY + 1) * DAY,
            Some(Reason::Scheduled) => self.send_at_ms?,
            Some(_) => return None,
        };
        let rested = self.mailbox.as_ref().map_or(0, Standing::rests_until);
        self.campaign.next_open(from.max(rested), self.timezone.as_deref())
    }
}
