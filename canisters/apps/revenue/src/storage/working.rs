//! Tables that have no history, since the app derives them or keeps them for itself. A later layer
//! declares those that only it and the layers after it know.

use neutron_sdk::store::{self, Key, Marks, Record};

use super::{
    lists, prospect_key, table,
    tallies::{self, Event, Tally},
};
use crate::domain::{
    import::Preview,
    mailbox::Relayed,
    person::{FieldNames, Person, Prospect},
    results::Credit,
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

impl Record for FieldNames {
    table!("list of fields" in FieldNames, at most 100_000, |it| it.campaign.text());
}

impl Record for Relayed {
    table!("connected mailbox" / "connected mailboxes" in Relayed, at most 200, |it| it.address.to_string());

    fn mark(&self, marks: &mut Marks<Self>) {
        self.alert_at_ms.into_iter().for_each(|at| marks.list(lists::alerts(at)));
    }
}

impl Record for Credit {
    table!("credit" in Credits, at most 1_000_000, |it| it.person_id.text());

    fn mark(&self, marks: &mut Marks<Self>) {
        let events =
            [self.has_replied.then_some(Event::Replied), self.is_won.then_some(Event::Won)];
        for event in events.into_iter().flatten() {
            tallies::result_names(&self.origin, event).for_each(|name| marks.count(name));
        }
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
    let place = |it: &Person| (it.state(), it.company().to_owned());
    if old.map(place) == new.map(place) {
        return;
    }
    // In this order, a company that stays keeps its spelling.
    for (person, change) in [(new, 1), (old, -1)] {
        let Some(person) = person else { continue };
        let key = prospect_key(&person.campaign, person.company());
        let mut prospect = store::get(&key).unwrap_or_else(|| Prospect {
            campaign: person.campaign.clone(),
            name: person.company().to_owned(),
            people: Default::default(),
        });
        let people = prospect.people.entry(person.state()).or_default();
        *people = people.saturating_add_signed(change);
        prospect.people.retain(|_, people| *people > 0);
        if prospect.people.is_empty() {
            store::remove::<Prospect>(&key);
        } else {
            store::put(&prospect);
        }
    }
}
