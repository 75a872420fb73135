//! A letter, and the moves between its states. Those that let it leave take a [`Wire`].

use std::collections::BTreeSet;

use neutron_sdk::{Code, Millis};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Result, WAIVER, Wire,
    campaign::Campaign,
    conditions::Hold,
    person::Person,
    results::Origin,
    rule,
    sequence::Arm,
    template,
    text::{Line, Prose, Slug},
    transit::{Fate, Transit, Way},
    word,
};

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Draft,
    Held,
    Queued,
    Approved,
    Sending,
    Sent,
    Unknown,
    Failed,
    Rejected,
    Withdrawn,
}

impl Status {
    /// Whether it has neither left nor been given up.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Draft | Self::Held | Self::Queued | Self::Approved)
    }

    /// Whether it ended without leaving: at a provider, by a reviewer, or with its step.
    pub fn is_given_up(self) -> bool {
        matches!(self, Self::Failed | Self::Rejected | Self::Withdrawn)
    }
}

/// A letter's text before its fields are filled.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
pub struct Wording {
    pub subject: Line<200>,
    pub body_text: Prose<10_000>,
    pub claim_ids: Vec<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub send_at_ms: Option<Millis>,
}

/// As a whole subject, it continues that of the letter before.
pub const RE: &str = "Re:";

impl Wording {
    /// `others` are the names of the fields that the campaign's people have.
    pub fn check(&self, others: &BTreeSet<String>) -> Result<()> {
        template::check(&self.subject, others).and(template::check(&self.body_text, others))
    }

    /// Whether it has these very words, other than within longer words or within what is `right`.
    pub fn says(&self, words: &str, right: &[&str]) -> bool {
        let text = format!("{}\n{}", self.subject, self.body_text);
        let longer = right.iter().filter(|it| it.contains(words));
        let text = longer.fold(text, |text, right| text.replace(right, "\n"));
        text.match_indices(words).any(|(at, _)| {
            !text[..at].ends_with(char::is_alphanumeric)
                && !text[at + words.len()..].starts_with(char::is_alphanumeric)
        })
    }
}

/// Exactly what would leave.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
pub struct Content {
    pub from: Option<Address>,
    pub from_name: String,
    pub to_name: String,
    pub subject: String,
    pub body_text: String,
    /// Follows the body: the signature, the postal address and the way to opt out.
    pub footer: String,
    pub claim_ids: Vec<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_fields: Vec<String>,
    /// It does not leave before this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub send_at_ms: Option<Millis>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
pub struct Letter {
    pub id: u64,
    pub campaign: Slug,
    pub person_id: u64,
    pub to: Address,
    /// Of the sequence, from 1. Null for a letter written by hand.
    pub step: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step_id: Option<u64>,
    /// Its own wording, if it does not follow its step's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wording: Option<Wording>,
    /// Which of its step's two wordings it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arm: Option<Arm>,
    /// Its reader's time zone, if its campaign's hours are kept in that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    /// Whether its `send_at_ms` was still to come, when it was last looked at.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_later: bool,
    /// Mail to or from them has come since it was written or approved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_news: bool,
    /// Details of its reader that were typed into it, and have been corrected since.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub outdated: BTreeSet<String>,
    #[serde(flatten)]
    content: Content,
    /// Rises whenever what would leave changes, or its reviewer has more to know.
    revision: u64,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    hold: Option<Hold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approved_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approved_at_ms: Option<Millis>,
    /// How it leaves, as decided when it was last approved. If by hand, it may have left unmarked.
    #[serde(skip_serializing_if = "Option::is_none")]
    way: Option<Way>,
    /// What was approved for sending by hand, if it has changed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    handed_out: Option<Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transit: Option<Transit>,
    pub created_at_ms: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    sent_at_ms: Option<Millis>,
}

impl Letter {
    /// An empty draft.
    pub fn to(person: &Person, id: u64, now: Millis) -> Self {
        Self {
            id,
            campaign: person.campaign.clone(),
            person_id: person.id,
            to: person.lead.email.clone(),
            step: None,
            step_id: None,
            wording: None,
            arm: None,
            timezone: None,
            is_for_later: false,
            has_news: false,
            outdated: BTreeSet::new(),
            content: Content::default(),
            revision: 0,
            status: Status::Draft,
            hold: None,
            approved_by: None,
            approved_at_ms: None,
            way: None,
            handed_out: None,
            transit: None,
            created_at_ms: now,
            sent_at_ms: None,
        }
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn held_for(&self) -> Option<&Hold> {
        self.hold.as_ref()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn way(&self) -> Option<Way> {
        self.way
    }

    /// A letter of format 1 has only its step's number, which became that step's id.
    pub fn step_id(&self) -> Option<u64> {
        self.step_id.or(self.step.map(u64::from))
    }

    pub fn follow(&mut self, step_id: u64, number: u32) {
        if self.step != Some(number) {
            (self.step_id, self.step) = (Some(step_id), Some(number));
        }
    }

    /// What a reader has, or may have.
    pub fn as_sent(&self) -> &Content {
        self.handed_out.as_ref().unwrap_or(&self.content)
    }

    /// What its `.eml` has before the `@` of its Message-ID.
    pub fn own_message_id(&self) -> String {
        format!("{}-{}", self.id, self.created_at_ms)
    }

    /// As we write it.
    pub fn written_message_id(&self) -> Option<String> {
        Some(format!("{}@{}", self.own_message_id(), self.as_sent().from.as_ref()?.domain()))
    }

    /// A provider puts its own in place of ours, and so do some mail hosts.
    pub fn message_id(&self) -> Option<String> {
        self.transit.as_ref().map_or_else(|| self.written_message_id(), |it| it.message_id.clone())
    }

    /// Whether it never reached anyone, since there is no such address.
    pub fn has_bounced(&self) -> bool {
        self.transit.as_ref().is_some_and(|it| it.fate == Some(Fate::HardBounce))
    }

    /// Of one that has been sent.
    pub fn origin(&self) -> Option<Origin> {
        let left_at_ms = self.left_at_ms().filter(|_| self.status == Status::Sent)?;
        let (campaign, from) = (self.campaign.clone(), self.content.from.clone());
        Some(Origin { campaign, left_at_ms, step_id: self.step_id(), arm: self.arm.clone(), from })
    }

    /// A letter of format 1 has none.
    pub fn approved_at_ms(&self) -> Option<Millis> {
        self.approved_at_ms
    }

    /// When it was last approved, or was known to have left.
    pub fn decided_at_ms(&self) -> Millis {
        self.approved_at_ms.max(self.left_at_ms()).max(self.sent_at_ms).unwrap_or_default()
    }

    /// When it left, or may have. From then it counts towards its domain's cap.
    pub fn left_at_ms(&self) -> Option<Millis> {
        let handed = self.transit.as_ref().filter(|_| self.status != Status::Failed);
        handed.map(|transit| transit.handed_at_ms).or(self.sent_at_ms)
    }

    /// Whether it was approved for sending by hand, and nobody has said that it left. The app cannot see
    /// a download, so that stays so whatever becomes of the approval.
    pub fn is_handed_out(&self) -> bool {
        self.way == Some(Way::Hand) && self.status != Status::Sent
    }

    /// Whether a provider may have it, and has not said so.
    pub fn is_in_doubt(&self) -> bool {
        matches!(self.status, Status::Sending | Status::Unknown)
    }

    /// Whether it is neither sent nor in a provider's hands.
    pub fn is_with_us(&self) -> bool {
        self.status != Status::Sent && !self.is_in_doubt()
    }

    pub fn may_have_left(&self) -> bool {
        !self.is_with_us() || self.is_handed_out()
    }

    pub fn check_open(&self, expected_revision: Option<u64>) -> Result<()> {
        let Self { id, revision, .. } = self;
        if !self.status.is_open() {
            let status = word(self.status);
            return Err(rule(format!("letter {id} is {status}, and can no longer change")));
        }
        if expected_revision.is_some_and(|expected| expected != *revision) {
            return Err(Code::Conflict
                .because(format!("letter {id} has changed since it was read: read it again")));
        }
        Ok(())
    }

    pub fn check_approved(&self) -> Result<()> {
        if self.status == Status::Approved {
            return Ok(());
        }
        let why = self.hold.as_ref().map(|hold| format!(": {}", hold.sentence)).unwrap_or_default();
        let (id, status) = (self.id, word(self.status));
        Err(rule(format!("only an approved letter leaves, and letter {id} is {status}{why}")))
    }

    /// Takes what would leave now, and what forbids it. An approval stands unless one of the two
    /// has changed.
    pub fn reconsider(&mut self, to: &Address, content: Content, hold: Option<Hold>) {
        let is_reworded = content != self.content || *to != self.to;
        if is_reworded {
            self.to = to.clone();
            let before = std::mem::replace(&mut self.content, content);
            self.handed_out = self.handed_out.take().or(self.is_handed_out().then_some(before));
            self.revision += 1;
        }
        let stands = self.status == Status::Approved && !is_reworded && hold.is_none();
        if self.status != Status::Draft && !stands {
            self.queue(hold);
        }
    }

    /// Whoever wrote or approved it had not seen the whole thread.
    pub fn note_news(&mut self) {
        (self.has_news, self.revision) = (true, self.revision + 1);
        if self.status == Status::Approved {
            self.queue(None);
        }
    }

    /// A field follows a correction by itself. Typed words cannot, so its reviewer is told of them.
    pub fn note_correction(&mut self, old: &[&str], right: &[&str]) {
        let Some(wording) = &self.wording else { return };
        let typed = Vec::from_iter(old.iter().filter(|it| wording.says(it, right)));
        if !typed.is_empty() {
            self.outdated.extend(typed.into_iter().map(ToString::to_string));
            // A withdrawn letter would come back with its approval.
            (self.revision, self.approved_by) = (self.revision + 1, None);
            if self.status == Status::Approved {
                self.queue(None);
            }
        }
    }

    /// Puts it before a reviewer, unless `hold` keeps it back.
    pub fn queue(&mut self, hold: Option<Hold>) {
        if self.status.is_open() {
            self.status = if hold.is_some() { Status::Held } else { Status::Queued };
            (self.hold, self.approved_by) = (hold, None);
        }
    }

    /// Does nothing to a letter that is held, or is not open.
    pub fn approve(&mut self, Wire(approver): &Wire, way: Way, now: Millis) {
        if matches!(self.status, Status::Queued | Status::Approved) {
            (self.status, self.way, self.handed_out) = (Status::Approved, Some(way), None);
            (self.approved_by, self.approved_at_ms) = (Some(approver.clone()), Some(now));
            self.has_news = false;
            self.outdated.clear();
        }
    }

    /// Without review, a step in its sequence's own words is approved, until review is back. A person
    /// still reads one that was edited, may have left, or is of format 1, where a rewind also queued it.
    pub fn apply_policy(
        &mut self,
        campaign: &Campaign,
        way: impl FnOnce(&Self) -> Way,
        now: Millis,
    ) {
        let is_covered = self.step_id.is_some() && self.wording.is_none() && !self.is_handed_out();
        match Wire::of_waiver(campaign) {
            Some(waiver) if is_covered && self.status == Status::Queued => {
                self.approve(&waiver, way(self), now);
            }
            None if self.approved_by.as_deref() == Some(WAIVER) => self.queue(None),
            _ => {}
        }
    }

    pub fn reject(&mut self) {
        if self.status.is_open() {
            (self.status, self.hold, self.approved_by) = (Status::Rejected, None, None);
        }
    }

    /// For a step that is no longer due. It keeps its approval, in case it falls due again.
    pub fn withdraw(&mut self) {
        if self.status.is_open() {
            (self.status, self.hold) = (Status::Withdrawn, None);
        }
    }

    /// Brings back one that was given up. An approval from before `approved_after` is dropped.
    pub fn reopen(&mut self, approved_after: Millis) {
        let stands = self.status == Status::Withdrawn
            && self.approved_by.is_some()
            && self.approved_at_ms > Some(approved_after);
        // A provider would answer the old idempotency key as it did before.
        self.revision += u64::from(self.transit.take().is_some());
        self.status = Status::Approved;
        if !stands {
            self.queue(None);
        }
    }

    /// Its earlier self, as undo brings it back: with no approval, at a new revision, and knowing what
    /// was handed out. An approval that it has now stands if what would leave is the same.
    pub fn in_place_of(mut self, now: Option<&Self>) -> Self {
        let is_approved = self.status == Status::Approved;
        if is_approved
            && now.is_some_and(|it| {
                it.status == self.status && (&it.to, &it.content) == (&self.to, &self.content)
            })
        {
            return self;
        }
        if is_approved {
            self.queue(None);
        }
        if let Some(now) = now {
            // A provider's refusal is not the call's to take back.
            if now.status == Status::Failed && self.transit.is_some() {
                self.status = Status::Failed;
            }
            self.way = now.way;
            self.handed_out =
                Some(now.as_sent().clone()).filter(|it| now.is_handed_out() && *it != self.content);
        }
        self.hold.take_if(|_| self.status != Status::Held);
        Self { approved_by: None, revision: self.revision + 1, ..self }
    }

    /// Records whether one that was handed out, or is in doubt, has left.
    pub fn settle(&mut self, _: &Wire, has_left: bool, now: Millis) {
        if let Some(content) = self.handed_out.take() {
            self.content = content;
        }
        self.status = if has_left { Status::Sent } else { Status::Failed };
        (self.hold, self.sent_at_ms) = (None, has_left.then_some(now));
    }
}

/// The moves of a letter that was approved for the provider, or for its mailbox.
impl Letter {
    pub fn is_outgoing(&self) -> bool {
        self.status == Status::Approved && matches!(self.way, Some(Way::Provider | Way::Mailbox))
    }

    pub fn hand_to_relay(&mut self, ticket: String, now: Millis) {
        let message_id = self.written_message_id();
        self.hand_over(now);
        self.transit =
            self.transit.take().map(|it| Transit { ticket: Some(ticket), message_id, ..it });
    }

    pub fn leave_to_hand(&mut self) {
        self.way = Some(Way::Hand);
    }

    pub fn hand_over(&mut self, now: Millis) {
        if self.is_outgoing() {
            (self.status, self.transit) = (Status::Sending, Some(Transit::begun(now)));
        }
    }

    /// For one that surely did not leave.
    pub fn take_back(&mut self) {
        if self.status == Status::Sending {
            (self.status, self.transit) = (Status::Approved, None);
        }
    }

    pub fn fail(&mut self, why: String) {
        self.end_as(Status::Failed, why);
    }

    pub fn doubt(&mut self, why: String) {
        self.end_as(Status::Unknown, why);
    }

    fn end_as(&mut self, status: Status, why: String) {
        if self.status == Status::Sending {
            self.status = status;
            self.note_problem(Some(why));
        }
    }

    pub fn note_problem(&mut self, problem: Option<String>) {
        if let Some(transit) = &mut self.transit {
            transit.problem = problem;
        }
    }

    /// A server's word that it took the letter outranks whatever was believed of it.
    pub fn confirm(&mut self, provider_id: Option<String>, now: Millis) {
        if self.status != Status::Sent {
            self.content = self.as_sent().clone();
            self.handed_out = None;
            (self.status, self.hold, self.sent_at_ms) = (Status::Sent, None, Some(now));
            self.note_problem(None);
        }
        let left_at = self.sent_at_ms.unwrap_or(now);
        let message_id = self.message_id().filter(|_| provider_id.is_none());
        let transit = self.transit.get_or_insert(Transit { message_id, ..Transit::begun(left_at) });
        transit.provider_id = provider_id.or(transit.provider_id.take());
    }
}
