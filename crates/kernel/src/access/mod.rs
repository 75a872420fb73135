//! Who is calling, and what they may spend: people and their devices, tokens, pairing links and budgets.

mod actors;
mod budget;
mod devices;
mod identity;
mod pairing;
mod people;
mod sign_ins;
mod tokens;

use std::{cell::RefCell, rc::Rc};

use candid::{CandidType, Principal};
use neutron_gate::budget::request_fee;
use neutron_protocol::{
    Code,
    audit::{Ending, Subject},
    encoding::encode,
    time::Spending,
};

pub use self::{budget::Deposit, identity::Identity, people::Account, sign_ins::Applicant};
use self::{devices::Held, pairing::Link, sign_ins::SignIn, tokens::Token};
use crate::{
    Result,
    apps::Apps,
    audit::Audit,
    base::{Base, Region, Table},
};

/// Whom a method of the kernel is for.
#[derive(Clone, Copy)]
pub enum Audience {
    Owners,
    /// Anyone with a role. The method narrows what it does to what is theirs.
    People,
}

pub struct Access {
    base: Rc<Base>,
    audit: Rc<Audit>,
    apps: Rc<Apps>,
    people: Table<u64, Account>,
    devices: Table<Principal, Held>,
    links: Table<u64, Link>,
    /// By their proofs.
    tokens: Table<Vec<u8>, Token>,
    /// A copy, since a call looks its token up again after each await.
    last_token: RefCell<Option<Token>>,
    sign_ins: Table<u64, SignIn>,
    /// By caller.
    spending: Table<String, Spending>,
}

impl Access {
    pub fn new(base: &Rc<Base>, audit: &Rc<Audit>, apps: &Rc<Apps>) -> Self {
        Self {
            base: base.clone(),
            audit: audit.clone(),
            apps: apps.clone(),
            people: base.memory.table(Region::People),
            devices: base.memory.table(Region::Devices),
            links: base.memory.table(Region::PairingLinks),
            tokens: base.memory.table(Region::Tokens),
            last_token: RefCell::default(),
            sign_ins: base.memory.table(Region::SignIns),
            spending: base.memory.table(Region::Spending),
        }
    }

    /// Runs what only its `audience` may do, and leaves a row whoever asked.
    pub async fn act<T, A: CandidType>(
        &self,
        audience: Audience,
        signer: Principal,
        action: &str,
        target: &str,
        arguments: A,
        run: impl AsyncFnOnce(&Identity, A) -> Result<T>,
    ) -> Result<T> {
        let (caller, subject) =
            self.admit(audience, signer, action, target, &encode((&arguments,)))?;
        let row = self.audit.open(subject);
        let result = run(&caller, arguments).await;
        row.close(Ending::of(&result));
        result
    }

    /// Only a refusal leaves a row.
    pub fn admit(
        &self,
        audience: Audience,
        signer: Principal,
        action: &str,
        target: &str,
        arguments: &[u8],
    ) -> Result<(Identity, Subject)> {
        let caller = self.identify(signer, None)?;
        let subject = caller.subject(action, target, arguments);
        let fee = self.take_fee(&caller, request_fee(arguments.len()));
        match caller.require(audience).and(fee) {
            Ok(()) => Ok((caller, subject)),
            Err(refusal) => Err(self.audit.refuse(subject, refusal)),
        }
    }

    pub fn require_controller(&self, signer: Principal, to: &str) -> Result {
        if self.base.platform.is_controller(signer) {
            return Ok(());
        }
        Err(Code::OwnerOnly.because(format!("only a controller of the kernel may {to}")))
    }

    /// Checks that a principal can take on a role. Each has one at most, so none is ever ambiguous.
    pub fn check_unclaimed(&self, principal: Principal) -> Result {
        let role =
            if [Principal::anonymous(), Principal::management_canister()].contains(&principal) {
                "nobody in particular"
            } else if self.is_owner(principal) {
                "an owner"
            } else if self.account_of(principal).is_some() {
                "someone's device"
            } else if self.token_of_principal(principal).is_some() {
                "bound to a token"
            } else if self.base.proxy() == Some(principal) {
                "the proxy"
            } else if self.base.runner() == Some(principal) {
                "the runner"
            } else if self.apps.by_canister(principal).is_some() {
                "an app"
            } else {
                return Ok(());
            };
        Err(Code::Conflict.because(format!("{principal} is {role}: use another principal")))
    }
}
