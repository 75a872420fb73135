//! What leaves, and what comes in.

use neutron_sdk::{
    Millis,
    store::{self, Key, Marks, Record},
};
use revenue_formats::Address;

use crate::{
    domain::{
        Result,
        letter::{Letter, Status},
        mail::Unmatched,
        person::Person,
        rule,
        suppression::hash_of,
        touch::Touch,
        transit::{Fate, Submission},
    },
    engine::{erasure::Topic, ledger, letters},
    storage::{
        lists::{self, Group},
        table,
        tallies::{self, Daily, Tally},
    },
};

impl Record for Letter {
    table!("letter" in Letters, at most 2_000_000, |it| it.id.text());
    const BOOKKEEPING: &[&str] = &["revision"];
    /// Or a hold that came after a retry would keep a rejection from coming back.
    const RECOMPUTED: &[&str] = &["status"];

    fn title(&self) -> String {
        format!("{}, to {}", self.content().subject, self.to)
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        let (status, transit) = (self.status(), self.transit.as_ref());
        for campaign in [Some(&self.campaign), None] {
            marks.count(Tally::Letters.name(campaign, status));
            marks.list(lists::letters(campaign, status));
            if matches!(status, Status::Held | Status::Queued) {
                marks.list(lists::pending(campaign));
            }
            if let Some(hold) = self.held_for() {
                marks.count(Tally::Held.name(campaign, hold.reason));
            }
        }
        marks.list(lists::letters_to(self.person_id));
        if status.is_open() {
            marks.list(lists::open());
        }
        if let Some(id) = transit.and_then(|it| it.message_id.as_ref()) {
            marks.list(lists::letter_with(id));
        }
        let Some(domain) = self.content().from.as_ref().map(Address::domain) else { return };
        if self.is_outgoing() {
            let group = Group { campaign: self.campaign.to_string(), domain: domain.to_string() };
            marks.count(group.letters().name().into());
            marks.list(group.letters());
        }
        if let Some(left) = self.left_at_ms() {
            let bounced =
                transit.filter(|it| it.fate == Some(Fate::HardBounce)).and(Some(Daily::Bounced));
            let complained = transit.filter(|it| it.complained).and(Some(Daily::Complained));
            for what in [Some(Daily::Sent), bounced, complained].into_iter().flatten() {
                marks.count(tallies::daily_name(what, &domain, left));
            }
        }
    }

    /// A submission goes when its letter is settled or erased.
    fn changed(old: Option<&Self>, new: Option<&Self>) {
        let is_sending = |letter: &&Self| letter.status() == Status::Sending;
        if let (Some(letter), None) = (old.filter(is_sending), new.filter(is_sending)) {
            store::remove::<Submission>(&letter.id);
        }
    }

    fn about(&self) -> Vec<String> {
        vec![Topic::Address(hash_of(&self.to)).into()]
    }

    /// One that was handed out can still change, since it goes on saying so.
    fn restore(now: Option<&Self>, wanted: Option<Self>) -> Result<Option<Self>> {
        match now {
            Some(now) if now.may_have_left() && !(wanted.is_some() && now.is_with_us()) => {
                Err(rule(format!("letter {} has left, or may have", now.id)))
            }
            _ => Ok(wanted.map(|letter| letter.in_place_of(now))),
        }
    }

    fn restored(old: Option<&Self>, new: Option<&Self>, at_ms: Millis) -> Result<()> {
        let is_open_step = |it: &&Self| it.step.is_some() && it.status().is_open();
        if let Some(letter) =
            new.filter(is_open_step).filter(|_| old.filter(is_open_step).is_none())
        {
            letters::withdraw_if_succeeded(letter.clone(), at_ms);
        }
        match new.or(old) {
            // It has gone with its person.
            Some(letter) if new.is_none() && !store::has::<Person>(&letter.person_id) => Ok(()),
            letter => letter.map_or(Ok(()), |it| ledger::reconcile(it.person_id)),
        }
    }
}

/// No call that can be undone makes the touch of a letter or of a provider's mail, so undo removes none.
impl Record for Touch {
    table!("touch" / "touches" in Touches, at most 4_000_000, |it| it.id.text());

    fn title(&self) -> String {
        Some(self.subject.clone()).filter(|it| !it.is_empty()).unwrap_or(self.id.to_string())
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.list(lists::touches_of(self.person_id));
        self.from.iter().for_each(|address| marks.list(lists::touches_from(address)));
        self.message_id.iter().for_each(|id| marks.list(lists::touch_with(id)));
        if let Some(label) = self.label {
            marks.count(tallies::reply_name(&self.campaign, self.at_ms, label));
        }
    }

    fn about(&self) -> Vec<String> {
        topics(Topic::Person(self.person_id), self.from.as_ref())
    }

    fn restored(old: Option<&Self>, new: Option<&Self>, _: Millis) -> Result<()> {
        if let (Some(touch), None) = (old, new) {
            ledger::retract(touch);
            // Mail that goes back among the unmatched keeps the text that was fetched meanwhile.
            if let Some(mut unmatched) = store::get::<Unmatched>(&touch.id) {
                unmatched.mail.body_text.clone_from(&touch.body_text);
                store::put(&unmatched);
            }
        }
        new.or(old).map_or(Ok(()), |touch| ledger::reconcile(touch.person_id))
    }
}

impl Record for Unmatched {
    table!("unmatched mail" in Unmatched, at most 100_000, |it| it.id.text());

    fn title(&self) -> String {
        self.mail.subject.clone()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        self.mail.from.iter().for_each(|address| marks.list(lists::unmatched_from(address)));
        self.mail.parents().iter().for_each(|id| marks.list(lists::unmatched_answering(id)));
    }

    fn about(&self) -> Vec<String> {
        topics(Topic::Mail(self.id), self.mail.from.as_ref())
    }
}

fn topics(first: Topic, author: Option<&Address>) -> Vec<String> {
    let author = author.map(|address| Topic::Address(hash_of(address)));
    [first].into_iter().chain(author).map(String::from).collect()
}
