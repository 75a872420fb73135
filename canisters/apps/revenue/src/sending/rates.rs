//! Pausing a domain whose letters bounce or draw complaints, before its provider closes the account.

use neutron_sdk::{DAY, now, store};

use crate::{
    domain::{
        fleet::{DomainState, SendingDomain},
        letter::Letter,
    },
    engine::upkeep,
    storage::tallies::{self, Daily},
};

const DAYS: u64 = 7;

struct Limit {
    of: Daily,
    noun: &'static str,
    /// Resend's.
    per_10_000: u64,
    /// Fewer prove nothing of a small sender.
    at_least: u64,
}

const LIMITS: [Limit; 2] = [
    Limit { of: Daily::Bounced, noun: "hard bounces", per_10_000: 400, at_least: 3 },
    Limit { of: Daily::Complained, noun: "complaints", per_10_000: 8, at_least: 1 },
];

/// Called only on new bad news of a letter, so a domain that a person resumed runs until there is more.
pub fn pause_if_too_high(letter: &Letter) {
    let from = letter.content().from.as_ref();
    let domain = from.and_then(|address| store::get::<SendingDomain>(address.domain().as_str()));
    let Some(mut domain) = domain.filter(|it| it.state != DomainState::Paused) else { return };
    let lately = |what: Daily| -> u64 {
        (0..DAYS).map(|ago| tallies::of_day(what, &domain.domain, now() - ago * DAY)).sum()
    };
    let sent = lately(Daily::Sent);
    let breach = LIMITS.iter().find_map(|Limit { of, noun, per_10_000, at_least }| {
        let (bad, percent) = (lately(*of), *per_10_000 as f32 / 100.0);
        (bad >= *at_least && bad * 10_000 >= sent * per_10_000).then(|| {
            format!(
                "{noun} were {bad} of {sent} letters in {DAYS} days, and the limit is {percent}%"
            )
        })
    });
    if let Some(reason) = breach {
        (domain.state, domain.paused_because) = (DomainState::Paused, reason.try_into().ok());
        store::put(&domain);
        upkeep::review_all_letters();
    }
}
