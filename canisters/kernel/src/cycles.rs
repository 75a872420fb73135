//! What the kernel's own balance allows.

use ic_cdk::api::{canister_liquid_cycle_balance, cost_call};
use neutron_protocol::{Code, Refusal, limits};

pub const BILLION: u128 = 1_000_000_000;

/// Below this nothing is installed or funded, and tokens are refused.
const RESERVE: u128 = 400 * BILLION;
/// What the kernel's own upgrade must prepay. Brokers go on down to here, so no token stops a letter.
const FLOOR: u128 = 300 * BILLION;
/// Never tied up in calls, so that the next message can prepay its execution.
const WORKING_ROOM: u128 = 50 * BILLION;
/// Only owners' calls may use this, so that they can still see and mend a starved instance.
const OWNERS_ROOM: u128 = 100 * BILLION;

pub fn below_reserve() -> bool {
    canister_liquid_cycle_balance() < RESERVE
}

pub fn spare() -> u128 {
    canister_liquid_cycle_balance().saturating_sub(RESERVE)
}

/// Checks that the kernel can part with `amount`.
pub fn afford(amount: u128) -> Result<(), Refusal> {
    require(amount + RESERVE)
}

/// Checks that the kernel can take on a token's call, or a run.
pub fn afford_work() -> Result<(), Refusal> {
    require_for_now(RESERVE)
}

fn require(balance: u128) -> Result<(), Refusal> {
    match balance.saturating_sub(canister_liquid_cycle_balance()) {
        0 => Ok(()),
        short => Err(Code::LowCycles.because(format!(
            "the kernel needs {} B more cycles for this: top up {}",
            short.div_ceil(BILLION),
            ic_cdk::api::canister_self(),
        ))),
    }
}

/// What calls in flight hold comes back, so they do not make the kernel too poor for brief work.
fn require_for_now(balance: u128) -> Result<(), Refusal> {
    let calls = crate::dispatch::calls_in_flight() + crate::brokers::in_flight();
    require(balance.saturating_sub(held_by_calls(calls)))
}

/// Checks that a broker can make one more call, with `amount` attached, and leave others room.
pub fn afford_a_call(amount: u128) -> Result<(), Refusal> {
    require_for_now(amount + FLOOR)?;
    if free_slots(false) <= crate::brokers::in_flight() {
        return Err(
            Code::Busy.because("the kernel has too many calls in flight: retry in a moment")
        );
    }
    Ok(())
}

/// How many more calls to apps the balance can carry now.
pub fn free_slots(for_owner: bool) -> u32 {
    let kept = WORKING_ROOM + if for_owner { 0 } else { OWNERS_ROOM };
    let largest_call = cost_call(64, limits::ARGUMENT_BYTES as u64);
    let slots = canister_liquid_cycle_balance().saturating_sub(kept) / largest_call;
    slots.try_into().unwrap_or(u32::MAX)
}

/// About what the platform has set aside for so many calls in flight.
pub fn held_by_calls(calls: u32) -> u128 {
    cost_call(0, 0) * u128::from(calls)
}
