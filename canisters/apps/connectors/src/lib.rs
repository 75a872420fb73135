//! Outside MCP servers, behind the gate. The kernel holds their keys, and an owner reviews their tools.
//!
//! Only reviews are stored. What a server lists is kept on the heap, and asked for again before a call.

mod calling;
mod deciding;
mod definition;
mod mcp;
mod offering;
mod recent;
mod review;
mod schema;
mod servers;
mod showing;
#[cfg(test)]
mod tests;

use crate::review::Review;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: neutron_sdk::heap::Pooled = neutron_sdk::heap::Pooled;

neutron_sdk::app!(
    "connectors",
    tools = [showing::list, showing::get, deciding::review, deciding::remove],
    working = [Review],
    start = offering::offer_all,
);
