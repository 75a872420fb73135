//! `assay.url`.

use lua_stdlib::auxlib::check_type;
use lua_types::LuaType;
use lua_vm::{api, state::LuaState};
use percent_encoding::percent_decode;

use crate::{
    routes,
    vm::stack::{Returns, Stack},
};

pub fn open(state: &mut LuaState) -> Returns {
    state.library(&[("decode", decode), ("encode", encode), ("encode_form", encode_form)])
}

fn encode(state: &mut LuaState) -> Returns {
    let text = state.check_arg_string(1)?;
    state.returns_text(routes::encode(&text))
}

fn decode(state: &mut LuaState) -> Returns {
    let mut text = state.check_arg_string(1)?;
    text.iter_mut().filter(|byte| **byte == b'+').for_each(|plus| *plus = b' ');
    state.returns_text(percent_decode(&text).collect::<Vec<_>>())
}

fn encode_form(state: &mut LuaState) -> Returns {
    check_type(state, 1, LuaType::Table)?;
    api::set_top(state, 1)?;
    api::push_nil(state);
    let mut pairs = Vec::new();
    while api::next(state, 1)? {
        pairs.push([state.to_display_string(2)?, state.to_display_string(3)?]);
        api::set_top(state, 2)?;
    }
    pairs.sort();
    let pair = |pair: [Vec<u8>; 2]| pair.map(|text| routes::encode(&text)).join("=");
    state.returns_text(pairs.into_iter().map(pair).collect::<Vec<_>>().join("&"))
}
