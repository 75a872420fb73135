//! What the kernel does for apps: the network, other canisters, time, chance, credentials and keys.

mod callee;
mod calls;
mod cli;
mod connections;
mod delivering;
mod internet;
mod lanes;
mod limits;
mod outcalls;
mod providers;
mod resources;
pub mod rig;
pub mod sending;
mod timers;
mod vetkeys;
mod waits;
mod webhooks;
