//! One-time links that make a browser a person's device.

use candid::Principal;
use neutron_protocol::{
    Code, Digest,
    people::{Pairing, Person, Role, Terms},
    time::{DAY, HOUR, Millis},
};
use serde::{Deserialize, Serialize};

use super::{Access, Identity, people::checked_name};
use crate::Result;

const OWN_LIFETIME: Millis = HOUR;
/// A link for someone else has to reach them first.
const INVITATION_LIFETIME: Millis = 7 * DAY;
/// For one person.
const MOST_OPEN: usize = 16;

#[derive(Deserialize, Serialize)]
pub struct Link {
    number: u64,
    code: Digest,
    person: u64,
    /// The link lasts only while this device could still make it.
    issuer: Principal,
    expires_at_ms: Millis,
}

impl Access {
    /// Adds a person, who has no device until they open the link.
    pub async fn invite(&self, owner: &Identity, terms: Terms) -> Result<Pairing> {
        let code = Digest(self.base.management().entropy().await?);
        let owner = self.recheck(owner)?;
        Ok(self.add_link(&owner, self.add_person(terms)?, code))
    }

    /// For the issuer, unless an owner names someone else.
    pub async fn begin_pairing(&self, issuer: &Identity, person: Option<u64>) -> Result<Pairing> {
        let code = Digest(self.base.management().entropy().await?);
        let issuer = self.recheck(issuer)?;
        let person = person.unwrap_or(issuer.require_person()?.id);
        issuer.check_may_manage(person)?;
        Ok(self.add_link(&issuer, self.account(person)?.person, code))
    }

    fn add_link(&self, issuer: &Identity, person: Person, code: Digest) -> Pairing {
        let is_own = issuer.require_person().is_ok_and(|it| it.id == person.id);
        let expires_at_ms =
            self.base.now() + if is_own { OWN_LIFETIME } else { INVITATION_LIFETIME };
        // An invitation replaces those before it, which may have gone astray.
        let mut room = if is_own { MOST_OPEN - 1 } else { 0 };
        for link in self.links.values(..).into_iter().rev() {
            match self.is_open(&link) {
                true if link.person != person.id => {}
                true if room > 0 => room -= 1,
                _ => _ = self.links.remove(&link.number),
            }
        }
        let link = format!("{}#pair={code}", self.base.shell_url());
        let (number, code) =
            (self.links.last_key(..).unwrap_or(0) + 1, Digest::of(code.to_string()));
        self.links.insert(
            number,
            Link { number, code, person: person.id, issuer: issuer.signer, expires_at_ms },
        );
        Pairing { link, expires_at_ms, person: Some(person) }
    }

    fn is_open(&self, link: &Link) -> bool {
        let may_issue = |Person { id, role, .. }| id == link.person || role == Role::Owner;
        self.base.now() < link.expires_at_ms
            && self.account(link.person).is_ok()
            && self.account_of(link.issuer).is_some_and(|it| may_issue(it.person))
    }

    pub fn open_link(&self, code: &str) -> Result<Link> {
        let code = Digest::of(code);
        self.links.find(|link| link.code == code).filter(|link| self.is_open(link)).ok_or_else(|| {
            Code::Unauthenticated.because(
                "this pairing link is used or has expired: ask for a new one, or make one with `neutron pair`",
            )
        })
    }

    pub fn claim_pairing(&self, code: &str, browser: Principal, label: Option<&str>) -> Result {
        self.base.check_open()?;
        let Link { number, person, .. } = self.open_link(code)?;
        // The link stays good for the browser that it was meant for.
        match self.account_of(browser) {
            Some(it) if it.person.id == person => return Ok(()),
            Some(it) => {
                return Err(Code::Conflict.because(format!(
                    "this browser is signed in as {}, and the link is for someone else",
                    it.person.name
                )));
            }
            None => self.add_device(person, browser, checked_name(label.unwrap_or("Browser"))?)?,
        }
        self.links.remove(&number);
        Ok(())
    }
}
