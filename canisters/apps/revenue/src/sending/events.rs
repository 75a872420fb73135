//! What becomes of a letter, by the provider's events or a relay's word. One has the same effect however often, and in whatever order, it comes.

use neutron_sdk::{Millis, now, store};

use super::{arrivals, author, rates};
use crate::{
    domain::{
        Result,
        letter::{Letter, Status},
        person::Person,
        suppression::BOUNCED,
        touch::{Direction, HARD_BOUNCE, Touch},
        transit::{Fate, Way},
    },
    engine::{ledger, letters, replies, sequence, suppressions},
    mailer::{
        Mailer,
        provider::{Event, News, Provider, Report},
        state::{MailerState, Purpose},
    },
    storage::lists,
};

const SERVER: &str = "a mail server";
const COMPLAINED: &str = "they marked a letter as spam";

pub fn take(event: Event, at_ms: Millis) -> Result<()> {
    match event {
        Event::Sent(report) => match letter_of(&report) {
            Some(letter) => apply(letter, Some(report.id), report.message_id, report.news),
            None => apply_without_letter(report),
        },
        Event::Received { id, from, subject } => arrivals::note(id, from, &subject, at_ms)?,
        Event::Other => {}
    }
    Ok(())
}

fn letter_of(Report { tag, id, to, .. }: &Report) -> Option<Letter> {
    let has_id =
        |it: &Letter| it.transit.as_ref().is_some_and(|it| it.provider_id.as_ref() == Some(id));
    let by_id = || lists::people_at(to.as_ref()?).ids().flat_map(letters::all_to).find(has_id);
    tag.as_ref().and_then(|tag| MailerState::get().verify(Purpose::Tag, tag)).or_else(by_id)
}

/// Its tag shows that it was ours, and the provider has signed the event.
fn apply_without_letter(Report { tag, to, news, .. }: Report) {
    let reason = match news {
        News::Complaint => COMPLAINED,
        News::Ended(Fate::HardBounce, _) => BOUNCED,
        _ => return,
    };
    if let Some(to) = to.filter(|to| tag.is_some() && !suppressions::covers(to)) {
        suppressions::add_person(&to, reason, &author(Mailer::ID));
    }
}

pub fn confirm(letter: Letter) {
    apply(letter, None, None, News::Underway);
}

/// Any news of a letter shows that it has left. `id` is the provider's.
pub fn apply(mut letter: Letter, id: Option<String>, message_id: Option<String>, news: News) {
    if letter.status() != Status::Sent {
        letter.confirm(id.clone(), now());
        ledger::conclude(&letter);
    }
    let stored = letter.clone();
    // A person may have settled it as sent before the provider's id was known.
    letter.confirm(id, now());
    let Some(transit) = &mut letter.transit else { return };
    transit.message_id = transit.message_id.take().or(message_id.clone());
    let news = match news {
        News::Ended(fate, why) if Some(fate) > transit.fate => {
            (transit.fate, transit.problem) = (Some(fate), why.clone());
            News::Ended(fate, why)
        }
        News::Complaint if !transit.complained => {
            transit.complained = true;
            News::Complaint
        }
        _ => News::Underway,
    };
    if letter != stored {
        store::put(&letter);
        take_effect(&letter, news);
        message_id.inspect(|id| replies::match_answers_to(id, &author(Mailer::ID)));
    }
}

fn take_effect(letter: &Letter, news: News) {
    let Some(mut person) = store::get::<Person>(&letter.person_id) else { return };
    match news {
        News::Underway => return,
        News::Ended(Fate::Delivered, _) if letter.to != person.lead.email => return,
        News::Ended(Fate::Delivered, _) => {
            person.record_delivery();
            store::put(&person);
        }
        News::Complaint => {
            bar(&mut person, COMPLAINED);
            store::put(&person);
            rates::pause_if_too_high(letter);
        }
        News::Ended(fate, why) => {
            record_return(Some(letter), person, fate, why.unwrap_or_default())
        }
    }
    letters::review_to(letter.person_id);
}

pub fn record_return(letter: Option<&Letter>, person: Person, fate: Fate, why: String) {
    // Their address may have been corrected since it left.
    let is_theirs = letter.is_none_or(|it| it.to == person.lead.email);
    let subject = match fate {
        Fate::HardBounce if is_theirs => HARD_BOUNCE,
        Fate::HardBounce => "Bounce from their former address",
        Fate::SoftBounce => "Soft bounce",
        _ if letter.is_some_and(|it| it.way() == Some(Way::Provider)) => "Dropped by the provider",
        _ => "Turned away",
    };
    let touch = ledger::begin_of_letter(&person, Direction::Bounce);
    let letter_id = letter.map(|it| it.id);
    let touch = Touch { subject: subject.into(), body_text: why, letter_id, ..touch };
    ledger::record(person, &touch, |person| match fate {
        _ if !is_theirs => _ = sequence::schedule(person),
        Fate::HardBounce => {
            person.record_hard_bounce();
            bar(person, BOUNCED);
        }
        Fate::Barred => bar(person, "the provider bars the address"),
        Fate::Dropped => sequence::stop(person, "a letter failed to leave", None),
        Fate::SoftBounce | Fate::Delivered => {}
    });
    letter
        .filter(|_| matches!(fate, Fate::HardBounce | Fate::Dropped))
        .inspect(|it| rates::pause_if_too_high(it));
}

fn bar(person: &mut Person, reason: &str) {
    sequence::stop(person, reason, None);
    suppressions::add_person(&person.lead.email, reason, &author(SERVER));
}
