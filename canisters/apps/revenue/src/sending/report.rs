//! Why approved letters have not left, in words.

use std::collections::BTreeSet;

use neutron_sdk::{Millis, now, store};
use schemars::JsonSchema;
use serde::Serialize;

use super::outbox;
use crate::{
    dns::mail_records,
    domain::{
        conditions::UNCONFIRMED,
        fleet::{Identity, is_sample},
        letter::Status,
        mailbox::{Relayed, State},
        transit::{Submission, Way},
    },
    engine::{delays, mailboxes},
    mailer::{
        Mailer,
        provider::{Folder, Provider},
        state::{self, MailerState},
    },
    storage::{Group, Settings, tallies::Tally},
};

const GROUPS_SHOWN: usize = 20;

#[derive(JsonSchema, Serialize)]
pub struct Outbox {
    provider: &'static str,
    /// Whether the kernel holds the provider's key.
    connected: bool,
    /// How many mailboxes a relay serves.
    mailboxes: u64,
    /// Approved letters that a person must send.
    by_hand: i64,
    /// Approved letters that the provider or a relay will get.
    waiting: i64,
    /// In a request, or to be repeated since its answer was unclear.
    sending: i64,
    /// Left to a person, and `sends.resolve`.
    unknown: i64,
    /// When the first that waits may leave.
    next_at_ms: Option<Millis>,
    /// What keeps letters back, and what to do about it.
    why: Vec<String>,
    /// Why replies may not arrive.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unheard: Vec<String>,
    /// Whether the provider's letters carry an unsubscribe link. A local instance has none to give.
    has_links: bool,
    /// Whether nothing leaves until `suppressions.confirm`.
    opt_outs_unconfirmed: bool,
}

impl Outbox {
    pub fn read() -> Self {
        let (state, count) = (MailerState::get(), |status| Tally::Letters.count(None, status));
        let waiting = waiting(&state) + Tally::Approved.count(None, Way::Mailbox);
        let relayed = Group::all(Way::Mailbox);
        let next = relayed.iter().filter_map(|it| delays::timing(it)?.opens_at());
        let next = next.chain(outbox::next_due(&state)).min();
        let groups = Vec::from_iter(Group::all(Way::Provider).into_iter().chain(relayed));
        let delays = groups.iter().filter_map(delay).filter(|it| it != UNCONFIRMED);
        let (attention, unheard) = (attention(), unheard());
        let delays = delays.filter(|it| !attention.contains(it) && !unheard.contains(it));
        let delays = BTreeSet::from_iter(delays.take(GROUPS_SHOWN));
        Self {
            provider: Mailer::ID,
            connected: state.access.has_key,
            mailboxes: store::len::<Relayed>(),
            by_hand: count(Status::Approved) - waiting,
            waiting,
            sending: count(Status::Sending),
            unknown: count(Status::Unknown),
            next_at_ms: next.map(|due| due.max(now())),
            why: not_connected(&state).into_iter().chain(attention).chain(delays).collect(),
            unheard,
            has_links: state.access.unsubscribe_url.as_deref().is_some_and(state::is_public),
            opt_outs_unconfirmed: Settings::get().are_opt_outs_unconfirmed,
        }
    }
}

fn waiting(state: &MailerState) -> i64 {
    if state.access.has_key { Tally::Approved.count(None, Way::Provider) } else { 0 }
}

fn connecting() -> String {
    format!("neutron connection add revenue {}", Mailer::ID)
}

fn not_connected(state: &MailerState) -> Option<String> {
    (!state.access.has_key && store::len::<Relayed>() == 0).then(|| {
        format!(
            "No key is connected and no mailbox, so letters leave by hand: an owner runs \
             `neutron mail add ADDRESS`, or `{}`",
            connecting()
        )
    })
}

fn delay(group: &Group) -> Option<String> {
    Some(delays::timing(group)?.delays().next()?.sentence)
}

/// What is wrong with the connected mailboxes that are in one of these states.
fn troubles(states: [State; 2]) -> impl Iterator<Item = String> {
    let wanted = mailboxes::connected().filter(move |it| states.contains(&it.state()));
    wanted.filter_map(|it| it.trouble()).take(GROUPS_SHOWN)
}

/// Why a reply would not reach the app.
pub fn unheard() -> Vec<String> {
    let (state, offline) = (MailerState::get(), troubles([State::Silent, State::Failing]));
    if !state.access.has_key {
        return offline.collect();
    }
    let replies = state.sweep(Folder::Received);
    let barred = replies.backoff.as_ref().filter(|_| replies.is_barred);
    let barred = barred.map(|backoff| format!("Replies cannot be read: {}", backoff.cause));
    let senders = store::all()
        .into_iter()
        .filter(|it: &Identity| it.active && !mailboxes::is_connected(&it.address));
    let domains = BTreeSet::from_iter(senders.map(|identity| identity.address.domain()));
    let faults = domains.iter().filter(|it| !is_sample(it)).filter_map(mail_records::reply_fault);
    offline.chain(barred).chain(faults.take(GROUPS_SHOWN)).collect()
}

/// What a person should look at. Sending by hand with no key is no fault.
pub fn attention() -> Vec<String> {
    let (state, count) = (MailerState::get(), |status| Tally::Letters.count(None, status));
    let (access, unknown) = (&state.access, count(Status::Unknown));
    let by_hand = Tally::Approved.count(None, Way::Hand);
    let is_behind = waiting(&state) + store::len::<Submission>() as i64 > 0;
    let replies = state.sweep(Folder::Received);
    let is_public = access.unsubscribe_url.as_deref().is_none_or(state::is_public);
    let faults = [
        Settings::get().are_opt_outs_unconfirmed.then(|| UNCONFIRMED.into()),
        (access.has_key && access.is_sending_off).then(|| {
            "Sending through the provider is switched off, as it is after a rollback or a restore: an \
             owner switches it on under Settings → Apps".into()
        }),
        (replies.backoff.as_ref().filter(|_| is_behind && !replies.is_barred))
            .map(|it| format!("Sending waits until replies can be read: {}", it.cause)),
        access.is_task_off.then(|| "The task `sending` is switched off, so nothing leaves".into()),
        (access.are_timers_off && is_behind).then(|| "The timers are switched off, so letters wait for the task".into()),
        state.backoff.as_ref().filter(|_| is_behind && !access.is_sending_off).map(|it| format!("Sending waits: {}", it.cause)),
        (access.has_key && by_hand > 0).then(|| {
            format!(
                "Approved for sending by hand: {by_hand}. Send each so, or approve it again for the \
                 provider"
            )
        }),
        (access.has_key && is_public && !access.hears_events).then(|| {
            format!(
                "Bounces and replies are heard late: an owner keeps the webhook switched on, and stores its \
                 signing secret under Settings → Connections or with `{} --webhook-secret`",
                connecting()
            )
        }),
        (unknown > 0).then(|| {
            format!("Letters of unknown fate: {unknown}. Look each up at the provider or under Sent, and say whether it left")
        }),
    ];
    let refused = state.domain_backoffs.iter().filter(|_| is_behind);
    let refused =
        refused.map(|(domain, backoff)| format!("Letters from {domain} wait: {}", backoff.cause));
    faults
        .into_iter()
        .flatten()
        .chain(refused)
        .chain(troubles([State::Paused, State::Ready]))
        .collect()
}
