//! A list that people and agents share. Each `#[tool]` is described to agents by its doc comments.

use neutron_sdk::{Result, app, record, store, tool};
use schemars::JsonSchema;
use serde::Serialize;

/// Bound whatever a caller can grow.
const MOST_ITEMS: u64 = 200;

// A table outlives upgrades, and has a history: an owner can undo what a tool did to it.
#[record(memory = 0, most = MOST_ITEMS)]
struct Item {
    id: u64,
    #[words]
    text: String,
}

#[derive(JsonSchema, Serialize)]
struct List {
    /// Oldest first.
    items: Vec<Item>,
}

/// Adds an item to the list.
#[tool(write, additive, listed, route = "POST /api/MY_APP")]
fn MY_APP_add(
    /// What to remember.
    #[schemars(length(min = 1, max = 200))]
    text: String,
) -> Result<Item> {
    store::add(Item { id: store::next_id::<Item>()?, text })
}

/// Takes an item off the list.
#[tool(write, listed, route = "DELETE /api/MY_APP/{id}")]
fn MY_APP_remove(id: u64) -> Result<Item> {
    store::delete(&id)
}

/// Returns the list.
#[tool(read, listed, route = "GET /api/MY_APP")]
fn MY_APP_list() -> List {
    List { items: store::all() }
}

app!("MY_APP", tools = [MY_APP_add, MY_APP_remove, MY_APP_list], tables = [Item]);

#[cfg(test)]
mod tests {
    use neutron_sdk::testing::{agent, call, json, undo_all};

    use super::*;

    #[test]
    fn what_an_agent_removes_can_be_brought_back() -> Result<()> {
        start_for_test();
        let milk = MY_APP_add("Milk".into())?;
        call(&agent(), "MY_APP_remove", json!({"id": milk.id}))?;
        assert!(MY_APP_list().items.is_empty());
        undo_all(&agent());
        assert_eq!(MY_APP_list().items[0].text, "Milk");
        Ok(())
    }
}
