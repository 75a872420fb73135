//! A letter in the provider's hands. Its bytes and key are stored before the request, and never
//! change, so that the provider can tell a repeat from a new letter.

use neutron_sdk::{Millis, now};
use serde::{Deserialize, Serialize};

use super::{
    Mailer, links,
    provider::{Outcome, Outgoing, Provider},
    state::{Backoff, MailerState, Purpose, sign},
};
use crate::{
    domain::{
        calendar::{HOUR, MINUTE},
        campaign::Campaign,
        conditions::Reason,
        fleet::SendingDomain,
        letter::{Letter, Status},
    },
    engine::{delays, ledger, letters, replies, sequence},
    store::{self, Key, Record, records::Region},
};

/// After the first attempt, the second, and so on. The first outlasts a request that is in flight.
const RETRY_AFTER: [Millis; 5] = [90_000, 5 * MINUTE, 20 * MINUTE, HOUR, 3 * HOUR];
const WHILE_HELD: Millis = 30 * MINUTE;

/// There is one for each letter that is `sending`.
#[derive(Clone, Deserialize, Serialize)]
pub struct Submission {
    letter_id: u64,
    key: String,
    body: String,
    attempts: usize,
    due_at_ms: Millis,
    /// From then on a repeat could send it twice.
    deadline_ms: Millis,
}

impl Record for Submission {
    const NOUN: &str = "submission";
    const REGION: Region = Region::Submissions;
    const MOST: u64 = 100;

    fn key(&self) -> String {
        self.letter_id.text()
    }
}

/// A submission goes when its letter is settled or erased.
pub fn follow_letter(old: Option<&Letter>, new: Option<&Letter>) {
    let is_sending = |letter: &&Letter| letter.status() == Status::Sending;
    if let (Some(letter), None) = (old.filter(is_sending), new.filter(is_sending)) {
        store::remove::<Submission>(&letter.id);
    }
}

pub fn has_room() -> bool {
    store::check_room::<Submission>(1).is_ok()
}

/// When one is next repeated or given up.
pub fn next_due(state: &MailerState) -> Option<Millis> {
    let due = |it: &Submission| it.due_at_ms.max(state.resumes_at()).min(it.deadline_ms);
    store::all().iter().map(due).min()
}

/// Leaves to a person those that cannot safely be repeated.
pub fn give_up_late(state: &MailerState) {
    for submission in store::all::<Submission>() {
        if !state.access.has_key {
            submission.give_up("the provider's key was removed");
        } else if now() >= submission.deadline_ms {
            submission.give_up("no clear answer came while a repeat was safe");
        }
    }
}

impl Submission {
    /// Freezes a letter that is cleared to leave, and stores it as `sending`.
    pub fn prepare(mut letter: Letter, state: &MailerState) -> Option<Self> {
        let (content, secret) = (letter.content(), state.secret?);
        let (from, campaign) = (content.from.as_ref()?, store::get::<Campaign>(&letter.campaign)?);
        let link = links::issue(secret, state.access.unsubscribe_url.as_ref()?, &letter);
        let mut text = format!("{}\n\n{}", content.body_text, content.footer);
        text.extend(link.iter().map(|link| format!("\n{} {link}", campaign.link_line())));
        let body = Mailer::encode(&Outgoing {
            from,
            from_name: &content.from_name,
            to: &letter.to,
            subject: &content.subject,
            text: &text,
            reply_to: store::get::<SendingDomain>(&from.domain())?.reply_to.as_ref(),
            thread: &replies::thread_of(letter.person_id),
            unsubscribe_url: link.as_deref(),
            tag: &sign(secret, Purpose::Tag, &letter),
        });
        let submission = Self {
            letter_id: letter.id,
            key: sign(secret, Purpose::Idempotency, &letter),
            body,
            attempts: 0,
            due_at_ms: now(),
            deadline_ms: now() + Mailer::REPEATS_FOR,
        };
        letter.hand_over(now());
        store::put(&letter);
        MailerState::change(|state| state.note_sending(now()));
        Some(submission.attempted())
    }

    pub async fn send(self) {
        let first_sent_at = (self.attempts > 1).then(|| self.deadline_ms - Mailer::REPEATS_FOR);
        let outcome = Mailer::send(&self.key, &self.body, first_sent_at).await;
        self.record(outcome);
    }

    /// One that is in doubt, is due, and may still leave.
    pub fn next_repeat() -> Option<Self> {
        let is_due = |it: &Self| it.due_at_ms <= now() && now() < it.deadline_ms;
        store::all().into_iter().filter(is_due).find_map(Self::repeated)
    }

    /// A repeat may be the request that sends it, so the conditions apply again.
    fn repeated(self) -> Option<Self> {
        let letter: Letter = store::get(&self.letter_id)?;
        // It is itself counted in the cap.
        let delay =
            || delays::timing_of(&letter)?.delays().find(|it| it.reason != Reason::DailyCap);
        match letters::hold_of(&letter).or_else(delay).map(|hold| hold.reason) {
            Some(Reason::Suppressed) => self.give_up("the address has since been suppressed"),
            _ if letters::is_overtaken(&letter) => self.give_up("the sequence has since moved on"),
            Some(_) => store::put(&Self { due_at_ms: now() + WHILE_HELD, ..self }),
            None => return Some(self.attempted()),
        }
        None
    }

    /// Stored before the request, so that a trap or an upgrade leaves it in doubt.
    fn attempted(mut self) -> Self {
        self.due_at_ms = now() + RETRY_AFTER[self.attempts.min(RETRY_AFTER.len() - 1)];
        self.attempts += 1;
        store::put(&self);
        self
    }

    pub fn give_up(&self, why: &str) {
        let Some(mut letter) = store::get::<Letter>(&self.letter_id) else { return };
        let last = letter.transit.as_ref().and_then(|it| it.problem.as_deref());
        letter.doubt(format!("{}, and {why}", last.unwrap_or("its request was interrupted")));
        store::put(&letter);
    }

    /// An event may have settled the letter meanwhile, or an owner erased it.
    fn record(self, outcome: Outcome) {
        let letter: Option<Letter> = store::get(&self.letter_id);
        MailerState::change(|state| update_backoff(state, letter.as_ref(), &outcome));
        let Some(mut letter) = letter.filter(|it| it.status() == Status::Sending) else { return };
        // A refusal speaks only of its own request, and an earlier one may have got through.
        let is_first = self.attempts == 1;
        match outcome {
            Outcome::Accepted(id) => {
                letter.confirm(id, now());
                ledger::conclude(&letter);
            }
            Outcome::Refused(why) if is_first => {
                letter.fail(why);
                ledger::conclude(&letter);
            }
            Outcome::Refused(why) => self.give_up(&format!("at a repeat {why}")),
            Outcome::Postponed(_) | Outcome::SenderRefused(_) if is_first => {
                letter.take_back();
                store::put(&letter);
                letters::review(&letter);
                if let Some(mut person) = store::get(&letter.person_id) {
                    sequence::store_and_write(&mut person);
                }
            }
            Outcome::Postponed(_) | Outcome::SenderRefused(_) => {}
            Outcome::InDoubt(why) => {
                letter.note_problem(Some(why));
                store::put(&letter);
            }
        }
    }
}

/// Each failure in a row makes a longer backoff, so that one fault cannot run through the whole outbox.
fn update_backoff(state: &mut MailerState, letter: Option<&Letter>, outcome: &Outcome) {
    let from = letter.and_then(|it| it.content().from.as_ref());
    let domain = from.map(|address| address.domain().to_string()).unwrap_or_default();
    match outcome {
        Outcome::Accepted(_) => {
            state.backoff = None;
            state.domain_backoffs.remove(&domain);
        }
        Outcome::SenderRefused(why) => {
            let backoff = Backoff::after(state.domain_backoffs.remove(&domain), why.clone());
            state.domain_backoffs.insert(domain, backoff);
        }
        Outcome::Refused(why) | Outcome::Postponed(why) | Outcome::InDoubt(why) => {
            state.backoff = Some(Backoff::after(state.backoff.take(), why.clone()));
        }
    }
}
