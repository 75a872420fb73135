//! Stand-ins for the two system canisters through which canisters are created and paid for.

use candid::Principal;

use super::message::Request;
use super::{Replica, canister_id};
use crate::encoding::to_candid;
use crate::reject::{Reject, Response};

/// `rkp4c-7iaaa-aaaaa-aaaca-cai`
pub const MINTER: Principal = canister_id(4);
/// `um5iw-rqaaa-aaaaq-qaaba-cai`
pub const CYCLES_LEDGER: Principal = canister_id(0x0210_0002);

pub fn exists(id: Principal) -> bool {
    id == MINTER || id == CYCLES_LEDGER
}

impl Replica {
    pub(super) fn call_builtin(&mut self, mut request: Request) {
        let response = match (request.callee, &*request.method) {
            (CYCLES_LEDGER, "create_canister") => self.create_through_ledger(&request),
            (CYCLES_LEDGER, "withdraw") => self.withdraw_from_ledger(&request),
            (CYCLES_LEDGER, "deposit") => self.deposit_in_ledger(&mut request),
            (CYCLES_LEDGER, "provisional_mint") => self.mint_in_ledger(&request),
            (canister, method) => self.read_builtin(canister, method, &request.arg),
        };
        self.respond(request.origin, response, request.cycles);
    }

    pub(super) fn read_builtin(&self, canister: Principal, method: &str, arg: &[u8]) -> Response {
        match (canister, method) {
            (MINTER, "get_default_subnets") => Ok(to_candid(vec![self.keys.subnet_id])),
            (CYCLES_LEDGER, "icrc1_balance_of") => self.balance_in_ledger(arg),
            _ => Err(Reject::not_implemented(format_args!("`{method}` of {canister}"))),
        }
    }
}
