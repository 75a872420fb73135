//! What Neutron adds to Lua. A module is built when it is first required.

mod client;
mod coroutines;
mod helpers;
mod hop;
mod random;
mod url;

pub use hop::refusal;
use lua_stdlib::auxlib::{check_lstring, check_type};
use lua_types::{LuaError, LuaType, LuaValue};
use lua_vm::{api, state::LuaState};

use super::{
    json,
    stack::{Native, Returns, Stack},
    watch,
};
use crate::session::Session;

type Functions = &'static [(&'static str, Native)];

const MODULES: [(&str, Native); 3] =
    [("_lib", helpers::open), ("assay.neutron", client::open), ("assay.url", url::open)];

/// Additions to Lua's own tables.
const ADDED: [(&str, Functions); 3] = [
    ("_G", &[("print", |state| print(state, "")), ("require", require), ("time", time)]),
    ("coroutine", coroutines::FUNCTIONS),
    ("math", random::FUNCTIONS),
];

const LIBRARIES: [(&str, Functions); 3] = [
    ("env", &[("get", variable)]),
    (
        "json",
        &[
            ("array", |state| marked(state, json::ARRAY)),
            ("encode", encode),
            ("object", |state| marked(state, json::OBJECT)),
            ("parse", parse),
        ],
    ),
    (
        "log",
        &[
            ("error", |state| print(state, "error: ")),
            ("info", |state| print(state, "info: ")),
            ("warn", |state| print(state, "warn: ")),
        ],
    ),
];

pub fn install(state: &mut LuaState) -> Result<(), LuaError> {
    state.global_mut().unix_time_hook = Some(|| (now_ms() / 1000) as i64);
    for (name, functions) in ADDED {
        api::get_global(state, name.as_bytes())?;
        state.define(functions)?;
        state.pop();
    }
    for (name, functions) in LIBRARIES {
        state.library(functions)?;
        api::set_global(state, name.as_bytes())?;
    }
    api::get_global(state, b"json")?;
    state.push_string(b"null")?;
    state.push(json::NULL);
    api::raw_set(state, -3)?;
    state.pop();
    Ok(())
}

fn require(state: &mut LuaState) -> Returns {
    let name = state.text(1)?;
    let session = Session::current();
    let permitted = &session.policy.modules;
    let module = MODULES.iter().find(|(known, _)| *known == name && permitted.contains(&name));
    let Some((_, open)) = module else {
        let permitted = permitted.join(", ");
        return Err(state.fault(format!("module '{name}' is not available: there are {permitted}")));
    };
    state.get_subtable_registry(b"modules")?;
    if api::get_field(state, -1, name.as_bytes())? == LuaType::Nil {
        open(state)?;
        state.push(state.at(-1));
        api::set_field(state, -4, name.as_bytes())?;
    }
    Ok(1)
}

fn variable(state: &mut LuaState) -> Returns {
    let name = state.text(1)?;
    let session = Session::current();
    match (session.bounds.variable)(&name).filter(|_| session.policy.environment.contains(&name)) {
        Some(value) => state.returns_text(value),
        None => state.returns(LuaValue::Nil),
    }
}

fn print(state: &mut LuaState, level: &str) -> Returns {
    watch::check(state);
    let mut line = level.to_owned();
    for index in 1..=state.get_top() {
        line.push_str(if index > 1 { "\t" } else { "" });
        line.push_str(&String::from_utf8_lossy(&state.to_display_string(index)?));
        state.pop();
    }
    Session::current().print(&line);
    Ok(0)
}

fn now_ms() -> u64 {
    (Session::current().platform.now_ms)()
}

fn time(state: &mut LuaState) -> Returns {
    state.returns(LuaValue::Float(now_ms() as f64 / 1000.0))
}

fn parse(state: &mut LuaState) -> Returns {
    watch::check(state);
    let text = check_lstring(state, 1)?;
    json::push_parsed(state, text.as_bytes()).map(|()| 1)
}

fn encode(state: &mut LuaState) -> Returns {
    watch::check(state);
    let value = json::from_lua(state.at(1), "value").map_err(|fault| state.fault(fault))?;
    state.returns_text(value.to_string())
}

fn marked(state: &mut LuaState, kind: &str) -> Returns {
    api::set_top(state, 1)?;
    if state.at(1).is_nil() {
        state.create_table(0, 0)?;
    } else {
        check_type(state, 1, LuaType::Table)?;
    }
    json::mark(state, kind).map(|()| 1)
}
