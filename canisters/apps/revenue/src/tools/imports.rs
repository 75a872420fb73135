//! Importing people: the preview, the write that it permits, and undoing one.

use std::collections::BTreeMap;

use neutron_sdk::{
    Caller, Code, Digest, Refusal, now,
    store::{self, Cursor, Limit, List, Record, Source, paged},
    tool,
};
use revenue_formats::{
    Country, Lead,
    import::{self, Change, Mapping, Question, Sheet, Unreadable},
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    known,
    sifting::{Sieve, Sifted, Skips},
};
use crate::{
    domain::{
        Result,
        campaign::{Campaign, IDS_PER_CAMPAIGN},
        import::{Batch, Preview},
        invalid,
        person::{Consent, Person},
        rule,
        suppression::Suppression,
        text::{Line, Slug, clipped},
    },
    engine::{fields, letters, people, sequence, suppressions},
    storage::lists,
};

const SAMPLE: usize = 3;

#[derive(JsonSchema, Serialize)]
pub struct Report {
    dry_run: bool,
    /// The header of the column that each field is read from.
    #[schemars(with = "BTreeMap<String, String>")]
    mapping: Mapping,
    /// The columns that say who opted out.
    marks: Vec<String>,
    /// The name of the field that keeps each other column.
    fields: BTreeMap<String, String>,
    /// Columns with a cell of over 1,000 characters, which is left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    overlong: Vec<String>,
    ignored: Vec<String>,
    /// Answer each with an entry in `mapping`. Until then no row is read.
    questions: Vec<Question>,
    rows: usize,
    accepted: usize,
    updated: usize,
    /// The first 50 differences.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change>,
    /// Accepted with a record of consent.
    with_consent: usize,
    /// Opt-outs that the write adds to the do-not-contact list.
    suppressed: usize,
    #[serde(flatten)]
    skips: Skips,
    sample: Vec<Lead>,
    #[serde(skip_serializing_if = "Option::is_none")]
    batch: Option<u64>,
}

fn any_flag(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": ["boolean", "string", "number", "null"]})
}

/// Imports people from CSV, 5,000 rows at most. It only previews, unless dry_run is false and the
/// same caller has previewed the same arguments. Read the preview first.
#[tool(
    write,
    additive,
    listed,
    name = "people_import",
    route = "POST /api/admin/crm/people/import"
)]
#[tool(writes_when = json!({"required": ["dry_run"], "properties": {"dry_run": {"const": false}}}))]
#[tool(dry_run_first = &["campaign", "filename", "csv"])]
#[expect(clippy::too_many_arguments, reason = "they are the route's fields")]
pub fn add(
    caller: &Caller,
    campaign: Slug,
    csv: String,
    filename: Option<Line<200>>,
    /// Field to column header, where the headers do not speak for themselves.
    #[serde(default)]
    mapping: Mapping,
    /// For rows that name none.
    country: Option<Country>,
    /// Also updates those who are in the campaign.
    #[serde(default)]
    update: bool,
    /// Columns not to keep as fields.
    #[serde(default)]
    leave_out: Vec<String>,
    #[serde(default)] skip_lines: Vec<u64>,
    /// Only the literal false writes.
    #[serde(default)]
    #[schemars(schema_with = "any_flag")]
    dry_run: Value,
    #[serde(default)] all_skipped: bool,
) -> Result<Report> {
    let campaign: Campaign = store::need(&campaign)?;
    campaign.check_not_archived()?;
    let mut sheet = import::read(&csv, &mapping, country.as_ref()).map_err(unreadable)?;
    let sha256 = Digest::of(&csv).to_string();
    let choices = json!([filename, mapping, country, update, leave_out, skip_lines]);
    let terms = json!([caller.origin(), campaign.id, choices, sha256]);
    let (digest, dry_run) = (Digest::of(terms.to_string()), dry_run != false);
    if !dry_run {
        check_previewed(digest, &sheet.questions)?;
    }
    name_fields(&mut sheet, &campaign.id, &leave_out)?;

    let rows = sheet.rows.len();
    let sieve = Sieve {
        campaign: &campaign,
        by: caller,
        updates: update,
        skip_lines: skip_lines.into_iter().collect(),
    };
    let Sifted { people, updated, changes, opt_outs, skipped } = sieve.sift(sheet.rows);
    let mut report = Report {
        dry_run,
        mapping: sheet.mapping,
        marks: sheet.marks,
        fields: sheet.fields,
        overlong: sheet.overlong,
        ignored: sheet.ignored,
        questions: sheet.questions,
        rows,
        accepted: people.len(),
        updated: updated.len(),
        changes,
        with_consent: people.iter().filter(|(_, consent)| consent.is_some()).count(),
        suppressed: opt_outs.len(),
        skips: Skips::new(skipped, all_skipped),
        sample: people.iter().take(SAMPLE).map(|(lead, _)| lead.clone()).collect(),
        batch: None,
    };
    if dry_run {
        remember_preview(digest);
        return Ok(report);
    }
    if report.with_consent + report.updated > 0 {
        campaign.check_may_shape(caller)?;
    }
    store::check_room::<Suppression>(report.suppressed)?;
    fields::add_names(&campaign.id, report.fields.values())?;
    let batch = write(&campaign, people, filename, sha256, caller)?.id;
    for person in updated {
        people::store_corrected(person);
    }
    for (address, reason) in opt_outs {
        suppressions::add_person(&address, &format!("import {batch}: {reason}"), caller);
    }
    store::remove::<Preview>(&digest.to_string());
    report.batch = Some(batch);
    Ok(report)
}

/// Drops the fields that are left out, and spells the others as the campaign does.
fn name_fields(sheet: &mut Sheet, campaign: &Slug, leave_out: &[String]) -> Result<()> {
    let is_same = revenue_formats::fields::is_same;
    let is_column = |name: &&String| {
        sheet.fields.keys().chain(&sheet.ignored).chain(&sheet.marks).any(|it| is_same(it, name))
    };
    if let Some(stray) = leave_out.iter().find(|it| !is_column(it)) {
        return Err(invalid(format!(
            "\"{}\" is no column that would be kept as a field",
            clipped(stray, 80)
        )));
    }
    let (known, mut names) = (fields::names(campaign), BTreeMap::new());
    for (header, name) in std::mem::take(&mut sheet.fields) {
        if leave_out.iter().any(|it| is_same(it, &header)) {
            sheet.overlong.retain(|it| *it != header);
            sheet.ignored.push(header);
        } else {
            let spelling = fields::spelling(&known, &name);
            sheet.fields.insert(header, spelling.clone());
            names.insert(name, spelling);
        }
    }
    for lead in sheet.rows.iter_mut().flat_map(|row| &mut row.lead) {
        let named = |(name, value)| Some((names.get(&name)?.clone(), value));
        lead.fields = std::mem::take(&mut lead.fields).into_iter().filter_map(named).collect();
    }
    Ok(())
}

pub(super) fn unreadable(fault: Unreadable) -> Refusal {
    match fault {
        Unreadable::TooLarge(why) => Code::TooLarge.because(why),
        Unreadable::Invalid(why) => invalid(why),
    }
}

fn check_previewed(digest: Digest, questions: &[Question]) -> Result<()> {
    if !store::has::<Preview>(&digest.to_string()) {
        return Err(rule(
            "an import writes only what the same caller has previewed: \
             preview it first, with the same campaign, file, name and columns",
        ));
    }
    questions.first().map_or(Ok(()), |open| Err(invalid(&open.question)))
}

fn remember_preview(digest: Digest) {
    store::put(&Preview { digest, number: store::take_numbers(Preview::NOUN, 1) });
    let excess = store::len::<Preview>().saturating_sub(Preview::MOST) as usize;
    for oldest in List::first_among(lists::previews(0)..lists::previews(u64::MAX), excess) {
        store::remove::<Preview>(&oldest.key());
    }
}

pub(super) fn write(
    campaign: &Campaign,
    people: Vec<(Lead, Option<Consent>)>,
    filename: Option<Line<200>>,
    sha256: String,
    by: &Caller,
) -> Result<Batch> {
    let (imported, series) = (people.len() as u64, people::id_series(campaign));
    store::check_room::<Person>(people.len())?;
    if store::take_numbers(&series, 0) + imported > IDS_PER_CAMPAIGN {
        return Err(Code::LimitReached.because("this campaign has used up its ids: make another"));
    }
    let id = store::next_id::<Batch>()?;
    let first_person_id = campaign.person_ids().start + store::take_numbers(&series, imported);
    for (person_id, (lead, consent)) in (first_person_id..).zip(people) {
        let mut person = Person::found(person_id, campaign.id.clone(), lead, id);
        person.consent = consent;
        store::put(&person);
    }
    let (campaign, by, at_ms) = (campaign.id.clone(), by.name.clone(), now());
    let batch = Batch {
        id,
        campaign,
        filename,
        sha256,
        by,
        at_ms,
        first_person_id,
        imported,
        undone: false,
    };
    store::put(&batch);
    Ok(batch)
}

paged!(Imports { imports: Batch });

/// Lists the imports that were written.
#[tool(read, name = "crm.people.imports", route = "GET /api/admin/crm/people/imports")]
pub fn list(
    campaign: Option<Slug>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Imports> {
    let campaign = known(campaign)?;
    let show =
        |batch: Batch| campaign.as_ref().is_none_or(|id| *id == batch.campaign).then_some(batch);
    Ok(Source::All.page(cursor, limit, show).into())
}

#[derive(JsonSchema, Serialize)]
pub struct Undone {
    removed: usize,
    kept: usize,
}

/// Undoes an import: none of its people gets another letter. It keeps the record of anyone who has
/// been touched, or whose letter may have left.
#[tool(
    write,
    name = "crm.people.import_delete",
    route = "DELETE /api/admin/crm/people/import/{batch}"
)]
pub fn undo(batch: u64) -> Result<Undone> {
    let batch = store::change(&batch, |batch: &mut Batch| {
        batch.undone = true;
        Ok(())
    })?;
    let people = batch.person_ids().filter_map(|id| store::get::<Person>(&id));
    let (touched, untouched): (Vec<Person>, Vec<Person>) =
        people.partition(|it| people::is_touched(it, &letters::all_to(it.id)));
    let undone = Undone { removed: untouched.len(), kept: touched.len() };
    untouched.iter().for_each(|person| people::remove(person.id));
    for mut person in touched {
        sequence::stop(&mut person, "their import was undone", None);
        store::put(&person);
        letters::open_to(person.id).for_each(letters::withdraw);
    }
    Ok(undone)
}
