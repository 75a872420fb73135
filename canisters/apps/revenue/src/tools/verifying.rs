//! Checking addresses. No check can make one `VERIFIED`.

use neutron_sdk::tool;
use revenue_formats::{Address, Domain};
use schemars::JsonSchema;
use serde::Serialize;

use super::members;
use crate::{
    domain::{
        Result,
        campaign::Campaign,
        invalid,
        person::{Check, Person, Verdict},
        rule,
        text::{Line, Slug},
    },
    engine::{letters, suppressions},
    store::{self, lists, tallies::Tally},
};

const CHECKED_AT_ONCE: usize = 10;

#[derive(JsonSchema, Serialize)]
pub struct Pass {
    checked: Vec<Checked>,
    method: &'static str,
    /// How many have never been checked.
    remaining: i64,
}

#[derive(JsonSchema, Serialize)]
struct Checked {
    person_id: u64,
    email: Address,
    verdict: Verdict,
}

/// Checks the addresses of ten people at most. PROBABLE is the most that a check earns.
#[tool(write, name = "crm.people.verify", route = "POST /api/admin/crm/people/verify")]
pub fn verify(
    campaign: Slug,
    /// The next ten who were never checked, if absent.
    #[schemars(length(max = CHECKED_AT_ONCE))]
    person_ids: Option<Vec<u64>>,
) -> Result<Pass> {
    store::need::<Campaign>(&campaign)?;
    let next = || Ok(store::first_on(&lists::unchecked(&campaign), CHECKED_AT_ONCE));
    let people = person_ids.map_or_else(next, |ids| members(&campaign, ids))?;
    let checked = people.into_iter().map(check).collect();
    let remaining = Tally::Verdicts.count(Some(&campaign), Verdict::Unknown);
    Ok(Pass { checked, method: Check::METHOD, remaining })
}

fn check(mut person: Person) -> Checked {
    person.record_check(Check::of(&person.lead.email));
    store::put(&person);
    letters::review_to(person.id);
    Checked { person_id: person.id, verdict: person.verdict(), email: person.lead.email }
}

#[derive(Default, JsonSchema, Serialize)]
pub struct Resolved {
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<Address>,
    verdict: Verdict,
    method: &'static str,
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
        return Err(rule("no paid verifier is connected: leave out allow_spend"));
    }
    let person: Option<Person> = person_id.as_ref().map(store::need).transpose()?;
    let found = match (email, name.zip(domain), &person) {
        (Some(email), ..) => email.parse().map_or_else(malformed, checked),
        (_, Some((name, domain)), _) => guessed(Address::guesses(&name, &domain))?,
        (.., Some(person)) => checked(person.lead.email.clone()),
        _ => return Err(invalid("give an email, or a name and a domain")),
    };
    let Some(person) = person else { return Ok(found) };
    let own = &person.lead.email;
    if !found.email.iter().chain(&found.candidates).any(|address| address == own) {
        return Err(invalid(format!(
            "the address of person {} is {own}, and not this one",
            person.id
        )));
    }
    let Checked { email, verdict, .. } = check(person);
    Ok(Resolved { verdict, stored: true, ..checked(email) })
}

fn checked(email: Address) -> Resolved {
    let (verdict, suppressed) = (Check::of(&email).into(), suppressions::covers(&email));
    Resolved {
        email: Some(email),
        verdict,
        method: Check::METHOD,
        suppressed,
        ..Resolved::default()
    }
}

fn malformed(fault: String) -> Resolved {
    Resolved {
        verdict: Verdict::Invalid,
        method: Check::METHOD,
        note: Some(fault),
        ..Resolved::default()
    }
}

fn guessed(candidates: Vec<Address>) -> Result<Resolved> {
    let likeliest = candidates.first().cloned();
    let likeliest =
        likeliest.ok_or_else(|| invalid("the name has no letters that an address can hold"))?;
    let note = Some("a guess: syntax cannot tell which of the candidates exists".into());
    Ok(Resolved { verdict: Verdict::Unknown, note, candidates, ..checked(likeliest) })
}
