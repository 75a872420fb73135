//! What outlives a rollback or a restore: who said no, what has left, and the links that are out.

use std::collections::BTreeSet;

use neutron_sdk::{
    Digest, Facts, Millis, now,
    store::{self, Cursor, Limit, Page, Record, Source},
};
use revenue_formats::Address;
use serde::{Deserialize, Serialize};

use crate::{
    domain::{
        campaign::{Campaign, ReviewPolicy},
        letter::{Letter, Status},
        mail::Unmatched,
        person::{Person, Stop},
        sequence::Sequence,
        suppression::{Suppression, hash_of},
        text::Slug,
    },
    engine::{erasure, ledger, letters, people, replies, sequence, suppressions, upkeep},
    mailer::{
        links::{self, Link},
        state::MailerState,
    },
    sending::{author, submission},
    storage::{Settings, lists},
};

const IN_A_PAGE: u16 = 500;
const REWOUND: &str = "the data has gone back in time";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Secret(Digest),
    /// So that no link or event of one letter ever names another.
    LastLetterId(u64),
    OptOutsUnconfirmed,
    Suppression(Suppression),
    Link(Link),
    /// One that is approved, or may have left.
    Letter(Box<(Letter, Person)>),
    /// Mail that nobody has read, which may be an opt-out.
    Mail(Unmatched),
    Stop {
        campaign: Slug,
        address: Address,
        stop: Stop,
    },
}

/// What the facts have said so far, which the last steps act on.
#[derive(Default)]
pub struct Rewind {
    approved: BTreeSet<u64>,
    erased: BTreeSet<Digest>,
    is_unconfirmed: bool,
}

/// A cursor is the number of a table, and a key in it.
fn split(cursor: Option<String>) -> (u8, String) {
    let parse = |cursor: String| Some((cursor.get(..1)?.parse().ok()?, cursor[1..].to_owned()));
    cursor.and_then(parse).unwrap_or_default()
}

fn join(table: u8, key: Option<String>, tables: u8) -> Option<String> {
    let next_table = || (table + 1 < tables).then(|| (table + 1).to_string());
    key.map(|key| format!("{table}{key}")).or_else(next_table)
}

fn page<T: Record, V: Serialize>(
    source: Source<T>,
    key: String,
    show: impl FnMut(T) -> Option<V>,
) -> Page<V> {
    source.page(Some(Cursor(key)), Some(Limit(IN_A_PAGE)), show)
}

impl Facts for Rewind {
    type Fact = Fact;

    fn read(since: Millis, cursor: Option<String>) -> (Vec<Fact>, Option<String>) {
        let (table, key) = split(cursor);
        let recent = |mail: Unmatched| (mail.at_ms >= since).then_some(Fact::Mail(mail));
        let Page { items, next } = match table {
            0 => Page { items: singular_facts(), next: None },
            // All, since a backup may be of an instance that had lost some.
            1 => page(Source::All, key, |it| Some(Fact::Suppression(it))),
            2 => page(Source::All, key, |it: Link| (it.at_ms >= since).then_some(Fact::Link(it))),
            3 => page(Source::All, key, |it| letter_fact(it, since)),
            4 => page(Source::All, key, recent),
            5 => page(Source::All, key, |it| replies::unread(&it).and_then(recent)),
            _ => page(Source::All, key, |it: Person| {
                let stop = it.stopped.filter(|stop| stop.at_ms.is_none_or(|at| at >= since))?;
                Some(Fact::Stop { campaign: it.campaign, address: it.lead.email, stop })
            }),
        };
        (items, join(table, next, 7))
    }

    fn is_news(fact: &Fact, since: Millis) -> bool {
        match fact {
            Fact::OptOutsUnconfirmed | Fact::Mail(_) => true,
            Fact::Suppression(entry) => entry.at_ms >= since,
            Fact::Letter(letter) => letter.0.may_have_left() && letter.0.decided_at_ms() >= since,
            Fact::Stop { stop, .. } => stop.at_ms >= Some(since),
            Fact::Secret(_) | Fact::LastLetterId(_) | Fact::Link(_) => false,
        }
    }

    fn merge(&mut self, fact: Fact) {
        match fact {
            Fact::Secret(secret) => MailerState::change(|state| state.accept_secret(secret)),
            Fact::LastLetterId(id) => store::skip_numbers(Letter::NOUN, id),
            Fact::OptOutsUnconfirmed => self.is_unconfirmed = true,
            Fact::Suppression(entry) => {
                let erased =
                    entry.subject.value.parse::<Digest>().ok().filter(|_| entry.is_erasure());
                erased.into_iter().for_each(|address| _ = erasure::forget(address));
                self.erased.extend(erased);
                if entry.is_erasure() || suppressions::lasting(&entry.subject).is_none() {
                    store::put(&entry);
                }
            }
            Fact::Link(link) => link.keep(),
            Fact::Letter(letter) => self.approved.extend(merge_letter(letter.0, letter.1)),
            Fact::Mail(mail) => replies::file_again(mail, &author("the rewind")),
            Fact::Stop { campaign, address, stop } => merge_stop(&campaign, &address, stop),
        }
    }

    fn finish(&mut self, is_whole: bool, cursor: Option<String>) -> Option<String> {
        let (step, key) = split(cursor);
        let next = match step {
            0 => self.withdraw_approvals(key),
            1 => self.erase_again(key),
            _ => {
                reopen(is_whole && !self.is_unconfirmed);
                None
            }
        };
        join(step, next, 3)
    }
}

fn singular_facts() -> Vec<Fact> {
    let mut facts = Vec::from_iter(MailerState::get().secrets().map(Fact::Secret));
    facts.push(Fact::LastLetterId(store::last_number(Letter::NOUN)));
    facts.extend(Settings::get().are_opt_outs_unconfirmed.then_some(Fact::OptOutsUnconfirmed));
    facts
}

fn letter_fact(letter: Letter, since: Millis) -> Option<Fact> {
    let is_unknown_to_it = letter.status() != Status::Sent || letter.decided_at_ms() >= since;
    let counts = letter.status() == Status::Approved || letter.may_have_left() && is_unknown_to_it;
    let person = counts.then(|| store::get(&letter.person_id))??;
    Some(Fact::Letter(Box::new((letter, person))))
}

/// Stores a later letter in place of the earlier self that it may have. Gives its id if it is approved.
fn merge_letter(mut letter: Letter, later: Person) -> Option<u64> {
    let mut person = people::find_again(&later, letter.may_have_left())?;
    person.learn_from(later);
    store::put(&person);
    let is_same =
        |it: &Letter| it.created_at_ms == letter.created_at_ms && it.step_id() == letter.step_id();
    let earlier = letters::all_to(person.id)
        .into_iter()
        .find(|it| is_same(it) && (it.id == letter.id || it.step.is_some()));
    letter.person_id = person.id;
    letter.id = match &earlier {
        Some(earlier) => earlier.id,
        // An instance that was begun afresh has given the same ids to other letters.
        None if store::has::<Letter>(&letter.id) => store::take_numbers(Letter::NOUN, 1),
        None => letter.id,
    };
    letter.doubt(format!("it was under way, and {REWOUND}"));
    match earlier.map(|it| it.status()) {
        Some(Status::Sent) if letter.status() == Status::Sent => store::put(&letter),
        Some(Status::Sent) => return None,
        _ => {
            if letter.step.is_some() && !letter.status().is_given_up() {
                sequence::withdraw_steps(person.id);
            }
            match letter.status() {
                Status::Sent => ledger::conclude(&letter),
                _ => store::put(&letter),
            }
        }
    }
    // Or a step that is written later would pass for this one.
    if let Some(mut steps) = store::get::<Sequence>(&letter.campaign) {
        steps.last_step_id = steps.last_step_id.max(letter.step_id().unwrap_or_default());
        store::put(&steps);
    }
    upkeep::reschedule(&letter.campaign);
    links::keep_format_1(&letter);
    if let Some(transit) = &letter.transit {
        MailerState::change(|state| state.note_sending(transit.handed_at_ms));
    }
    (letter.status() == Status::Approved).then_some(letter.id)
}

fn merge_stop(campaign: &Slug, address: &Address, stop: Stop) {
    let person = store::get(campaign).and_then(|it| people::in_campaign(&it, address));
    if let Some(mut person) = person.filter(|person| person.stopped.is_none()) {
        person.stopped = Some(Stop { touch_id: None, ..stop });
        sequence::stop(&mut person, REWOUND, None);
        store::put(&person);
    }
}

impl Rewind {
    /// An approval stands only if it still stood in the later data.
    fn withdraw_approvals(&self, key: String) -> Option<String> {
        let approved = Source::List(lists::letters(None, Status::Approved));
        let lapsed =
            page(approved, key, |it: Letter| (!self.approved.contains(&it.id)).then_some(it));
        for mut letter in lapsed.items {
            letter.queue(None);
            store::put(&letter);
        }
        lapsed.next
    }

    /// An erasure keeps only a hash, so each address is tried.
    fn erase_again(&self, key: String) -> Option<String> {
        if self.erased.is_empty() {
            return None;
        }
        let is_erased = |address: &Address| self.erased.contains(&hash_of(address));
        let found = page(Source::All, key, |it: Person| Some(it.lead.email).filter(is_erased));
        found.items.iter().for_each(|address| _ = erasure::erase(address));
        found.next
    }
}

/// Unless all is known, letters that read as unsent may have left, so a person must read each.
fn reopen(knows_all: bool) {
    store::all().iter().for_each(|it| submission::give_up(it, REWOUND));
    Settings::change(|settings| {
        settings.rewound_at_ms = now();
        settings.are_opt_outs_unconfirmed |= !knows_all;
    });
    if !knows_all {
        for mut campaign in store::all::<Campaign>() {
            campaign.setup.review_policy = ReviewPolicy::EveryLetter;
            store::put(&campaign);
        }
        MailerState::change(MailerState::look_back);
    }
    upkeep::review_all_letters();
    upkeep::run();
}
