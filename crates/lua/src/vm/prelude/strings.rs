//! String functions that are quick, and that mean the same on a 32-bit machine.

use lua_stdlib::auxlib::check_lstring;
use lua_types::LuaValue;
use lua_vm::{api, state::LuaState};

use crate::vm::{
    stack::{Native, Returns, Stack},
    watch,
};

pub const WRAPPERS: &[(&str, Native)] = &[
    ("byte", with_position::<2>),
    ("find", find),
    ("gmatch", with_position::<3>),
    ("match", with_position::<3>),
    ("rep", rep),
    ("sub", with_position::<2>),
    ("unpack", with_position::<3>),
];

/// omnilua cuts a position to the machine's word, so that 2^32 would be 0.
fn with_position<const INDEX: i32>(state: &mut LuaState) -> Returns {
    const BEYOND_ANY_STRING: i64 = 1 << 30;
    if api::to_integer_x(state, INDEX).is_some_and(|position| position > BEYOND_ANY_STRING) {
        state.replace_at(INDEX, LuaValue::Int(BEYOND_ANY_STRING));
    }
    state.wrapped()
}

/// Doubles its way there. The original copies once for each repeat, even of nothing.
fn rep(state: &mut LuaState) -> Returns {
    watch::check(state);
    let mut unit = state.check_arg_string(1)?;
    let count = state.check_arg_integer(2)?.clamp(0, i32::MAX.into()) as usize;
    let separator = if state.at(3).is_nil() { Vec::new() } else { state.check_arg_string(3)? };
    unit.extend(&separator);
    if unit.len().saturating_mul(count) >= i32::MAX as usize {
        return Err(state.fault("resulting string too large"));
    }
    let repeated = unit.repeat(count);
    state.set_hook_count(1);
    state.returns_text(&repeated[..repeated.len().saturating_sub(separator.len())])
}

/// Finds plain text in linear time. The original is quadratic.
fn find(state: &mut LuaState) -> Returns {
    let (subject, pattern) = (check_lstring(state, 1)?, check_lstring(state, 2)?);
    let (subject, pattern) = (subject.as_bytes(), pattern.as_bytes());
    if state.at(4).is_falsy() && pattern.iter().any(|byte| b"^$*+?.([%-".contains(byte)) {
        return with_position::<3>(state);
    }
    let skipped = match state.opt_arg_integer(3, 1)? {
        start @ 1.. => start - 1,
        0 => 0,
        from_end => (subject.len() as i64 + from_end).max(0),
    };
    let rest = usize::try_from(skipped).ok().and_then(|skipped| subject.get(skipped..));
    let Some(offset) = rest.and_then(|rest| memchr::memmem::find(rest, pattern)) else {
        return state.returns(LuaValue::Nil);
    };
    state.push(LuaValue::Int(skipped + offset as i64 + 1));
    state.push(LuaValue::Int(skipped + (offset + pattern.len()) as i64));
    Ok(2)
}
