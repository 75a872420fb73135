//! The do-not-contact list's routes, and the countries that need prior consent.

use std::collections::BTreeMap;

use neutron_sdk::{Caller, Code, tool};
use revenue_formats::{Country, import};
use schemars::JsonSchema;
use serde::Serialize;

use super::imports::{Skipped, unreadable};
use crate::{
    domain::{
        Result,
        suppression::{Kind, Subject, Suppression},
        text::Line,
    },
    engine::{suppressions, upkeep},
    store::{
        self, Key,
        page::{Cursor, Limit, Source, paged},
        records::Settings,
    },
};

paged!(Suppressions { suppressions: Suppression });

/// Lists the do-not-contact list.
#[tool(read, name = "crm.suppressions.list", route = "GET /api/admin/crm/suppressions")]
pub fn list(
    /// Only the entries that cover this address or domain.
    value: Option<Line<400>>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Suppressions> {
    let covering = value.map(|value| Subject::parse(&value, None)).transpose()?;
    let keys = covering.map(|subject| subject.and_wider().iter().map(Key::text).collect());
    Ok(keys.map_or(Source::All, Source::Keys).page(cursor, limit, Some).into())
}

/// Puts an address, or a domain with its subdomains, on the do-not-contact list of every campaign.
/// Only an owner can take it off.
#[tool(write, additive, name = "crm.suppressions.add", route = "POST /api/admin/crm/suppressions")]
pub fn add(
    caller: &Caller,
    value: Line<400>,
    /// By default, whichever the value looks like.
    scope_kind: Option<Kind>,
    note: Option<Line<400>>,
) -> Result<Suppression> {
    suppressions::add(suppressions::entry(Subject::parse(&value, scope_kind)?, note, caller))
}

#[derive(JsonSchema, Serialize)]
pub struct Imported {
    added: usize,
    already_listed: usize,
    skipped: Vec<Skipped>,
}

/// Adds each address and domain in a CSV file or a plain list, 5,000 at most.
#[tool(
    write,
    additive,
    name = "crm.suppressions.import",
    route = "POST /api/admin/crm/suppressions/import"
)]
pub fn add_many(caller: &Caller, csv: String, note: Option<Line<400>>) -> Result<Imported> {
    let values = import::values(&csv).map_err(unreadable)?;
    if values.len() > import::MOST_ROWS {
        let most = import::MOST_ROWS;
        return Err(
            Code::TooLarge.because(format!("the list has over {most} entries: send it in parts"))
        );
    }
    let (mut new, mut skipped) = (BTreeMap::new(), Vec::new());
    for (line, value) in &values {
        match Subject::parse(value, None) {
            Ok(subject) if store::has::<Suppression>(&subject) => {}
            Ok(subject) => new.extend([(subject.text(), subject)]),
            Err(_) => skipped.push(Skipped { line: *line, reason: "no address or domain".into() }),
        }
    }
    let added = new.len();
    store::check_room::<Suppression>(added)?;
    for subject in new.into_values() {
        store::put(&suppressions::entry(subject, note.clone(), caller));
    }
    upkeep::review_all_letters();
    Ok(Imported { added, already_listed: values.len() - added - skipped.len(), skipped })
}

/// Takes an entry off the do-not-contact list. Its held letters go back to their reviewer.
#[tool(
    write,
    owner_only,
    name = "crm.suppressions.lift",
    route = "DELETE /api/admin/crm/suppressions/{scope}/{value}"
)]
pub fn lift(scope: Kind, value: Line<400>) -> Result<Suppression> {
    let subject = Subject::parse(&value, Some(scope))?;
    // An erased person's entry is a hash.
    let entries = [subject.clone(), Subject::hash(&subject.value)];
    let listed = entries.iter().filter(|entry| store::has::<Suppression>(*entry));
    let mut lifted: Vec<Suppression> = listed.filter_map(store::remove).collect();
    let lifted = lifted
        .pop()
        .ok_or_else(|| Code::NotFound.because(format!("{} is not on the list", subject.value)))?;
    suppressions::review_letters(&subject);
    Ok(lifted)
}

#[derive(JsonSchema, Serialize)]
pub struct Countries {
    countries: Vec<Country>,
}

/// Lists the countries in which a letter needs prior consent.
#[tool(read, name = "crm.consent.countries", route = "GET /api/admin/crm/consent/countries")]
pub fn countries() -> Countries {
    Countries { countries: Settings::get().consent_countries }
}

/// Replaces the list of countries in which a letter needs prior consent.
#[tool(
    write,
    owner_only,
    name = "crm.consent.countries_put",
    route = "PUT /api/admin/crm/consent/countries"
)]
pub fn countries_put(#[schemars(length(max = 250))] countries: Vec<Country>) -> Countries {
    Settings::change(|settings| settings.consent_countries.clone_from(&countries));
    upkeep::review_all_letters();
    Countries { countries }
}
