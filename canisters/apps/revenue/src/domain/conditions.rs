//! What must hold for a letter to leave. The first condition that fails is its hold.

use neutron_sdk::Millis;
use revenue_formats::Country;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    calendar::{self, Day},
    campaign::{Campaign, Status},
    claim::Claim,
    fleet::{DomainState, SendingDomain},
    letter::Content,
    person::{Basis, Person, Verdict},
    word,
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
    DomainPaused,
    DailyCap,
    OutsideWindow,
    BudgetSpent,
    CampaignPaused,
}

impl Reason {
    /// Whether it only says "not yet", which is no cause to take a letter from its reviewer.
    pub fn only_delays(self) -> bool {
        matches!(self, Self::DailyCap | Self::OutsideWindow)
    }

    /// Whether time alone can clear it.
    pub fn passes(self) -> bool {
        self.only_delays() || self == Self::BudgetSpent
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
pub struct Hold {
    pub reason: Reason,
    pub sentence: String,
}

/// All that the conditions look at.
pub struct Facts<'a> {
    pub content: &'a Content,
    pub person: &'a Person,
    pub campaign: &'a Campaign,
    pub is_suppressed: bool,
    pub consent_countries: &'a [Country],
    pub claims: Vec<Claim>,
    /// The sender's, if the sender is active and in the campaign's pool.
    pub domain: Option<SendingDomain>,
    pub sent_today: u64,
    pub is_budget_spent: bool,
    pub now: Millis,
}

impl Facts<'_> {
    pub fn holds(&self) -> impl Iterator<Item = Hold> {
        let (to, campaign) = (&self.person.lead.email, &self.campaign.id);
        let paused = self.domain.as_ref().filter(|domain| domain.state == DomainState::Paused);
        let capped =
            self.domain.as_ref().filter(|domain| self.sent_today >= u64::from(domain.daily_cap));
        let missing = self.content.missing_fields.join(", ");
        let status = word(self.campaign.status);
        [
            (
                Reason::Suppressed,
                self.is_suppressed.then(|| format!("{to} is on the do-not-contact list.")),
            ),
            (Reason::AddressUnverified, self.doubt_of_address()),
            (Reason::ConsentMissing, self.lack_of_consent()),
            (
                Reason::ClaimNotCitable,
                self.claims.iter().find_map(|claim| claim.why_not_citable(&Day::of(self.now))),
            ),
            (
                Reason::MissingField,
                (!missing.is_empty()).then(|| {
                    format!("Nothing fills {missing}: supply it or a fallback, or edit the letter.")
                }),
            ),
            (
                Reason::NoIdentity,
                self.domain
                    .is_none()
                    .then(|| format!("{campaign} has no active identity to send as.")),
            ),
            (
                Reason::DomainPaused,
                paused.map(|it| {
                    format!("The domain {} is paused until a person resumes it.", it.domain)
                }),
            ),
            (
                Reason::DailyCap,
                capped.map(|it| {
                    format!("{} has reached today's cap of {}.", it.domain, it.daily_cap)
                }),
            ),
            (
                Reason::OutsideWindow,
                (!self.is_in_window())
                    .then(|| format!("It is outside the hours in which {campaign} sends.")),
            ),
            (
                Reason::BudgetSpent,
                self.is_budget_spent.then(|| format!("{campaign} has spent this month's budget.")),
            ),
            (
                Reason::CampaignPaused,
                (self.campaign.status != Status::Active)
                    .then(|| format!("{campaign} is not active: it is {status}.")),
            ),
        ]
        .into_iter()
        .filter_map(|(reason, sentence)| Some(Hold { reason, sentence: sentence? }))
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

    fn is_in_window(&self) -> bool {
        let setup = &self.campaign.setup;
        setup.send_window.as_ref().is_none_or(|window| {
            let zone = calendar::zone(setup.timezone.as_deref().unwrap_or("UTC"));
            zone.is_ok_and(|zone| window.is_open(&zone, self.now))
        })
    }
}
