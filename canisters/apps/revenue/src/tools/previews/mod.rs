//! What a person reads before approving a request, and afterwards.

pub mod letters;
pub mod setup;

use neutron_sdk::{Outcome, Preview, store};
use revenue_formats::Address;
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    domain::{Result, calendar::Day, claim::Claim, invalid, mail::Unmatched, person::Person},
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

#[derive(Deserialize)]
pub struct Whom {
    pub id: Option<u64>,
    pub email: Option<Address>,
}

impl Whom {
    pub fn address(self) -> Result<Address> {
        match (self.id, self.email) {
            (Some(id), None) => Ok(store::need::<Person>(&id)?.lead.email),
            (None, Some(address)) => Ok(address),
            _ => Err(invalid("give either the person's id or their email")),
        }
    }
}

pub fn erasure(whom: Whom) -> Result<Preview> {
    let address = whom.address()?;
    let records: Vec<Person> = lists::people_at(&address).all();
    let who = mailbox(&records.iter().find_map(Person::name).unwrap_or_default(), address);
    let campaigns = match records.is_empty() {
        true => "None now. History may still have them.".into(),
        false => Vec::from_iter(records.iter().map(|it| it.campaign.to_string())).join(", "),
    };
    Ok(Preview::about(&who).line("Person", who).line("Campaigns", campaigns).line(
        "Erased",
        "Their details, letters, replies and deals. They stay on the do-not-contact list, as a hash.",
    ))
}

#[derive(Deserialize)]
pub struct Erased {
    person_ids: Vec<u64>,
}

pub fn erased(Erased { person_ids }: Erased) -> Result<Outcome> {
    Ok(match person_ids.is_empty() {
        false => Outcome::done("The person is erased."),
        true => Outcome::warning(
            "No campaign has or had this address, so check its spelling. Any mail from it is erased.",
        ),
    })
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
