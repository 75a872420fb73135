//! localnet against the interface specification, through real clients and small Wasm modules.
//!
//! Each test's comment names the section of the specification that it checks.

mod agents;
mod calls;
mod chaos;
mod controller;
mod cycles;
mod execution;
mod gateway;
mod install;
mod mainnet;
mod management;
mod metering;
mod outcall_fees;
mod outcalls;
mod persistence;
mod pocket_protocol;
mod queries;
mod real_outcalls;
mod snapshot_costs;
mod snapshot_persistence;
mod snapshot_transfers;
mod snapshots;
mod support;
mod system_api;
mod vetkd;
