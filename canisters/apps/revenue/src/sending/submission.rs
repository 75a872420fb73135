//! A letter in the provider's hands. Its bytes and key are stored before the request, and never
//! change, so that the provider can tell a repeat from a new letter.

use neutron_sdk::{HOUR, MINUTE, Millis, now, store};

use crate::{
    domain::{
        backoff::Backoff,
        conditions::Reason,
        fleet::SendingDomain,
        letter::{Letter, Status},
        transit::Submission,
    },
    engine::{delays, ledger, letters, replies},
    mailer::{
        Mailer, links,
        provider::{Outcome, Outgoing, Provider},
        state::{MailerState, Purpose, sign},
    },
};

/// After the first attempt, the second, and so on. The first outlasts a request that is in flight.
const RETRY_AFTER: [Millis; 5] = [90_000, 5 * MINUTE, 20 * MINUTE, HOUR, 3 * HOUR];
const WHILE_HELD: Millis = 30 * MINUTE;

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
            give_up(&submission, "the provider's key was removed");
        } else if now() >= submission.deadline_ms {
            give_up(&submission, "no clear answer came while a repeat was safe");
        }
    }
}

/// Freezes a letter that is cleared to leave, and stores it as `sending`.
pub fn prepare(mut letter: Letter, state: &MailerState) -> Option<Submission> {
    let (content, secret) = (letter.content(), state.secret?);
    let from = content.from.as_ref()?;
    let link = links::issue(secret, state.access.unsubscribe_url.as_ref()?, &letter);
    let text = letters::full_text(&letter, link.as_deref());
    let body = Mailer::encode(&Outgoing {
        from,
        from_name: &content.from_name,
        to: &letter.to,
        subject: &content.subject,
        text: &text,
        reply_to: store::get::<SendingDomain>(from.domain().as_str())?.reply_to.as_ref(),
        thread: &replies::thread_of(letter.person_id),
        unsubscribe_url: link.as_deref(),
        tag: &sign(secret, Purpose::Tag, &letter),
    });
    let submission = Submission {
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
    Some(attempted(submission))
}

pub async fn send(submission: Submission) {
    let first_sent_at =
        (submission.attempts > 1).then(|| submission.deadline_ms - Mailer::REPEATS_FOR);
    let outcome = Mailer::send(&submission.key, &submission.body, first_sent_at).await;
    record(submission, outcome);
}

/// One that is in doubt, is due, and may still leave.
pub fn next_repeat() -> Option<Submission> {
    let is_due = |it: &Submission| it.due_at_ms <= now() && now() < it.deadline_ms;
    store::all().into_iter().filter(is_due).find_map(repeated)
}

/// A repeat may be the request that sends it, so the conditions apply again.
fn repeated(submission: Submission) -> Option<Submission> {
    let letter: Letter = store::get(&submission.letter_id)?;
    // It is itself counted in the cap.
    let delay = || delays::timing_of(&letter)?.delays().find(|it| it.reason != Reason::DailyCap);
    match letters::hold_of(&letter).or_else(delay).map(|hold| hold.reason) {
        Some(Reason::Suppressed) => give_up(&submission, "the address has since been suppressed"),
        _ if letters::is_overtaken(&letter) => {
            give_up(&submission, "the sequence has since moved on")
        }
        Some(_) => store::put(&Submission { due_at_ms: now() + WHILE_HELD, ..submission }),
        None => return Some(attempted(submission)),
    }
    None
}

/// Stored before the request, so that a trap or an upgrade leaves it in doubt.
fn attempted(mut submission: Submission) -> Submission {
    submission.due_at_ms = now() + RETRY_AFTER[submission.attempts.min(RETRY_AFTER.len() - 1)];
    submission.attempts += 1;
    store::put(&submission);
    submission
}

pub fn give_up(submission: &Submission, why: &str) {
    let Some(mut letter) = store::get::<Letter>(&submission.letter_id) else { return };
    let last = letter.transit.as_ref().and_then(|it| it.problem.as_deref());
    letter.doubt(format!("{}, and {why}", last.unwrap_or("its request was interrupted")));
    store::put(&letter);
}

/// An event may have settled the letter meanwhile, or an owner erased it.
fn record(submission: Submission, outcome: Outcome) {
    let letter: Option<Letter> = store::get(&submission.letter_id);
    MailerState::change(|state| update_backoff(state, letter.as_ref(), &outcome));
    let Some(mut letter) = letter.filter(|it| it.status() == Status::Sending) else { return };
    // A refusal speaks only of its own request, and an earlier one may have got through.
    let is_first = submission.attempts == 1;
    match outcome {
        Outcome::Accepted(id) => {
            letter.confirm(Some(id), now());
            ledger::conclude(&letter);
        }
        Outcome::Refused(why) if is_first => {
            letter.fail(why);
            ledger::conclude(&letter);
        }
        Outcome::Refused(why) => give_up(&submission, &format!("at a repeat {why}")),
        Outcome::Postponed(_) | Outcome::SenderRefused(_) if is_first => {
            ledger::take_back(letter);
        }
        Outcome::Postponed(_) | Outcome::SenderRefused(_) => {}
        Outcome::InDoubt(why) => {
            letter.note_problem(Some(why));
            store::put(&letter);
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
            let backoff = Backoff::after(state.domain_backoffs.remove(&domain), why.clone(), now());
            state.domain_backoffs.insert(domain, backoff);
        }
        Outcome::Refused(why) | Outcome::Postponed(why) | Outcome::InDoubt(why) => {
            state.backoff = Some(Backoff::after(state.backoff.take(), why.clone(), now()));
        }
    }
}
