//! Table functions that end in time.
//!
//! Their loops are as long as a range or a length says, and a metamethod can make each turn slow.
//! Where either could be so, the function gets a stand-in that checks the meter at every access.

use lua_stdlib::auxlib::get_metafield;
use lua_types::{LuaError, LuaType, LuaValue, closure::LuaClosure};
use lua_vm::{api, state::LuaState};

use crate::vm::{
    stack::{Native, Returns, Stack},
    watch,
};

pub const WRAPPERS: &[(&str, Native)] = &[
    ("concat", over_list),
    ("insert", insert),
    ("move", move_range),
    ("remove", over_list),
    ("sort", sort),
    ("unpack", over_list),
];

/// As many plain elements as may be handled between two checks.
const UNCHECKED: u64 = 200_000;

const ACCESSES: [(&str, Native); 3] = [("__index", get), ("__newindex", set), ("__len", length)];

fn insert(state: &mut LuaState) -> Returns {
    let appends = state.get_top() == 2;
    if appends { state.wrapped() } else { over_list(state) }
}

fn over_list(state: &mut LuaState) -> Returns {
    watch::check(state);
    // Even a raw length can be huge, in a table with gaps.
    let is_long = state.type_at(1) == LuaType::Table && api::raw_len(state, 1) > UNCHECKED;
    if is_long || has_accessors(state, 1)? {
        stand_in(state, 1)?;
    }
    state.wrapped()
}

fn move_range(state: &mut LuaState) -> Returns {
    watch::check(state);
    let count = state.check_arg_integer(3)?.saturating_sub(state.check_arg_integer(2)?);
    let is_long = count > UNCHECKED as i64 && state.type_at(1) == LuaType::Table;
    api::set_top(state, 5)?;
    if api::raw_equal(state, 1, 5) {
        // A stand-in would hide that the ranges may overlap.
        state.replace_at(5, LuaValue::Nil);
    }
    let destination = if state.at(5).is_nil() { 1 } else { 5 };
    state.push(state.at(destination));
    if is_long || has_accessors(state, 1)? || has_accessors(state, destination)? {
        stand_in(state, 1)?;
    }
    state.wrapped()?;
    state.returns(state.at(6))
}

/// The watch sees a comparison that is written in Lua. Any other is made to check.
fn sort(state: &mut LuaState) -> Returns {
    use LuaClosure::{C, LightC};
    if let order @ (LuaValue::Nil | LuaValue::Function(C(_) | LightC(_))) = state.at(2) {
        api::set_top(state, 1)?;
        state.push(order);
        api::push_cclosure(state, compare, 1)?;
    }
    state.wrapped()
}

fn compare(state: &mut LuaState) -> Returns {
    const LESS_THAN: i32 = 1;
    watch::check(state);
    let order = state.upvalue(1);
    if order.is_nil() {
        let is_less = api::compare(state, 1, 2, LESS_THAN)?;
        return state.returns(LuaValue::Bool(is_less));
    }
    state.push(order);
    state.insert(1)?;
    api::call_k(state, 2, 1, 0, None)?;
    Ok(1)
}

fn has_accessors(state: &mut LuaState, index: i32) -> Result<bool, LuaError> {
    for (event, _) in ACCESSES {
        if get_metafield(state, index, event.as_bytes())? != LuaType::Nil {
            state.pop();
            return Ok(true);
        }
    }
    Ok(false)
}

fn stand_in(state: &mut LuaState, index: i32) -> Result<(), LuaError> {
    state.create_table(0, 0)?;
    state.create_table(0, 3)?;
    for (event, access) in ACCESSES {
        state.push(state.at(index));
        api::push_cclosure(state, access, 1)?;
        api::set_field(state, -2, event.as_bytes())?;
    }
    state.set_metatable(-2)?;
    let stand_in = state.pop();
    state.replace_at(index, stand_in);
    Ok(())
}

/// Puts the real table where its stand-in was passed.
fn reach_through(state: &mut LuaState) {
    watch::check(state);
    state.replace_at(1, state.upvalue(1));
}

fn get(state: &mut LuaState) -> Returns {
    reach_through(state);
    api::get_table(state, 1).map(|_| 1)
}

fn set(state: &mut LuaState) -> Returns {
    reach_through(state);
    api::set_table(state, 1).map(|()| 0)
}

fn length(state: &mut LuaState) -> Returns {
    reach_through(state);
    api::len(state, 1).map(|()| 1)
}
