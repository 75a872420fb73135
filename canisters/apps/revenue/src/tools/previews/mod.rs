//! What a person reads before approving a request, and afterwards.

pub mod letters;
pub mod setup;

use neutron_sdk::{Outcome, Preview, store};
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    domain::{Result, calendar::Day, claim::Claim, mail::Unmatched, person::Person},
    storage::lists,
};

/// The one argument that says what a call is about. A result has it too.
#[derive(Deserialize)]
pub struct Subject<Id = u64> {
    id: Id,
}

/// The outcome of a call that can end in only one way.
pub fn says(text: &'static str) -> impl Fn(IgnoredAny) -> Result<Outcome> {
    move |_| Ok(Outcome::done(text))
}

fn mailbox(name: &str, address: impl std::fmt::Display) -> String {
    format!("{name} <{address}>").trim().to_owned()
}

pub fn unmatched(Subject { id }: Subject) -> Result<Preview> {
    let Unmatched { mail, .. } = store::need(&id)?;
    let from = mail.from.map(|address| address.to_string()).unwrap_or_default();
    let about = Preview::about(format!("{from}: {}", mail.subject));
    Ok(about.line("From", from).line("Subject", mail.subject))
}

pub fn erasure(Subject { id }: Subject) -> Result<Preview> {
    let person: Person = store::need(&id)?;
    let who = mailbox(&person.name().unwrap_or_default(), &person.lead.email);
    let records = lists::people_at(&person.lead.email).all().into_iter();
    let campaigns = Vec::from_iter(records.map(|it: Person| it.campaign.to_string()));
    Ok(Preview::about(&who).line("Person", who).line("Campaigns", campaigns.join(", ")).line(
        "Erased",
        "Their details, letters, replies and deals. They stay on the do-not-contact list, as a hash.",
    ))
}

#[derive(Deserialize)]
pub struct ClaimUntil {
    id: u64,
    review_by: Day,
}

pub fn claim(ClaimUntil { id, review_by }: ClaimUntil) -> Result<Preview> {
    let Claim { claim, proof_source, .. } = store::need(&id)?;
    Ok(Preview::about(&claim)
        .line("Claim", claim)
        .line("Proof", proof_source)
        .line("May be cited until", review_by))
}
