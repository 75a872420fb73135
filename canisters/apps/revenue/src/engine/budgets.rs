//! This month's spending, against its cap.

use neutron_sdk::{now, store};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    domain::{
        money::{Budget, Cap, Scope},
        text::Slug,
    },
    storage::{
        budget_key,
        tallies::{self, Counts},
    },
};

#[derive(JsonSchema, Serialize)]
pub struct Spend {
    /// This month's, by currency.
    spent_cents: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    budget: Option<Cap>,
}

impl Spend {
    pub fn of(scope: Scope, id: &Slug) -> Self {
        Self { spent_cents: tallies::spend_of(scope, id, now()), budget: cap(scope, id) }
    }
}

pub fn cap(scope: Scope, id: &Slug) -> Option<Cap> {
    store::get(&budget_key(scope, id)).map(|budget: Budget| budget.cap)
}

/// Only what was spent in the cap's own currency counts against it.
pub fn spent_against(cap: &Cap, scope: Scope, id: &Slug) -> i64 {
    tallies::spend_of(scope, id, now()).remove(&cap.currency.to_string()).unwrap_or_default()
}

pub fn is_spent(campaign: &Slug) -> bool {
    cap(Scope::Campaign, campaign)
        .is_some_and(|cap| spent_against(&cap, Scope::Campaign, campaign) >= cap.monthly_cap_cents)
}
