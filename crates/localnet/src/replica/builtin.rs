//! Stand-ins for the two system canisters that the `icp` command line relies on.
//!
//! The ledger keeps no accounts: anyone can spend any amount, and deposits vanish.

use candid::{CandidType, Nat, Principal};
use ic_management_canister_types::CanisterSettings;
use serde::Deserialize;

use super::message::Request;
use super::{Replica, canister_id};
use crate::encoding::{from_candid, to_candid};
use crate::reject::{Reject, Response};
use crate::settings::at_most;

/// `rkp4c-7iaaa-aaaaa-aaaca-cai`
const MINTER: Principal = canister_id(4);
/// `um5iw-rqaaa-aaaaq-qaaba-cai`
const CYCLES_LEDGER: Principal = canister_id(0x0210_0002);

#[derive(CandidType, Deserialize)]
struct CreateArgs {
    amount: Nat,
    creation_args: Option<CreationArgs>,
}

#[derive(CandidType, Deserialize)]
struct CreationArgs {
    settings: Option<CanisterSettings>,
}

#[derive(CandidType)]
struct Created {
    block_id: Nat,
    canister_id: Principal,
}

#[derive(CandidType, Deserialize)]
struct WithdrawArgs {
    amount: Nat,
    to: Principal,
}

#[derive(CandidType)]
struct Deposited {
    balance: Nat,
    block_index: Nat,
}

/// The ledger's results, without the errors that this one never returns.
#[derive(CandidType)]
enum LedgerResult<T> {
    Ok(T),
}

pub fn exists(id: Principal) -> bool {
    id == MINTER || id == CYCLES_LEDGER
}

impl Replica {
    pub(super) fn call_builtin(&mut self, mut request: Request) {
        let response = match (request.callee, &*request.method) {
            (CYCLES_LEDGER, "create_canister") => self.create_through_ledger(&request),
            (CYCLES_LEDGER, "withdraw") => self.withdraw_from_ledger(&request),
            (CYCLES_LEDGER, "deposit") => Ok(to_candid(Deposited {
                balance: std::mem::take(&mut request.cycles).into(),
                block_index: self.serial().into(),
            })),
            (canister, method) => self.read_builtin(canister, method),
        };
        self.respond(request.origin, response, request.cycles);
    }

    pub(super) fn read_builtin(&self, canister: Principal, method: &str) -> Response {
        match (canister, method) {
            (MINTER, "get_default_subnets") => Ok(to_candid(vec![self.keys.subnet_id])),
            _ => Err(Reject::not_implemented(format_args!("`{method}` of {canister}"))),
        }
    }

    fn create_through_ledger(&mut self, request: &Request) -> Response {
        let CreateArgs { amount, creation_args } = from_candid(&request.arg)?;
        let settings = creation_args.and_then(|args| args.settings);
        let cycles = at_most("amount", amount, u128::MAX)?;
        let canister_id = self.create_paid(request.origin, settings, cycles)?;
        Ok(to_candid(LedgerResult::Ok(Created { block_id: self.serial().into(), canister_id })))
    }

    fn withdraw_from_ledger(&mut self, request: &Request) -> Response {
        let WithdrawArgs { amount, to } = from_candid(&request.arg)?;
        self.canister_mut(to)?.deposit(at_most("amount", amount, u128::MAX)?);
        Ok(to_candid(LedgerResult::Ok(Nat::from(self.serial()))))
    }
}
