//! Campaigns, senders and domains. These show nothing that an earlier call of the same request would change.

use neutron_sdk::{Outcome, Preview, store};
use revenue_formats::{Address, Domain};
use serde::Deserialize;

use super::{Subject, mailbox};
use crate::{
    domain::{
        Result,
        calendar::Window,
        campaign::{Campaign, ReviewPolicy},
        fleet::SendingDomain,
        mailbox::Mailbox,
        money::Cap,
        text::Slug,
    },
    engine::delays,
    tools::campaigns::Restriction,
};

/// An argument that is missing here is refused, and so never goes unseen.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    id: Slug,
    timezone: Option<String>,
    send_window: Option<Window>,
    in_lead_timezone: Option<bool>,
    postal_address: Option<String>,
    budget: Option<Cap>,
    review_policy: Option<ReviewPolicy>,
    #[serde(rename = "confirm_no_human_review")]
    _confirmation: Option<bool>,
    identity_pool: Option<Vec<Address>>,
    #[serde(default)]
    clear: Vec<Restriction>,
}

pub fn changes(it: Changes) -> Result<Preview> {
    let or_cleared = |given: Option<String>, restriction, without: &str| {
        given.or(it.clear.contains(&restriction).then(|| without.to_owned()))
    };
    let review = it.review_policy.map(|policy| match policy {
        ReviewPolicy::EveryLetter => "A person reads every letter before it leaves",
        ReviewPolicy::None => "None: letters leave without anyone reading them",
    });
    let senders = it.identity_pool.map(|pool| match pool.is_empty() {
        true => "Nobody".into(),
        false => Vec::from_iter(pool.iter().map(Address::as_str)).join("\n"),
    });
    let rewording = (senders.is_some() || it.postal_address.is_some()).then_some(
        "Those that have not left change to match. Any that changes needs a new approval.",
    );
    let (hours, budget) =
        (it.send_window.map(|it| it.to_string()), it.budget.map(|it| it.to_string()));
    Ok(campaign(Subject { id: it.id })?
        .needing_owner_if(it.review_policy == Some(ReviewPolicy::None))
        .line_if("Review", review)
        .line_if("Sends as", senders)
        .line_if("Postal address", it.postal_address)
        .line_if("Letters", rewording)
        .line_if("Time zone", it.timezone)
        .line_if("Hours", or_cleared(hours, Restriction::SendWindow, "Any time"))
        .line_if(
            "Hours are kept in",
            it.in_lead_timezone.map(|own| match own {
                true => "Each lead's own time zone",
                false => "The campaign's time zone",
            }),
        )
        .line_if("Monthly budget", or_cleared(budget, Restriction::Budget, "No limit")))
}

pub fn campaign(Subject { id }: Subject<Slug>) -> Result<Preview> {
    let Campaign { name, .. } = store::need(&id)?;
    Ok(Preview::about(&name).line("Campaign", format!("{name} ({id})")))
}

pub fn activated(Subject { id }: Subject<Slug>) -> Result<Outcome> {
    let Campaign { name, .. } = store::need(&id)?;
    Ok(match delays::in_force(Some(&id)).first() {
        Some(it) => {
            Outcome::warning(format!("{name} is active, but letters wait. {}", it.sentence))
        }
        None => Outcome::done(format!("{name} is active.")),
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sender {
    address: Address,
    display_name: String,
    signature: Option<String>,
}

pub fn sender(Sender { address, display_name, signature }: Sender) -> Result<Preview> {
    let from = mailbox(&display_name, address);
    Ok(Preview::about(&from).line("Sender", from).line_if("Signature", signature))
}

#[derive(Deserialize)]
pub struct Named {
    domain: Domain,
}

pub fn paused_domain(Named { domain }: Named) -> Result<Preview> {
    let SendingDomain { paused_because, .. } = store::need(domain.as_str())?;
    Ok(Preview::about(&domain).line("Domain", domain).line_if("Paused because", paused_because))
}

#[derive(Deserialize)]
pub struct Addressed {
    address: Address,
}

pub fn paused_mailbox(Addressed { address }: Addressed) -> Result<Preview> {
    let Mailbox { paused_because, .. } = store::need(address.as_str())?;
    Ok(Preview::about(&address).line("Mailbox", address).line_if("Paused because", paused_because))
}
