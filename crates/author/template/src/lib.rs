//! A list that people and agents share. Each `#[tool]` is described to agents by its doc comments.

use std::cell::RefCell;

use neutron_sdk::{
    Code, Refusal, app,
    memory::{self, Memory, StableBTreeMap},
    tool,
};
use schemars::JsonSchema;
use serde::Serialize;

/// Bound whatever a caller can grow.
const MOST_ITEMS: u64 = 200;

thread_local! {
    /// In stable memory, which outlives an upgrade. The heap does not.
    static ITEMS: RefCell<StableBTreeMap<u64, String, Memory>> =
        RefCell::new(StableBTreeMap::init(memory::open(0)));
}

#[derive(JsonSchema, Serialize)]
struct List {
    /// Oldest first.
    items: Vec<String>,
}

/// Adds an item to the list, and returns the list.
#[tool(write, additive, listed, route = "POST /api/MY_APP")]
fn MY_APP_add(
    /// What to remember.
    #[schemars(length(min = 1, max = 400))]
    text: String,
) -> Result<List, Refusal> {
    let count = ITEMS.with_borrow(|items| items.len());
    if count >= MOST_ITEMS {
        return Err(Code::LimitReached.because("the list is full"));
    }
    ITEMS.with_borrow_mut(|items| items.insert(count, text));
    Ok(MY_APP_list())
}

/// Returns the list.
#[tool(read, listed, route = "GET /api/MY_APP")]
fn MY_APP_list() -> List {
    List { items: ITEMS.with_borrow(|items| items.values().collect()) }
}

app!("MY_APP", tools = [MY_APP_add, MY_APP_list]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_keeps_its_order() {
        MY_APP_add("Milk".into()).unwrap();
        MY_APP_add("Bread".into()).unwrap();
        assert_eq!(MY_APP_list().items, ["Milk", "Bread"]);
    }
}
