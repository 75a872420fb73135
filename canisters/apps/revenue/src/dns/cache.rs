//! What is known of each domain that people have addresses at, and which are waiting for a lookup.

use neutron_sdk::{
    Code, DAY, MINUTE, Millis, now,
    store::{self, List, Marks, Record},
};
use revenue_formats::{Domain, dns::Route};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::resolver::Failure;
use crate::{
    domain::{Result, fleet::is_sample, person::Person},
    engine::letters,
    storage::{lists, table, tallies::Tally},
};

const RETRY_AFTER: [Millis; 3] = [MINUTE, 30 * MINUTE, 720 * MINUTE];
pub const PEOPLE_AT_ONCE: usize = 100;
const PROBLEMS_SHOWN: usize = 3;

const DUE: &str = "dns-due/";
const IDLE: &str = "dns-idle/";
const FAILED: &str = "dns-failed";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct MailDomain {
    /// Not a [`Domain`], which would lose a leading `www.` when it is read back.
    pub(super) domain: String,
    /// The last answer, and when it came.
    found: Option<(Route, Millis)>,
    /// Why the last lookup proved nothing.
    problem: Option<String>,
    tried_at_ms: Millis,
    failures: usize,
    /// When to look it up, or to go on telling its people the answer.
    pub(super) due_at_ms: Option<Millis>,
}

impl Record for MailDomain {
    table!("looked-up domain" in MailDomains, at most Person::MOST, |it| it.domain.clone());

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.list(self.due_at_ms.map_or_else(|| at(IDLE, self.tried_at_ms), |due| at(DUE, due)));
        if self.due_at_ms.is_some() {
            marks.count(Tally::Lookups.name(None, "waiting"));
        }
        if self.problem.is_some() {
            marks.count(Tally::Lookups.name(None, "failed"));
            marks.list(List::new(FAILED));
        }
    }
}

/// These names sort by time.
fn at(list: &str, time: Millis) -> List<MailDomain> {
    List::new(format!("{list}{time:020}"))
}

impl MailDomain {
    /// A refusal is kept for less long, since the domain's owner may be mending it.
    pub fn route(&self) -> Option<Route> {
        let (route, found_at) = self.found?;
        let kept_for = if route.takes_mail() { 7 * DAY } else { DAY };
        (now() < found_at + kept_for).then_some(route)
    }

    pub fn sentence(&self) -> String {
        let domain = &self.domain;
        match (self.route(), &self.problem) {
            (Some(route), _) => format!("{domain} {}", route.phrase()),
            (None, Some(cause)) => format!("looking up {domain} proved nothing: {cause}"),
            (None, None) => format!("{domain} is waiting to be looked up"),
        }
    }
}

/// Comes before [`consult`], for as many domains as it may add.
pub fn check_room(domains: usize) -> Result<()> {
    let most = MailDomain::MOST;
    match Tally::Lookups.count(None, "waiting") as u64 + domains as u64 <= most {
        true => Ok(()),
        false => Err(Code::LimitReached.because(format!(
            "at most {most} domains can wait for a DNS lookup: check more addresses later"
        ))),
    }
}

/// What is known of a domain. One without a fresh answer is queued.
pub fn consult(domain: &Domain) -> Option<MailDomain> {
    if is_sample(domain) {
        return None;
    }
    let mut entry = store::get(domain.as_str()).unwrap_or_else(|| {
        make_room();
        MailDomain { domain: domain.to_string(), ..MailDomain::default() }
    });
    if entry.route().is_none() {
        // However often it is checked, a domain that fails is asked about once a minute at most.
        let soonest = now().max(entry.tried_at_ms + MINUTE);
        if entry.due_at_ms.is_none_or(|due| due > soonest) {
            (entry.due_at_ms, entry.failures) = (Some(soonest), 0);
            store::put(&entry);
        }
        super::resume();
    }
    Some(entry)
}

fn make_room() {
    if store::len::<MailDomain>() >= MailDomain::MOST
        && let Some(oldest) = first_of(IDLE)
    {
        store::remove::<MailDomain>(oldest.domain.as_str());
    }
}

fn first_of(list: &str) -> Option<MailDomain> {
    List::first_among(at(list, 0)..at(list, Millis::MAX), 1).pop()
}

/// The domain whose turn comes first, now or later.
pub(super) fn next() -> Option<MailDomain> {
    first_of(DUE)
}

pub(super) fn record_failure(domain: &str, failure: &Failure) {
    let Some(mut entry) = store::get::<MailDomain>(domain) else { return };
    entry.problem = Some(failure.cause().to_owned());
    // A question that was never put keeps its place and its tries.
    if let Failure::Unanswered(_) = failure {
        entry.due_at_ms = RETRY_AFTER.get(entry.failures).map(|wait| now() + wait);
        (entry.tried_at_ms, entry.failures) = (now(), entry.failures + 1);
    }
    store::put(&entry);
}

/// Stores an answer, and corrects the verdicts that it contradicts. Says whether that is finished.
pub(super) fn record_route(domain: &str, route: Route) -> bool {
    let Some(mut entry) = store::get::<MailDomain>(domain) else { return true };
    if entry.route().is_none() {
        (entry.found, entry.problem) = (Some((route, now())), None);
        (entry.tried_at_ms, entry.failures) = (now(), 0);
    }
    let contradicted = lists::checked_at(domain, !route.takes_mail());
    let people: Vec<Person> = contradicted.first(PEOPLE_AT_ONCE);
    let is_finished = people.len() < PEOPLE_AT_ONCE;
    for mut person in people {
        person.record_route(route);
        store::put(&person);
        letters::review_to(person.id);
    }
    entry.due_at_ms = entry.due_at_ms.filter(|_| !is_finished);
    store::put(&entry);
    is_finished
}

/// Domains without an answer, across all campaigns.
#[derive(JsonSchema, Serialize)]
pub struct Backlog {
    waiting: i64,
    /// Their last lookup proved nothing, so their addresses are judged by syntax alone.
    failed: i64,
    /// A few of the causes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
}

pub fn backlog() -> Option<Backlog> {
    let counts = Tally::Lookups.of(None);
    let [waiting, failed] = ["waiting", "failed"].map(|it| counts.get(it).copied().unwrap_or(0));
    let shown: Vec<MailDomain> =
        if failed > 0 { List::new(FAILED).first(PROBLEMS_SHOWN) } else { Vec::new() };
    let problems = shown.iter().map(MailDomain::sentence).collect();
    (!counts.is_empty()).then_some(Backlog { waiting, failed, problems })
}
