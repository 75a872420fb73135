//! Pausing a domain or a mailbox whose letters bounce or draw complaints, before its host closes the account.

use std::fmt::Display;

use neutron_sdk::{DAY, now, store};

use crate::{
    domain::{
        fleet::{DomainState, SendingDomain},
        letter::Letter,
        mailbox::{Mailbox, Relayed},
        text::Line,
        transit::Way,
    },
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

/// Called only on new bad news of a letter, so what a person resumed runs until there is more.
pub fn pause_if_too_high(letter: &Letter) {
    let Some(from) = &letter.content().from else { return };
    if letter.way() == Some(Way::Mailbox) {
        let mailbox = store::get(from.as_str()).filter(|it: &Mailbox| it.paused_because.is_none());
        if let Some((mailbox, reason)) = mailbox.zip(breach(from)) {
            store::put(&Mailbox { paused_because: Some(reason), ..mailbox });
            if let Some(relayed) = store::get::<Relayed>(from.as_str()) {
                store::put(&Relayed { alert_at_ms: Some(now()), has_news: true, ..relayed });
            }
        }
    } else if let Some(domain) = store::get::<SendingDomain>(from.domain().as_str())
        && domain.state != DomainState::Paused
        && let paused_because @ Some(_) = breach(&domain.domain)
    {
        store::put(&SendingDomain { state: DomainState::Paused, paused_because, ..domain });
    }
}

fn breach(sender: &impl Display) -> Option<Line<400>> {
    let lately = |what| -> u64 {
        (0..DAYS).map(|ago| tallies::of_day(what, sender, now() - ago * DAY)).sum()
    };
    let sent = lately(Daily::Sent);
    LIMITS.iter().find_map(|Limit { of, noun, per_10_000, at_least }| {
        let (bad, percent) = (lately(*of), *per_10_000 as f32 / 100.0);
        (bad >= *at_least && bad * 10_000 >= sent * per_10_000).then_some(())?;
        let reason = format!(
            "{noun} were {bad} of {sent} letters in {DAYS} days, and the limit is {percent}%"
        );
        reason.try_into().ok()
    })
}
