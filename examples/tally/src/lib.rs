use std::cell::RefCell;

use neutron_sdk::{
    app,
    memory::{self, Memory, StableCell},
    tool,
};

thread_local! {
    static TOTAL: RefCell<StableCell<u64, Memory>> =
        RefCell::new(StableCell::init(memory::open(0), 0));
}

/// Adds to the tally, and returns the new total.
#[tool(write, route = "POST /api/tally")]
fn tally_add(
    /// How much to add.
    amount: u32,
) -> u64 {
    TOTAL.with_borrow_mut(|total| {
        total.set(total.get().saturating_add(amount.into()));
        *total.get()
    })
}

app!("tally", tools = [tally_add], updates = [tally_add]);
