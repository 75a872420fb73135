//! What a person reads before approving an agent's request.

use neutron_sdk::{PreviewLine, store};
use serde::Deserialize;

use super::by_hand::check_handed_out;
use crate::{
    domain::{
        Result,
        calendar::Day,
        claim::Claim,
        letter::{Content, Letter},
        mail::Unmatched,
        person::{Consent, Person},
        word,
    },
    storage::lists,
};

type Preview = Result<Vec<PreviewLine>>;

/// The one argument that says what a call is about.
#[derive(Deserialize)]
pub struct Subject {
    id: u64,
}

#[derive(Deserialize)]
pub struct Subjects {
    ids: Vec<Subject>,
}

/// The letter exactly as it would leave, and what lets it.
pub fn letter(Subject { id }: Subject) -> Preview {
    let letter: Letter = store::need(&id)?;
    letter.check_open(None)?;
    let mut lines = text_of(&letter, letter.content());
    let Person { consent, lead, .. } = store::need(&letter.person_id)?;
    lines.extend(consent.map(|Consent { basis, evidence, at_ms, by, .. }| {
        let (basis, by) = (word(basis).replace('_', " "), by.unwrap_or_else(|| "someone".into()));
        let place = lead.country.map(|country| format!(", in {country}")).unwrap_or_default();
        let text = format!("{basis}{place}. Recorded by {by} on {}: {evidence}", Day::of(at_ms));
        PreviewLine::new("Consent", text)
    }));
    if letter.is_handed_out() {
        let warning = "It was approved for sending by hand before, and may have been sent.";
        lines.push(PreviewLine::new("Take care", warning));
    }
    Ok(lines)
}

pub fn handed_out(Subject { id }: Subject) -> Preview {
    let letter = store::need(&id)?;
    check_handed_out(&letter).map(|()| text_of(&letter, letter.as_sent()))
}

pub fn in_doubt(Subject { id }: Subject) -> Preview {
    store::need(&id).map(|letter| text_of(&letter, Letter::content(&letter)))
}

fn text_of(letter: &Letter, content: &Content) -> Vec<PreviewLine> {
    let from = content.from.as_ref().map(ToString::to_string).unwrap_or_default();
    vec![
        PreviewLine::new("To", format!("{} <{}>", content.to_name, letter.to).trim()),
        PreviewLine::new("From", format!("{} <{from}>", content.from_name).trim()),
        PreviewLine::new("Subject", &content.subject),
        PreviewLine::new("Letter", format!("{}\n\n{}", content.body_text, content.footer)),
    ]
}

pub fn unmatched(Subject { id }: Subject) -> Preview {
    let Unmatched { mail, .. } = store::need(&id)?;
    let from = mail.from.map(|address| address.to_string()).unwrap_or_default();
    Ok(vec![PreviewLine::new("From", from), PreviewLine::new("Subject", mail.subject)])
}

pub fn erasure(Subject { id }: Subject) -> Preview {
    let person: Person = store::need(&id)?;
    let (name, email) = (person.name().unwrap_or_default(), &person.lead.email);
    let records = lists::people_at(email).all().into_iter();
    let campaigns = Vec::from_iter(records.map(|it: Person| it.campaign.to_string()));
    Ok(vec![
        PreviewLine::new("Person", format!("{name} <{email}>").trim()),
        PreviewLine::new("Campaigns", campaigns.join(", ")),
        PreviewLine::new(
            "Erased",
            "Their details, letters, replies and deals. They stay on the do-not-contact list, as a hash.",
        ),
    ])
}

pub fn letters(Subjects { ids }: Subjects) -> Preview {
    Ok(ids.into_iter().map(letter).collect::<Result<Vec<_>>>()?.concat())
}

pub fn claim(Subject { id }: Subject) -> Preview {
    let Claim { claim, proof_source, .. } = store::need(&id)?;
    Ok(vec![PreviewLine::new("Claim", &*claim), PreviewLine::new("Proof", &*proof_source)])
}
