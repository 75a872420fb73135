//! The fourth bound, which runs before every script: it clears what is dangerous, whatever put it
//! there, and replaces the native functions that are wrong or needlessly slow.

mod strings;

use lua_types::{LuaError, LuaType, LuaValue};
use lua_vm::{api, state::LuaState};

use super::stack::{Native, Returns, Stack};

/// What to clear and what to wrap, in each global table.
type Rules = (&'static str, &'static [&'static str], &'static [(&'static str, Native)]);

const RULES: [Rules; 3] = [
    (
        "_G",
        &["collectgarbage", "debug", "dofile", "io", "load", "loadfile", "package", "warn"],
        &[("setmetatable", set_metatable)],
    ),
    ("os", &["execute", "exit", "getenv", "remove", "rename", "setlocale", "tmpname"], &[]),
    ("string", &["dump"], strings::WRAPPERS),
];

pub fn run(state: &mut LuaState) -> Result<(), LuaError> {
    for (table, dangerous, wrappers) in RULES {
        api::get_global(state, table.as_bytes())?;
        for name in dangerous {
            if api::get_field(state, -1, name.as_bytes())? != LuaType::Nil {
                state.push(LuaValue::Nil);
                api::set_field(state, -3, name.as_bytes())?;
            }
            state.pop();
        }
        state.wrap(wrappers)?;
        state.pop();
    }
    Ok(())
}

/// Finalizers and weak tables make the collector do a script's work, where no limit applies.
fn set_metatable(state: &mut LuaState) -> Returns {
    if let LuaValue::Table(metatable) = state.at(2) {
        for field in ["__gc", "__mode"] {
            if !metatable.get_short_str(&state.intern_str(field.as_bytes())?).is_nil() {
                return Err(state.fault(format!("{field} is not available: leave it out")));
            }
        }
    }
    state.wrapped()
}
