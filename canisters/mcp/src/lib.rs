//! The proxy: MCP, `/api/*` and OAuth over HTTP, translated to kernel calls.
//!
//! It holds no policy and no authority: each call to the kernel carries its caller's bearer.

mod api;
mod endpoints;
mod fixed;
mod http;
mod kernel;
mod mcp;
mod oauth;
mod screen;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: neutron_protocol::heap::Pooled = neutron_protocol::heap::Pooled;
