//! A campaign: who it writes as, and when.

use std::ops::Range;

use jiff::tz::TimeZone;
use neutron_sdk::{Caller, Millis};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Result, Wire,
    calendar::{self, Window},
    rule,
    text::{Line, Locale, Prose, Slug},
};

/// A person's id is their campaign's number times this, plus their own. So a campaign's people lie
/// together in storage, and a page of them costs the same however many there are.
pub const IDS_PER_CAMPAIGN: u64 = 10_000_000;

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Campaign {
    pub id: Slug,
    pub number: u64,
    pub name: Line<120>,
    pub locale: Option<Locale>,
    pub brief: Option<Prose<4000>>,
    pub status: Status,
    pub setup: Setup,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Draft,
    Active,
    Paused,
    Archived,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
pub struct Setup {
    /// UTC, if null.
    pub timezone: Option<Line<64>>,
    /// Always open, if null.
    pub send_window: Option<Window>,
    /// Whether the window is kept in each lead's own time zone, where that is known.
    #[serde(default)]
    pub in_lead_timezone: bool,
    pub postal_address: Option<Prose<400>>,
    pub review_policy: ReviewPolicy,
    pub identity_pool: Vec<Address>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewPolicy {
    #[default]
    EveryLetter,
    None,
}

impl Campaign {
    pub fn draft(id: Slug, number: u64, name: Line<120>) -> Self {
        let (status, setup) = (Status::Draft, Setup::default());
        Self { id, number, name, locale: None, brief: None, status, setup }
    }

    pub fn person_ids(&self) -> Range<u64> {
        self.number * IDS_PER_CAMPAIGN..(self.number + 1) * IDS_PER_CAMPAIGN
    }

    pub fn sends_without_review(&self) -> bool {
        self.setup.review_policy == ReviewPolicy::None
    }

    pub fn check_not_archived(&self) -> Result<()> {
        match self.status {
            Status::Archived => Err(rule(format!("{} is archived: unarchive it first", self.id))),
            _ => Ok(()),
        }
    }

    /// Without review, deciding what its letters say or who gets them is as good as sending.
    pub fn check_may_shape(&self, caller: &Caller) -> Result<()> {
        if self.sends_without_review() {
            Wire::of(caller, &format!("{} sends without review", self.id))?;
        }
        Ok(())
    }

    /// Says how to opt out. The word itself stays English, so that any reply can be read.
    pub fn opt_out_line(&self) -> &'static str {
        match self.locale.as_ref().map(Locale::language).as_deref() {
            Some("da") => r#"Svar "unsubscribe", hvis du ikke vil høre mere fra os."#,
            Some("de") => r#"Antworten Sie "unsubscribe", um nichts mehr von uns zu hören."#,
            Some("es") => r#"Responda "unsubscribe" para no recibir más mensajes."#,
            Some("fr") => r#"Répondez "unsubscribe" pour ne plus recevoir nos messages."#,
            Some("nl") => r#"Antwoord "unsubscribe" om niets meer van ons te horen."#,
            _ => r#"To hear no more from us, reply "unsubscribe"."#,
        }
    }

    /// Stands before the link that follows that line, in a letter that a provider sends.
    pub fn link_line(&self) -> &'static str {
        match self.locale.as_ref().map(Locale::language).as_deref() {
            Some("da") => "Eller brug dette link:",
            Some("de") => "Oder nutzen Sie diesen Link:",
            Some("es") => "O use este enlace:",
            Some("fr") => "Ou suivez ce lien :",
            Some("nl") => "Of gebruik deze link:",
            _ => "Or use this link:",
        }
    }

    /// The lead's, if one is given, and otherwise its own.
    pub fn zone(&self, of_lead: Option<&str>) -> Result<TimeZone> {
        calendar::zone(of_lead.or(self.setup.timezone.as_deref()).unwrap_or("UTC"))
    }

    /// The first time from `from` on at which it may send.
    pub fn next_open(&self, from: Millis, zone_of_lead: Option<&str>) -> Option<Millis> {
        let Some(window) = &self.setup.send_window else { return Some(from) };
        window.next_open(&self.zone(zone_of_lead).ok()?, from)
    }
}
