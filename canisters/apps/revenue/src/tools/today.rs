//! What is due, and putting a person off or a thread away.

use neutron_sdk::{Caller, Millis, now, store, tool};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::Serialize;

use super::{known, people::Shown, time_for};
use crate::{
    domain::{
        Result, calendar,
        campaign::Campaign,
        invalid,
        letter::Status,
        person::{Person, Snooze},
        rule,
        text::{Line, Slug},
        touch::Thread,
    },
    engine::{ledger, sequence},
    sending::report,
    storage::{
        lists,
        tallies::{Counts, Tally},
    },
};

const MOST_EXAMINED: usize = 1000;
const MOST_SHOWN: usize = 50;

#[derive(JsonSchema, Serialize)]
pub struct Today {
    /// Threads, by label.
    unanswered: Counts,
    /// Letters that wait for a reviewer.
    queued: i64,
    held: i64,
    /// Letters whose fate a person must settle.
    unknown: i64,
    /// People whose snooze ends today or has ended, until someone writes to them or ends it.
    reminders: Vec<Due>,
    /// Letters that are written for later today.
    scheduled: Vec<Due>,
    /// How many steps become letters before the day is over, up to 1,000.
    follow_ups: usize,
    attention: Vec<String>,
}

#[derive(JsonSchema, Serialize)]
struct Due {
    person_id: u64,
    email: Address,
    name: Option<String>,
    at_ms: Millis,
    /// The snooze's reason, or the letter's subject.
    about: Option<String>,
}

impl Due {
    fn of(person: Person, at_ms: Millis, about: Option<String>) -> Self {
        Self { person_id: person.id, name: person.name(), email: person.lead.email, at_ms, about }
    }
}

/// Lists what is due today: answers, reviews, reminders, letters for later and follow-ups.
#[tool(read, name = "crm.inbox.today", route = "GET /api/admin/crm/inbox/today")]
pub fn get(
    campaign: Option<Slug>,
    /// In which the day ends. UTC by default.
    timezone: Option<Line<64>>,
) -> Result<Today> {
    let campaign = known(campaign)?;
    let within = campaign.as_ref();
    let end =
        calendar::next_midnight(calendar::zone(timezone.as_deref().unwrap_or("UTC"))?, now()) - 1;
    let is_wanted = |it: &Person| within.is_none_or(|id| *id == it.campaign);
    let snoozed = lists::reminders().first(MOST_EXAMINED).into_iter();
    let snoozed = snoozed.chain(lists::until(lists::snoozed, end, MOST_EXAMINED)).filter(is_wanted);
    let reminders = snoozed.filter_map(|person| {
        let Snooze { until_ms, reason, .. } = person.snooze.clone()?;
        Some(Due::of(person, until_ms, reason.map(|it| it.to_string())))
    });
    let scheduled =
        lists::until(lists::later, end, MOST_EXAMINED).into_iter().filter_map(|letter| {
            let (person, content) =
                (store::get(&letter.person_id).filter(is_wanted)?, letter.content());
            Some(Due::of(person, content.send_at_ms?, Some(content.subject.clone())))
        });
    let [queued, held, unknown] =
        [Status::Queued, Status::Held, Status::Unknown].map(|it| Tally::Letters.count(within, it));
    Ok(Today {
        unanswered: Tally::Unanswered.of(within),
        queued,
        held,
        unknown,
        reminders: reminders.take(MOST_SHOWN).collect(),
        scheduled: scheduled.take(MOST_SHOWN).collect(),
        follow_ups: lists::until(lists::due, end, MOST_EXAMINED)
            .into_iter()
            .filter(is_wanted)
            .count(),
        attention: report::unheard().into_iter().chain(report::attention()).collect(),
    })
}

/// Puts a person off until a day: no step goes, and their thread needs no answer. Then `inbox.today`
/// lists them. A reply ends it. Without `until`, this ends a snooze or its reminder.
#[tool(write, name = "crm.people.snooze", route = "POST /api/admin/crm/people/{id}/snooze")]
pub fn snooze(
    caller: &Caller,
    id: u64,
    /// Such as 2027-03-15.
    until: Option<Line<40>>,
    reason: Option<Line<400>>,
) -> Result<Shown> {
    let person: Person = store::need(&id)?;
    let until_ms = until.map(|it| time_for(&person, &it, 0)).transpose()?;
    if until_ms.is_some_and(|it| it <= now()) {
        return Err(invalid("a snooze lasts until a day to come"));
    }
    if person.is_snoozed() && until_ms < person.snooze.as_ref().map(|it| it.until_ms) {
        store::need::<Campaign>(&person.campaign)?.check_may_shape(caller)?;
    }
    let person = ledger::update(person, |person| {
        person.snooze = until_ms.map(|until_ms| Snooze { until_ms, reason, is_over: false });
        if until_ms.is_some() {
            sequence::withdraw_steps(id);
        }
        sequence::schedule(person);
    });
    Ok(person.into())
}

/// Closes a thread that needs no answer, until they write again.
#[tool(write, name = "crm.inbox.close", route = "POST /api/admin/crm/inbox/threads/{id}/close")]
pub fn close(
    id: u64,
    /// True opens it again.
    #[serde(default)]
    reopen: bool,
) -> Result<Thread> {
    if store::need::<Thread>(&id)?.unread_touch().is_some() && !reopen {
        return Err(rule("their last reply may be an opt-out: give it a reading first"));
    }
    ledger::update(store::need(&id)?, |person| {
        person.thread_closed = !reopen;
        person.snooze.take_if(|it| it.is_over && !reopen);
    });
    store::need(&id)
}
