//! The app through its tools, on each test thread's own stable memory.

mod items;
mod limits;
mod model;
mod projects;

use ic_stable_structures::Memory;
use neutron_sdk::{Caller, CallerKind, Code, Refusal, Scope, memory, testing};
use serde_json::{Value, json};

use crate::store::Register;

fn token(name: &str) -> Caller {
    testing::caller(CallerKind::Token, name, &[Scope::Read, Scope::Write])
}

/// Starts the app, with the project `site`.
fn start() {
    crate::start_for_test();
    ok("projects.create", json!({"name": "Site"}));
}

/// Every call that is refused is also held to leaving stable memory as it was, byte for byte.
#[track_caller]
fn call(caller: &Caller, tool: &str, arguments: Value) -> Result<Value, Refusal> {
    let before = stable_memory();
    let result = testing::call(caller, &format!("work.{tool}"), arguments);
    assert!(result.is_ok() || stable_memory() == before, "{tool} wrote, then gave {result:?}");
    result
}

#[track_caller]
fn ok(tool: &str, arguments: Value) -> Value {
    testing::call(&token("agent"), &format!("work.{tool}"), arguments).unwrap()
}

#[track_caller]
fn refused(tool: &str, arguments: Value, code: Code, rule: &str) {
    let refusal = call(&token("agent"), tool, arguments).unwrap_err();
    assert!(refusal.code == code && refusal.message.contains(rule), "{refusal}");
}

/// The `key` list of each page.
fn pages(tool: &str, mut arguments: Value, key: &str) -> Vec<Vec<Value>> {
    let mut pages = Vec::new();
    loop {
        let page = ok(tool, arguments.clone());
        pages.push(page[key].as_array().unwrap().clone());
        match page.get("next") {
            Some(next) => arguments["cursor"] = next.clone(),
            None => return pages,
        }
    }
}

fn ids(records: &[Value]) -> Vec<u64> {
    records.iter().map(|record| record["id"].as_u64().unwrap()).collect()
}

fn stable_memory() -> Vec<Vec<u8>> {
    let bytes_of = |number| {
        let memory = memory::open(number);
        let mut bytes = vec![0; memory.size() as usize * 65_536];
        memory.read(0, &mut bytes);
        bytes
    };
    (Register::Projects as u8..=Register::Chosen as u8).map(bytes_of).collect()
}
