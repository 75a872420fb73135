//! The sending estate: domains, their mailboxes, and the identities that letters go out as.

use std::collections::BTreeMap;

use revenue_formats::{Address, Domain};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::{Line, Prose, Slug};

const FIRST_DAILY_CAP: u32 = 30;
/// The heat at which a domain has finished warming.
const WARM: u8 = 80;
const POOR_PLACEMENT: u8 = 80;

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct SendingDomain {
    pub domain: Domain,
    pub provider: Option<Line<80>>,
    pub fleet: Option<Slug>,
    pub state: DomainState,
    pub paused_because: Option<Line<400>>,
    /// The percentage of test letters that reached an inbox. Null if never measured.
    pub placement: Option<u8>,
    /// From 0 to 100. Null if never measured.
    pub heat: Option<u8>,
    pub daily_cap: u32,
    /// Where the provider's letters ask for replies, if not at their sender.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Address>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DomainState {
    Warming,
    Active,
    Paused,
}

impl SendingDomain {
    pub fn new(domain: Domain) -> Self {
        Self {
            domain,
            provider: None,
            fleet: None,
            state: DomainState::Warming,
            paused_because: None,
            placement: None,
            heat: None,
            daily_cap: FIRST_DAILY_CAP,
            reply_to: None,
        }
    }

    pub fn record_heat(&mut self, heat: Option<u8>) {
        self.heat = heat;
        self.state = match (self.state, heat) {
            (DomainState::Warming, Some(WARM..)) => DomainState::Active,
            (DomainState::Active, None) => DomainState::Warming,
            (state, _) => state,
        };
    }

    pub fn resume(&mut self) {
        if self.state == DomainState::Paused {
            let is_warm = self.heat.is_some_and(|heat| heat >= WARM);
            self.state = if is_warm { DomainState::Active } else { DomainState::Warming };
            self.paused_because = None;
        }
    }

    /// What a person should look at.
    pub fn attention(&self, sent_today: u64) -> impl Iterator<Item = String> {
        let Self { domain, daily_cap, .. } = self;
        let because =
            self.paused_because.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        let is_cooling = |heat: &u8| self.state == DomainState::Active && *heat < WARM;
        [
            (self.state == DomainState::Paused).then(|| format!("{domain} is paused{because}")),
            self.placement
                .filter(|it| *it < POOR_PLACEMENT)
                .map(|it| format!("{domain} places only {it}% in the inbox")),
            self.placement.is_none().then(|| format!("{domain} has had no placement test")),
            self.heat
                .filter(is_cooling)
                .map(|heat| format!("{domain} is active with a heat of only {heat}")),
            (sent_today >= u64::from(*daily_cap))
                .then(|| format!("{domain} has reached its daily cap of {daily_cap}")),
        ]
        .into_iter()
        .flatten()
    }
}

/// Each fleet's name, by its id.
pub type Fleets = BTreeMap<Slug, Line<120>>;

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Identity {
    pub address: Address,
    pub display_name: Line<120>,
    pub signature: Option<Prose<1000>>,
    pub active: bool,
}

/// `.example` is reserved for sample data, such as the demo's, and is never looked up.
pub fn is_sample(domain: &Domain) -> bool {
    domain.as_str().ends_with(".example")
}
