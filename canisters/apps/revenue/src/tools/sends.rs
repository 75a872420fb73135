//! A reviewer's decisions.

use neutron_sdk::{Caller, now, store, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{previews, queue::Shown, sequences};
use crate::{
    domain::{
        Result, Wire, invalid,
        letter::{Letter, Status},
        person::Person,
        rule, word,
    },
    engine::{
        letters,
        sequence::{self, Place},
    },
};

pub(super) const SENDS: &str = "it lets a letter leave, and mail cannot be taken back";

/// Approves a letter, which then leaves if its mailbox or a provider is connected. Read what comes back: a
/// condition may hold it, or delay it.
#[tool(write, name = "crm.sends.approve", route = "POST /api/admin/crm/sends/{id}/approve", wire = SENDS)]
#[tool(title = "Send a letter", rule = super::NEVER_SEND)]
#[tool(preview = previews::letters::approval, outcome = previews::letters::approved)]
pub fn approve(
    caller: &Caller,
    id: u64,
    /// The revision that was read. A letter that has changed since is not approved.
    expected_revision: Option<u64>,
    /// True keeps it for a person to send. False lets one that was meant for that leave by itself.
    by_hand: Option<bool>,
) -> Result<Shown> {
    letters::approve(id, expected_revision, by_hand, &Wire::of(caller, SENDS)?).map(Shown::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reviewed {
    id: u64,
    /// The revision that was read.
    expected_revision: Option<u64>,
    /// The same, under the name that a listed letter has for it.
    revision: Option<u64>,
}

#[derive(JsonSchema, Serialize)]
pub struct Decisions {
    results: Vec<Decision>,
}

#[derive(JsonSchema, Serialize)]
struct Decision {
    id: u64,
    approved: bool,
    /// Why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// Approves several letters, each with the expected_revision that was read, and reports on each.
#[tool(write, name = "crm.sends.approve_many", route = "POST /api/admin/crm/sends/approve", wire = SENDS)]
#[tool(title = "Send letters", rule = super::NEVER_SEND)]
#[tool(preview = previews::letters::approval_in_batch, batch = "ids")]
#[tool(outcome = previews::letters::all_approved)]
pub fn approve_many(
    caller: &Caller,
    #[schemars(length(min = 1, max = 200))] ids: Vec<Reviewed>,
    /// True keeps them for a person to send.
    by_hand: Option<bool>,
) -> Result<Decisions> {
    let wire = Wire::of(caller, SENDS)?;
    let read = |it: &Reviewed| Some((it.id, it.expected_revision.or(it.revision)?));
    let ids: Option<Vec<_>> = ids.iter().map(read).collect();
    let ids = ids.ok_or_else(|| invalid("give each letter's expected_revision"))?;
    let decide = |(id, revision)| {
        let check = |it: Letter| match it.status() {
            Status::Queued => {
                Err(rule(format!("the letter to {} has changed: read it again", it.to)))
            }
            _ => it.check_approved(),
        };
        let outcome = letters::approve(id, Some(revision), by_hand, &wire).and_then(check);
        Decision { id, approved: outcome.is_ok(), error: outcome.err().map(|it| it.message) }
    };
    Ok(Decisions { results: ids.into_iter().map(decide).collect() })
}

/// Gives a letter up. If it is a step, that person's sequence stops. `sends.retry` takes that back.
#[tool(write, name = "crm.sends.reject", route = "POST /api/admin/crm/sends/{id}/reject")]
pub fn reject(id: u64, expected_revision: Option<u64>) -> Result<Shown> {
    let letter = store::change(&id, |it: &mut Letter| {
        it.check_open(expected_revision).map(|()| it.reject())
    })?;
    if letter.step.is_some() {
        let mut person: Person = store::need(&letter.person_id)?;
        sequence::stop(&mut person, "a letter was rejected", None);
        store::put(&person);
    }
    Ok(letter.into())
}

/// Puts a letter that failed, was rejected or was withdrawn before a reviewer again. If it is a step,
/// that restarts the person's sequence. While the campaign sends without review, this needs `wire`.
#[tool(write, name = "crm.sends.retry", route = "POST /api/admin/crm/sends/{id}/retry")]
pub fn retry(caller: &Caller, id: u64) -> Result<Shown> {
    let mut letter: Letter = store::need(&id)?;
    if !letter.status().is_given_up() {
        let status = word(letter.status());
        return Err(rule(format!("letter {id} is {status}, so there is nothing to try again")));
    }
    let mut person = sequences::restartable(caller, letter.person_id)?;
    if letter.step.is_some() {
        match sequence::restart(&mut person) {
            Place::Before { step_id, .. } if Some(step_id) == letter.step_id() => {}
            _ => return Err(rule(format!("the sequence has moved past letter {id}"))),
        }
        (person.due_at_ms, person.away_until_ms) = (None, None);
        store::put(&person);
    }
    letter.reopen(now());
    store::put(&letter);
    Ok(letters::review(&letter).into())
}
