//! Who calls, and with what.

use std::{collections::BTreeSet, fmt};

use candid::CandidType;
use serde::{Deserialize, Serialize};

use crate::{
    Digest,
    people::{Person, Role},
    word::words,
};

words! {
    pub enum Scope {
        Read = "read",
        Write = "write",
        /// Running scripts.
        Scripts = "scripts",
        /// Acts that cannot be recalled.
        Wire = "wire",
        /// Deciding approvals.
        Approvals = "approvals",
    }
}

pub type Scopes = BTreeSet<Scope>;

words! {
    pub enum CallerKind else Other {
        Owner = "owner",
        /// A reviewer or a member.
        Person = "person",
        Token = "token",
        App = "app",
        /// An app's page in a person's shell. Its id is the app's.
        Frame = "frame",
        /// A procedure or script. Its id is the key of whoever started it, such as `token:3`.
        Run = "run",
        /// A kind that a later kernel knows and this code does not.
        Other = "other",
    }
}

impl CallerKind {
    /// Tells the caller with this id from every other, of any kind.
    pub fn key(self, id: impl fmt::Display) -> String {
        format!("{self}:{id}")
    }

    pub fn is_person(self) -> bool {
        matches!(self, Self::Owner | Self::Person | Self::Frame)
    }

    /// A person is one actor, whatever their role and by whichever door they come.
    pub fn actor(self, name: &str) -> String {
        if self.is_person() { Self::Person.key(name) } else { self.key(name) }
    }
}

/// A caller as the kernel knows it. It is never taken from a payload.
#[derive(CandidType, Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Caller {
    pub kind: CallerKind,
    /// An owner's principal, a person's or a token's number, or an app's id. Numbers are never reused.
    pub id: String,
    /// Who to put it down to: the person who is acting, a token's name, or an app's id.
    pub name: String,
    pub scopes: Scopes,
    /// Who is acting, or whose token it is. An app that acts by itself has nobody.
    pub person: Option<Person>,
}

impl Caller {
    /// Tells it from every other caller. Two people in one app's page are two callers.
    pub fn key(&self) -> String {
        match (self.kind, &self.person) {
            (CallerKind::Frame, Some(person)) => {
                self.kind.key(format!("{}/{}", self.id, person.id))
            }
            _ => self.kind.key(&self.id),
        }
    }

    /// Its key or, for a run, the key of whoever started it.
    pub fn origin(&self) -> String {
        if self.kind == CallerKind::Run { self.id.clone() } else { self.key() }
    }

    fn origin_kind(&self) -> CallerKind {
        match self.id.split_once(':').filter(|_| self.kind == CallerKind::Run) {
            Some((starter, _)) => starter.parse().unwrap_or(CallerKind::Other),
            None => self.kind,
        }
    }

    /// Whether a person is acting: directly, in a page, or through a run that they started.
    pub fn is_person(&self) -> bool {
        self.origin_kind().is_person()
    }

    /// Whether it is an owner, or acts for one.
    pub fn is_for_an_owner(&self) -> bool {
        self.person.as_ref().is_some_and(|person| person.role == Role::Owner)
    }

    /// Who a change is put down to, such as `token:dev`, or `person:Ann#3` with her number.
    pub fn actor(&self) -> String {
        match self.person.as_ref().filter(|_| self.is_person()) {
            Some(person) => person.actor(),
            None => self.origin_kind().actor(&self.name),
        }
    }

    /// Whose budget and whose room in history it uses. A person has one, by whichever door they come.
    pub fn payer(&self) -> String {
        match self.person.as_ref().filter(|_| self.is_person()) {
            Some(person) => CallerKind::Person.key(person.id),
            None => self.origin(),
        }
    }
}

impl Person {
    /// As history keeps them. A name can change or pass to another, and the number cannot.
    pub fn actor(&self) -> String {
        CallerKind::Person.key(format!("{}#{}", self.name, self.id))
    }
}

/// The number of the person that an actor is. No token's name and no app's id has a `#`.
pub fn person_number(actor: &str) -> Option<u64> {
    actor.rsplit_once('#')?.1.parse().ok()
}

/// The same for one person under all their names, and for all the tokens that have had one name.
pub fn actor_key(actor: &str) -> String {
    person_number(actor).map_or_else(|| actor.to_owned(), |number| format!("#{number}"))
}

/// A token's secret. It prints as a placeholder; reading it takes [`Bearer::expose`].
#[derive(CandidType, Clone, Deserialize, PartialEq, Eq)]
pub struct Bearer(String);

impl Bearer {
    pub const PREFIX: &str = "nck_";

    pub fn from_entropy(entropy: [u8; 32]) -> Self {
        Self(format!("{}{}", Self::PREFIX, hex::encode(entropy)))
    }

    /// What a caller presented, which may be anything.
    pub fn presented(text: &str) -> Self {
        Self(text.to_owned())
    }

    /// The only form in which a bearer is stored.
    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Bearer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}…", Self::PREFIX)
    }
}
