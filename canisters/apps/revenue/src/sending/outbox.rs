//! The approved letters that wait for the provider, in a group for each campaign and domain.

use std::{collections::VecDeque, iter};

use neutron_sdk::{Millis, now};

use super::state::MailerState;
use crate::{
    dns,
    domain::{Result, letter::Letter, rule, transit::Way},
    engine::{delays, letters},
    store::{self, lists},
};

/// In one message.
const MOST_EXAMINED: usize = 200;

/// How a letter would leave if it were approved now. One that was ever approved for sending by hand
/// may have been sent so, and changes its way only when `by_hand` says that it shall.
pub fn way_for(letter: &Letter, by_hand: Option<bool>) -> Result<Way> {
    match by_hand {
        None => Ok(usual_way(letter)),
        Some(true) => Ok(Way::Hand),
        Some(false) => obstacle(letter).map_or(Ok(Way::Provider), |why| {
            Err(rule(format!("letter {} can leave only by hand: {why}", letter.id)))
        }),
    }
}

pub fn usual_way(letter: &Letter) -> Way {
    if letter.way() == Some(Way::Hand) || obstacle(letter).is_some() {
        return Way::Hand;
    }
    Way::Provider
}

fn obstacle(letter: &Letter) -> Option<&'static str> {
    let mut ends = letter.content().from.iter().chain([&letter.to]);
    if ends.any(|address| dns::is_sample(&address.domain())) {
        return Some("an address under .example is sample data");
    }
    (!MailerState::get().access.has_key).then_some("no provider's key is connected")
}

/// Without a key the letters can be downloaded, so a later key must not send them. Says whether
/// the outbox is empty.
pub fn leave_to_hand() -> bool {
    let groups = lists::all_outgoing();
    let waiting = groups.iter().flat_map(|group| store::first_on::<Letter>(group, MOST_EXAMINED));
    for mut letter in waiting.take(MOST_EXAMINED) {
        letter.leave_to_hand();
        store::put(&letter);
    }
    lists::all_outgoing().is_empty()
}

/// When the first letter may leave.
pub fn next_due(state: &MailerState) -> Option<Millis> {
    lists::all_outgoing().iter().filter_map(|group| opens_at(group, state)).min()
}

/// The earliest time at which the group's delays and backoffs could all be over.
pub fn opens_at(group: &str, state: &MailerState) -> Option<Millis> {
    let (campaign, domain) = lists::sender_of(group)?;
    let resumed = state.resumes_at().max(state.domain_resumes_at(domain));
    Some(delays::timing(campaign, domain)?.opens_at()?.max(resumed))
}

/// The groups take turns, while they may send.
pub struct Turns(VecDeque<String>);

impl Turns {
    pub fn new() -> Self {
        Self(lists::all_outgoing().into())
    }

    /// The next letter whose approval and conditions all hold at this moment.
    pub fn next(&mut self, state: &MailerState) -> Option<Letter> {
        for _ in 0..MOST_EXAMINED {
            let is_open = |group: &String| opens_at(group, state).is_some_and(|at| at <= now());
            let group = iter::from_fn(|| self.0.pop_front()).find(is_open)?;
            let Some(stored) = store::first_on::<Letter>(&group, 1).pop() else { continue };
            self.0.push_back(group);
            // One that has changed may now be of another group, and waits for its turn there.
            if letters::review(&stored) == stored {
                return Some(stored);
            }
        }
        None
    }
}
