//! A letter exactly as it would leave, and where it stands once it is decided.

use neutron_sdk::{Code, Outcome, Preview, store};
use serde::Deserialize;

use super::{Subject, mailbox};
use crate::{
    domain::{
        Result,
        calendar::{self, Day},
        campaign::Campaign,
        invalid,
        letter::{Content, Letter, Status},
        person::{Consent, Person},
        rule,
        transit::Way,
        word,
    },
    engine::{delays::Delays, letters},
    tools::by_hand::check_handed_out,
};

#[derive(Deserialize)]
pub struct One {
    id: u64,
    expected_revision: Option<u64>,
    revision: Option<u64>,
    by_hand: Option<bool>,
}

/// It refuses a letter that approving could do nothing for.
pub fn approval(One { id, expected_revision, revision, by_hand }: One) -> Result<Preview> {
    let stored: Letter = store::need(&id)?;
    let this = format!("the letter to {}", stored.to);
    if !stored.status().is_open() {
        return Err(rule(format!("{this} is {}, and waits no longer", word(stored.status()))));
    }
    if expected_revision.or(revision).is_some_and(|read| read != stored.revision()) {
        return Err(Code::Conflict.because(format!("{this} has changed since it was read")));
    }
    let now = letters::before_its_reviewer(&stored);
    let way = letters::way_for(&now, by_hand)?;
    let state = match (stored.status(), now.status(), now.held_for()) {
        (Status::Held, _, Some(hold)) => {
            return Err(rule(format!("{this} is held. {}", hold.sentence)));
        }
        (_, Status::Approved, _) if now.way() == Some(way) => {
            return Err(rule(format!("{this} is approved already")));
        }
        (_, _, Some(hold)) => format!("It will be held, and not sent. {}", hold.sentence),
        (_, Status::Approved, _) => "Approved already, to leave the other way".into(),
        (_, Status::Withdrawn, _) => "No longer due, so it will not be sent".into(),
        (Status::Draft, ..) => "A draft".into(),
        _ => "Waits for review".into(),
    };
    let Person { consent, lead, .. } = store::need(&stored.person_id)?;
    let consent = consent.map(|Consent { basis, evidence, at_ms, by, .. }| {
        let (basis, by) = (word(basis).replace('_', " "), by.unwrap_or_else(|| "someone".into()));
        let place = lead.country.map(|country| format!(", in {country}")).unwrap_or_default();
        format!("{basis}{place}. Recorded by {by} on {}: {evidence}", Day::of(at_ms))
    });
    let way = match way {
        Way::Hand => "By hand: a person sends it from their own mail program",
        Way::Provider => "Through the provider, by itself",
        Way::Mailbox => "From its sender's mailbox, by itself",
    };
    let zone = store::need::<Campaign>(&stored.campaign)?.zone(stored.timezone.as_deref())?;
    let later = stored.content().send_at_ms.map(|at| calendar::in_words(at, zone));
    let warning = "It was approved for sending by hand before, and may have been sent.";
    let news = "Mail to or from them has come since this was written. Read the thread first.";
    Ok(text_of(&stored, stored.content())
        .line("State", state)
        .line("Leaves", way)
        .line_if("Not before", later)
        .line_if("Consent", consent)
        .line_if("Meanwhile", stored.has_news.then_some(news))
        .line_if("Out of date", outdated(&stored))
        .line_if("Take care", stored.is_handed_out().then_some(warning)))
}

fn outdated(letter: &Letter) -> Option<String> {
    let words = Vec::from_iter(letter.outdated.iter().map(|it| format!("“{it}”"))).join(", ");
    (!words.is_empty()).then(|| format!("It still says {words}, which has been corrected since."))
}

#[derive(Deserialize)]
pub struct Several {
    ids: Vec<One>,
    by_hand: Option<bool>,
}

/// A batch's preview is given one letter at a time.
pub fn approval_in_batch(Several { mut ids, by_hand }: Several) -> Result<Preview> {
    let one = ids.pop().filter(|it| it.expected_revision.or(it.revision).is_some());
    approval(One { by_hand, ..one.ok_or_else(|| invalid("give each letter's expected_revision"))? })
}

pub fn approved(Subject { id }: Subject) -> Result<Outcome> {
    Ok(fate(&store::need(&id)?, &mut Delays::default()))
}

#[derive(Deserialize)]
pub struct Decided {
    results: Vec<Subject>,
}

pub fn all_approved(Decided { results }: Decided) -> Result<Outcome> {
    let letters = results.iter().map(|it| store::need(&it.id)).collect::<Result<Vec<Letter>>>()?;
    let count = |way| {
        letters.iter().filter(|it| it.status() == Status::Approved && it.way() == Some(way)).count()
    };
    let [provider, mailbox, hand] = [Way::Provider, Way::Mailbox, Way::Hand].map(count);
    let counts = [
        (provider, "approved to leave through the provider"),
        (mailbox, "approved to leave from your mailboxes, at their pace"),
        (hand, "approved, for you to send by hand from Review, under To send"),
        (letters.len() - provider - mailbox - hand, "not approved"),
    ];
    let sentences = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| {
        format!("{count} {} {what}.", if count == 1 { "letter is" } else { "letters are" })
    });
    let text = Vec::from_iter(sentences).join(" ");
    let (mut outcome, mut delays) = (Outcome::done(text), Delays::default());
    for letter in &letters {
        let fate = fate(letter, &mut delays);
        outcome.needs_attention |= fate.needs_attention;
        if letter.status() != Status::Approved || delays.of(letter).is_some() {
            outcome = outcome.line(&letter.to, fate.text);
        }
    }
    Ok(outcome)
}

fn fate(letter: &Letter, delays: &mut Delays) -> Outcome {
    const BY_HAND: &str =
        "It is approved, but not sent: send it by hand from Review, under To send.";
    let by_hand = letter.way() == Some(Way::Hand);
    Outcome::warning(match (letter.status(), letter.held_for(), delays.of(letter)) {
        (_, Some(hold), _) => format!("It is held, and will not be sent. {}", hold.sentence),
        (Status::Approved, _, Some(delay)) if by_hand => format!("{BY_HAND} {}", delay.sentence),
        (Status::Approved, _, None) if by_hand => BY_HAND.into(),
        (Status::Approved, _, Some(delay)) => {
            format!("It is approved, but waits. {}", delay.sentence)
        }
        (Status::Approved, ..) if letter.way() == Some(Way::Mailbox) => {
            return Outcome::done("It is approved, and leaves when its mailbox's turn comes.");
        }
        (Status::Approved, ..) => return Outcome::done("It is approved, and leaves in a moment."),
        (Status::Withdrawn, ..) => "It is no longer due, and will not be sent.".into(),
        _ => "It is not approved: its text has changed, so read it again under Review.".into(),
    })
}

pub fn handed_out(Subject { id }: Subject) -> Result<Preview> {
    let letter = store::need(&id)?;
    check_handed_out(&letter).map(|()| text_of(&letter, letter.as_sent()))
}

#[derive(Deserialize)]
pub struct Verdict {
    id: u64,
    sent: bool,
}

pub fn in_doubt(Verdict { id, sent }: Verdict) -> Result<Preview> {
    let letter: Letter = store::need(&id)?;
    Ok(text_of(&letter, letter.content()).line("Record as", if sent { "Sent" } else { "Not sent" }))
}

pub fn settled(Subject { id }: Subject) -> Result<Outcome> {
    Ok(Outcome::done(match store::need::<Letter>(&id)?.status() {
        Status::Sent => "It is recorded as sent.",
        _ => "It is recorded as not sent.",
    }))
}

fn text_of(letter: &Letter, content: &Content) -> Preview {
    let to = mailbox(&content.to_name, &letter.to);
    let from = content.from.as_ref().map(ToString::to_string).unwrap_or_default();
    Preview::about(format!("{to}: {}", content.subject))
        .line("To", to)
        .line("From", mailbox(&content.from_name, from))
        .line("Subject", &content.subject)
        .line("Letter", format!("{}\n\n{}", content.body_text, content.footer))
}
