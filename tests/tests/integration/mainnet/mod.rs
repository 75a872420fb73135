//! Neutron in localnet's mainnet mode.

mod deploying;
mod late;
mod rounds;

use std::{env, time::Duration};

use localnet::Mainnet;

/// For tests on the wall clock: a twentieth of the real one's, unless `NEUTRON_ROUND_MS` says otherwise.
fn round_ms() -> u64 {
    env::var("NEUTRON_ROUND_MS").map_or(50, |text| text.parse().unwrap())
}

fn live(nodes: u32) -> Mainnet {
    Mainnet { nodes, round: Duration::from_millis(round_ms()) }
}
