//! Coroutines that are watched, and that let a call to the kernel pass through them unseen.

use lua_stdlib::coro_lib::{co_close, co_create, co_resume, co_yield};
use lua_types::{LuaError, LuaValue};
use lua_vm::{api, state::LuaState};

use super::{Functions, hop};
use crate::{
    session::Session,
    vm::{
        stack::{Returns, Stack},
        watch,
    },
};

pub const FUNCTIONS: Functions =
    &[("create", create), ("resume", resume), ("wrap", wrap), ("yield", give_way)];

fn create(state: &mut LuaState) -> Returns {
    co_create(state)?;
    if let LuaValue::Thread(thread) = state.at(-1) {
        watch::attach(&mut state.global().threads[&thread.id].state.borrow_mut());
    }
    Ok(1)
}

/// The script itself runs as a coroutine, which only a call to the kernel may suspend.
fn give_way(state: &mut LuaState) -> Returns {
    if state.is_main_thread() {
        return Err(state.fault("attempt to yield from outside a coroutine"));
    }
    co_yield(state)
}

fn resume(state: &mut LuaState) -> Returns {
    let results = co_resume(state)?;
    if Session::current().is_asking() {
        api::set_top(state, 1)?;
        return hop::suspend(state, |state, _, _| resume(state));
    }
    Ok(results)
}

fn wrap(state: &mut LuaState) -> Returns {
    create(state)?;
    let call = |state: &mut LuaState| {
        state.push(state.upvalue(1));
        state.insert(1)?;
        resume_or_raise(state)
    };
    api::push_cclosure(state, call, 1).map(|()| 1)
}

fn resume_or_raise(state: &mut LuaState) -> Returns {
    let results = co_resume(state)?;
    if Session::current().is_asking() {
        api::set_top(state, 1)?;
        return hop::suspend(state, |state, _, _| resume_or_raise(state));
    }
    if state.at(2).is_truthy() {
        return Ok(results - 1);
    }
    // Closing its variables may raise another error, which then counts.
    let error = if matches!(co_close(state), Ok(2)) { state.at(-1) } else { state.at(3) };
    Err(LuaError::from_value(error))
}
