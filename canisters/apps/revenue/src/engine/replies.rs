//! Mail that comes in: whose it is, how it reads, and the thread that an answer joins.

use neutron_sdk::{
    Caller, Millis, now,
    store::{self, Record},
};
use revenue_formats::{Address, message::Message};

use super::{
    ledger::{self, OPTED_OUT, Recorded},
    letters, people, sequence, suppressions,
};
use crate::{
    domain::{
        Result,
        campaign::Campaign,
        letter::Letter,
        mail::{Mail, Unmatched},
        person::Person,
        suppression::Subject,
        text::clipped,
        touch::{Direction, Label, Thread, Touch},
    },
    storage::lists,
};

const TEXTS_COMPARED: usize = 20;
const ANSWERS_TO_ONE: usize = 20;
const IDS_IN_A_THREAD: usize = 10;
/// Anyone can send mail, so past so many only the start of each is kept.
const UNMATCHED_KEPT_WHOLE: u64 = 1000;
const LONGEST_EXCERPT: usize = 500;
const LONGEST_HEADER: usize = 2000;
const MOST_HEADERS: usize = 100;

/// The letter that had this Message-ID, by our spelling or by its server's.
pub fn letter_with(message_id: &str) -> Option<Letter> {
    let own = || {
        let (local, _) = message_id.split_once('@')?;
        let letter: Letter = store::get(&local.split_once('-')?.0.parse::<u64>().ok()?)?;
        (letter.own_message_id() == local).then_some(letter)
    };
    lists::letter_with(message_id).first(1).pop().or_else(own)
}

/// By the mail that it answers, which tells an alias from a stranger and one campaign from another.
fn answered(mail: &Mail) -> Option<Person> {
    let person_id = |id: &String| {
        let touch = || lists::touch_with(id).first(1).pop();
        letter_with(id).map(|it| it.person_id).or_else(|| Some(touch()?.person_id))
    };
    store::get(&mail.parents().iter().find_map(person_id)?)
}

/// By their own address, or by one from which they have answered before.
pub fn person_at(address: &Address) -> Option<Person> {
    let by_alias = || store::get(&lists::touches_from(address).first(1).pop()?.person_id);
    people::last_written_to(address)
        .or_else(|| people::last_written_to(&address.without_tag()?))
        .or_else(by_alias)
}

/// Files mail as the touch `id` of its person, or as unmatched. With more of it known, it may be
/// filed again. A correction that was made meanwhile stands.
pub fn file(id: u64, mail: Mail, at_ms: Millis, by: &Caller) -> Result<Option<Recorded>> {
    let filed: Option<Touch> = store::get(&id);
    let is_settled = filed.as_ref().is_some_and(|touch| touch.corrected_by.is_some());
    let person = (answered(&mail).filter(|_| !is_settled))
        .or_else(|| store::get(&filed.as_ref()?.person_id))
        .or_else(|| person_at(mail.from.as_ref()?));
    let Some(mut person) = person else {
        return keep_unmatched(id, mail, at_ms, by).map(|()| None);
    };
    if let Some(touch) = filed.as_ref().filter(|touch| touch.person_id == person.id) {
        return Ok(Some(record(person, touch.clone(), &mail, by)));
    }
    if let Err(full) = ledger::check_room(&person) {
        keep_unmatched(id, mail, at_ms, by)?;
        filed.inspect(ledger::retract);
        sequence::stop(&mut person, &full.message, None);
        store::put(&person);
        return Ok(None);
    }
    filed.inspect(ledger::retract);
    Ok(Some(assign(Unmatched { id, mail, at_ms }, person, by)))
}

pub fn assign(Unmatched { id, mail, at_ms }: Unmatched, person: Person, by: &Caller) -> Recorded {
    store::remove::<Unmatched>(&id);
    let touch = Touch::of(&person, id, Direction::Inbound, at_ms);
    record(person, touch, &mail, by)
}

/// A reply in triage, as mail that only a person may give a reading.
pub fn unread(thread: &Thread) -> Option<Unmatched> {
    let Touch { id, subject, body_text, at_ms, message_id, .. } =
        store::get(&thread.unread_touch()?)?;
    let from = store::get(&thread.id).map(|person: Person| person.lead.email);
    let headers = message_id.map(|id| ("message-id".into(), id)).into_iter().collect();
    let mail = Mail { from, subject, body_text, headers, lacks_text: true };
    Some(Unmatched { id, mail, at_ms })
}

/// Files mail that later data held, unless this data has it too.
pub fn file_again(Unmatched { mail, at_ms, .. }: Unmatched, by: &Caller) {
    let is_known = mail.from.as_ref().is_some_and(|from| {
        let unmatched: Vec<Unmatched> = lists::unmatched_from(from).all();
        let mut touches = lists::people_at(from).ids().flat_map(touches_of);
        unmatched.iter().any(|it| it.at_ms == at_ms)
            || touches.any(|it| it.direction == Direction::Inbound && it.at_ms == at_ms)
    });
    if !is_known {
        file(store::take_numbers(Touch::NOUN, 1), mail, at_ms, by).ok();
    }
}

/// A provider may name a letter's id only after its reply has come.
pub fn match_answers_to(message_id: &str, by: &Caller) {
    let waiting = lists::unmatched_answering(message_id).first(ANSWERS_TO_ONE);
    for Unmatched { id, mail, at_ms } in waiting {
        file(id, mail, at_ms, by).ok();
    }
}

/// Fills an inbound touch from the mail, and applies its reading unless someone has given it one.
pub fn record(person: Person, touch: Touch, mail: &Mail, by: &Caller) -> Recorded {
    let read = mail.read(&texts_sent(&person), touch.at_ms);
    let touch = Touch {
        subject: mail.subject.clone(),
        body_text: mail.body_text.clone(),
        label: touch.corrected_by.as_ref().and(touch.label).or(Some(read.reading.into())),
        from: mail.from.clone().filter(|from| *from != person.lead.email),
        message_id: mail.message_id().or(touch.message_id),
        first_line: Some(read.first_line),
        returns_on: read.returns_on.map(Into::into),
        ..touch
    };
    match touch.corrected_by.is_some() && store::has::<Touch>(&touch.id) {
        true => ledger::record(person, &touch, |_| ()),
        false => ledger::record_reading(person, &touch, by),
    }
}

/// An opt-out counts even from an address that is nobody's yet.
fn keep_unmatched(id: u64, mut mail: Mail, at_ms: Millis, by: &Caller) -> Result<()> {
    store::check_room::<Unmatched>((!store::has::<Unmatched>(&id)).into())?;
    let opts_out = Label::from(mail.read(&[], at_ms).reading) == Label::Unsubscribe;
    if let Some(from) = mail.from.as_ref().filter(|_| opts_out) {
        let note = OPTED_OUT.to_owned().try_into().ok();
        suppressions::add(suppressions::entry(Subject::address(from), note, by)).ok();
    }
    let headers = std::mem::take(&mut mail.headers).into_iter().take(MOST_HEADERS);
    if store::len::<Unmatched>() < UNMATCHED_KEPT_WHOLE {
        mail.headers =
            headers.filter(|(name, it)| name.len() + it.len() <= LONGEST_HEADER).collect();
    } else {
        mail.body_text = clipped(&mail.body_text, LONGEST_EXCERPT);
    }
    store::put(&Unmatched { id, mail, at_ms });
    Ok(())
}

/// Our own words, which a reply may quote.
fn texts_sent(person: &Person) -> Vec<String> {
    let link_line = store::get(&person.campaign).map_or("", |it: Campaign| it.link_line());
    let of_letter = |letter: &Letter| {
        let content = letter.as_sent();
        [
            content.subject.clone(),
            format!("{}\n\n{}\n{link_line}", content.body_text, content.footer),
        ]
    };
    let letters = letters::all_to(person.id);
    let letters = letters.iter().rev().filter(|letter| letter.may_have_left()).flat_map(of_letter);
    let elsewhere = touches_of(person.id).into_iter().rev().filter_map(|touch| {
        (touch.direction == Direction::Outbound && touch.letter_id.is_none())
            .then_some(touch.body_text)
    });
    letters.chain(elsewhere).take(TEXTS_COMPARED).collect()
}

fn touches_of(person_id: u64) -> Vec<Touch> {
    lists::touches_of(person_id).all()
}

/// The letter as RFC 5322 text, in its thread. None if it has no sender.
pub fn message_of(letter: &Letter, unsubscribe_url: Option<&str>) -> Option<String> {
    let content = letter.content();
    let message = Message {
        id: &letter.own_message_id(),
        from_name: &content.from_name,
        from: content.from.as_ref()?,
        to_name: &content.to_name,
        to: &letter.to,
        subject: &content.subject,
        thread: &thread_of(letter.person_id),
        body: &letters::full_text(letter, unsubscribe_url),
        date_ms: now(),
        unsubscribe_url,
    };
    Some(message.to_rfc5322())
}

/// The ids of the mails that the next letter to them follows: the first, and the latest.
pub fn thread_of(person_id: u64) -> Vec<String> {
    let id_of = |touch: Touch| match (touch.direction, touch.letter_id) {
        (Direction::Bounce, _) => None,
        (_, Some(id)) => store::get::<Letter>(&id).filter(|it| !it.has_bounced())?.message_id(),
        (_, None) => touch.message_id.filter(|_| touch.label != Some(Label::OutOfOffice)),
    };
    let mut ids = Vec::from_iter(touches_of(person_id).into_iter().filter_map(id_of));
    if ids.len() > IDS_IN_A_THREAD {
        ids.drain(1..=ids.len() - IDS_IN_A_THREAD);
    }
    ids
}
