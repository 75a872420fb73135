//! Finding people, and what is recorded of them by hand.

use neutron_sdk::{
    Caller, now,
    store::{self, Cursor, Limit, Page, Source, paged},
    tool,
};
use revenue_formats::{Address, Country, export};
use schemars::JsonSchema;
use serde::Serialize;

use super::{of_campaign, previews};
use crate::{
    domain::{
        Result,
        calendar::Day,
        campaign::Campaign,
        person::{Basis, Consent, Person, Stage, Verdict},
        rule,
        suppression::Subject,
        text::{Line, Slug},
        word,
    },
    engine::{erasure, fields, letters, sequence, suppressions},
    storage::lists,
};

#[derive(JsonSchema, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    person: Person,
    suppressed: bool,
    /// By their field of that name, or by their country.
    #[serde(skip_serializing_if = "Option::is_none")]
    timezone: Option<String>,
}

impl From<Person> for Shown {
    fn from(person: Person) -> Self {
        Self {
            suppressed: suppressions::covers(&person.lead.email),
            timezone: person.timezone(),
            person,
        }
    }
}

paged!(People { people: Shown });

/// Lists people. Someone who is in two campaigns has a record in each.
#[tool(read, name = "crm.people.list", route = "GET /api/admin/crm/people")]
pub fn list(
    campaign: Option<Slug>,
    verdict: Option<Verdict>,
    state: Option<Stage>,
    /// A whole address, or words that must each begin a word of the address, name, company, title or a field.
    #[schemars(length(max = 254))]
    #[serde(default)]
    q: String,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<People> {
    let ids = campaign.as_ref().map(store::need::<Campaign>).transpose()?;
    let ids = ids.map_or(0..u64::MAX, |campaign| campaign.person_ids());
    let source = match (q.parse(), &campaign, state) {
        (Ok(address), ..) => Source::List(lists::people_at(&address)),
        _ if !q.trim().is_empty() => Source::words(&q),
        (_, Some(id), Some(state)) if state > Stage::Found => {
            Source::List(lists::people_in(id, state))
        }
        _ => of_campaign(campaign.as_ref())?,
    };
    let show = |person: Person| {
        let is_wanted = ids.contains(&person.id)
            && verdict.is_none_or(|verdict| verdict == person.verdict())
            && state.is_none_or(|state| state == person.state());
        is_wanted.then(|| person.into())
    };
    // The index has every campaign's people, and one campaign's lie together in it.
    let mut page = source.page(cursor.or(Some(ids.start.into())), limit, show);
    page.next.take_if(|key| key.parse().is_ok_and(|id: u64| id >= ids.end));
    Ok(page.into())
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
        sequence::reach(person, to, None);
        Ok(())
    });
    moved.map(Shown::from)
}

/// Records the basis for writing to a person. A withdrawal also suppresses their address. While the
/// campaign sends without review, anything but a withdrawal needs `wire`.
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
        let may_shape = store::need::<Campaign>(&person.campaign)?.check_may_shape(caller);
        match may_shape.and_then(|()| check_consent(person, country.as_ref())) {
            Ok(()) => person.lead.country = person.lead.country.take().or(country),
            // A withdrawal is never refused, whatever comes with it.
            Err(_) if basis == Basis::Withdrawn => {}
            Err(refusal) => return Err(refusal),
        }
        let by = Some(caller.name.clone());
        person.consent = Some(Consent { basis, evidence, at_ms: now(), by, first_recorded: None });
        Ok(())
    })?;
    if basis == Basis::Withdrawn {
        suppressions::add_person(&person.lead.email, "they withdrew their consent", caller);
    }
    letters::review_to(id);
    Ok(person.into())
}

fn check_consent(person: &Person, country: Option<&Country>) -> Result<()> {
    let email = &person.lead.email;
    if person.has_withdrawn() && suppressions::covers(email) {
        return Err(rule(format!(
            "{email} withdrew their consent: an owner must first take them off the do-not-contact list"
        )));
    }
    match (&person.lead.country, country) {
        (Some(known), Some(given)) if known != given => Err(rule(format!(
            "{email} is known to be in {known}, and recording consent cannot move them to {given}: \
             leave the country out"
        ))),
        _ => Ok(()),
    }
}

#[derive(JsonSchema, Serialize)]
pub struct Export {
    csv: String,
    rows: usize,
    /// Present while there may be more: pass it as `cursor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

/// Returns people as CSV, up to 1,000 at a time. Each page is a file that imports again, with its
/// opt-outs and consent.
#[tool(read, name = "crm.people.export", route = "GET /api/admin/crm/people/export")]
pub fn as_csv(
    campaign: Option<Slug>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Export> {
    let consent = |it: Consent| export::Consent {
        basis: word(it.basis),
        evidence: it.evidence.to_string(),
        by: it.by.unwrap_or_default(),
        on: word(Day::of(it.at_ms)),
        first_recorded: it.first_recorded.as_deref().unwrap_or_default().to_owned(),
    };
    let show = |it: Person| {
        Some(export::Row {
            standing: [it.campaign.to_string(), word(it.state()), word(it.verdict())],
            opted_out: it.has_withdrawn() || suppressions::covers(&it.lead.email),
            consent: it.consent.map(consent),
            lead: it.lead,
        })
    };
    let Page { items, next } =
        of_campaign(campaign.as_ref())?.page(cursor, limit.or(Some(Limit(1000))), show);
    let campaigns = campaign.map_or_else(
        || store::all().into_iter().map(|it: Campaign| it.id).collect(),
        |id| vec![id],
    );
    let names = campaigns.iter().flat_map(fields::names).collect();
    Ok(Export { rows: items.len(), csv: export::write(items, &names), next })
}

#[derive(JsonSchema, Serialize)]
pub struct Erased {
    /// Their record in each campaign, and any that only history still had.
    person_ids: Vec<u64>,
}

/// Erases a person from every campaign, with their letters, touches and deals, and from history. Only
/// a hash of the address is kept, as a suppression. Give an id or an email.
#[tool(write, owner_only, name = "crm.people.erase", route = "DELETE /api/admin/crm/people/{id}")]
#[tool(wire = "it destroys all that is known of a person")]
#[tool(rule = "Erasing a person destroys their history for good.", title = "Erase a person")]
#[tool(preview = previews::erasure, outcome = previews::erased)]
pub fn erase(
    caller: &Caller,
    id: Option<u64>,
    /// This also finds someone whom only history has, such as from an import that was undone.
    email: Option<Address>,
) -> Result<Erased> {
    let address = previews::Whom { id, email }.address()?;
    let records: Vec<Person> = lists::people_at(&address).all();
    let mut person_ids = Vec::new();
    // An address that they once had goes too, unless it is someone else's now.
    for it in [&address].into_iter().chain(records.iter().flat_map(Person::addresses)) {
        if *it == address || lists::people_at(it).is_empty() {
            person_ids.extend(erasure::erase(it));
            store::put(&suppressions::entry(Subject::hash(it.as_str()), None, caller));
        }
    }
    person_ids.sort_unstable();
    person_ids.dedup();
    Ok(Erased { person_ids })
}
