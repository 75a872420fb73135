//! The third bound: globals and variables that start from nothing, and hold only what is listed.

use lua_stdlib::{base, coro_lib, math_lib, os_lib, string_lib, table_lib, utf8_lib};
use lua_types::LuaError;
use lua_vm::{api, state::LuaState};

use super::stack::{Native, Stack};

pub const URL: &str = "neutron://instance";

const VARIABLES: [(&str, &str); 3] = [
    ("NEUTRON_URL", URL),
    ("NEUTRON_TOKEN", "held-by-the-kernel"),
    ("NEUTRON_EXTRA_HEADERS", "{}"),
];

const BASE: [&str; 18] = [
    "_VERSION",
    "assert",
    "error",
    "getmetatable",
    "ipairs",
    "next",
    "pairs",
    "pcall",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "select",
    "setmetatable",
    "tonumber",
    "tostring",
    "type",
    "xpcall",
];

const LIBRARIES: [(&str, Native); 6] = [
    ("coroutine", coro_lib::open_coroutine),
    ("math", math_lib::luaopen_math),
    ("os", clock),
    ("string", string_lib::luaopen_string),
    ("table", table_lib::open_table),
    ("utf8", utf8_lib::open_utf8),
];

pub fn variable(name: &str) -> Option<String> {
    VARIABLES.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned())
}

pub fn globals(state: &mut LuaState) -> Result<(), LuaError> {
    base::open(state)?;
    state.create_table(0, 32)?;
    state.global_mut().globals = state.at(-1);
    for name in BASE {
        api::get_field(state, -2, name.as_bytes())?;
        api::set_global(state, name.as_bytes())?;
    }
    api::set_global(state, b"_G")?;
    for (name, open) in LIBRARIES {
        open(state)?;
        api::set_global(state, name.as_bytes())?;
    }
    api::set_top(state, 0)
}

/// The part of `os` that tells the time.
fn clock(state: &mut LuaState) -> Result<usize, LuaError> {
    let listed = |(name, _): &(&[u8], Native)| matches!(*name, b"date" | b"difftime" | b"time");
    let functions: Vec<_> = os_lib::OS_LIB.iter().copied().filter(listed).collect();
    state.new_lib(&functions)?;
    Ok(1)
}
