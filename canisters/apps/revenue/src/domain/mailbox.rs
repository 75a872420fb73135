//! A mailbox, its pace, and what is known of the relay that serves it.

use neutron_sdk::{DAY, HOUR, MINUTE, Millis};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    backoff::Backoff,
    text::{Line, Slug},
};

const DAILY_CAP: u32 = 30;
const GAP_SECONDS: u32 = 300;
/// A mailbox that is not warm begins with this many letters a day, and gains with each day that it sends.
const FIRST_DAYS_CAP: u32 = 10;
const DAILY_GAIN: u32 = 5;
/// A relay is heard each hour.
const SILENT_AFTER: Millis = 3 * HOUR;
/// A fault that passes sooner troubles nobody.
const FAILING_FOR: Millis = 10 * MINUTE;

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Mailbox {
    pub address: Address,
    pub fleet: Option<Slug>,
    pub provider: Option<Line<80>>,
    /// A warm one sends up to its cap from the first day.
    pub warm: bool,
    #[serde(default = "usual_cap")]
    pub daily_cap: u32,
    /// The least time between two letters.
    #[serde(default = "usual_gap")]
    pub gap_seconds: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused_because: Option<Line<400>>,
    /// It was connected once, and is no longer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_removed: bool,
}

fn usual_cap() -> u32 {
    DAILY_CAP
}

fn usual_gap() -> u32 {
    GAP_SECONDS
}

/// There is one for each mailbox that is connected.
#[derive(Clone, Deserialize, Serialize)]
pub struct Relayed {
    pub address: Address,
    pub connected_at_ms: Millis,
    pub heard_at_ms: Millis,
    /// When all of its mail had last been read.
    pub read_at_ms: Millis,
    /// Why the relay cannot use it.
    pub problem: Option<String>,
    /// When to ask for a person's attention, unless there is better news first.
    pub alert_at_ms: Option<Millis>,
    /// Whether that is for a pause, which no sign of life puts off.
    pub has_news: bool,
    pub last_letter_at_ms: Option<Millis>,
    pub days_of_sending: u32,
    pub backoff: Option<Backoff>,
    /// The letter that was last put off, so that the others get their turn.
    pub postponed: Option<u64>,
}

#[derive(Clone, Copy, Debug, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MailboxState")]
pub enum State {
    NotConnected,
    Paused,
    Silent,
    Failing,
    Ready,
}

/// A mailbox at one moment.
pub struct Standing {
    pub mailbox: Mailbox,
    pub relayed: Option<Relayed>,
    pub sent_today: u64,
    pub now: Millis,
}

impl Mailbox {
    pub fn new(address: Address, fleet: Option<Slug>, provider: Option<Line<80>>) -> Self {
        let (daily_cap, gap_seconds) = (DAILY_CAP, GAP_SECONDS);
        Self {
            address,
            fleet,
            provider,
            warm: false,
            daily_cap,
            gap_seconds,
            paused_because: None,
            is_removed: false,
        }
    }

    pub fn is_faster_than(&self, other: &Self) -> bool {
        self.daily_cap > other.daily_cap || self.gap_seconds < other.gap_seconds
    }
}

impl Relayed {
    pub fn new(address: Address, now: Millis) -> Self {
        Self {
            address,
            connected_at_ms: now,
            heard_at_ms: now,
            read_at_ms: now,
            problem: None,
            alert_at_ms: Some(now + SILENT_AFTER),
            has_news: false,
            last_letter_at_ms: None,
            days_of_sending: 0,
            backoff: None,
            postponed: None,
        }
    }

    /// One fault asks for attention once, however long it lasts.
    pub fn hear(&mut self, problem: Option<String>, now: Millis) {
        match (&self.problem, &problem) {
            _ if self.has_news => {}
            (_, None) => self.alert_at_ms = Some(now + SILENT_AFTER),
            (None, Some(_)) => self.alert_at_ms = Some(now + FAILING_FOR),
            (Some(_), Some(_)) => {}
        }
        (self.heard_at_ms, self.problem) = (now, problem);
    }

    pub fn note_letter(&mut self, now: Millis) {
        self.days_of_sending = self.days_before(now) + 1;
        self.last_letter_at_ms = Some(now);
    }

    fn days_before(&self, now: Millis) -> u32 {
        let has_sent_today = self.last_letter_at_ms.is_some_and(|at| at / DAY == now / DAY);
        self.days_of_sending - u32::from(has_sent_today)
    }
}

impl Standing {
    pub fn state(&self) -> State {
        match &self.relayed {
            _ if self.mailbox.paused_because.is_some() => State::Paused,
            None => State::NotConnected,
            Some(it) if self.now >= it.heard_at_ms + SILENT_AFTER => State::Silent,
            Some(it) if it.problem.is_some() => State::Failing,
            Some(_) => State::Ready,
        }
    }

    pub fn cap_today(&self) -> u32 {
        let days = self.relayed.as_ref().map_or(0, |it| it.days_before(self.now));
        let ramp = FIRST_DAYS_CAP.saturating_add(DAILY_GAIN.saturating_mul(days));
        self.mailbox.daily_cap.min(if self.mailbox.warm { u32::MAX } else { ramp })
    }

    /// When its gap and its backoff are over. The gap is up to a quarter longer, so letters keep no beat.
    pub fn rests_until(&self) -> Millis {
        let Some(Relayed { last_letter_at_ms, backoff, .. }) = &self.relayed else { return 0 };
        let gap = Millis::from(self.mailbox.gap_seconds) * 1000;
        let next = last_letter_at_ms.map_or(0, |at| at + gap + gap * (at % 251) / 1000);
        next.max(backoff.as_ref().map_or(0, |it| it.until_ms))
    }

    /// What keeps it from sending or reading, and what to do about it.
    pub fn trouble(&self) -> Option<String> {
        let (address, relayed) = (&self.mailbox.address, self.relayed.as_ref());
        Some(match self.state() {
            State::NotConnected => {
                format!("{address} is not connected: run `neutron mail add {address}`.")
            }
            State::Paused => format!(
                "{address} is paused until a person resumes it: {}.",
                self.mailbox.paused_because.as_deref()?.trim_end_matches('.')
            ),
            State::Silent => format!(
                "The relay of {address} has been silent for {} hours: start `neutron mail run`.",
                (self.now - relayed?.heard_at_ms) / HOUR
            ),
            State::Failing => {
                format!("The relay cannot use {address}: {}.", relayed?.problem.as_ref()?)
            }
            State::Ready => {
                let backoff = relayed?.backoff.as_ref().filter(|it| it.until_ms > self.now)?;
                format!("{address} tries again soon: {}.", backoff.cause)
            }
        })
    }
}
