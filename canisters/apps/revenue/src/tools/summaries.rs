//! How a campaign is doing, from kept counts.

use std::collections::BTreeMap;

use neutron_sdk::{
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    domain::{
        Result,
        calendar::Day,
        campaign::{Campaign, Status},
        conditions::Hold,
        letter,
        money::Scope,
        person::{Prospect, Stage},
        text::Slug,
    },
    engine::{budgets::Spend, delays},
    storage::{
        prospect_key,
        tallies::{self, By, Counts, Tally},
    },
};

#[derive(JsonSchema, Serialize)]
pub struct Overview {
    campaign: Slug,
    status: Status,
    /// Companies, by the furthest state of their people.
    prospects: Counts,
    /// People, by what is known of their address.
    verdicts: Counts,
    letters: Counts,
    /// The letters that have left, since the day that was given.
    sent: i64,
    held: Counts,
    /// What keeps its queued and approved letters from leaving just now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    delays: Vec<Hold>,
    replies: Counts,
    spend: Spend,
    deals: Counts,
    /// The value of the won deals, by currency.
    #[serde(skip_serializing_if = "Counts::is_empty")]
    won_cents: Counts,
}

/// Returns a campaign's figures. A count of zero is left out.
#[tool(read, name = "crm.campaigns.overview", route = "GET /api/admin/crm/campaigns/{id}/overview")]
pub fn overview(
    id: Slug,
    /// Count sent letters and replies from this day on.
    since: Option<Day>,
) -> Result<Overview> {
    let Campaign { status, .. } = store::need(&id)?;
    let within = Some(&id);
    Ok(Overview {
        status,
        prospects: Tally::Prospects.of(within),
        verdicts: Tally::Verdicts.of(within),
        letters: Tally::Letters.of(within),
        sent: match &since {
            Some(day) => {
                tallies::results(&id, By::Day, &day.to_string()).values().map(|it| it.sent).sum()
            }
            None => Tally::Letters.count(within, letter::Status::Sent),
        },
        held: Tally::Held.of(within),
        delays: delays::in_force(within),
        won_cents: Tally::WonCents.of(within),
        replies: tallies::replies(&id, since.as_ref()),
        spend: Spend::of(Scope::Campaign, &id),
        deals: Tally::Deals.of(within),
        campaign: id,
    })
}

#[derive(JsonSchema, Serialize)]
pub struct Pipeline {
    people: Counts,
    prospects: Counts,
    deals: Counts,
}

/// Counts a campaign's people, companies and deals by state.
#[tool(read, name = "crm.campaigns.pipeline", route = "GET /api/admin/crm/campaigns/{id}/pipeline")]
pub fn pipeline(id: Slug) -> Result<Pipeline> {
    store::need::<Campaign>(&id)?;
    let [people, prospects, deals] =
        [Tally::People, Tally::Prospects, Tally::Deals].map(|tally| tally.of(Some(&id)));
    Ok(Pipeline { people, prospects, deals })
}

#[derive(JsonSchema, Serialize)]
pub struct Replies {
    days: BTreeMap<String, Counts>,
}

/// Counts a campaign's replies by label, for each day in UTC that had any.
#[tool(read, name = "crm.campaigns.replies", route = "GET /api/admin/crm/campaigns/{id}/replies")]
pub fn replies(id: Slug, since: Day) -> Result<Replies> {
    store::need::<Campaign>(&id)?;
    Ok(Replies { days: tallies::replies_by_day(&id, Some(&since)) })
}

#[derive(JsonSchema, Serialize)]
pub struct Company {
    name: String,
    stage: Stage,
    people: u64,
}

paged!(Companies { companies: Company });

/// Lists a campaign's companies, each at the furthest state of its people.
#[tool(
    read,
    name = "crm.campaigns.companies",
    route = "GET /api/admin/crm/campaigns/{id}/companies"
)]
pub fn companies(id: Slug, cursor: Option<Cursor>, limit: Option<Limit>) -> Result<Companies> {
    store::need::<Campaign>(&id)?;
    let show = |it: Prospect| {
        Some(Company { stage: it.stage(), people: it.people.values().sum(), name: it.name })
    };
    Ok(Source::Prefixed(prospect_key(&id, "")).page(cursor, limit, show).into())
}
