//! Reading letters: those that wait for a reviewer, and why any of them waits.

use std::collections::BTreeSet;

use neutron_sdk::{
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use revenue_formats::{Address, Country};
use schemars::JsonSchema;
use serde::Serialize;

use super::known;
use crate::{
    domain::{
        Result,
        conditions::Hold,
        letter::{Letter, Status},
        person::{Consent, Person},
        text::Slug,
        transit::Way,
    },
    engine::delays::{self, Delays},
    sending::report::Outbox,
    storage::{
        lists,
        tallies::{Counts, Tally},
    },
};

/// A letter, with what its reviewer should know.
#[derive(JsonSchema, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    letter: Letter,
    /// Why it could not leave just now. That takes no approval away.
    #[serde(skip_serializing_if = "Option::is_none")]
    delay: Option<Hold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    country: Option<Country>,
    #[serde(skip_serializing_if = "Option::is_none")]
    consent: Option<Consent>,
}

impl Shown {
    fn with(letter: Letter, delays: &mut Delays) -> Self {
        let person = store::get(&letter.person_id).map(|it: Person| (it.lead.country, it.consent));
        let (country, consent) = person.unwrap_or_default();
        Self { delay: delays.of(&letter), letter, country, consent }
    }
}

impl From<Letter> for Shown {
    fn from(letter: Letter) -> Self {
        Self::with(letter, &mut Delays::default())
    }
}

/// A letter without its text.
#[derive(JsonSchema, Serialize)]
pub struct Summary {
    id: u64,
    campaign: Slug,
    person_id: u64,
    to: Address,
    step: Option<u32>,
    subject: String,
    status: Status,
    revision: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    hold: Option<Hold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delay: Option<Hold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    way: Option<Way>,
    /// Why it failed, is in doubt, or did not arrive.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

impl Summary {
    fn with(letter: Letter, delays: &mut Delays) -> Self {
        Self {
            subject: letter.content().subject.clone(),
            status: letter.status(),
            revision: letter.revision(),
            hold: letter.held_for().cloned(),
            delay: delays.of(&letter),
            way: letter.way(),
            problem: letter.transit.and_then(|transit| transit.problem),
            id: letter.id,
            campaign: letter.campaign,
            person_id: letter.person_id,
            to: letter.to,
            step: letter.step,
        }
    }
}

/// What an edit has made of a letter.
#[derive(JsonSchema, Serialize)]
pub struct Revised {
    id: u64,
    revision: u64,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    hold: Option<Hold>,
    /// Details that were typed into it, and have been corrected since.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    outdated: BTreeSet<String>,
}

impl From<Letter> for Revised {
    fn from(it: Letter) -> Self {
        let (revision, status, hold) = (it.revision(), it.status(), it.held_for().cloned());
        Self { id: it.id, revision, status, hold, outdated: it.outdated }
    }
}

paged!(Sends { sends: Summary });
paged!(Letters { sends: Shown });

/// Lists letters without their text, oldest first.
#[tool(read, name = "crm.sends.list", route = "GET /api/admin/crm/sends")]
pub fn list(
    campaign: Option<Slug>,
    status: Option<Status>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Sends> {
    let (campaign, mut delays) = (known(campaign)?, Delays::default());
    let source = status
        .map_or(Source::All, |status| Source::List(lists::letters(campaign.as_ref(), status)));
    let show = |letter: Letter| {
        let is_wanted = campaign.as_ref().is_none_or(|id| *id == letter.campaign);
        is_wanted.then(|| Summary::with(letter, &mut delays))
    };
    Ok(source.page(cursor, limit, show).into())
}

#[derive(JsonSchema, Serialize)]
pub struct Pending {
    #[serde(flatten)]
    page: Letters,
    /// How many wait for a reviewer.
    queued: i64,
    /// How many are held, by reason.
    held: Counts,
    /// What keeps queued and approved letters from leaving just now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    delays: Vec<Hold>,
}

/// Lists, whole, the letters that wait for a reviewer or are held.
#[tool(read, name = "crm.sends.pending", route = "GET /api/admin/crm/sends/pending")]
pub fn pending(
    campaign: Option<Slug>,
    /// Leaves out the held ones.
    only_queued: Option<bool>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Pending> {
    let (campaign, mut delays) = (known(campaign)?, Delays::default());
    let within = campaign.as_ref();
    let list = match only_queued {
        Some(true) => lists::letters(within, Status::Queued),
        _ => lists::pending(within),
    };
    Ok(Pending {
        page: Source::List(list)
            .page(cursor, limit, |it| Some(Shown::with(it, &mut delays)))
            .into(),
        queued: Tally::Letters.count(within, Status::Queued),
        held: Tally::Held.of(within),
        delays: delays::in_force(within),
    })
}

/// Lists, whole, a person's letters that have not left, or were handed out and never marked sent.
#[tool(read, name = "crm.people.letters", route = "GET /api/admin/crm/people/{id}/letters")]
pub fn of_person(id: u64, cursor: Option<Cursor>, limit: Option<Limit>) -> Result<Letters> {
    store::need::<Person>(&id)?;
    let show = |it: Letter| (it.status().is_open() || it.is_handed_out()).then(|| it.into());
    Ok(Source::List(lists::letters_to(id)).page(cursor, limit, show).into())
}

/// Says whether mailboxes or a provider are connected, how many approved letters wait, and why.
#[tool(read, name = "crm.sends.outbox", route = "GET /api/admin/crm/sends/outbox")]
pub fn outbox() -> Outbox {
    Outbox::read()
}
