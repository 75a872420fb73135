//! One execution of a canister, under the Internet Computer's rules, limits and prices.
//!
//! It is a crate apart from `localnet` so that it alone need be compiled with optimisation.

pub mod cost;
pub mod encoding;
pub mod keys;
pub mod limits;
pub mod outcall_price;
pub mod reject;
pub mod settings;
pub mod wasm;
