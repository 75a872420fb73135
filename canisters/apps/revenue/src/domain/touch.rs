//! The ledger's entries, and the threads that they add up to.

use neutron_sdk::Millis;
use revenue_formats::{Address, reply::Reading};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    calendar::Day,
    mail::Mail,
    person::{Person, Stage},
    text::Slug,
};

pub const HARD_BOUNCE: &str = "Hard bounce";

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Touch {
    pub id: u64,
    pub person_id: u64,
    pub campaign: Slug,
    pub channel: Channel,
    pub direction: Direction,
    pub at_ms: Millis,
    pub subject: String,
    pub body_text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub letter_id: Option<u64>,
    /// The reading in force. Only an inbound turn has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Label>,
    /// Who gave that reading, unless the rules did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corrected_by: Option<String>,
    /// Who wrote an inbound turn, if not the person's own address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
    /// Of their own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_line: Option<String>,
    /// The day on which they say that they are back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returns_on: Option<Day>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Email,
    Linkedin,
    Phone,
    Other,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Inbound,
    Outbound,
    Bounce,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Label {
    Interested,
    Question,
    NotNow,
    Referral,
    NotInterested,
    Unsubscribe,
    OutOfOffice,
    ToTriage,
}

impl From<Option<Reading>> for Label {
    fn from(reading: Option<Reading>) -> Self {
        match reading {
            Some(Reading::Interested) => Self::Interested,
            Some(Reading::Question) => Self::Question,
            Some(Reading::NotNow) => Self::NotNow,
            Some(Reading::Referral) => Self::Referral,
            Some(Reading::NotInterested) => Self::NotInterested,
            Some(Reading::Unsubscribe) => Self::Unsubscribe,
            Some(Reading::OutOfOffice) => Self::OutOfOffice,
            None => Self::ToTriage,
        }
    }
}

impl Touch {
    pub fn of(person: &Person, id: u64, direction: Direction, now: Millis) -> Self {
        Self {
            id,
            person_id: person.id,
            campaign: person.campaign.clone(),
            channel: Channel::Email,
            direction,
            at_ms: now,
            subject: String::new(),
            body_text: String::new(),
            letter_id: None,
            label: None,
            corrected_by: None,
            from: None,
            message_id: None,
            first_line: None,
            returns_on: None,
        }
    }

    /// How far its person has come, at least.
    pub fn stage(&self) -> Stage {
        match (self.direction, self.label) {
            (Direction::Outbound, _) => Stage::Contacted,
            (_, None | Some(Label::OutOfOffice | Label::ToTriage)) => Stage::Found,
            (_, Some(Label::Interested)) => Stage::Qualified,
            (_, Some(_)) => Stage::Replied,
        }
    }

    /// Whether a person wrote back, and not merely to opt out.
    pub fn is_reply(&self) -> bool {
        self.label.is_some_and(|it| !matches!(it, Label::OutOfOffice | Label::Unsubscribe))
    }

    /// Whether someone wrote it, on either side, and not as one of the app's letters.
    pub fn is_news(&self) -> bool {
        self.label.is_some_and(|it| it != Label::OutOfOffice)
            || self.direction == Direction::Outbound && self.letter_id.is_none()
    }

    pub fn is_hard_bounce(&self) -> bool {
        self.direction == Direction::Bounce && self.subject == HARD_BOUNCE
    }
}

/// A person who has written back, by their last turn.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Thread {
    /// The same as its person's.
    pub id: u64,
    pub campaign: Slug,
    pub person: String,
    pub company: Option<String>,
    pub touch_id: u64,
    pub label: Label,
    pub first_line: String,
    pub at_ms: Millis,
    pub unanswered: bool,
}

impl Thread {
    /// The reply that waits in triage, and so may be an opt-out.
    pub fn unread_touch(&self) -> Option<u64> {
        (self.label == Label::ToTriage).then_some(self.touch_id)
    }

    /// An opt-out or an automatic reply needs no answer. The second does not hide a real one before it.
    pub fn of(person: &Person, touches: &[Touch]) -> Option<Self> {
        // A relay finds mail in any order.
        let when = |touch: &Touch| (touch.at_ms, touch.id);
        let inbound = touches.iter().filter_map(|touch| Some((touch, touch.label?)));
        let is_real = |label: Label| label != Label::OutOfOffice;
        let (turn, label) = inbound.max_by_key(|(it, label)| (is_real(*label), when(it)))?;
        let answers = |it: &Touch| it.direction == Direction::Outbound && when(it) > when(turn);
        Some(Self {
            id: person.id,
            campaign: person.campaign.clone(),
            person: person.name().unwrap_or_else(|| person.lead.email.to_string()),
            company: person.lead.company.clone(),
            touch_id: turn.id,
            label,
            first_line: turn.first_line.clone().unwrap_or_else(|| {
                let mail = Mail { body_text: turn.body_text.clone(), ..Mail::default() };
                mail.read(&[], turn.at_ms).first_line
            }),
            at_ms: turn.at_ms,
            unanswered: is_real(label)
                && label != Label::Unsubscribe
                && (label == Label::ToTriage || !person.thread_closed && !person.is_snoozed())
                && !touches.iter().any(answers),
        })
    }
}
