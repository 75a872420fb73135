//! Costs and budgets, in minor units. Amounts in different currencies are never added.

use std::fmt;

use neutron_sdk::Millis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, invalid, text::Slug};

/// Small enough that every stored amount can be added up within a JSON integer.
pub const MOST_CENTS: i64 = 10_000_000_000;

/// Such as EUR.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(try_from = "String")]
#[schemars(extend("minLength" = 1))]
pub struct Currency(String);

impl TryFrom<String> for Currency {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let code = text.trim().to_ascii_uppercase();
        let is_code = code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase());
        is_code.then_some(Self(code)).ok_or("a currency is three letters, such as EUR")
    }
}

impl Currency {
    /// For one that is being recorded. What is stored must still open when a currency is retired.
    pub fn check(&self) -> Result<()> {
        let known = iso_currency::Currency::from_code(&self.0);
        known
            .map(drop)
            .ok_or_else(|| invalid(format!("{self} is no currency: give a code such as EUR")))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cap {
    #[schemars(range(min = 0, max = MOST_CENTS))]
    pub monthly_cap_cents: i64,
    pub currency: Currency,
}

impl fmt::Display for Cap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = iso_currency::Currency::from_code(&self.currency.0);
        let digits = known.and_then(|it| it.exponent()).unwrap_or(2);
        let amount = self.monthly_cap_cents as f64 / 10_f64.powi(digits.into());
        write!(f, "{amount:.*} {}", usize::from(digits), self.currency)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Budget {
    pub scope_kind: Scope,
    pub scope_id: Slug,
    pub cap: Cap,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Campaign,
    Vendor,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Cost {
    pub id: u64,
    pub vendor: Slug,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub campaign: Option<Slug>,
    pub cents: i64,
    pub currency: Currency,
    pub at_ms: Millis,
}

impl Cost {
    /// Whose spending it adds to.
    pub fn scopes(&self) -> impl Iterator<Item = (Scope, &Slug)> {
        let campaign = self.campaign.iter().map(|id| (Scope::Campaign, id));
        campaign.chain([(Scope::Vendor, &self.vendor)])
    }
}
