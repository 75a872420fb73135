//! The cycles ledger, which holds a person's cycles and creates canisters with them.

use anyhow::{Context, Result, bail};
use candid::{CandidType, Deserialize, Nat, Principal, Reserved};
use ic_agent::Agent;
use localnet::{CYCLES_LEDGER, MINTER};
use neutron_author::managed::plain;
use serde::Serialize;

use crate::units::cycles;

/// For each canister that it creates.
pub const FEE: u128 = 100_000_000;
pub const MINT: &str = "icp cycles mint --cycles AMOUNT -n ic";

#[derive(CandidType)]
struct Account {
    owner: Principal,
}

#[derive(CandidType)]
struct Creation {
    amount: u128,
    created_at_time: Option<u64>,
    creation_args: Option<Placing>,
}

#[derive(CandidType)]
struct Placing {
    subnet_selection: Option<Selection>,
}

#[derive(CandidType)]
enum Selection {
    Subnet { subnet: Principal },
}

#[derive(CandidType, Deserialize)]
struct Created {
    canister_id: Principal,
}

#[derive(CandidType, Deserialize)]
enum Refusal {
    Duplicate { canister_id: Option<Principal> },
    InsufficientFunds { balance: u128 },
    TooOld,
    CreatedInFuture(Reserved),
    TemporarilyUnavailable,
    FailedToCreate { error: String },
    GenericError { message: String },
}

/// A request that the ledger remembers for a day, and carries out once.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Order {
    pub payer: Principal,
    pub subnet: Principal,
    pub cycles: u64,
    pub made_at_ms: u64,
}

pub async fn balance(agent: &Agent, owner: Principal) -> Result<u128> {
    let query = agent.query(&CYCLES_LEDGER, "icrc1_balance_of");
    let reply = query.with_arg(candid::encode_one(Account { owner })?).await.map_err(plain);
    Ok(candid::decode_one(&reply.context("the cycles ledger does not answer")?)?)
}

/// The subnets on which anyone may create a canister.
pub async fn open_subnets(agent: &Agent) -> Result<Vec<Principal>> {
    let query = agent.query(&MINTER, "get_default_subnets").with_arg(candid::encode_args(())?);
    Ok(candid::decode_one(&query.await.map_err(plain).context("the network names no subnets")?)?)
}

/// The signer is the new canister's controller. The outer error leaves open whether there is one, and the
/// inner one says why this order will never make one.
pub async fn create(agent: &Agent, order: Order) -> Result<Result<Principal, String>> {
    let placing = Placing { subnet_selection: Some(Selection::Subnet { subnet: order.subnet }) };
    let (amount, created_at_time) = (order.cycles.into(), Some(order.made_at_ms * 1_000_000));
    let creation = Creation { amount, created_at_time, creation_args: Some(placing) };
    let call = agent.update(&CYCLES_LEDGER, "create_canister");
    let reply = call.with_arg(candid::encode_one(creation)?).await.map_err(plain)?;
    Ok(Err(match candid::decode_one(&reply)? {
        Ok(Created { canister_id })
        | Err(Refusal::Duplicate { canister_id: Some(canister_id) }) => {
            return Ok(Ok(canister_id));
        }
        Err(Refusal::Duplicate { canister_id: None } | Refusal::TemporarilyUnavailable) => {
            bail!("the cycles ledger is still at work")
        }
        Err(Refusal::InsufficientFunds { balance }) => {
            format!("the account has only {} cycles", cycles(balance))
        }
        Err(Refusal::TooOld) => "the order is over a day old, or this machine's clock is behind. \
            If the order went through then, that canister is in the account's transactions"
            .into(),
        Err(Refusal::CreatedInFuture(_)) => "this machine's clock is ahead".into(),
        Err(Refusal::FailedToCreate { error: why } | Refusal::GenericError { message: why }) => why,
    }))
}

pub async fn mint_locally(agent: &Agent, owner: Principal, amount: u128) -> Result<()> {
    #[derive(CandidType)]
    struct Minting {
        to: Account,
        amount: Nat,
    }
    let minting = candid::encode_one(Minting { to: Account { owner }, amount: amount.into() })?;
    agent.update(&CYCLES_LEDGER, "provisional_mint").with_arg(minting).await.map_err(plain)?;
    Ok(())
}
