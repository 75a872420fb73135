//! People, the imports that brought them, their deals, and who may not be written to.

use neutron_sdk::{
    Digest, Millis,
    store::{self, Key, Limit, Marks, Record, Source},
};

use crate::{
    domain::{
        Result,
        campaign::Campaign,
        deal::Deal,
        import::Batch,
        note::Note,
        person::{Person, Stage, Verdict},
        rule,
        suppression::{Kind, Suppression, hash_of},
    },
    engine::{credits, erasure::Topic, ledger, letters, people, suppressions},
    storage::{
        lists, table,
        tallies::{self, Tally},
        working,
    },
};

impl Record for Person {
    table!("person" / "people" in People, at most 1_000_000, |it| it.id.text());
    const BOOKKEEPING: &[&str] = &["touches", "due_at_ms"];

    fn title(&self) -> String {
        self.lead.email.to_string()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        let (campaign, email) = (&self.campaign, &self.lead.email);
        marks.count(Tally::People.name(Some(campaign), self.state()));
        marks.count(Tally::Verdicts.name(Some(campaign), self.verdict()));
        for address in self.addresses() {
            marks.list(lists::people_at(address));
            marks.list(lists::known(address.as_str()));
        }
        match &self.snooze {
            Some(snooze) if snooze.is_over => marks.list(lists::reminders()),
            Some(snooze) => marks.list(lists::snoozed(snooze.until_ms)),
            None => {}
        }
        if self.verdict() == Verdict::Unknown {
            marks.list(lists::unchecked(campaign));
        }
        if let Some(takes_mail) = self.presumes_mail() {
            marks.list(lists::checked_at(email.domain().as_str(), takes_mail));
        }
        if self.can_be_enrolled() && self.stopped.is_none() {
            marks.list(lists::enrollable(campaign));
        }
        if self.state() > Stage::Found {
            marks.list(lists::people_in(campaign, self.state()));
        }
        if let Some(due) = self.due_at_ms {
            marks.list(lists::due(due));
        }
        self.known_by().for_each(|text| marks.words(text));
    }

    fn changed(old: Option<&Self>, new: Option<&Self>) {
        working::count_in_prospect(old, new);
    }

    fn about(&self) -> Vec<String> {
        vec![Topic::Address(hash_of(&self.lead.email)).into(), Topic::Person(self.id).into()]
    }

    /// A withdrawal stays. So does someone whom mail has reached, or to whom anyone has written a letter.
    fn restore(now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        Ok(match (now, wanted) {
            (Some(now), None) => {
                let letters = letters::all_to(now.id);
                let is_addressed = letters.iter().any(|it| it.wording.is_some());
                let stays = is_addressed
                    || !people::notes_on(now.id).is_empty()
                    || people::is_touched(now, &letters);
                if !stays && !letters.is_empty() {
                    lists::letters_to(now.id).remove_all();
                }
                stays.then(|| now.clone())
            }
            (Some(now), Some(wanted))
                if now.lead.email != wanted.lead.email && people::was_written_to(now) =>
            {
                return Err(rule(format!("a letter has left for {} since", now.lead.email)));
            }
            (Some(now), Some(mut wanted)) if now.has_withdrawn() => {
                wanted.consent.clone_from(&now.consent);
                Some(wanted)
            }
            (_, wanted) => wanted,
        })
    }

    fn restored(old: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        let Some(Self { id, campaign, lead, .. }) = new else { return Ok(()) };
        if old.is_none_or(|old| old.lead.email != lead.email) {
            let ids = store::need::<Campaign>(campaign)?.person_ids();
            if !ids.contains(id) {
                return Err(rule(format!("{campaign} is another campaign now")));
            }
            if lists::people_at(&lead.email).ids().any(|it| it != *id && ids.contains(&it)) {
                return Err(rule(format!("{} has been imported again since", lead.email)));
            }
        }
        ledger::reconcile(*id)
    }
}

impl Record for Note {
    table!("note" in Notes, at most 1_000_000, |it| it.id.text());

    fn title(&self) -> String {
        self.text.to_string()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.belongs_to::<Person>(&self.person_id);
    }

    fn about(&self) -> Vec<String> {
        vec![Topic::Person(self.person_id).into()]
    }
}

impl Record for Batch {
    table!("import" in Batches, at most 100_000, |it| it.id.text());

    fn title(&self) -> String {
        self.filename.as_ref().map_or_else(|| self.id.to_string(), ToString::to_string)
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.belongs_to::<Campaign>(&self.campaign);
    }

    /// It says where the people who stay came from.
    fn restored(old: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        if let Some(old) = old.filter(|_| new.is_none())
            && !Source::<Person>::Ids(old.person_ids())
                .page(None, Some(Limit(1)), Some)
                .items
                .is_empty()
        {
            store::put(&Self { undone: true, ..old.clone() });
        }
        Ok(())
    }
}

impl Record for Deal {
    table!("deal" in Deals, at most 1_000_000, |it| it.id.text());

    fn title(&self) -> String {
        self.company.clone()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.count(Tally::Deals.name(Some(&self.campaign), self.state()));
        tallies::won_value(self).into_iter().for_each(|(sum, cents)| marks.add(sum, cents));
    }

    fn changed(old: Option<&Self>, new: Option<&Self>) {
        new.or(old).inspect(|deal| credits::recount(deal.id));
    }

    fn about(&self) -> Vec<String> {
        vec![Topic::Person(self.id).into()]
    }

    fn restored(old: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        new.or(old).map_or(Ok(()), |deal| ledger::reconcile(deal.id))
    }
}

impl Record for Suppression {
    table!("suppression" in Suppressions, at most 2_000_000, |it| it.subject.text());

    fn title(&self) -> String {
        match self.subject.scope_kind {
            Kind::Hash => "of someone whose address is not kept".into(),
            _ => self.subject.value.clone(),
        }
    }

    fn about(&self) -> Vec<String> {
        let address = (self.subject.scope_kind == Kind::Address).then_some(&self.subject.value);
        Vec::from_iter(address.map(|it| Topic::Address(Digest::of(it)).into()))
    }

    /// Only an owner's `suppressions.lift` takes one off.
    fn restore(now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        Ok(now.cloned().or(wanted))
    }

    fn restored(_: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        new.into_iter().for_each(|entry| suppressions::review_letters(&entry.subject));
        Ok(())
    }
}
