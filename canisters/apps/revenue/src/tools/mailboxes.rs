//! The mailboxes, and the pace at which each sends.

use neutron_sdk::{
    Caller, Code, Millis,
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{edited, previews};
use crate::{
    domain::{
        Result, Wire,
        fleet::SendingDomain,
        mailbox::{Mailbox, Standing, State},
        text::{Line, Slug},
    },
    engine::{fleets, mailboxes},
};

#[derive(JsonSchema, Serialize)]
#[schemars(rename = "ShownMailbox")]
pub struct Shown {
    #[serde(flatten)]
    mailbox: Mailbox,
    state: State,
    /// Below `daily_cap` while it ramps up.
    cap_today: u32,
    sent_today: u64,
    /// When its relay was last heard.
    #[serde(skip_serializing_if = "Option::is_none")]
    heard_at_ms: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trouble: Option<String>,
}

impl From<Standing> for Shown {
    fn from(it: Standing) -> Self {
        Self {
            state: it.state(),
            cap_today: it.cap_today(),
            sent_today: it.sent_today,
            heard_at_ms: it.relayed.as_ref().map(|it| it.heard_at_ms),
            trouble: it.trouble(),
            mailbox: it.mailbox,
        }
    }
}

impl From<Mailbox> for Shown {
    fn from(mailbox: Mailbox) -> Self {
        mailboxes::standing(mailbox).into()
    }
}

paged!(Mailboxes { mailboxes: Shown });

/// Lists the mailboxes, each with its state and what it has sent today.
#[tool(read, name = "crm.fleet.mailboxes", route = "GET /api/admin/crm/fleet/mailboxes")]
pub fn list(cursor: Option<Cursor>, limit: Option<Limit>) -> Mailboxes {
    Source::All.page(cursor, limit, |it: Mailbox| Some(it.into())).into()
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Affiliation {
    Provider,
    Fleet,
}

/// Records a mailbox on one of the domains, or changes what is given. It gives no right to send.
/// Letting one send more or faster needs `wire`.
#[tool(write, name = "crm.fleet.mailbox_put", route = "PUT /api/admin/crm/fleet/mailboxes")]
#[expect(clippy::too_many_arguments, reason = "they are the route's fields")]
pub fn put(
    caller: &Caller,
    address: Address,
    /// Its domain's, by default.
    fleet: Option<Slug>,
    provider: Option<Line<80>>,
    /// Until it is, its cap begins at 10 and gains 5 with each day on which it sends.
    warm: Option<bool>,
    /// 30 by default.
    #[schemars(range(max = 2000))]
    daily_cap: Option<u32>,
    /// 300 by default.
    #[schemars(range(max = 86_400))]
    gap_seconds: Option<u32>,
    /// What to leave empty.
    #[serde(default)]
    clear: Vec<Affiliation>,
) -> Result<Shown> {
    let domain: SendingDomain = store::need(address.domain().as_str())?;
    fleets::note(fleet.as_ref())?;
    let old = store::get(address.as_str());
    let old = old.unwrap_or(Mailbox::new(address, domain.fleet, domain.provider));
    let new = Mailbox {
        fleet: edited(old.fleet.clone(), fleet, clear.contains(&Affiliation::Fleet)),
        provider: edited(old.provider.clone(), provider, clear.contains(&Affiliation::Provider)),
        warm: warm.unwrap_or(old.warm),
        daily_cap: daily_cap.unwrap_or(old.daily_cap),
        gap_seconds: gap_seconds.unwrap_or(old.gap_seconds),
        ..old.clone()
    };
    if new.is_faster_than(&old) || new.warm && !old.warm && mailboxes::is_connected(&new.address) {
        Wire::of(caller, "it lets more letters leave from the mailbox")?;
    }
    store::add(new).map(Shown::from)
}

/// Delays every letter from a mailbox until a person resumes it. Its replies are still read.
#[tool(write, protective, name = "crm.fleet.mailbox_pause")]
#[tool(route = "POST /api/admin/crm/fleet/mailboxes/{address}/pause")]
pub fn pause(caller: &Caller, address: Address, reason: Option<Line<400>>) -> Result<Shown> {
    let paused = store::change(address.as_str(), |it: &mut Mailbox| {
        let usual = || format!("{} paused it", caller.name).try_into().ok();
        it.paused_because = reason.or(it.paused_because.take()).or_else(usual);
        Ok(())
    });
    paused.map(Shown::from)
}

/// Resumes a paused mailbox. Its approved letters then leave.
#[tool(write, name = "crm.fleet.mailbox_resume")]
#[tool(route = "POST /api/admin/crm/fleet/mailboxes/{address}/resume")]
#[tool(wire = "it releases every letter behind the mailbox", title = "Resume a mailbox")]
#[tool(preview = previews::setup::paused_mailbox, outcome = previews::says("The mailbox sends again."))]
pub fn resume(address: Address) -> Result<Shown> {
    let resumed = store::change(address.as_str(), |it: &mut Mailbox| {
        it.paused_because = None;
        Ok(())
    });
    resumed.map(Shown::from)
}

/// Deletes the record of a mailbox that is not connected, and returns it. While it is paused or
/// slowed, this needs `wire`.
#[tool(write, name = "crm.fleet.mailbox_delete")]
#[tool(route = "DELETE /api/admin/crm/fleet/mailboxes/{address}")]
pub fn delete(caller: &Caller, address: Address) -> Result<Mailbox> {
    if mailboxes::is_connected(&address) {
        return Err(Code::Conflict.because(format!("{address} is connected: disconnect it first")));
    }
    let deleted: Mailbox = store::delete(address.as_str())?;
    if deleted.paused_because.is_some() {
        Wire::of(caller, "the mailbox's pause would go with it")?;
    }
    if Mailbox::new(address, None, None).is_faster_than(&deleted) {
        Wire::of(caller, "the mailbox's slower pace would go with it")?;
    }
    Ok(deleted)
}
