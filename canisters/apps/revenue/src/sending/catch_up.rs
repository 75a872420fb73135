//! Asking the provider for the events that never came: it gives up on a webhook within a day, and
//! cannot reach a local instance at all.

use neutron_sdk::{DAY, HOUR, MINUTE, Millis, now};

use super::events;
use crate::mailer::{
    Mailer,
    provider::{Failure, Folder, Listing, Provider},
    state::{MailerState, Sweep},
};

/// No letter leaves on older knowledge of the replies than this.
const FRESH_FOR: Millis = 2 * MINUTE;
/// So that it stays fresh through a run of the scheduler.
const BEFORE_SENDING: Millis = MINUTE / 2;
/// A little under the task's interval, so that each of its runs looks.
const WITH_THE_TASK: Millis = 5 * HOUR;
/// After the last letter.
const REPLIES_LIKELY_FOR: Millis = 60 * DAY;
/// A letter is listed by when it left, and its bounce or complaint comes later.
const NEWS_LIKELY_FOR: Millis = 3 * DAY;
const PAGES_IN_A_RUN: usize = 5;
/// The sent first, since they give the ids that replies name.
const FOLDERS: [Folder; 2] = [Folder::Sent, Folder::Received];

/// How often a folder is read, if at all.
fn interval(state: &MailerState, folder: Folder) -> Option<Millis> {
    let last_sent = state.last_sent_ms.filter(|_| state.access.has_key)?;
    Some(match folder {
        Folder::Sent if state.sweep(folder).done_at_ms > last_sent + NEWS_LIKELY_FOR => {
            return None;
        }
        _ if state.access.hears_events || now() > last_sent + REPLIES_LIKELY_FOR => WITH_THE_TASK,
        Folder::Sent => HOUR,
        Folder::Received => 15 * MINUTE,
    })
}

fn due_at(sweep: &Sweep, interval: Millis) -> Millis {
    let next = if sweep.under_way.is_some() { 0 } else { sweep.done_at_ms + interval };
    next.max(sweep.resumes_at())
}

/// Of the reading that cannot wait for the task.
pub fn next_due(state: &MailerState) -> Option<Millis> {
    let due = |folder| {
        let (sweep, interval) = (state.sweep(folder), interval(state, folder)?);
        (interval < WITH_THE_TASK || sweep.under_way.is_some()).then(|| due_at(sweep, interval))
    };
    FOLDERS.into_iter().filter_map(due).min()
}

/// Whether every reply that could stop a letter has come in, as far as the provider lets us know.
pub fn is_fresh(state: &MailerState) -> bool {
    let sweep = state.sweep(Folder::Received);
    state.last_sent_ms.is_none() || sweep.is_barred || now() < sweep.done_at_ms + FRESH_FOR
}

pub async fn run(is_about_to_send: bool, ends: Millis) {
    for folder in FOLDERS {
        for _ in 0..PAGES_IN_A_RUN {
            let state = MailerState::get();
            let interval = interval(&state, folder).map(|usual| match folder {
                Folder::Received if is_about_to_send => BEFORE_SENDING,
                _ => usual,
            });
            let sweep = state.sweep(folder);
            if now() >= ends || interval.is_none_or(|interval| now() < due_at(sweep, interval)) {
                break;
            }
            read_page(folder, sweep).await;
        }
    }
}

async fn read_page(folder: Folder, sweep: &Sweep) {
    let (begun, after) = sweep.under_way.clone().unzip();
    let begun = begun.unwrap_or_else(now);
    let Listing { events, next } = match Mailer::list(folder, after.as_deref()).await {
        Ok(listing) => listing,
        Err(failure) => return MailerState::note_failure(folder, failure),
    };
    let overlap = match folder {
        Folder::Sent => NEWS_LIKELY_FOR,
        Folder::Received => HOUR,
    };
    let oldest = sweep.done_at_ms.saturating_sub(overlap);
    let next = next.filter(|_| events.last().is_some_and(|(at, _)| *at >= oldest));
    for (at, event) in events.into_iter().rev().filter(|(at, _)| *at >= oldest) {
        if let Err(full) = events::take(event, at) {
            return MailerState::note_failure(folder, Failure::Barred(full.message));
        }
    }
    let done_at_ms = if next.is_some() { sweep.done_at_ms } else { begun };
    let sweep = Sweep { done_at_ms, under_way: next.map(|id| (begun, id)), ..Sweep::default() };
    MailerState::change(|state| state.sweeps[folder as usize] = sweep);
}
