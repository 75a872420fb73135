//! Deals. One opens when its person is qualified.

use neutron_sdk::{
    store::{self, Cursor, Limit, paged},
    tool,
};

use super::of_campaign;
use crate::{
    domain::{
        Result,
        deal::{Deal, Stage},
        invalid,
        money::{Currency, MOST_CENTS, Scope},
        person::{self, Person},
        text::Slug,
    },
    engine::{budgets, sequence},
};

paged!(Deals { deals: Deal });

/// Lists deals. A deal has the id of its person.
#[tool(read, name = "crm.deals.list", route = "GET /api/admin/crm/deals")]
pub fn list(
    campaign: Option<Slug>,
    state: Option<Stage>,
    cursor: Option<Cursor>,
    limit: Option<Limit>,
) -> Result<Deals> {
    let show = |deal: Deal| state.is_none_or(|state| state == deal.state()).then_some(deal);
    Ok(of_campaign(campaign.as_ref())?.page(cursor, limit, show).into())
}

/// Returns one deal.
#[tool(read, name = "crm.deals.get", route = "GET /api/admin/crm/deals/{id}")]
pub fn get(id: u64) -> Result<Deal> {
    store::need(&id)
}

/// Moves a deal forward, or to LOST. No call moves it on from WON or LOST.
#[tool(write, name = "crm.deals.advance", route = "POST /api/admin/crm/deals/{id}/advance")]
pub fn advance(
    id: u64,
    /// The next, by default.
    state: Option<Stage>,
    #[schemars(range(min = 0, max = MOST_CENTS))] value_cents: Option<i64>,
    /// By default the deal's own, or else that of its campaign's budget.
    currency: Option<Currency>,
) -> Result<Deal> {
    let mut person: Person = store::need::<Deal>(&id).and_then(|_| store::need(&id))?;
    let deal = store::change(&id, |deal: &mut Deal| {
        deal.advance(state)?;
        set_value(deal, value_cents, currency)
    })?;
    if deal.state() == Stage::Won {
        sequence::reach(&mut person, person::Stage::Won, None);
        store::put(&person);
    }
    Ok(deal)
}

/// Corrects a deal's value, even once it is won. Its state stays.
#[tool(write, name = "crm.deals.update", route = "PATCH /api/admin/crm/deals/{id}")]
pub fn update(
    id: u64,
    #[schemars(range(min = 0, max = MOST_CENTS))] value_cents: i64,
    /// By default the deal's own, or else that of its campaign's budget.
    currency: Option<Currency>,
) -> Result<Deal> {
    store::change(&id, |deal| set_value(deal, Some(value_cents), currency))
}

fn set_value(deal: &mut Deal, cents: Option<i64>, currency: Option<Currency>) -> Result<()> {
    currency.iter().try_for_each(Currency::check)?;
    deal.value_cents = cents.or(deal.value_cents);
    let of_budget = || Some(budgets::cap(Scope::Campaign, &deal.campaign)?.currency);
    deal.currency = currency.or(deal.currency.clone()).or_else(|| cents.and_then(|_| of_budget()));
    match (deal.value_cents, &deal.currency) {
        (Some(_), None) => Err(invalid(
            "a value needs a currency, and the campaign has no budget to take one from",
        )),
        _ => Ok(()),
    }
}
