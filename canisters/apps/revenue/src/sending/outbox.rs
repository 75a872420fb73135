//! The approved letters that wait for the provider.

use std::{collections::VecDeque, iter};

use neutron_sdk::{Millis, now, store};

use crate::{
    domain::{letter::Letter, transit::Way},
    engine::{delays, letters},
    mailer::state::MailerState,
    storage::Group,
};

/// In one message.
const MOST_EXAMINED: usize = 200;

/// Without a key the letters can be downloaded, so a later key must not send them. Says whether
/// the outbox is empty.
pub fn leave_to_hand() -> bool {
    let groups = Group::all(Way::Provider);
    let waiting = groups.iter().flat_map(|group| group.letters().first(MOST_EXAMINED));
    for mut letter in waiting.take(MOST_EXAMINED) {
        letter.leave_to_hand();
        store::put(&letter);
    }
    Group::all(Way::Provider).is_empty()
}

/// When the first letter may leave.
pub fn next_due(state: &MailerState) -> Option<Millis> {
    Group::all(Way::Provider).iter().filter_map(|group| opens_at(group, state)).min()
}

/// The earliest time at which the group's delays and backoffs could all be over.
pub fn opens_at(group: &Group, state: &MailerState) -> Option<Millis> {
    let resumed = state.resumes_at().max(state.domain_resumes_at(group.domain()));
    Some(delays::timing(group)?.opens_at()?.max(resumed))
}

/// The groups take turns, while they may send.
pub struct Turns(VecDeque<Group>);

impl Turns {
    pub fn new() -> Self {
        Self(Group::all(Way::Provider).into())
    }

    /// The next letter whose approval and conditions all hold at this moment.
    pub fn next(&mut self, state: &MailerState) -> Option<Letter> {
        for _ in 0..MOST_EXAMINED {
            let is_open = |group: &Group| opens_at(group, state).is_some_and(|at| at <= now());
            let group = iter::from_fn(|| self.0.pop_front()).find(is_open)?;
            let Some(stored) = group.letters().first(1).pop() else { continue };
            self.0.push_back(group);
            // One that has changed may now be of another group, and waits for its turn there.
            if letters::review(&stored) == stored {
                return Some(stored);
            }
        }
        None
    }
}
