//! The domains that letters leave from.

use neutron_sdk::{
    Caller, now,
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use revenue_formats::{Address, Domain};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{edited, previews};
use crate::{
    dns::mail_records::{self, Recheck, Report},
    domain::{
        Result, Wire,
        fleet::{DomainState, SendingDomain, is_sample},
        rule,
        text::{Line, Slug},
    },
    engine::fleets,
    storage::tallies,
};

#[derive(JsonSchema, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    domain: SendingDomain,
    sent_today: u64,
    /// Its SPF, DKIM, DMARC and MX records. Absent until it is rechecked.
    #[serde(skip_serializing_if = "Option::is_none")]
    dns: Option<Report>,
}

impl From<SendingDomain> for Shown {
    fn from(domain: SendingDomain) -> Self {
        let sent_today = tallies::sent_today(&domain.domain, now());
        Self { sent_today, dns: mail_records::report(&domain.domain), domain }
    }
}

paged!(Domains { domains: Shown });

/// Lists the sending domains.
#[tool(read, name = "crm.domains.list", route = "GET /api/admin/crm/domains")]
pub fn list(cursor: Option<Cursor>, limit: Option<Limit>) -> Domains {
    Source::All.page(cursor, limit, |domain: SendingDomain| Some(domain.into())).into()
}

/// Adds a sending domain. It starts as warming, with a cap of 30 letters a day.
#[tool(write, additive, name = "crm.domains.add", route = "POST /api/admin/crm/domains")]
pub fn add(domain: Domain, provider: Option<Line<80>>, fleet: Option<Slug>) -> Result<Shown> {
    store::check_free::<SendingDomain>(domain.as_str())?;
    fleets::note(fleet.as_ref())?;
    store::add(SendingDomain { provider, fleet, ..SendingDomain::new(domain) }).map(Shown::from)
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum DomainField {
    Heat,
    Placement,
    Provider,
    Fleet,
}

/// Records a domain's measurements, or changes what else is given. Raising the cap needs `wire`, as
/// does changing where replies go.
#[tool(write, name = "crm.domains.update", route = "PATCH /api/admin/crm/domains/{domain}")]
#[expect(clippy::too_many_arguments, reason = "they are the route's fields")]
pub fn update(
    caller: &Caller,
    domain: Domain,
    /// At 80, a warming domain becomes active.
    #[schemars(range(max = 100))]
    heat: Option<u8>,
    /// The percentage of test letters that reached an inbox.
    #[schemars(range(max = 100))]
    placement: Option<u8>,
    #[schemars(range(max = 100_000))] daily_cap: Option<u32>,
    /// Where the provider's letters ask for replies: an address at which it receives mail.
    reply_to: Option<Address>,
    /// True sends replies to each letter's sender.
    #[serde(default)]
    clear_reply_to: bool,
    provider: Option<Line<80>>,
    fleet: Option<Slug>,
    /// What to leave empty.
    #[serde(default)]
    clear: Vec<DomainField>,
) -> Result<Shown> {
    fleets::note(fleet.as_ref())?;
    let mut are_replies_moved = false;
    let changed = store::change(domain.as_str(), |domain: &mut SendingDomain| {
        if daily_cap > Some(domain.daily_cap) {
            Wire::of(caller, "a higher cap lets more letters leave")?;
        }
        let reply_to = edited(domain.reply_to.clone(), reply_to, clear_reply_to);
        are_replies_moved = reply_to != domain.reply_to;
        if are_replies_moved {
            Wire::of(caller, "it decides who gets the replies")?;
        }
        domain.record_heat(edited(domain.heat, heat, clear.contains(&DomainField::Heat)));
        domain.placement =
            edited(domain.placement, placement, clear.contains(&DomainField::Placement));
        domain.daily_cap = daily_cap.unwrap_or(domain.daily_cap);
        domain.reply_to = reply_to;
        domain.provider =
            edited(domain.provider.take(), provider, clear.contains(&DomainField::Provider));
        domain.fleet = edited(domain.fleet.take(), fleet, clear.contains(&DomainField::Fleet));
        Ok(())
    })?;
    if are_replies_moved && !is_sample(&domain) {
        mail_records::request(&domain, None, None)?;
    }
    Ok(changed.into())
}

/// Delays every letter from a domain, in every campaign, until a person resumes it.
#[tool(
    write,
    protective,
    name = "crm.domains.pause",
    route = "POST /api/admin/crm/domains/{domain}/pause"
)]
pub fn pause(domain: Domain, reason: Option<Line<400>>) -> Result<Shown> {
    change(&domain, |domain| {
        domain.state = DomainState::Paused;
        domain.paused_because = reason.or(domain.paused_because.take());
        Ok(())
    })
}

/// Resumes a paused domain. Its approved letters then leave.
#[tool(write, name = "crm.domains.resume", route = "POST /api/admin/crm/domains/{domain}/resume")]
#[tool(
    wire = "it releases every letter behind the domain, in every campaign",
    title = "Resume a domain"
)]
#[tool(preview = previews::setup::paused_domain, outcome = previews::says("The domain sends again."))]
pub fn resume(domain: Domain) -> Result<Shown> {
    change(&domain, |domain| {
        domain.resume();
        Ok(())
    })
}

/// Starts reading a domain's SPF, DKIM and DMARC records, and the MX of its replies. In about half a
/// minute `domains.list` has them under `dns`, and `fleet.get` names any fault.
#[tool(write, name = "crm.domains.recheck", route = "POST /api/admin/crm/domains/{domain}/recheck")]
pub fn recheck(
    domain: Domain,
    /// The last one given, or else `resend`.
    dkim_selector: Option<Line<63>>,
    /// The subdomain that holds the SPF record, if it is not Resend's usual `send`.
    return_path: Option<Line<63>>,
) -> Result<Shown> {
    let stored: SendingDomain = store::need(domain.as_str())?;
    if is_sample(&domain) {
        return Err(rule(format!("{domain} is a sample name, with no records on any network")));
    }
    mail_records::request(&domain, dkim_selector.as_deref(), return_path.as_deref())?;
    Ok(stored.into())
}

/// Deletes a domain that has no identity and no mailbox, and returns it. While it is paused, this
/// needs `wire`.
#[tool(write, name = "crm.domains.delete", route = "DELETE /api/admin/crm/domains/{domain}")]
pub fn delete(caller: &Caller, domain: Domain) -> Result<Shown> {
    store::remove::<Recheck>(domain.as_str());
    let deleted: SendingDomain = store::delete(domain.as_str())?;
    if deleted.state == DomainState::Paused {
        Wire::of(caller, "the domain's pause would go with it")?;
    }
    Ok(deleted.into())
}

fn change(domain: &Domain, edit: impl FnOnce(&mut SendingDomain) -> Result<()>) -> Result<Shown> {
    store::change(domain.as_str(), edit).map(Shown::from)
}
