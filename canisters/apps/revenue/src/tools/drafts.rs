//! Letters that are written or edited by hand.

use neutron_sdk::{Caller, store, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    check_wording, edited, member, previews,
    queue::{Revised, Shown},
    sends::{self, SENDS},
    time_for,
};
use crate::{
    domain::{
        Result, invalid,
        letter::{Letter, Status, Wording},
        person::Person,
        rule,
        text::{Line, Prose, Slug, clipped},
        touch::{Direction, Label, Touch},
        word,
    },
    engine::{letters, suppressions},
    storage::lists,
};

const MORNING: i8 = 9;

/// Drafts a letter to a person. Nothing leaves until a person sends it.
#[tool(
    write,
    additive,
    name = "crm.inbox.draft_create",
    route = "POST /api/admin/crm/inbox/drafts"
)]
pub fn create(
    person_id: u64,
    /// May hold {{first_name}} and the other fields of a sequence.
    body_text: Prose<10_000>,
    /// If given, it must be the person's.
    campaign: Option<Slug>,
    /// By default, Re: and the thread's last subject.
    subject: Option<Line<200>>,
    #[serde(default)]
    #[schemars(length(max = 20))]
    claim_ids: Vec<u64>,
    /// It waits until then, once it is approved: 2027-03-15, which means 09:00, or 2027-03-15T14:30.
    send_at: Option<Line<40>>,
) -> Result<Shown> {
    let person = campaign.map_or_else(|| store::need(&person_id), |id| member(&id, person_id))?;
    if suppressions::covers(&person.lead.email) {
        return Err(rule(format!(
            "{} is suppressed, and only an owner lifts that",
            person.lead.email
        )));
    }
    let subject = subject.or_else(|| answer_subject(&person));
    let subject = subject.ok_or_else(|| invalid("there is no turn to answer: give a subject"))?;
    let send_at_ms = send_at.map(|it| time_for(&person, &it, MORNING)).transpose()?;
    let wording = Wording { subject, body_text, claim_ids, send_at_ms };
    check_wording(&wording, &person.campaign)?;
    let mut letter = letters::begin(&person)?;
    letter.wording = Some(wording);
    letters::refresh(&mut letter);
    store::add(letter).map(Shown::from)
}

fn answer_subject(person: &Person) -> Option<Line<200>> {
    let mut turns: Vec<Touch> = lists::touches_of(person.id).all();
    turns.retain(|turn| turn.direction != Direction::Bounce);
    // A lead's own braces must not become fields.
    let is_usable = |subject: &&str| !subject.is_empty() && !subject.contains("{{");
    let written = turns.iter().rev().filter(|turn| turn.label != Some(Label::OutOfOffice));
    let subject = written.map(|turn| turn.subject.as_str()).find(is_usable);
    let subject = subject.or(turns.last().map(|_| "our conversation"))?;
    clipped(&letters::as_answer(subject), 200).try_into().ok()
}

/// Returns any letter, exactly as it would leave.
#[tool(read, name = "crm.inbox.draft_get", route = "GET /api/admin/crm/inbox/drafts/{id}")]
pub fn get(id: u64) -> Result<Shown> {
    store::need::<Letter>(&id).map(Shown::from)
}

/// Edits any letter that has not left. That withdraws its approval, and it no longer follows its step.
#[tool(write, name = "crm.inbox.draft_update", route = "PATCH /api/admin/crm/inbox/drafts/{id}")]
pub fn update(
    id: u64,
    subject: Option<Line<200>>,
    /// May hold {{first_name}} and the like, which follow a correction.
    body_text: Option<Prose<10_000>>,
    #[schemars(length(max = 20))] claim_ids: Option<Vec<u64>>,
    /// As for a new draft.
    send_at: Option<Line<40>>,
    /// True lets it leave as soon as it is approved.
    #[serde(default)]
    clear_send_at: bool,
    expected_revision: Option<u64>,
) -> Result<Shown> {
    let edit = Edit { id, subject, body_text, claim_ids, expected_revision };
    apply(edit, send_at, clear_send_at).map(Shown::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    id: u64,
    subject: Option<Line<200>>,
    /// May hold {{first_name}} and the like, which follow a correction.
    body_text: Option<Prose<10_000>>,
    #[schemars(length(max = 20))]
    claim_ids: Option<Vec<u64>>,
    expected_revision: Option<u64>,
}

/// Edits several letters, all or none, and returns each one's revision and status.
#[tool(write, name = "crm.inbox.draft_update_many", route = "PATCH /api/admin/crm/inbox/drafts")]
pub fn update_many(#[schemars(length(min = 1, max = 50))] letters: Vec<Edit>) -> Result<Edited> {
    let edit = |edit: Edit| {
        let id = edit.id;
        apply(edit, None, false).map(Revised::from).map_err(|no| {
            no.code
                .because(format!("no letter was changed, because of letter {id}: {}", no.message))
        })
    };
    Ok(Edited { letters: letters.into_iter().map(edit).collect::<Result<_>>()? })
}

#[derive(JsonSchema, Serialize)]
pub struct Edited {
    letters: Vec<Revised>,
}

fn apply(edit: Edit, send_at: Option<Line<40>>, clear_send_at: bool) -> Result<Letter> {
    let Edit { id, subject, body_text, claim_ids, expected_revision } = edit;
    let changed = store::change(&id, |letter: &mut Letter| {
        letter.check_open(expected_revision)?;
        let person = store::need(&letter.person_id)?;
        let send_at_ms = send_at.map(|it| time_for(&person, &it, MORNING)).transpose()?;
        let old = letters::wording(letter)
            .ok_or_else(|| rule(format!("the step of letter {id} is gone")))?;
        let wording = Wording {
            subject: subject.unwrap_or(old.subject),
            body_text: body_text.unwrap_or(old.body_text),
            claim_ids: claim_ids.unwrap_or(old.claim_ids),
            send_at_ms: edited(old.send_at_ms, send_at_ms, clear_send_at),
        };
        check_wording(&wording, &letter.campaign).map(|()| letter.wording = Some(wording))
    })?;
    Ok(letters::review(&changed))
}

/// Deletes a draft, and returns what it held.
#[tool(write, name = "crm.inbox.draft_delete", route = "DELETE /api/admin/crm/inbox/drafts/{id}")]
pub fn delete(id: u64) -> Result<Shown> {
    let letter: Letter = store::need(&id)?;
    if letter.status() != Status::Draft {
        return Err(rule(format!(
            "only a draft is deleted, and letter {id} is {}",
            word(letter.status())
        )));
    }
    store::remove::<Letter>(&id);
    Ok(letter.into())
}

/// Approves a draft. Read the status that comes back: a condition may hold it.
#[tool(write, name = "crm.inbox.draft_send", route = "POST /api/admin/crm/inbox/drafts/{id}/send", wire = SENDS)]
#[tool(title = "Send a letter", rule = super::NEVER_SEND)]
#[tool(preview = previews::letters::approval, outcome = previews::letters::approved)]
pub fn send(caller: &Caller, id: u64, expected_revision: Option<u64>) -> Result<Shown> {
    sends::approve(caller, id, expected_revision, None)
}
