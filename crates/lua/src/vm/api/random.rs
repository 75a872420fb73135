//! `math.random`, with a state for each run. omnilua's is shared by every VM.

use lua_types::LuaValue;
use lua_vm::state::LuaState;

use super::Functions;
use crate::{
    session::Session,
    vm::stack::{Returns, Stack},
};

pub const FUNCTIONS: Functions = &[("random", random), ("randomseed", seed)];

/// SplitMix64.
fn next_bits() -> u64 {
    let session = Session::current();
    session.random.update(|state| state.wrapping_add(0x9e37_79b9_7f4a_7c15));
    let bits = session.random.get();
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

fn random(state: &mut LuaState) -> Returns {
    let bits = next_bits();
    let (low, high) = match state.get_top() {
        0 => return state.returns(LuaValue::Float((bits >> 11) as f64 / (1u64 << 53) as f64)),
        1 => match state.check_arg_integer(1)? {
            0 => (i64::MIN, i64::MAX),
            high => (1, high),
        },
        _ => (state.check_arg_integer(1)?, state.check_arg_integer(2)?),
    };
    if low > high {
        return Err(state.fault("bad argument to 'random' (interval is empty)"));
    }
    let offset = (u128::from(bits) * (u128::from(high.abs_diff(low)) + 1)) >> 64;
    state.returns(LuaValue::Int(low.wrapping_add_unsigned(offset as u64)))
}

fn seed(state: &mut LuaState) -> Returns {
    if !state.at(1).is_nil() {
        Session::current().random.set(state.check_number(1)?.to_bits());
    }
    Ok(0)
}
