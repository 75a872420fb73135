//! What leaves, and what comes in.

use std::collections::BTreeSet;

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
        transit::{Fate, Submission, Transit},
    },
    engine::{erasure::Topic, ledger, letters},
    storage::{
        Group, lists, table,
        tallies::{self, Daily, Event, Tally},
    },
};

impl Record for Letter {
    table!("letter" in Letters, at most 2_000_000, |it| it.id.text());
    const BOOKKEEPING: &[&str] = &["revision", "is_for_later"];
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
        if let Some(Transit { ticket: Some(ticket), handed_at_ms, .. }) = transit
            && status == Status::Sending
        {
            marks.list(lists::taken(*handed_at_ms));
            marks.list(lists::taken_with(ticket));
        }
        if self.may_have_left() {
            let ids =
                BTreeSet::from_iter(self.message_id().into_iter().chain(self.written_message_id()));
            ids.iter().for_each(|id| marks.list(lists::known(id)));
        }
        if let Some(way) = self.way().filter(|_| status == Status::Approved) {
            marks.count(Tally::Approved.name(None, way));
        }
        if let Some(at) =
            self.content().send_at_ms.filter(|_| self.is_for_later && status.is_open())
        {
            marks.list(lists::later(at));
        } else if let Some(group) =
            self.way().filter(|_| self.is_outgoing()).and_then(|it| Group::of(self, it))
        {
            marks.count(group.letters().name().into());
            marks.list(group.letters());
        }
        if let Some(origin) = self.origin() {
            tallies::result_names(&origin, Event::Sent).for_each(|name| marks.count(name));
        }
        mark_days(self, marks);
    }

    /// A submission goes when its letter is settled or erased.
    fn changed(old: Option<&Self>, new: Option<&Self>) {
        let is_sending = |letter: &&Self| letter.status() == Status::Sending;
        if let (Some(letter), None) = (old.filter(is_sending), new.filter(is_sending)) {
            store::remove::<Submission>(&letter.id);
        }
    }

    fn about(&self) -> Vec<String> {
        topics(Topic::Person(self.person_id), Some(&self.to))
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

/// A mailbox also answers for the letters that were turned away for another cause than their address.
fn mark_days(letter: &Letter, marks: &mut Marks<Letter>) {
    let (Some(from), Some(left)) = (&letter.content().from, letter.left_at_ms()) else { return };
    let (fate, complained) =
        letter.transit.as_ref().map_or((None, false), |it| (it.fate, it.complained));
    let mut count = |sender: &str, days: [(Daily, bool); 3]| {
        for (what, _) in days.into_iter().filter(|(_, counts)| *counts) {
            marks.count(tallies::daily_name(what, &sender, left));
        }
    };
    let days =
        |bounced| [(Daily::Sent, true), (Daily::Bounced, bounced), (Daily::Complained, complained)];
    count(from.domain().as_str(), days(letter.has_bounced()));
    count(from.as_str(), days(letter.has_bounced() || fate == Some(Fate::Dropped)));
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
        let known = self.from.iter().map(Address::as_str).chain(self.message_id.as_deref());
        known.for_each(|text| marks.list(lists::known(text)));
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
