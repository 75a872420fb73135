//! The sending estate at a glance.

use neutron_sdk::{now, store, tool};
use schemars::JsonSchema;
use serde::Serialize;

use super::{domains::Shown, mailboxes};
use crate::{
    dns::mail_records,
    domain::{
        Result,
        fleet::{Fleets, SendingDomain},
        text::Slug,
    },
    engine::{self, fleets},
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
    /// Those that a relay serves.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    mailboxes: Vec<mailboxes::Shown>,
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
    let mailboxes = engine::mailboxes::connected().map(Into::into).collect();
    Estate { fleets, domains: domains.into_iter().map(Shown::from).collect(), mailboxes, attention }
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
