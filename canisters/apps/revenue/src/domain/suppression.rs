//! The do-not-contact list.

use std::iter;

use neutron_sdk::{Digest, Millis};
use revenue_formats::{Address, Domain};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, invalid, text::Line};

pub const BOUNCED: &str = "a letter bounced";

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Suppression {
    #[serde(flatten)]
    pub subject: Subject,
    pub note: Option<Line<400>>,
    pub by: String,
    pub at_ms: Millis,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Subject {
    pub scope_kind: Kind,
    pub value: String,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Address,
    Domain,
    Hash,
}

impl Suppression {
    /// A hash with a note is of someone who opted out while the app did not know their address.
    pub fn is_erasure(&self) -> bool {
        self.subject.scope_kind == Kind::Hash && self.note.is_none()
    }

    /// A dead mailbox, and nobody's wish.
    pub fn is_bounce(&self) -> bool {
        self.note.as_deref() == Some(BOUNCED)
    }
}

impl Subject {
    /// Without a `kind`, a mailbox before an `@` makes it an address.
    pub fn parse(text: &str, kind: Option<Kind>) -> Result<Self> {
        let has_mailbox = text.trim().trim_start_matches('*').find('@').is_some_and(|at| at > 0);
        match kind.unwrap_or(if has_mailbox { Kind::Address } else { Kind::Domain }) {
            Kind::Address => text.parse().map(|address| Self::address(&address)).map_err(invalid),
            Kind::Domain if has_mailbox => {
                text.parse().map(|it: Address| Self::domain(it.domain().as_str())).map_err(invalid)
            }
            Kind::Domain => {
                let domain = text.trim().trim_start_matches(['*', '.']).parse();
                domain.map(|domain: Domain| Self::domain(domain.as_str())).map_err(invalid)
            }
            Kind::Hash => Err(invalid("give the address itself, with the scope `address`")),
        }
    }

    pub fn address(address: &Address) -> Self {
        Self { scope_kind: Kind::Address, value: address.to_string() }
    }

    /// All that is kept of someone who was erased.
    pub fn hash(address: &str) -> Self {
        Self::hashed(Digest::of(address))
    }

    pub fn hashed(address: Digest) -> Self {
        Self { scope_kind: Kind::Hash, value: address.to_string() }
    }

    fn domain(domain: &str) -> Self {
        Self { scope_kind: Kind::Domain, value: domain.to_owned() }
    }

    /// Whether it would stop letters to everyone at a domain that strangers share.
    pub fn is_sweeping(&self) -> bool {
        self.scope_kind == Kind::Domain && self.value.parse().is_ok_and(|it: Domain| it.is_shared())
    }

    /// Each entry that would cover this one.
    pub fn and_wider(self) -> Vec<Self> {
        let (mailbox, domain) = self
            .value
            .rsplit_once('@')
            .map_or((None, &*self.value), |(_, domain)| (Some(&self), domain));
        let domains = iter::successors(Some(domain), |name| Some(name.split_once('.')?.1));
        let own = mailbox.into_iter().flat_map(|it| [it.clone(), Self::hash(&it.value)]);
        own.chain(domains.filter(|name| name.contains('.')).map(Self::domain)).collect()
    }
}

pub fn hash_of(address: &Address) -> Digest {
    Digest::of(address.as_str())
}
