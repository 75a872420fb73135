//! `assay.neutron`: the client.

use lua_stdlib::auxlib::check_type;
use lua_types::{LuaError, LuaType, LuaValue};
use lua_vm::{api, state::LuaState};
use neutron_protocol::{call::Target, run::LeaseCall};

use super::hop;
use crate::{
    routes,
    session::Session,
    vm::{
        environment::URL,
        json,
        stack::{Returns, Stack},
    },
};

/// The metatable of the client and of each `c.a.b`, which keeps its dotted name at [`NAME`].
const PROXY: &str = "neutron.client";
const NAME: i64 = 0;

pub fn open(state: &mut LuaState) -> Returns {
    state.library(&[("client", |state| {
        if state.at(1).is_truthy() && state.text(1)? != URL {
            return Err(state.fault("a script reaches only this instance: call client() bare"));
        }
        new(state)
    })])
}

pub fn new(state: &mut LuaState) -> Returns {
    state.library(&[("batch", batch), ("request", request), ("tool", tool)])?;
    make_proxy(state)
}

fn make_proxy(state: &mut LuaState) -> Returns {
    state.metatable(PROXY, &[("__index", extend_name), ("__call", call_by_name)])?;
    state.set_metatable(-2).map(|()| 1)
}

fn is_proxy(value: LuaValue) -> bool {
    matches!(value, LuaValue::Table(table) if json::is_marked(table, PROXY))
}

/// Takes the client out of the arguments, so that `c.request(…)` works as `c:request(…)` does.
fn drop_receiver(state: &mut LuaState) {
    if is_proxy(state.at(1)) {
        api::rotate(state, 1, -1);
        state.pop();
    }
}

fn request(state: &mut LuaState) -> Returns {
    drop_receiver(state);
    let target = hop::route(&state.text(1)?, state.text(2)?);
    send_one(state, target, state.at(3))
}

fn tool(state: &mut LuaState) -> Returns {
    drop_receiver(state);
    let target = Target::Tool(state.text(1)?);
    send_one(state, target, state.at(2))
}

fn send_one(state: &mut LuaState, target: Target, arguments: LuaValue) -> Returns {
    let call = hop::call(state, target, arguments)?;
    hop::send(state, vec![call], |state, _, _| hop::push_answer(state, &hop::answer(state)?))
}

fn batch(state: &mut LuaState) -> Returns {
    drop_receiver(state);
    let calls = listed_calls(state)?;
    hop::send(state, calls, |state, _, _| {
        state.create_table(0, 0)?;
        for (index, answer) in (1..).zip(hop::answers(state)?) {
            state.create_table(0, 2)?;
            hop::push_answer(state, &answer)?;
            api::set_field(state, -3, b"status")?;
            api::set_field(state, -2, b"body")?;
            state.raw_seti(-2, index)?;
        }
        json::mark(state, json::ARRAY).map(|()| 1)
    })
}

/// The calls of a batch, which is the first argument.
pub fn listed_calls(state: &mut LuaState) -> Result<Vec<LeaseCall>, LuaError> {
    check_type(state, 1, LuaType::Table)?;
    let mut entries = Vec::new();
    if let LuaValue::Table(list) = state.at(1) {
        // Counted, so that a gap or a named field is a fault and not a call left out.
        let mut count = 0;
        list.for_each_entry(|_, _| count += 1);
        entries.extend((1..=count).map(|index| list.get_int(index)));
    }
    let call = |(number, entry): (u32, LuaValue)| {
        let (target, arguments) = listed_call(entry).ok_or_else(|| {
            state.fault(format!(
                "call {number} of the batch must be {{method, path, body}} or {{tool=, args=}}"
            ))
        })?;
        hop::call(state, target, arguments)
    };
    (1..).zip(entries).map(call).collect()
}

fn listed_call(entry: LuaValue) -> Option<(Target, LuaValue)> {
    let entry = entry.as_table()?;
    Some(match text(entry.get_str_bytes(b"tool")) {
        Some(name) => (Target::Tool(name), entry.get_str_bytes(b"args")),
        None => (hop::route(&text(entry.get_int(1))?, text(entry.get_int(2))?), entry.get_int(3)),
    })
}

fn text(value: LuaValue) -> Option<String> {
    String::from_utf8(value.as_string()?.as_bytes().to_vec()).ok()
}

fn dotted_name(proxy: LuaValue) -> Option<String> {
    text(proxy.as_table()?.get_int(NAME))
}

fn extend_name(state: &mut LuaState) -> Returns {
    let Some(part) = text(state.at(2)) else { return state.returns(LuaValue::Nil) };
    let start = dotted_name(state.at(1)).map(|name| name + ".").unwrap_or_default();
    state.create_table(0, 1)?;
    state.push_string((start + &part).as_bytes())?;
    state.raw_seti(-2, NAME)?;
    make_proxy(state)
}

fn call_by_name(state: &mut LuaState) -> Returns {
    let name = dotted_name(state.at(1)).ok_or_else(|| state.fault("name a tool to call"))?;
    let first = if is_proxy(state.at(2)) { 3 } else { 2 };
    let mut given: Vec<_> = (first..=state.get_top()).map(|index| state.at(index)).collect();
    let last = given.pop_if(|last| matches!(last, LuaValue::Table(_) | LuaValue::Nil));
    let id = |(index, id): (i32, LuaValue)| match id {
        LuaValue::Str(_) => text(id),
        _ => api::to_integer_x(state, index).map(|integer| integer.to_string()),
    };
    let ids: Option<Vec<_>> = (first..).zip(given).map(id).collect();
    let target = ids
        .ok_or_else(|| format!("an id for {name} must be text or an integer"))
        .and_then(|ids| routes::resolve(&Session::current().directory, &name, &ids))
        .map_err(|fault| state.fault(fault))?;
    send_one(state, target, last.unwrap_or_default())
}
