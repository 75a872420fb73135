//! Tables that have no history, since the app derives them or keeps them for itself. A later layer
//! declares those that only it and the layers after it know.

use neutron_sdk::store::{self, Key, Marks, Record};

use super::{lists, prospect_key, table, tallies::Tally};
use crate::domain::{
    import::Preview,
    person::{Person, Prospect},
    touch::Thread,
    transit::Submission,
};

impl Record for Submission {
    table!("submission" in Submissions, at most 100, |it| it.letter_id.text());
}

impl Record for Preview {
    table!("preview" in Previews, at most 500, |it| it.digest.to_string());

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.list(lists::previews(self.number));
    }
}

impl Record for Thread {
    table!("thread" in Threads, at most 1_000_000, |it| it.id.text());

    fn mark(&self, marks: &mut Marks<Self>) {
        for campaign in [Some(&self.campaign), None].into_iter().filter(|_| self.unanswered) {
            marks.count(Tally::Unanswered.name(campaign, self.label));
            marks.list(lists::unanswered(campaign));
        }
    }
}

impl Record for Prospect {
    table!("company" / "companies" in Prospects, at most 1_000_000, |it| prospect_key(&it.campaign, &it.name));

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.count(Tally::Prospects.name(Some(&self.campaign), self.stage()));
    }
}

pub fn count_in_prospect(old: Option<&Person>, new: Option<&Person>) {
    let [before, after] = [old, new].map(|person| person.map(Person::state));
    let Some(person) = new.or(old).filter(|_| before != after) else { return };
    let key = prospect_key(&person.campaign, person.company());
    let mut prospect = store::get(&key).unwrap_or_else(|| Prospect {
        campaign: person.campaign.clone(),
        name: person.company().to_owned(),
        people: Default::default(),
    });
    if let Some(left) = before.and_then(|stage| prospect.people.get_mut(&stage)) {
        *left -= 1;
    }
    if let Some(stage) = after {
        *prospect.people.entry(stage).or_default() += 1;
    }
    prospect.people.retain(|_, people| *people > 0);
    if prospect.people.is_empty() {
        store::remove::<Prospect>(&key);
    } else {
        store::put(&prospect);
    }
}
