//! A deal, which only moves forward.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, money::Currency, person::Person, rule, text::Slug, word};

#[derive(
    Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord, Serialize,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(rename = "DealStage")]
pub enum Stage {
    Qualified,
    Meeting,
    Proposal,
    Negotiation,
    Won,
    Lost,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Deal {
    /// The same as its person's.
    pub id: u64,
    pub campaign: Slug,
    pub company: String,
    state: Stage,
    pub value_cents: Option<i64>,
    pub currency: Option<Currency>,
}

impl Deal {
    pub fn with(person: &Person) -> Self {
        let (campaign, company) = (person.campaign.clone(), person.company().to_owned());
        Self {
            id: person.id,
            campaign,
            company,
            state: Stage::Qualified,
            value_cents: None,
            currency: None,
        }
    }

    pub fn state(&self) -> Stage {
        self.state
    }

    /// Moves to `wanted`, or else to the next state.
    pub fn advance(&mut self, wanted: Option<Stage>) -> Result<()> {
        let (id, state) = (self.id, word(self.state));
        let next = match self.state {
            Stage::Qualified => Stage::Meeting,
            Stage::Meeting => Stage::Proposal,
            Stage::Proposal => Stage::Negotiation,
            Stage::Negotiation => Stage::Won,
            Stage::Won | Stage::Lost => {
                return Err(rule(format!("deal {id} is {state}, which is final")));
            }
        };
        self.state = Some(wanted.unwrap_or(next)).filter(|to| *to >= next).ok_or_else(|| {
            rule(format!("a deal cannot move backwards or sideways, and deal {id} is at {state}"))
        })?;
        Ok(())
    }
}
