//! Budgets and costs. A month is a calendar month in UTC.

use std::collections::BTreeMap;

use neutron_sdk::{
    Code, now,
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{edited, known};
use crate::{
    domain::{
        Result,
        calendar::Day,
        campaign::Campaign,
        money::{Budget, Cap, Cost, Currency, MOST_CENTS, Scope},
        text::Slug,
    },
    engine::budgets,
    storage::{
        budget_key,
        tallies::{self, Counts},
    },
};

/// Of vendors, or of campaigns, each in one currency.
const LINES_IN_A_MONTH: usize = 500;

#[derive(JsonSchema, Serialize)]
pub struct Standing {
    scope_kind: Scope,
    scope_id: Slug,
    monthly_cap_cents: i64,
    currency: Currency,
    /// This month, in that currency.
    spent_cents: i64,
}

impl From<Budget> for Standing {
    fn from(Budget { scope_kind, scope_id, cap }: Budget) -> Self {
        let spent_cents = budgets::spent_against(&cap, scope_kind, &scope_id);
        let Cap { monthly_cap_cents, currency } = cap;
        Self { scope_kind, scope_id, monthly_cap_cents, currency, spent_cents }
    }
}

paged!(Budgets { budgets: Standing });
paged!(Costs { costs: Cost });

/// Lists the budgets, each with what has been spent against it this month.
#[tool(read, name = "crm.budgets.get", route = "GET /api/admin/crm/budgets")]
pub fn budget_list(cursor: Option<Cursor>, limit: Option<Limit>) -> Budgets {
    Source::All.page(cursor, limit, |budget: Budget| Some(budget.into())).into()
}

/// Sets a monthly cap. A campaign that reaches its cap delays its letters; a vendor's is only reported.
#[tool(write, name = "crm.budgets.put", route = "PUT /api/admin/crm/budgets")]
pub fn budget_put(
    #[serde(default)] scope_kind: Scope,
    scope_id: Slug,
    #[schemars(range(min = 0, max = MOST_CENTS))] monthly_cap_cents: i64,
    currency: Currency,
) -> Result<Standing> {
    if scope_kind == Scope::Campaign {
        store::need::<Campaign>(&scope_id)?;
    }
    currency.check()?;
    let cap = Cap { monthly_cap_cents, currency };
    store::add(Budget { scope_kind, scope_id, cap }).map(Standing::from)
}

/// Removes a budget, and returns what it was.
#[tool(
    write,
    name = "crm.budgets.delete",
    route = "DELETE /api/admin/crm/budgets/{scope_kind}/{scope_id}"
)]
pub fn budget_delete(scope_kind: Scope, scope_id: Slug) -> Result<Standing> {
    let budget = store::remove::<Budget>(&budget_key(scope_kind, &scope_id));
    budget
        .map(Standing::from)
        .ok_or_else(|| Code::NotFound.because(format!("{scope_id} has no budget")))
}

#[derive(JsonSchema, Serialize)]
pub struct Spending {
    month: String,
    vendors: BTreeMap<String, Counts>,
    campaigns: BTreeMap<String, Counts>,
    totals: Counts,
    #[serde(flatten)]
    page: Costs,
}

/// Returns this month's cents by vendor, by campaign and in all, each by currency; and lists every
/// cost that was recorded.
#[tool(read, name = "crm.costs.get", route = "GET /api/admin/crm/costs")]
pub fn costs(cursor: Option<Cursor>, limit: Option<Limit>) -> Spending {
    let [vendors, campaigns] =
        [Scope::Vendor, Scope::Campaign].map(|scope| tallies::spend_by(scope, now()));
    let (month, totals) = (Day::of(now()).month().to_owned(), tallies::summed(vendors.values()));
    Spending {
        month,
        vendors,
        campaigns,
        totals,
        page: Source::All.page(cursor, limit, Some).into(),
    }
}

/// Records a cost, in minor units. A negative one is a refund or a correction.
#[tool(write, additive, name = "crm.costs.record", route = "POST /api/admin/crm/costs")]
pub fn record(
    vendor: Slug,
    campaign: Option<Slug>,
    #[schemars(range(min = -MOST_CENTS, max = MOST_CENTS))] cents: i64,
    currency: Currency,
) -> Result<Cost> {
    let (id, campaign) = (store::next_id::<Cost>()?, known(campaign)?);
    currency.check()?;
    keep(Cost { id, vendor, campaign, cents, currency, at_ms: now() })
}

/// Corrects a cost. It stays in the month in which it was recorded.
#[tool(write, name = "crm.costs.update", route = "PATCH /api/admin/crm/costs/{id}")]
pub fn update(
    id: u64,
    vendor: Option<Slug>,
    campaign: Option<Slug>,
    /// True makes it no campaign's.
    #[serde(default)]
    clear_campaign: bool,
    #[schemars(range(min = -MOST_CENTS, max = MOST_CENTS))] cents: Option<i64>,
    currency: Option<Currency>,
) -> Result<Cost> {
    let old: Cost = store::need(&id)?;
    currency.iter().try_for_each(Currency::check)?;
    keep(Cost {
        vendor: vendor.unwrap_or(old.vendor),
        campaign: edited(old.campaign, known(campaign)?, clear_campaign),
        cents: cents.unwrap_or(old.cents),
        currency: currency.unwrap_or(old.currency),
        ..old
    })
}

/// Deletes a cost that was recorded by mistake, and returns it.
#[tool(write, name = "crm.costs.delete", route = "DELETE /api/admin/crm/costs/{id}")]
pub fn delete(id: u64) -> Result<Cost> {
    store::delete(&id)
}

fn keep(cost: Cost) -> Result<Cost> {
    for (scope, id) in cost.scopes() {
        let is_new =
            !tallies::spend_of(scope, id, cost.at_ms).contains_key(&cost.currency.to_string());
        let lines =
            || tallies::spend_by(scope, cost.at_ms).values().map(Counts::len).sum::<usize>();
        if is_new && lines() >= LINES_IN_A_MONTH {
            return Err(Code::LimitReached.because(format!(
                "a month's costs name {LINES_IN_A_MONTH} vendors or campaigns at most"
            )));
        }
    }
    store::add(cost)
}
