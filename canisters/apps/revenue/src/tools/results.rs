//! What a campaign's letters have led to.

use std::collections::BTreeMap;

use neutron_sdk::{DAY, now, store, tool};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    domain::{
        Result,
        calendar::Day,
        campaign::Campaign,
        results::{Difference, Figures},
        sequence::Step,
        text::Slug,
    },
    engine::sequence,
    storage::tallies::{self, By},
};

#[derive(JsonSchema, Serialize)]
pub struct Results {
    /// By the day in UTC on which the letter left.
    days: BTreeMap<String, Figures>,
    steps: Vec<OfStep>,
    /// Letters that were written by hand, or whose step is gone.
    other_letters: Figures,
    mailboxes: BTreeMap<String, Figures>,
}

#[derive(JsonSchema, Serialize)]
struct OfStep {
    step: u32,
    #[serde(flatten)]
    figures: Figures,
    /// Since either wording was last edited.
    #[serde(skip_serializing_if = "Option::is_none")]
    wordings: Option<Comparison>,
}

#[derive(JsonSchema, Serialize)]
struct Comparison {
    a: Figures,
    b: Figures,
    better: Difference,
    sentence: &'static str,
}

/// Counts a campaign's letters by day, step and mailbox, with the replies and wins that they led to.
/// A person counts once, for the last letter that they had before they answered. Absences and
/// opt-outs are no replies.
#[tool(read, name = "crm.campaigns.results", route = "GET /api/admin/crm/campaigns/{id}/results")]
pub fn get(
    id: Slug,
    /// The first of `days`. 30 days ago by default.
    since: Option<Day>,
) -> Result<Results> {
    store::need::<Campaign>(&id)?;
    let [mut steps, arms, mailboxes] =
        [By::Step, By::Arm, By::Mailbox].map(|by| tallies::results(&id, by, ""));
    let of_step = |(number, step): (u32, Step)| {
        let step_id = step.id.unwrap_or_default();
        let of_arm = |is_b| {
            Some(
                arms.get(&tallies::arm_key(step_id, &step.arm(is_b)?)).copied().unwrap_or_default(),
            )
        };
        let wordings = of_arm(false).zip(of_arm(true)).map(|(a, b)| {
            let better = Difference::between(a, b);
            Comparison { a, b, better, sentence: better.sentence() }
        });
        OfStep {
            step: number,
            figures: steps.remove(&step_id.to_string()).unwrap_or_default(),
            wordings,
        }
    };
    let current = (1..).zip(sequence::saved(&id).steps).map(of_step).collect();
    let other_letters = steps.values().fold(Figures::default(), |sum, it| Figures {
        sent: sum.sent + it.sent,
        replied: sum.replied + it.replied,
        won: sum.won + it.won,
    });
    let first = since.unwrap_or_else(|| Day::of(now() - 30 * DAY));
    Ok(Results {
        days: tallies::results(&id, By::Day, &first.to_string()),
        steps: current,
        other_letters,
        mailboxes,
    })
}
