//! Lua 5.4 that can reach the kernel's gate and nothing else.
//!
//! A [`Runtime`] starts each [`Run`] in a fresh VM. The run goes on until it needs the kernel, hands
//! over its calls, and is resumed with the answers. Nothing here knows the Internet Computer, and
//! only `vm` knows which Lua this is.
//!
//! Four bounds confine a script, each without the others: the read-only `gate`, the `policy`,
//! the exact environment (`vm::environment`) and the prelude (`vm::prelude`). The [`meter`] ends a
//! run that takes too much.

mod gate;
pub mod meter;
mod output;
mod policy;
mod redaction;
mod routes;
mod run;
mod session;
mod source;
#[cfg(test)]
mod tests;
mod vm;

pub use run::{Outcome, Platform, Run, Runtime, Step};
pub use source::check_syntax;
