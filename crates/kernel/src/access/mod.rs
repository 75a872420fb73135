//! Who is calling, and what they may spend: owners, tokens, pairing links and budgets.

mod budget;
mod identity;
mod owners;
mod pairing;
mod tokens;

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use candid::{CandidType, Principal};
use neutron_gate::budget::request_fee;
use neutron_protocol::{
    Code,
    audit::{Ending, Subject},
    time::Spending,
};

pub use self::{budget::Deposit, identity::Identity};
use self::{pairing::Offer, tokens::Token};
use crate::{
    Result,
    apps::Apps,
    audit::Audit,
    base::{Base, Region, Set, Table, encode},
};

pub struct Access {
    base: Rc<Base>,
    audit: Rc<Audit>,
    apps: Rc<Apps>,
    owners: Set<Principal>,
    /// By their proofs.
    tokens: Table<Vec<u8>, Token>,
    /// By caller.
    spending: Table<String, Spending>,
    offers: RefCell<VecDeque<Offer>>,
}

impl Access {
    pub fn new(base: &Rc<Base>, audit: &Rc<Audit>, apps: &Rc<Apps>) -> Self {
        Self {
            base: base.clone(),
            audit: audit.clone(),
            apps: apps.clone(),
            owners: base.memory.set(Region::Owners),
            tokens: base.memory.table(Region::Tokens),
            spending: base.memory.table(Region::Spending),
            offers: RefCell::default(),
        }
    }

    /// Runs what only an owner may do, and leaves a row whoever asked.
    pub async fn owner_action<T, A: CandidType>(
        &self,
        signer: Principal,
        action: &str,
        target: &str,
        arguments: A,
        run: impl AsyncFnOnce(&Identity, A) -> Result<T>,
    ) -> Result<T> {
        let (owner, subject) =
            self.require_owner(signer, action, target, &encode((&arguments,)))?;
        let row = self.audit.open(subject);
        let result = run(&owner, arguments).await;
        row.close(Ending::of(&result));
        result
    }

    /// Only a refusal leaves a row.
    pub fn require_owner(
        &self,
        signer: Principal,
        action: &str,
        target: &str,
        arguments: &[u8],
    ) -> Result<(Identity, Subject)> {
        let caller = self.identify(signer, None)?;
        let subject = caller.subject(action, target, arguments);
        if let Err(refusal) = caller.require_owner() {
            self.charge(&caller, request_fee(arguments.len()));
            return Err(self.audit.refuse(subject, refusal));
        }
        Ok((caller, subject))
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
