//! Campaigns, what they say, and what they cost.

use neutron_sdk::{
    Millis,
    store::{self, Key, Marks, Record},
};

use crate::{
    domain::{
        Result,
        campaign::Campaign,
        claim::Claim,
        fleet::Identity,
        money::{Budget, Cost, Scope},
        person::Stage,
        rule,
        sequence::Sequence,
    },
    engine::{sequence, upkeep},
    storage::{
        budget_key, table,
        tallies::{self, Tally},
    },
};

impl Record for Campaign {
    table!("campaign" in Campaigns, at most 500, |it| it.id.text());

    fn title(&self) -> String {
        self.name.to_string()
    }

    fn restored(old: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        if let Some(Self { id, .. }) = old.filter(|_| new.is_none())
            && !Tally::People.of(Some(id)).is_empty()
        {
            return Err(rule(format!("the campaign {id} has people now")));
        }
        for address in new.iter().flat_map(|it| &it.setup.identity_pool) {
            store::need::<Identity>(address.as_str())?;
        }
        upkeep::review_all_letters();
        Ok(())
    }
}

impl Record for Sequence {
    table!("sequence" in Sequences, at most 500, |it| it.campaign.text());
    const BOOKKEEPING: &[&str] = &["last_step_id"];

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.belongs_to::<Campaign>(&self.campaign);
    }

    fn changed(old: Option<&Self>, new: Option<&Self>) {
        old.filter(|_| new.is_none()).into_iter().for_each(sequence::retire_step_ids);
    }

    fn restore(_: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        Ok(wanted.map(|it| Self { steps: it.steps, ..sequence::saved(&it.campaign) }))
    }

    fn restored(old: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        let Some(Self { campaign, .. }) = new.or(old) else { return Ok(()) };
        if new.is_none() && Tally::People.count(Some(campaign), Stage::Enrolled) > 0 {
            return Err(rule(format!("people are enrolled in the sequence of {campaign} now")));
        }
        upkeep::review_all_letters();
        upkeep::reschedule(campaign);
        Ok(())
    }
}

impl Record for Claim {
    table!("claim" in Claims, at most 2_000, |it| it.id.text());

    fn title(&self) -> String {
        self.claim.to_string()
    }

    fn restored(_: Option<&Self>, _: Option<&Self>, _: Millis) -> Result<()> {
        upkeep::review_all_letters();
        Ok(())
    }
}

impl Record for Budget {
    table!("budget" in Budgets, at most 1_000, |it| budget_key(it.scope_kind, &it.scope_id));

    fn title(&self) -> String {
        self.scope_id.to_string()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        if self.scope_kind == Scope::Campaign {
            marks.belongs_to::<Campaign>(&self.scope_id);
        }
    }
}

impl Record for Cost {
    table!("cost" in Costs, at most 500_000, |it| it.id.text());

    fn title(&self) -> String {
        self.vendor.to_string()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        self.campaign.iter().for_each(|id| marks.belongs_to::<Campaign>(id));
        for (scope, id) in self.scopes() {
            marks.add(tallies::spend_name(scope, id, &self.currency, self.at_ms), self.cents);
        }
    }
}
