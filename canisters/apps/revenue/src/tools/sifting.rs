//! Which of a file's rows an import takes, and what it says of the others.

use std::collections::{BTreeMap, BTreeSet};

use neutron_sdk::{Caller, now};
use revenue_formats::{
    Address, Country, Lead, export,
    import::{Change, Row, Skipped},
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    domain::{
        campaign::Campaign,
        person::{Consent, Person},
        suppression::Subject,
        text::clipped,
        word,
    },
    engine::{fields, people, suppressions},
    storage::Settings,
};

const SKIPPED_SHOWN: usize = 20;
const CHANGES_SHOWN: usize = 50;

#[derive(JsonSchema, Serialize)]
pub struct Skips {
    /// The first 20, without `all_skipped`.
    skipped: Vec<Skipped>,
    skipped_by_reason: BTreeMap<String, usize>,
}

impl Skips {
    pub fn new(mut skipped: Vec<Skipped>, all: bool) -> Self {
        let mut skipped_by_reason = BTreeMap::new();
        for row in &skipped {
            *skipped_by_reason.entry(row.reason.clone()).or_default() += 1;
        }
        if !all {
            skipped.truncate(SKIPPED_SHOWN);
        }
        Self { skipped, skipped_by_reason }
    }
}

#[derive(Default)]
pub struct Sifted {
    pub people: Vec<(Lead, Option<Consent>)>,
    /// People who are there already, as the file would leave them.
    pub updated: Vec<Person>,
    pub changes: Vec<Change>,
    /// Those not yet on the do-not-contact list, each with its row's reason.
    pub opt_outs: BTreeMap<Address, String>,
    pub skipped: Vec<Skipped>,
}

pub struct Sieve<'a> {
    pub campaign: &'a Campaign,
    pub by: &'a Caller,
    pub updates: bool,
    pub skip_lines: BTreeSet<u64>,
}

impl Sieve<'_> {
    pub fn sift(&self, rows: Vec<Row>) -> Sifted {
        let marked: BTreeSet<Address> =
            rows.iter().filter_map(|row| Some(row.marked.as_ref()?.0.clone())).collect();
        let (mut sifted, mut seen) = (Sifted::default(), BTreeSet::new());
        let consent_countries = Settings::get().consent_countries;
        for Row { line, lead, marked: mark, consent, names_country } in rows {
            if let (Some((address, true)), Err(reason)) = (mark, &lead)
                && !is_listed(&address)
            {
                sifted.opt_outs.insert(address, reason.clone());
            }
            let take = |mut lead: Lead| -> Result<(), String> {
                let consent = consent.map(|cells| imported(cells, self.by)).transpose()?;
                if marked.contains(&lead.email) {
                    return Err("the address is marked in another row".into());
                }
                if !seen.insert(lead.email.clone()) || self.skip_lines.contains(&line) {
                    return Err("the address is in an earlier row".into());
                }
                match people::in_campaign(self.campaign, &lead.email) {
                    Some(_) if !self.updates => return Err("already in the campaign".into()),
                    _ if suppressions::covers(&lead.email) => {
                        return Err("on the do-not-contact list".into());
                    }
                    Some(person) => {
                        lead.country.take_if(|_| !names_country && person.lead.country.is_some());
                        sifted.update(person, lead, consent, &consent_countries)?;
                    }
                    None => sifted.people.push((lead, consent)),
                }
                Ok(())
            };
            if let Err(reason) = lead.and_then(take) {
                sifted.skipped.push(Skipped { line, reason });
            }
        }
        sifted
    }
}

impl Sifted {
    /// A blank cell empties nothing, and consent that is on record stays as it is.
    fn update(
        &mut self,
        mut person: Person,
        lead: Lead,
        consent: Option<Consent>,
        consent_countries: &[Country],
    ) -> Result<(), &'static str> {
        let old = person.lead.clone();
        let mut changes = person.lead.take_from(lead);
        if let Some(consent) = consent.filter(|_| person.consent.is_none()) {
            changes.push(("consent".into(), None, word(consent.basis)));
            person.consent = Some(consent);
        }
        if people::lifts_consent(&old, &person.lead, consent_countries) {
            return Err("its country would lift the need for consent");
        }
        fields::check_count(&person.lead.fields).or(Err("they would have too many fields"))?;
        if changes.is_empty() {
            return Err("already in the campaign, with the same details");
        }
        let change = |(field, from, to)| Change { email: old.email.clone(), field, from, to };
        let room = CHANGES_SHOWN - self.changes.len();
        self.changes.extend(changes.into_iter().map(change).take(room));
        self.updated.push(person);
        Ok(())
    }
}

/// A domain's entry does not count, since it may be lifted. A hash does: that address was erased.
fn is_listed(address: &Address) -> bool {
    [Subject::address(address), Subject::hash(address.as_str())]
        .iter()
        .any(|it| suppressions::lasting(it).is_some())
}

/// Anyone can write a name in a file, so the importer answers for the record.
fn imported(cells: export::Consent, importer: &Caller) -> Result<Consent, &'static str> {
    let export::Consent { basis, evidence, by, on, mut first_recorded } = cells;
    let basis = basis.to_lowercase().replace([' ', '-'], "_");
    if first_recorded.is_empty() {
        let said = [("by", by), ("on", on)].into_iter().filter(|(_, cell)| !cell.is_empty());
        first_recorded = said.map(|(word, cell)| format!("{word} {cell} ")).collect();
    }
    Ok(Consent {
        basis: serde_json::from_value(basis.into()).or(Err("unknown basis of consent"))?,
        evidence: evidence.try_into().or(Err("consent needs evidence, of up to 400 characters"))?,
        at_ms: now(),
        by: Some(importer.name.clone()),
        first_recorded: clipped(&first_recorded, 200).try_into().ok(),
    })
}
