//! The store, history and jobs, through small apps.

mod history;
mod jobs;
mod migration;
mod shop;
mod tables;
mod words;

use neutron_sdk::testing::{self, Filter};
use serde_json::{Value, json};

#[track_caller]
fn call(tool: &str, arguments: Value) -> Value {
    testing::call(&testing::agent(), tool, arguments).unwrap()
}

fn row(row: u64) -> Filter {
    Filter { row: Some(row), ..Filter::default() }
}

fn summaries() -> Vec<String> {
    testing::activity(Filter::default()).into_iter().map(|entry| entry.summary).collect()
}
