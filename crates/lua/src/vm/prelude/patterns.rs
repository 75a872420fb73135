//! Pattern matching that ends in time.
//!
//! omnilua's matcher can be told to give up after so many steps. What a step costs depends on the
//! pattern, so each match gets as many of its dearest steps as the run can still pay for.

use lua_stdlib::auxlib::check_lstring;
use lua_types::{LuaError, LuaType, LuaValue};
use lua_vm::{api, state::LuaState};

use super::strings::clamp_position;
use crate::{
    meter,
    vm::{
        stack::{Native, Returns, Stack},
        watch,
    },
};

// The most instructions for a plain step, and for each byte of a set or of the subject that it reads.
const STEP: u64 = 500;
const SET_BYTE: u64 = 80;
const SUBJECT_BYTE: u64 = 40;
/// What the matcher may use when it calls back, since the script spends the same budget meanwhile.
const BESIDE_CALLBACKS: u64 = 800_000_000;

/// In instructions, at most.
#[derive(Clone, Copy)]
struct Cost {
    step: u64,
    /// Of passing over the whole subject with a repeated set, which counts as no step.
    scan: u64,
}

pub fn search(state: &mut LuaState) -> Returns {
    clamp_position(state, 3);
    Cost::of_arguments(state)?.spend(state, u64::MAX, Stack::wrapped)
}

pub fn gsub(state: &mut LuaState) -> Returns {
    let calls_back = matches!(state.type_at(3), LuaType::Function | LuaType::Table);
    let at_most = if calls_back { BESIDE_CALLBACKS } else { u64::MAX };
    Cost::of_arguments(state)?.spend(state, at_most, Stack::wrapped)
}

pub fn gmatch(state: &mut LuaState) -> Returns {
    clamp_position(state, 3);
    let Cost { step, scan } = Cost::of_arguments(state)?;
    state.wrapped()?;
    state.push(LuaValue::Int(step.cast_signed()));
    state.push(LuaValue::Int(scan.cast_signed()));
    api::push_cclosure(state, next_match, 3).map(|()| 1)
}

fn next_match(state: &mut LuaState) -> Returns {
    let [step, scan] =
        [2, 3].map(|n| state.upvalue(n).as_int().map_or(u64::MAX, i64::cast_unsigned));
    Cost { step, scan }.spend(state, u64::MAX, |state| {
        const ALL_RESULTS: i32 = -1;
        api::set_top(state, 0)?;
        state.push(state.upvalue(1));
        api::call_k(state, 0, ALL_RESULTS, 0, None)?;
        Ok(state.get_top() as usize)
    })
}

impl Cost {
    fn of_arguments(state: &mut LuaState) -> Result<Self, LuaError> {
        let subject = check_lstring(state, 1)?.len() as u64;
        let pattern = check_lstring(state, 2)?;
        let (mut set_bytes, mut rereads) = (0, 0);
        let mut rest = pattern.as_bytes();
        while !rest.is_empty() {
            let length = match rest {
                // `%b` and a back-reference can each read the whole subject.
                [b'%', kind @ (b'b' | b'1'..=b'9'), ..] => {
                    rereads += 1;
                    if *kind == b'b' { 4 } else { 2 }
                }
                [b'%', ..] => 2,
                [b'[', ..] => {
                    set_bytes += set_length(rest) as u64;
                    set_length(rest)
                }
                _ => 1,
            };
            rest = rest.get(length..).unwrap_or_default();
        }
        let sets = set_bytes * SET_BYTE;
        Ok(Self { step: STEP + sets + rereads * subject * SUBJECT_BYTE, scan: sets * subject })
    }

    fn spend(self, state: &mut LuaState, at_most: u64, matcher: Native) -> Returns {
        let steps = watch::check(state).min(at_most).saturating_sub(self.scan) / self.step;
        if steps == 0 {
            too_dear();
        }
        let (interval, remaining) = {
            let limits = &state.global().sandbox;
            limits.instr_limited.set(true);
            (limits.interval.replace(1), limits.instr_remaining.replace(steps))
        };
        let results = matcher(state);
        watch::check(state);
        if state.sandbox_aborting() {
            too_dear();
        }
        let limits = &state.global().sandbox;
        limits.interval.set(interval);
        limits.instr_remaining.set(remaining);
        results
    }
}

/// The length of the `[set]` that `pattern` starts with. Its first member may be `]`.
fn set_length(pattern: &[u8]) -> usize {
    let mut at = if pattern.get(1) == Some(&b'^') { 2 } else { 1 };
    while let Some(member) = pattern.get(at) {
        at += if *member == b'%' { 2 } else { 1 };
        if pattern.get(at) == Some(&b']') {
            break;
        }
    }
    at + 1
}

fn too_dear() -> ! {
    meter::stop(
        "matching this pattern could take more instructions than the run has left: \
         simplify it, or match less text at once",
    )
}
