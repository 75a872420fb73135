//! The cycles ledger: accounts, fees, and knowing a request that is sent twice.

use std::collections::BTreeMap;

use candid::{CandidType, Nat, Principal};
use ic_management_canister_types::CanisterSettings;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Replica;
use super::message::Request;
use crate::encoding::{Hash, from_candid, sha256, to_candid};
use crate::limits::SECOND;
use crate::reject::{Reject, Response};
use crate::settings::at_most;

const FEE: u128 = 100_000_000;
/// What every account opens with, except in mainnet mode.
const GIFT: u128 = 1_000_000_000_000_000;
const REMEMBERED_FOR: u64 = 24 * 60 * 60 * SECOND;
const CLOCK_DRIFT: u64 = 120 * SECOND;

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    balances: BTreeMap<Account, u128>,
    /// The requests that named their time, each with its block and the canister that it created.
    seen: BTreeMap<(u64, Hash), (u64, Option<Principal>)>,
}

#[derive(CandidType, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Account {
    owner: Principal,
    subaccount: Option<ByteBuf>,
}

impl Account {
    /// A subaccount of zeros is the default one.
    fn canonical(self) -> Self {
        Self { subaccount: self.subaccount.filter(|it| it.iter().any(|byte| *byte != 0)), ..self }
    }
}

/// What creating and withdrawing have in common.
#[derive(CandidType, Deserialize)]
struct Payment {
    amount: Nat,
    from_subaccount: Option<ByteBuf>,
    created_at_time: Option<u64>,
}

#[derive(CandidType, Deserialize)]
struct Creation {
    creation_args: Option<CreationArgs>,
}

#[derive(CandidType, Deserialize)]
struct CreationArgs {
    settings: Option<CanisterSettings>,
}

#[derive(CandidType, Deserialize)]
struct Addressed<T> {
    to: T,
}

#[derive(CandidType)]
struct Created {
    block_id: Nat,
    canister_id: Principal,
}

#[derive(CandidType)]
struct Deposited {
    balance: Nat,
    block_index: Nat,
}

#[derive(CandidType)]
enum Refusal {
    InsufficientFunds { balance: Nat },
    TooOld,
    CreatedInFuture { ledger_time: u64 },
    Duplicate { duplicate_of: Nat, canister_id: Option<Principal> },
    GenericError { message: String, error_code: Nat },
}

impl Replica {
    pub(super) fn create_through_ledger(&mut self, request: &Request) -> Response {
        let settings =
            from_candid::<Creation>(&request.arg)?.creation_args.and_then(|it| it.settings);
        let paid =
            self.pay(request, |this, cycles| this.create_paid(request.origin, settings, cycles))?;
        Ok(to_candid(paid.map(|(block_id, canister_id)| Created { block_id, canister_id })))
    }

    pub(super) fn withdraw_from_ledger(&mut self, request: &Request) -> Response {
        let Addressed { to } = from_candid(&request.arg)?;
        let deposit = |this: &mut Self, cycles| this.canister_mut(to).map(|it| it.deposit(cycles));
        let paid = self.pay(request, |this, cycles| deposit(this, cycles).map(|()| to))?;
        Ok(to_candid(paid.map(|(block, _)| block)))
    }

    pub(super) fn deposit_in_ledger(&mut self, request: &mut Request) -> Response {
        let Addressed { to } = from_candid(&request.arg)?;
        let cycles = std::mem::take(&mut request.cycles);
        Ok(to_candid(self.credit(to, cycles.saturating_sub(FEE))))
    }

    /// The real ledger has no such method. There, cycles are bought.
    pub(super) fn mint_in_ledger(&mut self, request: &Request) -> Response {
        let (Addressed { to }, Payment { amount, .. }) =
            (from_candid(&request.arg)?, from_candid(&request.arg)?);
        Ok(to_candid(self.credit(to, at_most("amount", amount, u128::MAX)?)))
    }

    pub(super) fn balance_in_ledger(&self, arg: &[u8]) -> Response {
        Ok(to_candid(Nat::from(self.balance(&from_candid::<Account>(arg)?.canonical()))))
    }

    fn balance(&self, account: &Account) -> u128 {
        let opening = if self.mainnet.is_some() { 0 } else { GIFT };
        self.state.ledger.balances.get(account).copied().unwrap_or(opening)
    }

    fn credit(&mut self, account: Account, cycles: u128) -> Deposited {
        let account = account.canonical();
        let balance = self.balance(&account).saturating_add(cycles);
        self.state.ledger.balances.insert(account, balance);
        Deposited { balance: balance.into(), block_index: self.serial().into() }
    }

    /// Gives the block, and the canister that got the cycles. A failure costs nothing.
    fn pay(
        &mut self,
        request: &Request,
        spend: impl FnOnce(&mut Self, u128) -> Result<Principal, Reject>,
    ) -> Result<Result<(Nat, Principal), Refusal>, Reject> {
        let Payment { amount, from_subaccount, created_at_time } = from_candid(&request.arg)?;
        let (now, owner) = (self.time(), request.origin.sender());
        let oldest = now - REMEMBERED_FOR - CLOCK_DRIFT;
        self.state.ledger.seen.retain(|(time, _), _| *time >= oldest);
        let hash = sha256(&[owner.as_slice(), &request.arg].concat());
        let key = created_at_time.map(|time| (time, hash));
        let account = Account { owner, subaccount: from_subaccount }.canonical();
        let (cycles, balance) =
            (at_most("amount", amount, u128::MAX - FEE)?, self.balance(&account));

        let refusal = match (created_at_time, key.and_then(|key| self.state.ledger.seen.get(&key)))
        {
            (Some(time), _) if time < oldest => Refusal::TooOld,
            (Some(time), _) if time > now + CLOCK_DRIFT => {
                Refusal::CreatedInFuture { ledger_time: now }
            }
            (_, Some(&(block, canister_id))) => {
                Refusal::Duplicate { duplicate_of: block.into(), canister_id }
            }
            _ if balance < cycles + FEE => Refusal::InsufficientFunds { balance: balance.into() },
            _ => match spend(self, cycles) {
                Err(reject) => {
                    Refusal::GenericError { message: reject.message, error_code: 0_u8.into() }
                }
                Ok(canister) => {
                    let block = self.serial();
                    self.state.ledger.balances.insert(account, balance - cycles - FEE);
                    self.state.ledger.seen.extend(key.map(|key| (key, (block, Some(canister)))));
                    return Ok(Ok((block.into(), canister)));
                }
            },
        };
        Ok(Err(refusal))
    }
}
