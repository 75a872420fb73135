//! What a campaign's letters say, and who gets them.

use neutron_sdk::{
    Caller, now,
    store::{self, Cursor, Limit, Source},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{check_wording, members, people::Shown};
use crate::{
    domain::{
        Result,
        campaign::Campaign,
        invalid,
        letter::{Content, Letter, RE, Status},
        person::{Person, Verdict},
        rule,
        sequence::{Sequence, Step},
        text::Slug,
        word,
    },
    engine::{
        letters,
        sequence::{self, Place},
        suppressions, upkeep,
    },
    storage::{lists, tallies::Counts},
};

const FORESEEN_AT_ONCE: u16 = 500;
const ENROLLED_AT_ONCE: usize = 500;

/// Replaces a campaign's sequence, and reschedules everyone in it: `campaigns.sequence_preview` says
/// beforehand how. Letters that have not left follow the new wording, and any that changes needs
/// approval again. While the campaign sends without review, this needs `wire`.
#[tool(
    write,
    name = "crm.campaigns.sequence_put",
    route = "PUT /api/admin/crm/campaigns/{id}/sequence"
)]
pub fn put(
    caller: &Caller,
    id: Slug,
    #[schemars(length(min = 1, max = 10))] steps: Vec<Step>,
) -> Result<Sequence> {
    store::need::<Campaign>(&id)?.check_may_shape(caller)?;
    let sequence = store::add(edited(&id, steps)?)?;
    upkeep::review_all_letters();
    upkeep::reschedule(&id);
    Ok(sequence)
}

fn edited(id: &Slug, steps: Vec<Step>) -> Result<Sequence> {
    steps.iter().flat_map(Step::wordings).try_for_each(|it| check_wording(&it, id))?;
    if steps.iter().take(1).flat_map(Step::wordings).any(|it| &*it.subject == RE) {
        return Err(invalid("the first letter has no subject to continue: give it one of its own"));
    }
    Ok(sequence::saved(id).edited(steps))
}

/// Counts of people, then of letters.
#[derive(Default, JsonSchema, Serialize)]
pub struct Effect {
    in_sequence: u64,
    /// They had had the last step, and will get another.
    resumed: u64,
    /// Their next step is another, or comes at another time.
    rescheduled: u64,
    /// They had a step to come, and will get no more.
    finished: u64,
    /// Of the resumed and the rescheduled, those whose step is due at once.
    due_now: u64,
    reworded: u64,
    /// Their step is gone.
    withdrawn: u64,
    /// Of the reworded and the withdrawn.
    approvals_lost: u64,
    /// Present while there are more people to count: pass it as `cursor`, and add up.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

/// Says what `sequence_put` would do to the people who are in the sequence. It stores nothing.
#[tool(read, name = "crm.campaigns.sequence_preview")]
pub fn foresee(
    id: Slug,
    #[schemars(length(min = 1, max = 10))] steps: Vec<Step>,
    cursor: Option<Cursor>,
) -> Result<Effect> {
    let people = Source::Ids(store::need::<Campaign>(&id)?.person_ids());
    let (old, new, mut effect) = (sequence::saved(&id), edited(&id, steps)?, Effect::default());
    let count = |person: Person| person.is_in_sequence().then(|| effect.count(&person, &old, &new));
    let next = people.page(cursor, Some(Limit(FORESEEN_AT_ONCE)), count).next;
    Ok(Effect { next, ..effect })
}

impl Effect {
    fn count(&mut self, person: &Person, old: &Sequence, new: &Sequence) {
        self.in_sequence += 1;
        let (before, after) = (Place::of(person, old), Place::of(person, new));
        if after != before {
            *match (before, after) {
                (Place::Finished, _) => &mut self.resumed,
                (_, Place::Finished) => &mut self.finished,
                _ => &mut self.rescheduled,
            } += 1;
            self.due_now += u64::from(after.due_at_ms().is_some_and(|due| due <= now()));
        }
        for letter in letters::open_to(person.id) {
            let wording =
                |it: &Sequence| Some(it.find(letter.step_id()?)?.1.wording_for(person.id).0);
            *match (wording(old), wording(new)) {
                (Some(_), None) => &mut self.withdrawn,
                (old, new) if old != new && letter.wording.is_none() => &mut self.reworded,
                _ => continue,
            } += 1;
            self.approvals_lost += u64::from(letter.status() == Status::Approved);
        }
    }
}

/// Returns the letter that a step's first wording would become for one person. It stores nothing.
#[tool(read, name = "crm.campaigns.preview")]
pub fn preview(person_id: u64, step: Step) -> Result<Content> {
    let wording = step.wordings().swap_remove(0);
    let mut letter = Letter::to(&store::need(&person_id)?, 0, now());
    check_wording(&wording, &letter.campaign)?;
    letter.wording = Some(wording);
    letters::refresh(&mut letter);
    Ok(letter.content().clone())
}

#[derive(Default, JsonSchema, Serialize)]
pub struct Enrolment {
    enrolled: u64,
    skipped: Vec<Skipped>,
    /// The letters that were made, by status.
    letters: Counts,
    /// Whether others could be enrolled.
    more: bool,
}

#[derive(JsonSchema, Serialize)]
struct Skipped {
    person_id: u64,
    reason: &'static str,
}

/// Starts people on the sequence, 500 at a time, and makes the letters that are due at once. While
/// the campaign sends without review, this needs `wire`.
#[tool(write, name = "crm.campaigns.enrol", route = "POST /api/admin/crm/campaigns/{id}/enrol")]
pub fn enrol(
    caller: &Caller,
    id: Slug,
    /// Everyone who can be enrolled, if absent.
    #[schemars(length(max = ENROLLED_AT_ONCE))]
    person_ids: Option<Vec<u64>>,
) -> Result<Enrolment> {
    let campaign: Campaign = store::need(&id)?;
    campaign.check_may_shape(caller)?;
    campaign.check_not_archived()?;
    if !store::has::<Sequence>(&id) {
        return Err(rule(format!("{id} has no sequence to enrol anyone in: write it first")));
    }
    let waiting = lists::enrollable(&id);
    let people =
        person_ids.map_or_else(|| Ok(waiting.first(ENROLLED_AT_ONCE)), |ids| members(&id, ids))?;
    store::check_room::<Letter>(people.len())?;

    let mut enrolment = Enrolment::default();
    for mut person in people {
        if let Some(reason) = obstacle(&person) {
            enrolment.skipped.push(Skipped { person_id: person.id, reason });
            // Or the next call would meet them again.
            if person.can_be_enrolled() {
                person.stop(reason, None, now());
                store::put(&person);
            }
            continue;
        }
        person.enrol(now());
        if let Some(letter) = sequence::store_and_write(&mut person) {
            *enrolment.letters.entry(word(letter.status())).or_default() += 1;
        }
        enrolment.enrolled += 1;
    }
    Ok(Enrolment { more: !waiting.is_empty(), ..enrolment })
}

fn obstacle(person: &Person) -> Option<&'static str> {
    match person.can_be_enrolled() {
        true => suppressions::covers(&person.lead.email).then_some("suppressed"),
        false if person.enrolled => Some("already enrolled"),
        false if person.verdict() == Verdict::Invalid => Some("the address is invalid"),
        false => Some("they have replied"),
    }
}

/// Lets a stopped sequence go on from the step that was next, unless the person opted out. While the
/// campaign sends without review, this needs `wire`.
#[tool(write, name = "crm.people.restart", route = "POST /api/admin/crm/people/{id}/restart")]
pub fn restart(caller: &Caller, id: u64) -> Result<Shown> {
    let mut person = restartable(caller, id)?;
    if !person.enrolled || person.stopped.is_none() {
        return Err(rule(format!("{} has no stopped sequence to restart", person.lead.email)));
    }
    sequence::restart(&mut person);
    sequence::store_and_write(&mut person);
    Ok(person.into())
}

/// Someone who may be written to again.
pub(super) fn restartable(caller: &Caller, id: u64) -> Result<Person> {
    let person: Person = store::need(&id)?;
    let (campaign, email): (Campaign, _) = (store::need(&person.campaign)?, &person.lead.email);
    if suppressions::covers(email) {
        return Err(rule(format!(
            "{email} is on the do-not-contact list, and only an owner lifts that"
        )));
    }
    if person.verdict() == Verdict::Invalid {
        return Err(rule(format!("{email} is invalid, so no letter could reach it")));
    }
    campaign.check_not_archived()?;
    campaign.check_may_shape(caller).map(|()| person)
}
