//! Importing people: the preview, the write that it permits, and undoing one.

use std::collections::BTreeSet;

use neutron_sdk::{Caller, Code, Digest, Refusal, now, tool};
use revenue_formats::{
    Country, Lead,
    import::{self, Mapping, Question, Row, Unreadable},
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::{Value, json};

use super::{known, people::forget};
use crate::{
    domain::{
        Result,
        campaign::{Campaign, IDS_PER_CAMPAIGN},
        import::{Batch, Preview},
        invalid,
        letter::Letter,
        person::{Person, Stage},
        rule,
        text::{Line, Slug},
    },
    engine::suppressions,
    store::{
        self, Record, lists,
        page::{Cursor, Limit, Source, paged},
    },
};

const SAMPLE: usize = 3;

#[derive(JsonSchema, Serialize)]
pub struct Report {
    dry_run: bool,
    /// The header of the column that each field is read from.
    #[schemars(with = "std::collections::BTreeMap<String, String>")]
    mapping: Mapping,
    ignored: Vec<String>,
    /// Answer each with an entry in `mapping`. Until then no row is read.
    questions: Vec<Question>,
    rows: usize,
    accepted: usize,
    skipped: Vec<Skipped>,
    sample: Vec<Lead>,
    #[serde(skip_serializing_if = "Option::is_none")]
    batch: Option<u64>,
}

#[derive(JsonSchema, Serialize)]
pub struct Skipped {
    pub line: u64,
    pub reason: String,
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
    /// Only the literal false writes.
    #[serde(default)]
    #[schemars(schema_with = "any_flag")]
    dry_run: Value,
) -> Result<Report> {
    let campaign: Campaign = store::need(&campaign)?;
    campaign.check_not_archived()?;
    let sheet = import::read(&csv, &mapping).map_err(unreadable)?;
    let sha256 = Digest::of(&csv).to_string();
    let terms = json!([caller.origin(), campaign.id, filename, mapping, country, sha256]);
    let (digest, dry_run) = (Digest::of(terms.to_string()), dry_run != false);
    if !dry_run {
        check_previewed(digest, &sheet.questions)?;
    }

    let rows = sheet.rows.len();
    let (mut leads, skipped) = sift(sheet.rows, &campaign);
    for lead in &mut leads {
        lead.country = lead.country.take().or(country.clone());
    }
    let (accepted, sample) = (leads.len(), leads.iter().take(SAMPLE).cloned().collect());
    let batch = if dry_run {
        remember_preview(digest);
        None
    } else {
        let batch = write(&campaign, leads, filename, sha256, caller)?;
        store::remove::<Preview>(digest.to_string().as_str());
        Some(batch)
    };
    let import::Sheet { mapping, ignored, questions, .. } = sheet;
    Ok(Report { dry_run, mapping, ignored, questions, rows, accepted, skipped, sample, batch })
}

pub(super) fn unreadable(fault: Unreadable) -> Refusal {
    match fault {
        Unreadable::TooLarge(why) => Code::TooLarge.because(why),
        Unreadable::Invalid(why) => invalid(why),
    }
}

fn check_previewed(digest: Digest, questions: &[Question]) -> Result<()> {
    if !store::has::<Preview>(digest.to_string().as_str()) {
        return Err(rule(
            "an import writes only what the same caller has previewed: \
             call again without dry_run, with the same campaign, filename, mapping and file",
        ));
    }
    questions.first().map_or(Ok(()), |open| Err(invalid(&open.question)))
}

fn remember_preview(digest: Digest) {
    store::put(&Preview { digest, number: store::take_numbers(Preview::NOUN, 1) });
    let excess = store::len::<Preview>().saturating_sub(Preview::MOST) as usize;
    for oldest in
        store::first_on_lists::<Preview>(lists::previews(0)..lists::previews(u64::MAX), excess)
    {
        store::remove::<Preview>(oldest.key().as_str());
    }
}

fn sift(rows: Vec<Row>, campaign: &Campaign) -> (Vec<Lead>, Vec<Skipped>) {
    let (mut leads, mut skipped, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut obstacle = |Lead { email, .. }: &Lead| {
        if !seen.insert(email.clone()) {
            Some("the address is in an earlier row")
        } else if store::ids_on(&lists::people_at(email))
            .any(|id| campaign.person_ids().contains(&id))
        {
            Some("already in the campaign")
        } else {
            suppressions::covers(email).then_some("on the do-not-contact list")
        }
    };
    for Row { line, lead } in rows {
        match lead.and_then(|lead| obstacle(&lead).map_or(Ok(lead), |why| Err(why.into()))) {
            Ok(lead) => leads.push(lead),
            Err(reason) => skipped.push(Skipped { line, reason }),
        }
    }
    (leads, skipped)
}

fn write(
    campaign: &Campaign,
    leads: Vec<Lead>,
    filename: Option<Line<200>>,
    sha256: String,
    by: &Caller,
) -> Result<u64> {
    let (imported, series) = (leads.len() as u64, format!("{}/{}", Person::NOUN, campaign.id));
    store::check_room::<Person>(leads.len())?;
    if store::take_numbers(&series, 0) + imported > IDS_PER_CAMPAIGN {
        return Err(Code::LimitReached.because("this campaign has used up its ids: make another"));
    }
    let id = store::next_id::<Batch>()?;
    let first_person_id = campaign.person_ids().start + store::take_numbers(&series, imported);
    for (person_id, lead) in (first_person_id..).zip(leads) {
        store::put(&Person::found(person_id, campaign.id.clone(), lead, id));
    }
    let (campaign, by, at_ms) = (campaign.id.clone(), by.name.clone(), now());
    store::put(&Batch {
        id,
        campaign,
        filename,
        sha256,
        by,
        at_ms,
        first_person_id,
        imported,
        undone: false,
    });
    Ok(id)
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

/// Undoes an import, with its unsent letters. It keeps anyone who has been touched or contacted, or
/// has a letter that a person approved.
#[tool(
    write,
    name = "crm.people.import_delete",
    route = "DELETE /api/admin/crm/people/import/{batch}"
)]
pub fn undo(batch: u64) -> Result<Undone> {
    let Batch { first_person_id: first, imported, .. } =
        store::change(&batch, |batch: &mut Batch| {
            batch.undone = true;
            Ok(())
        })?;
    let people = (first..first + imported).filter_map(|id| store::get::<Person>(&id));
    let (touched, untouched): (Vec<Person>, Vec<Person>) = people.partition(is_touched);
    untouched.iter().for_each(|person| forget(person.id));
    Ok(Undone { removed: untouched.len(), kept: touched.len() })
}

/// An approved letter may have been sent by hand, and not yet marked.
fn is_touched(person: &Person) -> bool {
    let letters = || store::listed::<Letter>(&lists::letters_to(person.id));
    person.touches > 0
        || person.state() > Stage::Enrolled
        || letters().iter().any(Letter::may_have_left)
}
