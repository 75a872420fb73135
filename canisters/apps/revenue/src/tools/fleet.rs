//! The sending estate at a glance, and its mailboxes.

use neutron_sdk::{Code, now, tool};
use revenue_formats::Address;
use schemars::JsonSchema;
use serde::Serialize;

use super::domains::Shown;
use crate::{
    dns::mail_records,
    domain::{
        Result,
        fleet::{Fleets, Mailbox, SendingDomain},
        rule,
        text::{Line, Slug},
    },
    sending::report,
    store::{
        self,
        page::{Cursor, Limit, Source, paged},
        records::Settings,
        tallies::{self, Tally},
    },
};

const MOST_FLEETS: usize = 100;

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
) -> Result<Mailbox> {
    let domain: SendingDomain = store::need(&address.domain())?;
    let old = store::get(&address);
    store::check_room::<Mailbox>(old.is_none().into())?;
    note_fleet(fleet.as_ref())?;
    let old = old.unwrap_or(Mailbox {
        address,
        fleet: domain.fleet,
        provider: domain.provider,
        warm: false,
    });
    let (fleet, provider) = (fleet.or(old.fleet), provider.or(old.provider));
    store::add(Mailbox { address: old.address, fleet, provider, warm: warm.unwrap_or(old.warm) })
}

/// A fleet comes to be when it is first named.
pub(super) fn note_fleet(id: Option<&Slug>) -> Result<()> {
    let mut fleets = Settings::get().fleets;
    if let Some(id) = id.filter(|id| !fleets.contains_key(id)) {
        fleets.extend(id.to_string().try_into().map(|name| (id.clone(), name)));
        keep(fleets)?;
    }
    Ok(())
}

fn keep(fleets: Fleets) -> Result<Named> {
    if fleets.len() > MOST_FLEETS {
        return Err(
            Code::LimitReached.because(format!("the app keeps at most {MOST_FLEETS} fleets"))
        );
    }
    Settings::change(|settings| settings.fleets.clone_from(&fleets));
    Ok(Named { fleets })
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
    let of_domains = store::all().into_iter().filter_map(|domain: SendingDomain| domain.fleet);
    let of_mailboxes =
        Settings::get().fleets.into_keys().filter(|id| !Tally::Mailboxes.of(Some(id)).is_empty());
    match of_domains.chain(of_mailboxes).find(|id| !fleets.contains_key(id)) {
        Some(id) => Err(rule(format!("the fleet {id} has a domain or a mailbox, so it must stay"))),
        None => keep(fleets),
    }
}
