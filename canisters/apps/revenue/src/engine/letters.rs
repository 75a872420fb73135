//! Composing a letter, and checking its conditions: when it is made, approved, and about to leave.

use std::collections::BTreeSet;

use neutron_sdk::{Code, Millis, Refusal, now, store};
use revenue_formats::Lead;

use super::{delays::Delays, mailboxes, suppressions};
use crate::{
    domain::{
        Result, Wire,
        calendar::Day,
        campaign::Campaign,
        conditions::{Hold, POSTAL_ADDRESS, Permission},
        fleet::{Identity, is_sample},
        letter::{Content, Letter, RE, Status, Wording},
        person::Person,
        rule,
        sequence::{Sequence, Step},
        template::Filler,
        transit::Way,
    },
    mailer::state::MailerState,
    storage::{Settings, lists},
};

const MOST_TO_ONE_PERSON: usize = 100;

/// An empty draft, not yet stored.
pub fn begin(person: &Person) -> Result<Letter> {
    if lists::letters_to(person.id).ids().count() >= MOST_TO_ONE_PERSON {
        return Err(Code::LimitReached.because(format!(
            "one person has {MOST_TO_ONE_PERSON} letters at most: delete a draft"
        )));
    }
    Ok(Letter::to(person, store::next_id::<Letter>()?, now()))
}

/// The letter's step as it now stands, with its id and its number.
fn step_of(letter: &Letter) -> Option<(u64, u32, Step)> {
    let (id, sequence): (_, Sequence) = (letter.step_id()?, store::get(&letter.campaign)?);
    sequence.find(id).map(|(number, step)| (id, number, step.clone()))
}

pub fn wording(letter: &Letter) -> Option<Wording> {
    letter.wording.clone().or_else(|| Some(step_of(letter)?.2.wording_for(letter.person_id).0))
}

/// Whether it is a step that is gone, or that a reply, a bounce or an absence has overtaken.
pub fn is_overtaken(letter: &Letter) -> bool {
    let awaits_it = store::get(&letter.person_id).is_some_and(|it: Person| it.awaits_a_step(now()));
    letter.step.is_some() && !(awaits_it && step_of(letter).is_some())
}

/// Brings an open letter up to date with all that is stored.
pub fn refresh(letter: &mut Letter) {
    let (Some(person), Some(campaign)) =
        (store::get(&letter.person_id), store::get(&letter.campaign))
    else {
        return letter.withdraw();
    };
    let step = step_of(letter).filter(|_| Person::awaits_a_step(&person, now()));
    let wording = match (step, letter.wording.clone()) {
        _ if !letter.status().is_open() => return,
        (Some((id, number, step)), own) => {
            let (wording, arm) = step.wording_for(letter.person_id);
            letter.follow(id, number);
            letter.arm = arm.filter(|_| own.is_none());
            own.unwrap_or(wording)
        }
        (None, Some(own)) if letter.step.is_none() => own,
        (None, _) => return letter.withdraw(),
    };
    let content =
        compose(&wording, &person, &campaign, sender(letter, &person, &campaign).as_ref());
    let hold = hold(&content, &person, &campaign);
    let details = details(&person.lead);
    letter.outdated.retain(|it| wording.says(it, &details));
    letter.is_for_later = content.send_at_ms > Some(now());
    letter.timezone = campaign.setup.in_lead_timezone.then(|| person.timezone()).flatten();
    letter.reconsider(&person.lead.email, content, hold);
    letter.apply_policy(&campaign, usual_way, now());
}

fn hold(content: &Content, person: &Person, campaign: &Campaign) -> Option<Hold> {
    let permission = Permission {
        content,
        person,
        campaign,
        is_suppressed: suppressions::covers(&person.lead.email),
        consent_countries: &Settings::get().consent_countries,
        claims: content.claim_ids.iter().filter_map(store::get).collect(),
        today: Day::of(now()),
    };
    permission.hold()
}

/// What forbids the letter as it is worded, such as one that a provider is about to get again.
pub fn hold_of(letter: &Letter) -> Option<Hold> {
    let (person, campaign) = store::get(&letter.person_id).zip(store::get(&letter.campaign))?;
    let is_sender = |it: &Identity| Some(&it.address) == letter.content().from.as_ref();
    let from = sender(letter, &person, &campaign).filter(is_sender).map(|it| it.address);
    hold(&Content { from, ..letter.content().clone() }, &person, &campaign)
}

/// Whether a letter that has left says what `wording` would say to its reader.
pub fn says(letter: &Letter, wording: &Wording, person: &Person) -> bool {
    let Content { from_name, subject, body_text, .. } = letter.content();
    let mut filler = Filler { person, sender_name: from_name, missing: BTreeSet::new() };
    (&*wording.subject == RE || filler.fill(&wording.subject) == *subject)
        && filler.fill(&wording.body_text) == *body_text
}

/// A person keeps hearing from the same address while it may send. New people are spread evenly, and
/// over paused or removed mailboxes only if there are no others.
fn sender(letter: &Letter, person: &Person, campaign: &Campaign) -> Option<Identity> {
    let pool = &campaign.setup.identity_pool;
    let is_approved = letter.status() == Status::Approved;
    let own = letter.content().from.iter().filter(|it| is_approved || !mailboxes::is_removed(it));
    let known = person.sender.iter().chain(own).filter(|it| pool.contains(it));
    let first = (person.id % pool.len().max(1) as u64) as usize;
    let in_turn = pool[first..].iter().chain(&pool[..first]);
    known
        .chain(in_turn.clone().filter(|it| mailboxes::takes_new_people(it)))
        .chain(in_turn)
        .filter_map(|it| store::get(it.as_str()))
        .find(|identity: &Identity| identity.active)
}

fn compose(
    wording: &Wording,
    person: &Person,
    campaign: &Campaign,
    sender: Option<&Identity>,
) -> Content {
    let sender_name = sender.map(|it| &*it.display_name);
    // With no sender the hold to name is `no_identity`, and not the field that it would fill.
    let mut filler = Filler {
        person,
        sender_name: sender_name.unwrap_or("{{sender_name}}"),
        missing: BTreeSet::new(),
    };
    let continued = (&*wording.subject == RE).then(|| continued_subject(person.id)).flatten();
    let subject = continued.unwrap_or_else(|| filler.fill(&wording.subject));
    let body_text = filler.fill(&wording.body_text);
    let postal_address = campaign.setup.postal_address.as_deref();
    filler.missing.extend(postal_address.is_none().then(|| POSTAL_ADDRESS.to_owned()));
    let signature = sender.and_then(|it| it.signature.as_deref());
    let footer = [signature, postal_address, Some(campaign.opt_out_line())];
    Content {
        from: sender.map(|it| it.address.clone()),
        from_name: sender_name.unwrap_or_default().to_owned(),
        to_name: person.name().unwrap_or_default(),
        subject,
        body_text,
        footer: footer.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
        claim_ids: wording.claim_ids.clone(),
        missing_fields: filler.missing.into_iter().collect(),
        send_at_ms: wording.send_at_ms,
    }
}

fn continued_subject(person_id: u64) -> Option<String> {
    let last = all_to(person_id).into_iter().rfind(|it| it.status() == Status::Sent)?;
    Some(as_answer(&last.content().subject))
}

pub fn as_answer(subject: &str) -> String {
    let is_answer = subject.get(..RE.len()).is_some_and(|start| start.eq_ignore_ascii_case(RE));
    if is_answer { subject.into() } else { format!("{RE} {subject}") }
}

/// The body, the footer, and the unsubscribe link if there is one.
pub fn full_text(letter: &Letter, link: Option<&str>) -> String {
    let Content { body_text, footer, .. } = letter.as_sent();
    let line =
        |link| Some(format!("\n{} {link}", store::get::<Campaign>(&letter.campaign)?.link_line()));
    format!("{body_text}\n\n{footer}{}", link.and_then(line).unwrap_or_default())
}

/// Refreshes a letter, and stores it if that changed it.
pub fn review(stored: &Letter) -> Letter {
    review_after(stored, |_| ())
}

fn review_after(stored: &Letter, edit: impl FnOnce(&mut Letter)) -> Letter {
    let mut letter = stored.clone();
    edit(&mut letter);
    refresh(&mut letter);
    if letter != *stored {
        store::put(&letter);
    }
    letter
}

pub fn all_to(person_id: u64) -> Vec<Letter> {
    lists::letters_to(person_id).all()
}

pub fn open_to(person_id: u64) -> impl Iterator<Item = Letter> {
    all_to(person_id).into_iter().filter(|letter| letter.status().is_open())
}

pub fn review_to(person_id: u64) {
    for letter in open_to(person_id) {
        review(&letter);
    }
}

/// For a person who is stored as corrected, and was `old`.
pub fn note_correction(person: &Person, old: &Lead) {
    let (old, right) = (details(old), details(&person.lead));
    for stored in all_to(person.id).into_iter().filter(Letter::is_with_us) {
        review_after(&stored, |letter| letter.note_correction(&old, &right));
    }
}

fn details(lead: &Lead) -> Vec<&str> {
    let usual = [&lead.first_name, &lead.last_name, &lead.company, &lead.title];
    usual.into_iter().flatten().chain(lead.fields.values()).map(String::as_str).collect()
}

/// A step is withdrawn by a reply instead.
pub fn note_news(person_id: u64) {
    for mut letter in open_to(person_id).filter(|it| it.step.is_none()) {
        letter.note_news();
        store::put(&letter);
    }
}

pub fn withdraw(mut letter: Letter) {
    letter.withdraw();
    store::put(&letter);
}

/// For a step's letter that comes back, though another has taken its place `since` it was given up.
pub fn withdraw_if_succeeded(letter: Letter, since: Millis) {
    let succeeds =
        |it: &Letter| it.status().is_open() || it.is_in_doubt() || it.left_at_ms() >= Some(since);
    let is_successor = |it: &Letter| it.id != letter.id && it.step.is_some() && succeeds(it);
    if all_to(letter.person_id).iter().any(is_successor) {
        withdraw(letter);
    }
}

/// An open letter as it would stand in the queue now.
pub fn before_its_reviewer(stored: &Letter) -> Letter {
    let mut letter = stored.clone();
    if letter.status() == Status::Draft {
        letter.queue(None);
    }
    refresh(&mut letter);
    letter
}

/// Approves exactly the stored words. If they are out of date, or the letter may not leave, it is
/// stored as it now stands instead, and its status says so.
pub fn approve(
    id: u64,
    expected_revision: Option<u64>,
    by_hand: Option<bool>,
    wire: &Wire,
) -> Result<Letter> {
    let stored: Letter = store::need(&id)?;
    stored.check_open(expected_revision)?;
    let mut letter = before_its_reviewer(&stored);
    if letter.revision() == stored.revision() {
        letter.approve(wire, way_for(&letter, by_hand)?, now());
    }
    match letter.held_for() {
        Some(hold) if letter == stored => return Err(kept_back(id, "is held", hold)),
        _ => store::put(&letter),
    }
    Ok(letter)
}

/// How a letter would leave if it were approved now. One that was ever approved for sending by hand
/// may have been sent so, and changes its way only when `by_hand` says that it shall.
pub fn way_for(letter: &Letter, by_hand: Option<bool>) -> Result<Way> {
    match by_hand {
        None => Ok(usual_way(letter)),
        Some(true) => Ok(Way::Hand),
        Some(false) => automatic_way(letter)
            .map_err(|why| rule(format!("letter {} can leave only by hand: {why}", letter.id))),
    }
}

fn usual_way(letter: &Letter) -> Way {
    automatic_way(letter).ok().filter(|_| letter.way() != Some(Way::Hand)).unwrap_or(Way::Hand)
}

fn automatic_way(letter: &Letter) -> Result<Way, &'static str> {
    let from = &letter.content().from;
    if from.iter().chain([&letter.to]).any(|address| is_sample(&address.domain())) {
        Err("an address under .example is sample data")
    } else if from.as_ref().is_some_and(mailboxes::is_connected) {
        Ok(Way::Mailbox)
    } else if MailerState::get().access.has_key {
        Ok(Way::Provider)
    } else {
        Err("its sender's mailbox is not connected, and no provider's key is")
    }
}

/// An approved letter, if it may leave at this moment.
pub fn cleared_to_leave(id: u64) -> Result<Letter> {
    let mut letter: Letter = store::need(&id)?;
    letter.check_approved()?;
    let revision = letter.revision();
    refresh(&mut letter);
    letter.check_approved()?;
    match Delays::default().of(&letter) {
        Some(delay) => Err(kept_back(id, "stays approved, and waits", &delay)),
        None if letter.revision() == revision => Ok(letter),
        None => {
            Err(Code::Busy.because(format!("letter {id} is being reworded: retry in a moment")))
        }
    }
}

fn kept_back(id: u64, how: &str, Hold { sentence, .. }: &Hold) -> Refusal {
    rule(format!("letter {id} {how}. {sentence}"))
}
