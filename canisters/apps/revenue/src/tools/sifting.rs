//! Which of a file's rows an import takes, and what it says of the others.

use std::collections::{BTreeMap, BTreeSet};

use neutron_sdk::{Caller, now, store};
use revenue_formats::{Address, Lead, export, import::Row};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    domain::{
        campaign::Campaign,
        person::Consent,
        suppression::{Subject, Suppression},
        text::clipped,
    },
    engine::suppressions,
    storage::lists,
};

const SKIPPED_SHOWN: usize = 20;

#[derive(JsonSchema, Serialize)]
pub struct Skipped {
    pub line: u64,
    pub reason: String,
}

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
    /// Those not yet on the do-not-contact list, each with its row's reason.
    pub opt_outs: BTreeMap<Address, String>,
    pub skipped: Vec<Skipped>,
}

pub fn sift(rows: Vec<Row>, campaign: &Campaign, by: &Caller) -> Sifted {
    let marked: BTreeSet<Address> =
        rows.iter().filter_map(|row| Some(row.marked.as_ref()?.0.clone())).collect();
    let (mut sifted, mut seen) = (Sifted::default(), BTreeSet::new());
    let mut obstacle = |Lead { email, .. }: &Lead| {
        if marked.contains(email) {
            Some("the address is marked in another row")
        } else if !seen.insert(email.clone()) {
            Some("the address is in an earlier row")
        } else if lists::people_at(email).ids().any(|id| campaign.person_ids().contains(&id)) {
            Some("already in the campaign")
        } else {
            suppressions::covers(email).then_some("on the do-not-contact list")
        }
    };
    for Row { line, lead, marked, consent } in rows {
        if let (Some((address, true)), Err(reason)) = (marked, &lead)
            && !is_listed(&address)
        {
            sifted.opt_outs.insert(address, reason.clone());
        }
        let person = lead.and_then(|lead| {
            let consent = consent.map(|cells| imported(cells, by)).transpose()?;
            obstacle(&lead).map_or(Ok((lead, consent)), |why| Err(why.into()))
        });
        match person {
            Ok(person) => sifted.people.push(person),
            Err(reason) => sifted.skipped.push(Skipped { line, reason }),
        }
    }
    sifted
}

/// A domain's entry does not count, since it may be lifted. A hash does: that address was erased.
fn is_listed(address: &Address) -> bool {
    [Subject::address(address), Subject::hash(address.as_str())]
        .iter()
        .any(store::has::<Suppression>)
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
