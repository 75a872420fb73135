//! The sending estate at a glance, and its mailboxes.

use neutron_sdk::{
    now,
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    domains::{Affiliation, Shown},
    edited,
};
use crate::{
    dns::mail_records,
    domain::{
        Result,
        fleet::{Fleets, Mailbox, SendingDomain},
        text::{Line, Slug},
    },
    engine::fleets,
    sending::report,
    storage::{
        Settings,
        tallies::{self, Tally},
    },
};

#[derive(JsonSchema, Serialize)]
pub struct Estate {
    fleets: Vec<Boxes>,
    domains: Vec<Shown>,
    /// What a person should look at.
    attention: Vec<String>,
}

#[derive(JsonSchema, Serialize)]
struct Boxes {
    /// Null for the mailboxes that are in no fleet.
    id: Option<Slug>,
    name: String,
    mailboxes: i64,
    warm: i64,
}

impl Boxes {
    fn of(id: Option<Slug>, name: &str) -> Self {
        let [warm, cold] = ["warm", "cold"].map(|state| Tally::Mailboxes.count(id.as_ref(), state));
        Self { id, name: name.into(), mailboxes: warm + cold, warm }
    }
}

/// Returns each fleet's mailboxes, each domain's health, and what needs attention.
#[tool(read, name = "crm.fleet.get", route = "GET /api/admin/crm/fleet")]
pub fn get() -> Estate {
    let named = Settings::get().fleets.into_iter().map(|(id, name)| Boxes::of(Some(id), &name));
    let loose = Some(Boxes::of(None, "Unassigned")).filter(|boxes| boxes.mailboxes > 0);
    let fleets: Vec<Boxes> = named.chain(loose).collect();
    let domains: Vec<SendingDomain> = store::all();
    let cold = fleets.iter().filter(|it| it.mailboxes > 0 && it.warm == 0);
    let attention =
        (domains.iter().flat_map(|it| it.attention(tallies::sent_today(&it.domain, now()))))
            .chain(domains.iter().flat_map(|it| mail_records::attention(&it.domain)))
            .chain(cold.map(|it| format!("{} has no warm mailbox", it.name)))
            .chain(report::attention())
            .chain(report::unheard())
            .collect();
    Estate { fleets, domains: domains.into_iter().map(Shown::from).collect(), attention }
}

paged!(Mailboxes { mailboxes: Mailbox });

/// Lists the mailboxes.
#[tool(read, name = "crm.fleet.mailboxes", route = "GET /api/admin/crm/fleet/mailboxes")]
pub fn mailboxes(cursor: Option<Cursor>, limit: Option<Limit>) -> Mailboxes {
    Source::All.page(cursor, limit, Some).into()
}

/// Records a mailbox on one of the domains, or changes what is given. It gives no right to send.
#[tool(write, name = "crm.fleet.mailbox_put", route = "PUT /api/admin/crm/fleet/mailboxes")]
pub fn mailbox_put(
    address: Address,
    /// Its domain's, by default.
    fleet: Option<Slug>,
    provider: Option<Line<80>>,
    warm: Option<bool>,
    /// What to leave empty.
    #[serde(default)]
    clear: Vec<Affiliation>,
) -> Result<Mailbox> {
    let domain: SendingDomain = store::need(address.domain().as_str())?;
    fleets::note(fleet.as_ref())?;
    let old = store::get(address.as_str());
    let old = old.unwrap_or(Mailbox {
        address,
        fleet: domain.fleet,
        provider: domain.provider,
        warm: false,
    });
    store::add(Mailbox {
        address: old.address,
        fleet: edited(old.fleet, fleet, clear.contains(&Affiliation::Fleet)),
        provider: edited(old.provider, provider, clear.contains(&Affiliation::Provider)),
        warm: warm.unwrap_or(old.warm),
    })
}

/// Deletes a mailbox's record, and returns it.
#[tool(
    write,
    name = "crm.fleet.mailbox_delete",
    route = "DELETE /api/admin/crm/fleet/mailboxes/{address}"
)]
pub fn mailbox_delete(address: Address) -> Result<Mailbox> {
    store::delete(address.as_str())
}

#[derive(JsonSchema, Serialize)]
pub struct Named {
    fleets: Fleets,
}

/// Returns each fleet's name, by its id.
#[tool(read, name = "crm.fleet.fleets_get", route = "GET /api/admin/crm/fleets")]
pub fn fleets_get() -> Named {
    Named { fleets: Settings::get().fleets }
}

/// Replaces the fleets. One that has a domain or a mailbox must stay.
#[tool(write, name = "crm.fleet.fleets_put", route = "PUT /api/admin/crm/fleets")]
pub fn fleets_put(
    /// Each name, by its id.
    fleets: Fleets,
) -> Result<Named> {
    fleets::replace(fleets).map(|()| fleets_get())
}
