//! One exchange with the kernel: suspending on calls, and turning their answers into values.

use lua_types::{LuaError, LuaValue};
use lua_vm::{
    do_::lua_yieldk,
    state::{LuaKFunction, LuaState},
};
use neutron_protocol::{Code, Refusal, call::Target, run::LeaseCall};
use serde_json::{Value, json};

use crate::{
    session::{Answer, Hop, Session},
    vm::{
        json,
        stack::{Returns, Stack},
    },
};

const OK: u16 = 200;

pub fn route(method: &str, path: String) -> Target {
    Target::Route { method: method.to_ascii_uppercase(), path }
}

pub fn call(state: &LuaState, target: Target, arguments: LuaValue) -> Result<LeaseCall, LuaError> {
    let arguments = Value::from(object(state, arguments)?).to_string();
    Ok(LeaseCall { target, arguments })
}

pub fn object(
    state: &LuaState,
    arguments: LuaValue,
) -> Result<serde_json::Map<String, Value>, LuaError> {
    match json::from_lua(arguments, "arguments").map_err(|fault| state.fault(fault))? {
        Value::Null => Ok(serde_json::Map::new()),
        Value::Object(fields) => Ok(fields),
        _ => Err(state.fault("a call's arguments are a table with named fields, or nil")),
    }
}

/// Suspends the run. With the kernel's [`answers`], `then` goes on in place of the caller.
pub fn send(state: &mut LuaState, calls: Vec<LeaseCall>, then: LuaKFunction) -> Returns {
    let session = Session::current();
    session.admit(&calls).map_err(|fault| state.fault(fault))?;
    if calls.is_empty() {
        session.hop.replace(Hop::Answered(Vec::new()));
        return then(state, 0, 0);
    }
    session.hop.replace(Hop::Asking(calls));
    suspend(state, then)
}

/// Hands the session's calls to whatever resumed this coroutine.
pub fn suspend(state: &mut LuaState, then: LuaKFunction) -> Returns {
    if !state.is_yieldable() {
        Session::current().hop.take();
        return Err(state.fault(
            "the API cannot be called from inside a callback of table.sort, gsub or the like: \
             call it beforehand",
        ));
    }
    lua_yieldk(state, 0, 0, Some(then)).map(|_| 0)
}

pub fn answers(state: &LuaState) -> Result<Vec<Answer>, LuaError> {
    match Session::current().hop.take() {
        Hop::Answered(answers) => Ok(answers),
        _ => Err(state.fault("this coroutine's call was never sent")),
    }
}

pub fn answer(state: &LuaState) -> Result<Answer, LuaError> {
    answers(state)?.pop().ok_or_else(|| state.fault("the kernel left this call unanswered"))
}

/// The session notes its texts, so that a result may repeat them as they are.
pub fn push_body(state: &mut LuaState, body: &str) -> Result<(), LuaError> {
    let body = json::parse(state, body.as_bytes())?;
    Session::current().hear(&body);
    json::push(state, &body)
}

/// Pushes the body and the status, as `/api/*` gives them.
pub fn push_answer(state: &mut LuaState, answer: &Answer) -> Returns {
    match answer {
        Ok(body) => push_body(state, body)?,
        Err(refusal) => push_refusal(state, refusal)?,
    }
    let status = answer.as_ref().map_or_else(|refusal| refusal.code.http_status(), |_| OK);
    state.push(LuaValue::Int(status.into()));
    Ok(2)
}

fn push_refusal(state: &mut LuaState, refusal: &Refusal) -> Result<(), LuaError> {
    json::push(state, &json!({ "error": refusal.message, "code": refusal.code }))
}

/// The error that ends the run with `refusal`, unless the script catches it.
pub fn raise(state: &mut LuaState, refusal: &Refusal) -> LuaError {
    push_refusal(state, refusal).map_or_else(|error| error, |()| LuaError::from_value(state.at(-1)))
}

/// The refusal that `body` spells.
pub fn refusal(body: &Value) -> Option<Refusal> {
    let code: Code = body.get("code")?.as_str()?.parse().ok()?;
    Some(code.because(body.get("error")?.as_str()?))
}
