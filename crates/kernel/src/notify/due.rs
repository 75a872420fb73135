//! What a person has yet to hear, when, and in which words. A new kind of message is a member of
//! [`News`], a mark in [`Told`] and a [`Subject`].

use std::collections::{BTreeMap, BTreeSet};

use neutron_broker::{
    capacity::{Allowance, Window},
    notify::Message,
};
use neutron_gate::{Authority, check_may_decide};
use neutron_protocol::{
    AppId,
    approval::Approval,
    identity::{Caller, CallerKind},
    people::Role,
    time::{DAY, HOUR, MINUTE, Millis},
};
use serde::{Deserialize, Serialize};

use crate::access::Account;

/// A request that is decided sooner makes no message.
const GRACE_MS: Millis = MINUTE / 2;
/// A page's request is on somebody's screen, and takes a while to read.
const PAGES_GRACE_MS: Millis = 5 * MINUTE;
const REMINDER_BEFORE_EXPIRY_MS: Millis = DAY;
/// Between a target's messages, until it has had those of [`BUSY_DAY`].
pub const GAP_MS: Millis = 5 * MINUTE;
const BUSY_DAY: Allowance = Allowance { most: 24, period: DAY };
const BUSY_GAP_MS: Millis = HOUR;
/// Between the messages about one app.
const ALERT_GAP_MS: Millis = 6 * HOUR;
const MOST_NAMES: usize = 3;

/// How things stand, for everyone.
pub struct News {
    pub waiting: Vec<Approval>,
    /// The days that the cycles will last, if those are few.
    pub low_cycles: Option<u64>,
    pub alerts: Vec<Alert>,
    pub shell_url: String,
}

/// An app has asked for attention.
pub struct Alert {
    pub app: AppId,
    pub name: String,
    pub at_ms: Millis,
}

/// What one target has been sent.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Told {
    waiting: BTreeSet<u64>,
    expiring: BTreeSet<u64>,
    low_cycles_at_ms: Option<Millis>,
    alerts_at_ms: BTreeMap<AppId, Millis>,
    quiet_until_ms: Millis,
    today: Window,
}

pub enum Subject<'a> {
    LowCycles(u64),
    Alert(&'a Alert),
    Expiring(Vec<&'a Approval>),
    Waiting(Vec<&'a Approval>),
}

impl Told {
    /// The next message for this person, and the time from which it may leave.
    pub fn next<'a>(
        &self,
        account: &Account,
        news: &'a News,
        now: Millis,
    ) -> Option<(Millis, Subject<'a>)> {
        let (known, new): (Vec<_>, Vec<_>) =
            news.waiting_for(account).partition(|it| self.waiting.contains(&it.id));
        let is_unreminded =
            |it: &&Approval| is_expiring(it, now) && !self.expiring.contains(&it.id);
        let expiring = Vec::from_iter(known.into_iter().filter(is_unreminded));
        let may_warn = account.person.role == Role::Owner
            && self.low_cycles_at_ms.is_none_or(|then| then + DAY <= now);

        let alerts = news.alerts.iter().filter_map(|alert| {
            let told = self.alerts_at_ms.get(&alert.app).copied();
            let is_theirs = account.apps.as_ref().is_none_or(|apps| apps.contains(&alert.app));
            let from = told.map_or(now, |then| then + ALERT_GAP_MS);
            (is_theirs && told < Some(alert.at_ms)).then_some((from, Subject::Alert(alert)))
        });
        let subjects = [
            news.low_cycles.filter(|_| may_warn).map(|days| (now, Subject::LowCycles(days))),
            (!expiring.is_empty()).then_some((now, Subject::Expiring(expiring))),
            new.iter().copied().map(end_of_grace).min().map(|from| (from, Subject::Waiting(new))),
        ];
        let subjects = subjects.into_iter().flatten().chain(alerts);
        let (from, subject) = subjects.min_by_key(|(from, _)| now.max(*from))?;
        Some((from.max(self.quiet_until_ms), subject))
    }

    pub fn note(&mut self, subject: &Subject, news: &News, now: Millis) {
        match subject {
            Subject::LowCycles(_) => self.low_cycles_at_ms = Some(now),
            Subject::Alert(alert) => _ = self.alerts_at_ms.insert(alert.app.clone(), now),
            Subject::Expiring(requests) | Subject::Waiting(requests) => {
                self.waiting.extend(requests.iter().map(|it| it.id));
                let late = requests.iter().filter(|it| is_expiring(it, now));
                self.expiring.extend(late.map(|it| it.id));
            }
        }
        for ids in [&mut self.waiting, &mut self.expiring] {
            ids.retain(|id| news.waiting.iter().any(|it| it.id == *id));
        }
        self.alerts_at_ms.retain(|app, _| news.alerts.iter().any(|it| it.app == *app));
        let today = self.today.plus(1, BUSY_DAY, now);
        self.quiet_until_ms = now + if today.is_some() { GAP_MS } else { BUSY_GAP_MS };
        self.today = today.unwrap_or(self.today);
    }
}

impl News {
    fn waiting_for(
        &self,
        Account { person, apps, .. }: &Account,
    ) -> impl Iterator<Item = &Approval> {
        let (kind, authority) = match apps.clone() {
            None => (CallerKind::Owner, Authority::Owner),
            Some(apps) => (CallerKind::Person, Authority::Person { role: person.role, apps }),
        };
        let (id, name, scopes) = (person.id.to_string(), person.name.clone(), authority.scopes());
        let caller = Caller { kind, id, name, scopes, person: Some(person.clone()) };
        self.waiting.iter().filter(move |it| check_may_decide(&caller, &authority, it).is_ok())
    }

    /// It says who asks, and nothing of what.
    pub fn message(&self, subject: &Subject, account: &Account) -> Message {
        let (event, requests, [one, several]) = match subject {
            Subject::LowCycles(days) => return self.warning(*days),
            Subject::Alert(Alert { name, .. }) => {
                return Message {
                    event: "attention",
                    title: "Neutron: An app needs your attention".into(),
                    text: format!("Open {name} to see why."),
                    link: self.shell_url.clone(),
                };
            }
            Subject::Waiting(requests) => ("waiting", requests, ["waits for you", "wait for you"]),
            Subject::Expiring(requests) => {
                ("expiring", requests, ["expires within a day", "expire within a day"])
            }
        };
        let (title, link) = match requests[..] {
            [only] => (format!("A request {one}"), only.link.clone()),
            _ => (format!("{} requests {several}", requests.len()), self.link("approvals")),
        };
        let mut text = format!("From {}.", requesters(requests));
        let in_all = self.waiting_for(account).count();
        if in_all > requests.len() {
            text += &format!(" In all, {in_all} are waiting.");
        }
        Message { event, title: format!("Neutron: {title}"), text, link }
    }

    fn warning(&self, days: u64) -> Message {
        let text = match days {
            0 | 1 => "It is about to stop serving agents, or already has. Top it up now.".into(),
            _ => format!("They run out in about {days} days. Top it up."),
        };
        Message {
            event: "low_cycles",
            title: "Neutron: Cycles are low".into(),
            text,
            link: self.link("settings/cycles"),
        }
    }

    fn link(&self, place: &str) -> String {
        format!("{}#{place}", self.shell_url)
    }
}

fn end_of_grace(request: &Approval) -> Millis {
    let is_a_pages = request.requester.kind == CallerKind::Frame;
    request.created_at_ms + if is_a_pages { PAGES_GRACE_MS } else { GRACE_MS }
}

fn is_expiring(request: &Approval, now: Millis) -> bool {
    request.expires_at_ms <= now + REMINDER_BEFORE_EXPIRY_MS
}

fn requesters(requests: &[&Approval]) -> String {
    let names = BTreeSet::from_iter(requests.iter().map(|it| it.requester.to_string()));
    let named = Vec::from_iter(names.iter().take(MOST_NAMES).map(String::as_str)).join(", ");
    match names.len().saturating_sub(MOST_NAMES) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
