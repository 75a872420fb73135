//! The ledger's routes: turns, bounces, and corrections of a reading.

use std::collections::BTreeMap;

use neutron_sdk::{
    Caller, now,
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    domain::{
        Result,
        campaign::Campaign,
        invalid,
        mail::Mail,
        person::{Person, Stage},
        rule,
        suppression::BOUNCED,
        text::{Line, Prose},
        touch::{Channel, Direction, HARD_BOUNCE, Label, Touch},
    },
    engine::{
        ledger::{self, Recorded},
        letters, replies, sequence, suppressions,
    },
    storage::lists,
};

paged!(Touches { touches: Touch });

/// Lists what was sent to a person and what came back, oldest first.
#[tool(read, name = "crm.people.touches", route = "GET /api/admin/crm/people/{id}/touches")]
pub fn list(id: u64, cursor: Option<Cursor>, limit: Option<Limit>) -> Result<Touches> {
    store::need::<Person>(&id)?;
    Ok(Source::List(lists::touches_of(id)).page(cursor, limit, Some).into())
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Inbound,
    Outbound,
}

/// Records a reply, or a contact that was made outside the app. It sends nothing.
#[tool(write, name = "crm.people.touch", route = "POST /api/admin/crm/people/{id}/touches")]
#[expect(clippy::too_many_arguments, reason = "they are the route's fields")]
pub fn record(
    caller: &Caller,
    id: u64,
    channel: Channel,
    direction: Way,
    subject: Option<Line<400>>,
    body_text: Option<Prose<30_000>>,
    /// Its mail headers, which show whether a machine wrote it, and give its Message-ID.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// The reading of a reply. If absent, plain rules read it.
    label: Option<Label>,
) -> Result<Recorded> {
    let person = store::need(&id)?;
    if direction == Way::Outbound && label.is_some() {
        return Err(invalid("only an inbound turn has a label"));
    }
    label.map(check_reading).transpose()?;
    let mail = mail_of(None, subject, body_text, headers);
    let touch = Touch { channel, ..ledger::begin(&person, Direction::Inbound)? };
    if direction == Way::Inbound {
        let touch = Touch { label, corrected_by: label.map(|_| caller.name.clone()), ..touch };
        return Ok(replies::record(person, touch, &mail, caller));
    }
    let (message_id, Mail { subject, body_text, .. }) = (mail.message_id(), mail);
    let touch = Touch { direction: Direction::Outbound, subject, body_text, message_id, ..touch };
    Ok(ledger::record(person, &touch, |person| person.reach(Stage::Contacted)))
}

pub(super) fn mail_of(
    from: Option<Address>,
    subject: Option<Line<400>>,
    body_text: Option<Prose<30_000>>,
    headers: BTreeMap<String, String>,
) -> Mail {
    let [subject, body_text] =
        [subject.as_deref(), body_text.as_deref()].map(|it| it.unwrap_or_default().to_owned());
    Mail { from, subject, body_text, headers, lacks_text: false }
}

/// Records a bounce. A hard one makes the address INVALID and suppresses it.
#[tool(write, name = "crm.people.bounce", route = "POST /api/admin/crm/people/{id}/bounce")]
pub fn bounce(
    caller: &Caller,
    id: u64,
    /// True by default. False is for a passing fault, such as a full mailbox.
    hard: Option<bool>,
) -> Result<Recorded> {
    let (person, is_hard) = (store::need(&id)?, hard.unwrap_or(true));
    let subject = if is_hard { HARD_BOUNCE } else { "Soft bounce" };
    let touch = Touch { subject: subject.into(), ..ledger::begin(&person, Direction::Bounce)? };
    let recorded = ledger::record(person, &touch, |person| {
        if is_hard {
            person.record_hard_bounce();
            sequence::stop(person, BOUNCED, None);
            suppressions::add_person(&person.lead.email, BOUNCED, caller);
        }
    });
    letters::review_to(id);
    Ok(recorded)
}

/// Corrects the reading of an inbound turn, and reports what that moved. It undoes no
/// forward move and no suppression. OUT_OF_OFFICE restarts a sequence that only this turn had stopped.
#[tool(
    write,
    name = "crm.inbox.touch_label",
    route = "POST /api/admin/crm/inbox/touches/{id}/label"
)]
pub fn correct(caller: &Caller, id: u64, label: Label) -> Result<Recorded> {
    check_reading(label)?;
    let touch: Touch = store::need(&id)?;
    if touch.direction != Direction::Inbound {
        return Err(rule(format!("only an inbound turn has a reading, and touch {id} is not one")));
    }
    let mut person: Person = store::need(&touch.person_id)?;
    let is_cause = person.stopped.as_ref().is_some_and(|stop| stop.touch_id == Some(id));
    if is_cause && label == Label::OutOfOffice {
        store::need::<Campaign>(&person.campaign)?.check_may_shape(caller)?;
        person.restarted_at_ms = Some(now());
    }
    let touch = Touch { label: Some(label), corrected_by: Some(caller.name.clone()), ..touch };
    Ok(ledger::record_reading(person, &touch, caller))
}

fn check_reading(label: Label) -> Result<()> {
    match label {
        Label::ToTriage => {
            Err(rule("TO_TRIAGE is no reading, so never a correction: give one of the seven"))
        }
        _ => Ok(()),
    }
}
