//! The app through its tools, on each test thread's own stable memory.

mod corrections;
mod format_1;
mod items;
mod limits;
mod model;
mod projects;
mod undo;

use neutron_sdk::{
    Caller, CallerKind, Code, Refusal, Scope,
    testing::{self, Filter},
};
use serde_json::{Value, json};

fn token(name: &str) -> Caller {
    testing::caller(CallerKind::Token, name, &[Scope::Read, Scope::Write])
}

/// Starts the app, with the project `site`.
fn start() {
    crate::start_for_test();
    ok("projects.create", json!({"name": "Site"}));
}

/// Every call that is refused is also held to leaving records, counts and indexes as they were.
#[track_caller]
fn call(caller: &Caller, tool: &str, arguments: Value) -> Result<Value, Refusal> {
    let before = testing::contents();
    let result = testing::call(caller, &format!("work.{tool}"), arguments);
    assert!(result.is_ok() || testing::contents() == before, "{tool} wrote, then gave {result:?}");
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

fn add(mut fields: Value) -> Value {
    fields["project_id"] = "site".into();
    ok("items.create", fields)
}

fn listed(filters: Value) -> Vec<u64> {
    ids(&pages("items.list", filters, "items").concat())
}

/// Takes back the call of that audit row, or says what stands in its way.
fn undo(row: u64) -> Option<String> {
    testing::undo(Filter { row: Some(row), ..Filter::default() }, false).remove(0).obstacle
}
