//! An Internet Computer replica that runs inside a process.
//!
//! It executes real canister Wasm under the platform's rules, limits and prices, and speaks the
//! real protocols on loopback. There are two ways in:
//!
//! - [`Network`] follows the wall clock and serves agents and browsers.
//! - [`PocketIcServer`] serves the `pocket-ic` crate, whose tests control time and rounds.
//!
//! From the inside out: `localnet-execution` runs one entry point, `replica` is the subnet's state
//! machine, `store` keeps it on disk, `node` gives it a thread and a clock, and `http` and `pocket`
//! put it on a port. `outcall` and `vetkd` are the services that canisters pay the subnet for.
//! `docs/localnet.md` is the manual.

mod error;
mod http;
mod network;
mod node;
mod outcall;
mod pocket;
mod replica;
mod store;
mod vetkd;

pub use error::StartError;
use localnet_execution::{cost, encoding, keys, limits, reject, settings, wasm};
pub use network::{Network, NetworkConfig};
pub use outcall::route::{BadDouble, Double, Internet};
pub use pocket::{PocketIcConfig, PocketIcServer};
pub use replica::{CYCLES_LEDGER, Chaos, MINTER, Mainnet, Meter, default_effective_canister_id};
pub use store::repair;
pub use wasm::complexity;
