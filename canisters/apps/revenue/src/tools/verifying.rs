//! Checking addresses. No check can make one `VERIFIED`.

use std::collections::BTreeMap;

use neutron_sdk::{store, tool};
use revenue_formats::{Address, Domain, dns::Route};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::members;
use crate::{
    dns::cache::{self, Backlog, MailDomain},
    domain::{
        Result,
        campaign::Campaign,
        invalid,
        person::{Check, Person, Verdict},
        rule,
        text::{Line, Slug},
    },
    engine::{letters, suppressions},
    storage::{lists, tallies::Tally},
};

const CHECKED_AT_ONCE: usize = 10;
const SYNTAX_ONLY: &str = "syntax only: no mail server was asked";

#[derive(JsonSchema, Serialize)]
pub struct Pass {
    checked: Vec<Checked>,
    method: &'static str,
    /// How many have never been checked.
    remaining: i64,
    /// Absent when every domain has its answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    lookups: Option<Backlog>,
}

#[derive(JsonSchema, Serialize)]
struct Checked {
    person_id: u64,
    email: Address,
    verdict: Verdict,
    /// What DNS says of the domain, or why it says nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    dns: Option<String>,
}

/// Checks the addresses of ten people at most. PROBABLE is the most that a check earns. A new domain
/// is looked up in the background, and its addresses become INVALID if it takes no mail.
#[tool(write, name = "crm.people.verify", route = "POST /api/admin/crm/people/verify")]
pub fn verify(
    campaign: Slug,
    /// The next ten who were never checked, if absent.
    #[schemars(length(max = CHECKED_AT_ONCE))]
    person_ids: Option<Vec<u64>>,
) -> Result<Pass> {
    store::need::<Campaign>(&campaign)?;
    let next = || Ok(lists::unchecked(&campaign).first(CHECKED_AT_ONCE));
    let people: Vec<Person> = person_ids.map_or_else(next, |ids| members(&campaign, ids))?;
    cache::check_room(people.len())?;
    let mut domains = BTreeMap::new();
    let check_one = |person: Person| {
        let known = domains.entry(person.lead.email.domain());
        check(person, known.or_insert_with_key(cache::consult).as_ref())
    };
    let checked = people.into_iter().map(check_one).collect();
    let remaining = Tally::Verdicts.count(Some(&campaign), Verdict::Unknown);
    let method = method(domains.values().flatten());
    Ok(Pass { checked, method, remaining, lookups: cache::backlog() })
}

/// The caller stores them.
pub(super) fn check_now(person: &mut Person) -> Result<()> {
    cache::check_room(1)?;
    let known = cache::consult(&person.lead.email.domain());
    judge(person, known.as_ref());
    Ok(())
}

fn judge(person: &mut Person, known: Option<&MailDomain>) {
    person.record_check(Check::of(&person.lead.email));
    if let Some(route) = known.and_then(MailDomain::route) {
        person.record_route(route);
    }
}

fn check(mut person: Person, known: Option<&MailDomain>) -> Checked {
    judge(&mut person, known);
    store::put(&person);
    letters::review_to(person.id);
    let dns = known.map(MailDomain::sentence);
    Checked { person_id: person.id, verdict: person.verdict(), email: person.lead.email, dns }
}

fn method<'a>(domains: impl IntoIterator<Item = &'a MailDomain>) -> &'static str {
    match domains.into_iter().map(|it| it.route().is_some()).min() {
        None => SYNTAX_ONLY,
        Some(false) => "syntax only, until DNS answers: that may yet make an address INVALID",
        Some(true) => "syntax and DNS: no mail server was asked",
    }
}

#[derive(Default, JsonSchema, Serialize)]
pub struct Resolved {
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<Address>,
    verdict: Verdict,
    method: &'static str,
    /// What DNS says of the domain, or why it says nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    dns: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// The usual patterns, likeliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Address>,
    suppressed: bool,
    stored: bool,
}

/// Checks one address, or guesses it from a name and a domain. The verdict is never above PROBABLE.
#[tool(
    write,
    listed,
    name = "people_resolve_email",
    route = "POST /api/admin/crm/people/resolve-email"
)]
#[tool(writes_when = json!({"anyOf": [
    {"required": ["person_id"]},
    {"required": ["allow_spend"], "properties": {"allow_spend": {"const": true}}},
]}))]
pub fn resolve(
    email: Option<Line<400>>,
    name: Option<Line<200>>,
    domain: Option<Domain>,
    /// Stores the verdict on this person, whose address it must be.
    person_id: Option<u64>,
    /// Lets a paid verifier be asked.
    allow_spend: Option<bool>,
) -> Result<Resolved> {
    if allow_spend == Some(true) {
        return Err(rule("no paid verifier is connected: verify without spending"));
    }
    let person: Option<Person> = person_id.as_ref().map(store::need).transpose()?;
    let found = match (email, name.zip(domain), &person) {
        (Some(email), ..) => email.parse().map_or_else(malformed, by_syntax),
        (_, Some((name, domain)), _) => guessed(Address::guesses(&name, &domain))?,
        (.., Some(person)) => by_syntax(person.lead.email.clone()),
        _ => return Err(invalid("give an email, or a name and a domain")),
    };
    if let Some(Person { id, lead, .. }) = &person
        && !found.email.iter().chain(&found.candidates).any(|address| *address == lead.email)
    {
        let own = &lead.email;
        return Err(invalid(format!("the address of person {id} is {own}, and not this one")));
    }
    let Some(domain) = found.email.as_ref().map(Address::domain) else { return Ok(found) };
    cache::check_room(1)?;
    let known = cache::consult(&domain);
    let takes_mail = known.as_ref().and_then(MailDomain::route).is_none_or(Route::takes_mail);
    let found = match person.map(|person| check(person, known.as_ref())) {
        Some(Checked { email, verdict, .. }) => {
            Resolved { verdict, stored: true, ..by_syntax(email) }
        }
        None if takes_mail => found,
        None => Resolved { verdict: Verdict::Invalid, ..found },
    };
    Ok(Resolved { method: method(&known), dns: known.as_ref().map(MailDomain::sentence), ..found })
}

fn by_syntax(email: Address) -> Resolved {
    let (verdict, suppressed) = (Check::of(&email).into(), suppressions::covers(&email));
    Resolved { email: Some(email), verdict, method: SYNTAX_ONLY, suppressed, ..Resolved::default() }
}

fn malformed(fault: String) -> Resolved {
    Resolved {
        verdict: Verdict::Invalid,
        method: SYNTAX_ONLY,
        note: Some(fault),
        ..Resolved::default()
    }
}

fn guessed(candidates: Vec<Address>) -> Result<Resolved> {
    let likeliest = candidates.first().cloned();
    let likeliest =
        likeliest.ok_or_else(|| invalid("the name has no letters that an address can hold"))?;
    let note = Some("a guess: no check can tell which of the candidates exists".into());
    Ok(Resolved { verdict: Verdict::Unknown, note, candidates, ..by_syntax(likeliest) })
}
