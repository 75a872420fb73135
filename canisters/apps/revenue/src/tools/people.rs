//! Finding people, and what is recorded of them by hand.

use neutron_sdk::{Caller, now, tool};
use revenue_formats::{Country, export};
use schemars::JsonSchema;
use serde::Serialize;

use super::of_campaign;
use crate::{
    domain::{
        Result,
        deal::Deal,
        letter::Letter,
        person::{Basis, Consent, Person, Stage, Verdict},
        rule,
        suppression::{Subject, Suppression},
        text::{Line, Slug},
        touch::{Thread, Touch},
        word,
    },
    engine::{letters, sequence, suppressions},
    store::{
        self, lists,
        page::{Cursor, Limit, Page, Source, paged},
    },
};

#[derive(JsonSchema, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    person: Person,
    suppressed: bool,
}

impl From<Person> for Shown {
    fn from(person: Person) -> Self {
        Self { suppressed: suppressions::covers(&person.lead.email), person }
    }
}

paged!(People { people: Shown });

/// Lists people. Someone who is in two campaigns has a record in each.
#[tool(read, name = "crm.people.list", route = "GET /api/admin/crm/people")]
pub fn list(
    campaign: Option<Slug>,
    verdict: Option<Verdict>,
    state: Option<Stage>,
    /// A whole address, or words that must all occur in the address, name, company or title.
    #[schemars(length(max = 254))]
    #[serde(default)]
    q: String,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<People> {
    let everyone = of_campaign(campaign.as_ref())?;
    let (source, q) = match (q.parse(), &campaign, state) {
        (Ok(address), ..) => (Source::List(lists::people_at(&address)), String::new()),
        (_, Some(id), Some(state)) if state > Stage::Found => {
            (Source::List(lists::people_in(id, state)), q)
        }
        _ => (everyone, q),
    };
    let q = q.to_lowercase();
    let show = |person: Person| {
        let is_wanted = campaign.as_ref().is_none_or(|id| *id == person.campaign)
            && verdict.is_none_or(|verdict| verdict == person.verdict())
            && state.is_none_or(|state| state == person.state())
            && q.split_whitespace().all(|word| person.mentions(word));
        is_wanted.then(|| person.into())
    };
    Ok(source.page(cursor, limit, show).into())
}

/// Returns one person.
#[tool(read, name = "crm.people.get", route = "GET /api/admin/crm/people/{id}")]
pub fn get(id: u64) -> Result<Shown> {
    store::need::<Person>(&id).map(Shown::from)
}

/// Moves a person forward by hand. From REPLIED on their sequence stops, and QUALIFIED opens a deal.
#[tool(write, name = "crm.people.state", route = "POST /api/admin/crm/people/{id}/state")]
pub fn state(id: u64, to: Stage, reason: Line<400>) -> Result<Shown> {
    let moved = store::change(&id, |person: &mut Person| {
        if to <= person.state() {
            let state = word(person.state());
            return Err(rule(format!(
                "a person's state only moves forward, and person {id} is at {state}"
            )));
        }
        person.reason = Some(reason);
        sequence::reach(person, to);
        Ok(())
    });
    moved.map(Shown::from)
}

/// Records the basis for writing to a person. A withdrawal also suppresses their address.
#[tool(write, name = "crm.people.consent", route = "POST /api/admin/crm/people/{id}/consent")]
pub fn consent(
    caller: &Caller,
    id: u64,
    /// Where prior consent is needed, legitimate_interest is not enough.
    basis: Basis,
    /// Where and when it was given.
    evidence: Line<400>,
    /// Where they are, if that is not yet known.
    country: Option<Country>,
) -> Result<Shown> {
    let person = store::change(&id, |person: &mut Person| {
        person.consent = Some(Consent { basis, evidence, at_ms: now() });
        person.lead.country = country.or(person.lead.country.take());
        Ok(())
    })?;
    if basis == Basis::Withdrawn {
        suppressions::add_person(&person.lead.email, "they withdrew their consent", caller);
    }
    letters::review_to(id);
    Ok(person.into())
}

#[derive(JsonSchema, Serialize)]
pub struct Export {
    csv: String,
    rows: usize,
    /// Present while there may be more: pass it as `cursor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

/// Returns people as CSV, up to 1,000 at a time. Each page is a file that imports again unchanged.
#[tool(read, name = "crm.people.export", route = "GET /api/admin/crm/people/export")]
pub fn as_csv(
    campaign: Option<Slug>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Export> {
    let show = |it: Person| {
        Some(([it.campaign.to_string(), word(it.state()), word(it.verdict())], it.lead))
    };
    let Page { items, next } =
        of_campaign(campaign.as_ref())?.page(cursor, limit.or(Some(Limit(1000))), show);
    let rows = items.iter().map(|(standing, lead)| (lead, standing.each_ref().map(String::as_str)));
    Ok(Export { csv: export::write(rows), rows: items.len(), next })
}

#[derive(JsonSchema, Serialize)]
pub struct Erased {
    /// Their record in each campaign.
    person_ids: Vec<u64>,
}

/// Erases a person from every campaign, with their letters, touches and deals. Only a hash of the
/// address is kept, as a suppression.
#[tool(write, owner_only, name = "crm.people.erase", route = "DELETE /api/admin/crm/people/{id}")]
pub fn erase(caller: &Caller, id: u64) -> Result<Erased> {
    let address = store::need::<Person>(&id)?.lead.email;
    let records: Vec<Person> = store::listed(&lists::people_at(&address));
    let person_ids: Vec<u64> = records.iter().map(|person| person.id).collect();
    person_ids.iter().copied().for_each(forget);
    store::remove::<Suppression>(&Subject::address(&address));
    store::put(&suppressions::entry(Subject::hash(address.as_str()), None, caller));
    Ok(Erased { person_ids })
}

pub(super) fn forget(id: u64) {
    store::remove_listed::<Letter>(&lists::letters_to(id));
    store::remove_listed::<Touch>(&lists::touches_of(id));
    store::remove::<Thread>(&id);
    store::remove::<Deal>(&id);
    store::remove::<Person>(&id);
}
