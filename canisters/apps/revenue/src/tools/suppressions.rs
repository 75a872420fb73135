//! The do-not-contact list's routes, and the countries that need prior consent.

use std::collections::BTreeMap;

use neutron_sdk::{
    Caller, Code,
    store::{self, Cursor, Key, Limit, Source, paged},
    tool,
};
use revenue_formats::{
    Country,
    import::{self, Question, Skipped},
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{imports::unreadable, sifting::Skips};
use crate::{
    domain::{
        Result, Wire, invalid,
        suppression::{Kind, Subject, Suppression},
        text::Line,
        word,
    },
    engine::{suppressions, upkeep},
    storage::Settings,
};

const SWEEPING: &str = "a domain that strangers share: to block them all, add it alone";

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
/// Only an owner can take it off. A domain that strangers share, such as gmail.com or co.uk, needs `wire`.
#[tool(
    write,
    additive,
    protective,
    name = "crm.suppressions.add",
    route = "POST /api/admin/crm/suppressions"
)]
pub fn add(
    caller: &Caller,
    value: Line<400>,
    /// By default, whichever the value looks like.
    scope_kind: Option<Kind>,
    note: Option<Line<400>>,
) -> Result<Suppression> {
    let subject = Subject::parse(&value, scope_kind)?;
    check_may_list(&subject, caller)?;
    suppressions::add(suppressions::entry(subject, note, caller))
}

fn check_may_list(subject: &Subject, caller: &Caller) -> Result<()> {
    if subject.is_sweeping() && !store::has::<Suppression>(subject) {
        let domain = &subject.value;
        Wire::of(
            caller,
            &format!("it stops every letter to anyone at {domain}, until an owner lifts it"),
        )?;
    }
    Ok(())
}

#[derive(JsonSchema, Serialize)]
pub struct Imported {
    dry_run: bool,
    /// The columns that are read.
    mapping: import::list::Mapping,
    ignored: Vec<String>,
    /// Answer each with an entry in `mapping`. Until then nothing is read.
    questions: Vec<Question<import::list::Field>>,
    added: usize,
    /// How many of those are whole domains.
    domains: usize,
    already_listed: usize,
    #[serde(flatten)]
    skips: Skips,
    /// Some of those added, domains first.
    sample: Vec<String>,
}

/// Adds each address and domain in a CSV file or a plain list, 5,000 at most. A domain is listed only
/// from a row that has no address. Only an owner lifts an entry, one at a time, so preview a file first.
#[tool(
    write,
    additive,
    protective,
    name = "crm.suppressions.import",
    route = "POST /api/admin/crm/suppressions/import"
)]
pub fn add_many(
    caller: &Caller,
    csv: String,
    note: Option<Line<400>>,
    #[serde(default)] mapping: import::list::Mapping,
    /// Reports what would be added, and writes nothing.
    #[serde(default)]
    dry_run: bool,
    /// Lists every skipped line, and not only the first.
    #[serde(default)]
    all_skipped: bool,
) -> Result<Imported> {
    const SAMPLE: usize = 10;
    let import::list::List { mapping, ignored, questions, entries } =
        import::list::read(&csv, &mapping).map_err(unreadable)?;
    if entries.len() > import::MOST_ROWS {
        let most = import::MOST_ROWS;
        return Err(
            Code::TooLarge.because(format!("the list has over {most} entries: send it in parts"))
        );
    }
    if let Some(Question { field, question, .. }) = questions.first().filter(|_| !dry_run) {
        return Err(invalid(format!(
            "{question} Nothing was written: give mapping.{} a header, a list of them, or \"\" for none",
            word(field)
        )));
    }
    let (mut new, mut skipped, count) = (BTreeMap::new(), Vec::new(), entries.len());
    for import::list::Entry { line, value } in entries {
        match value.and_then(|value| Subject::parse(&value, None).or(Err(import::list::NOTHING))) {
            Ok(subject) if suppressions::lasting(&subject).is_some() => {}
            // In a list it is more often a slip than meant.
            Ok(subject) if subject.is_sweeping() && count > 1 => {
                skipped.push(Skipped { line, reason: SWEEPING.into() })
            }
            Ok(subject) => {
                new.extend([((subject.scope_kind != Kind::Domain, subject.text()), subject)])
            }
            Err(reason) => skipped.push(Skipped { line, reason: reason.into() }),
        }
    }
    let (added, already_listed) = (new.len(), count - new.len() - skipped.len());
    let domains = new.values().filter(|subject| subject.scope_kind == Kind::Domain).count();
    let sample = new.values().take(SAMPLE).map(|subject| subject.value.clone()).collect();
    store::check_room::<Suppression>(added)?;
    if !dry_run {
        for subject in new.into_values() {
            check_may_list(&subject, caller)?;
            store::put(&suppressions::entry(subject, note.clone(), caller));
        }
        upkeep::review_all_letters();
    }
    let skips = Skips::new(skipped, all_skipped);
    Ok(Imported {
        dry_run,
        mapping,
        ignored,
        questions,
        added,
        domains,
        already_listed,
        skips,
        sample,
    })
}

/// Takes an entry off the do-not-contact list. Its held letters go back to their reviewer.
#[tool(
    write,
    owner_only,
    name = "crm.suppressions.lift",
    route = "DELETE /api/admin/crm/suppressions/{scope}/{value}"
)]
#[tool(rule = "A suppression is permanent. Lifting one means writing again to somebody who asked \
               to be left alone.")]
pub fn lift(scope: Kind, value: Line<400>) -> Result<Suppression> {
    let subject = Subject::parse(&value, Some(scope))?;
    // An erased person's entry is a hash.
    let entries = [subject.clone(), Subject::hash(&subject.value)];
    let mut lifted: Vec<Suppression> = entries.iter().filter_map(store::remove).collect();
    let lifted = lifted
        .pop()
        .ok_or_else(|| Code::NotFound.because(format!("{} is not on the list", subject.value)))?;
    suppressions::review_letters(&subject);
    Ok(lifted)
}

#[derive(JsonSchema, Serialize)]
pub struct Confirmed {}

/// Lets letters leave again after a restore that could not bring along the later opt-outs. First import
/// those, and mark sent the letters that left since.
#[tool(
    write,
    name = "crm.suppressions.confirm",
    route = "POST /api/admin/crm/suppressions/confirm"
)]
#[tool(wire = "it says that everyone who opted out since the backup is on the list again")]
#[tool(title = "Let letters leave again")]
pub fn confirm() -> Confirmed {
    Settings::change(|settings| settings.are_opt_outs_unconfirmed = false);
    Confirmed {}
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
#[tool(rule = "This list decides where people may be written to without their consent.")]
pub fn countries_put(#[schemars(length(max = 250))] countries: Vec<Country>) -> Countries {
    Settings::change(|settings| settings.consent_countries.clone_from(&countries));
    upkeep::review_all_letters();
    Countries { countries }
}
