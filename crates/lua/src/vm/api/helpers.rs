//! `require("_lib")`: what most procedures need.

use lua_types::{LuaError, LuaType, LuaValue};
use lua_vm::{api, state::LuaState};
use neutron_protocol::{Code, run::LeaseCall};
use serde_json::Value;

use super::{client, hop};
use crate::{
    session::{Answer, Session},
    vm::{
        json,
        stack::{Returns, Stack},
    },
};

pub fn open(state: &mut LuaState) -> Returns {
    state.library(&[("all", all), ("batch", batch), ("fail", fail), ("must", must)])?;
    json::push_parsed(state, Session::current().arguments.as_bytes())?;
    api::set_field(state, -2, b"args")?;
    client::new(state)?;
    api::set_field(state, -2, b"client").map(|()| 1)
}

fn must(state: &mut LuaState) -> Returns {
    match state.check_arg_integer(2)? {
        200..300 => state.returns(state.at(1)),
        _ => Err(LuaError::from_value(state.at(1))),
    }
}

fn fail(state: &mut LuaState) -> Returns {
    let code = state.text(1)?.parse().unwrap_or(Code::Refused);
    let refusal = code.because(state.text(2)?);
    Err(hop::raise(state, &refusal))
}

fn push_body(state: &mut LuaState, answer: Answer) -> Result<(), LuaError> {
    let body = answer.map_err(|refusal| hop::raise(state, &refusal))?;
    hop::push_body(state, &body)
}

fn batch(state: &mut LuaState) -> Returns {
    let calls = client::listed_calls(state)?;
    hop::send(state, calls, |state, _, _| {
        state.create_table(0, 0)?;
        for (index, answer) in (1..).zip(hop::answers(state)?) {
            push_body(state, answer)?;
            state.raw_seti(-2, index)?;
        }
        json::mark(state, json::ARRAY).map(|()| 1)
    })
}

// What `all` keeps on its stack from page to page.
const PATH: i32 = 1;
const KEY: i32 = 2;
const QUERY: i32 = 3;
const JOINED: i32 = 4;
const CURSOR: i32 = 5;

fn all(state: &mut LuaState) -> Returns {
    state.text(KEY)?;
    api::set_top(state, QUERY)?;
    state.create_table(0, 0)?;
    json::mark(state, json::ARRAY)?;
    state.push(LuaValue::Nil);
    ask_for_page(state)
}

fn ask_for_page(state: &mut LuaState) -> Returns {
    let mut query = hop::object(state, state.at(QUERY))?;
    let cursor = json::from_lua(state.at(CURSOR), "next").map_err(|fault| state.fault(fault))?;
    if !cursor.is_null() {
        query.insert("cursor".into(), cursor);
    }
    let target = hop::route("GET", state.text(PATH)?);
    let call = LeaseCall { target, arguments: Value::from(query).to_string() };
    hop::send(state, vec![call], |state, _, _| take_page(state))
}

fn take_page(state: &mut LuaState) -> Returns {
    push_body(state, hop::answer(state)?)?;
    let (path, key) = (state.text(PATH)?, state.text(KEY)?);
    if state.type_at(-1) != LuaType::Table
        || api::get_field(state, -1, key.as_bytes())? != LuaType::Table
    {
        return Err(state.fault(format!("the answer of {path} has no list called '{key}'")));
    }
    let joined = api::raw_len(state, JOINED) as i64;
    for index in 1..=api::raw_len(state, -1) as i64 {
        api::raw_get_i(state, -1, index);
        state.raw_seti(JOINED, joined + index)?;
    }

    if api::get_field(state, -2, b"next")? == LuaType::Nil {
        return state.returns(state.at(JOINED));
    }
    if api::raw_equal(state, -1, CURSOR) {
        return Err(state.fault(format!("{path} gave the same `next` twice, so it has no end")));
    }
    api::copy(state, -1, CURSOR);
    api::set_top(state, CURSOR)?;
    ask_for_page(state)
}
