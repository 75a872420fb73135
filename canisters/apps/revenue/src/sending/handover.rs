//! A letter in a relay's hands. SMTP cannot tell a repeat from a new letter, so there is none: a letter
//! comes back to the outbox only on the word of the attempt that took it.

use std::cell::RefCell;

use neutron_sdk::{
    MINUTE, Millis, brokers, now,
    store::{self, Key},
};
use revenue_formats::{
    Address,
    relay::{Attempt, FailureKind, Outcome, Parcel},
};

use super::events;
use crate::{
    domain::{
        Result, backoff::Backoff, letter::Letter, mailbox::Relayed, text::clipped, transit::Fate,
    },
    engine::{delays, ledger, letters, replies},
    mailer::{
        links,
        provider::News,
        state::{Access, MailerState},
    },
    storage::{Group, lists},
};

/// A relay gives an attempt up well before this.
const ANSWER_WITHIN: Millis = 15 * MINUTE;
/// As long as a run of the provider's letters goes by the owner's switches.
const SWITCHES_HOLD_FOR: Millis = MINUTE;
const MOST_EXAMINED: usize = 50;
const LONGEST_CAUSE: usize = 300;

thread_local! {
    static SWITCHES: RefCell<Option<(Millis, Access)>> = const { RefCell::new(None) };
}

pub fn has_letter(address: &str) -> bool {
    open_groups(address).next().is_some()
}

fn open_groups(address: &str) -> impl Iterator<Item = Group> {
    let is_open =
        |it: &Group| delays::timing(it).and_then(|it| it.opens_at()).is_some_and(|at| at <= now());
    Group::of_mailbox(address).into_iter().filter(is_open)
}

/// Also tells the kernel of the links that earlier letters carried.
pub async fn switches() -> Result<Access> {
    if let Some((_, access)) =
        SWITCHES.with_borrow(Clone::clone).filter(|(at, _)| now() < at + SWITCHES_HOLD_FOR)
    {
        return Ok(access);
    }
    links::announce().await;
    let access = Access::of(&brokers::resources().await?);
    SWITCHES.set(Some((now(), access.clone())));
    Ok(access)
}

/// Stores the mailbox's next letter as `sending`, if all its conditions hold at this moment.
pub fn take(mut relayed: Relayed, ticket: String, access: &Access) -> Option<Parcel> {
    if access.is_task_off {
        back_off(&relayed.address, "an owner has switched the task `sending` off");
        return None;
    }
    // A request may be repeated, and a ticket must name one letter.
    if !lists::taken_with(&ticket).is_empty() {
        return None;
    }
    let mut letter = next_letter(&mut relayed)?;
    let route = MailerState::get().secret.zip(access.unsubscribe_url.as_ref());
    let link = route.and_then(|(secret, route)| links::issue(secret, route, &letter));
    let message = replies::message_of(&letter, link.as_deref())?;
    letter.hand_to_relay(ticket, now());
    store::put(&letter);
    relayed.note_letter(now());
    store::put(&relayed);
    Some(Parcel { message_id: letter.message_id()?, to: letter.to, message })
}

fn next_letter(relayed: &mut Relayed) -> Option<Letter> {
    for _ in 0..MOST_EXAMINED {
        let first = relayed.postponed.map_or(0, |id| id + 1).text();
        let head = |group: Group| Some((group.rank, group.letters().keys(&first, 1).pop()?));
        let Some((_, key)) = open_groups(relayed.address.as_str()).filter_map(head).min() else {
            relayed.postponed.take()?;
            continue;
        };
        let stored = store::get(&key)?;
        if letters::review(&stored) == stored {
            return Some(stored);
        }
    }
    None
}

/// An attempt may be reported twice, or late, or have taken no letter.
pub fn settle(address: &Address, Attempt { ticket, outcome }: Attempt) {
    if let Outcome::Sent(message_id) = &outcome {
        change(address, |it| it.backoff = None);
        return replies::letter_with(message_id).into_iter().for_each(events::confirm);
    }
    let Some(mut letter) = lists::taken_with(&ticket).first(1).pop() else { return };
    match outcome {
        Outcome::Untried | Outcome::Sent(_) => ledger::take_back(letter),
        Outcome::Postponed(cause) => {
            back_off(address, &cause);
            change(address, |it| it.postponed = Some(letter.id));
            ledger::take_back(letter);
        }
        // The same news as a bounce, only sooner.
        Outcome::Refused(failure) if failure.kind == FailureKind::NoSuchAddress => {
            let cause = Some(clipped(&failure.cause, LONGEST_CAUSE));
            events::apply(letter, None, None, News::Ended(Fate::HardBounce, cause));
        }
        Outcome::Refused(failure) => {
            letter.fail(back_off(address, &failure.cause));
            ledger::conclude(&letter);
        }
        Outcome::InDoubt(cause) => {
            letter.doubt(back_off(address, &cause));
            store::put(&letter);
        }
    }
}

/// Gives the cause as it is kept.
fn back_off(address: &Address, cause: &str) -> String {
    let cause = clipped(cause, LONGEST_CAUSE);
    change(address, |it| {
        it.backoff = Some(Backoff::after(it.backoff.take(), cause.clone(), now()))
    });
    cause
}

/// The mailbox may have been disconnected meanwhile.
fn change(address: &Address, edit: impl FnOnce(&mut Relayed)) {
    if let Some(mut relayed) = store::get(address.as_str()) {
        edit(&mut relayed);
        store::put(&relayed);
    }
}

pub fn next_deadline() -> Option<Millis> {
    Some(lists::earliest(lists::taken)?.transit?.handed_at_ms + ANSWER_WITHIN)
}

/// Leaves to a person the letters of which their relay has said nothing.
pub fn give_up_late() {
    for mut letter in lists::until(lists::taken, now() - ANSWER_WITHIN, MOST_EXAMINED) {
        letter.doubt("the relay took it, and has not said whether it left".into());
        store::put(&letter);
    }
}
