//! Everything at once, in a seeded order, while messages are shuffled and lost.
//!
//! `./x soak` sets `NEUTRON_SEED` and `NEUTRON_OPERATIONS`, and `NEUTRON_NODES` sizes the subnet.
//! The run is dealt in hands, and after
//! each the instance must agree with the [`ledger`] of what its callers were told.

mod checks;
mod ledger;
mod traffic;
mod upheavals;

use std::{
    env,
    time::{Duration, SystemTime},
};

use localnet::{Chaos, Mainnet};
use neutron_protocol::identity::{Bearer, Scope};
use neutron_tests::{
    TRILLION,
    draft::Draft,
    instance::{Instance, insist},
};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};

use self::{ledger::Ledger, traffic::Flight, upheavals::Archives};
use crate::{
    SCRIPTS,
    brokers::sending::{self, Engine},
};

const FAULT_RATE: f64 = 0.02;
const LARGEST_HAND: usize = 2500;
const IN_FLIGHT: usize = 12;
/// The same seed gives the same run only from the same time.
const START: Duration = Duration::from_secs(1_800_000_000);

type Operation = fn(&mut Soak);

/// With how many of a thousand each is.
const TRAFFIC: [(Operation, usize); 12] = [
    (Soak::read, 390),
    (Soak::write, 180),
    (Soak::write_over_mcp, 120),
    (Soak::crash, 80),
    (Soak::run, 50),
    (Soak::ask, 40),
    (Soak::decide, 40),
    (Soak::retry, 40),
    (Soak::call_as_guest, 30),
    (Soak::mint_or_revoke, 15),
    (Soak::wait, 11),
    (Soak::import_and_send, 4),
];
/// Each once in every hand.
const UPHEAVALS: [Operation; 5] = [
    Soak::upgrade_notes,
    Soak::upgrade_revenue,
    Soak::fail_an_upgrade,
    Soak::install_or_remove,
    Soak::starve,
];

struct Soak {
    engine: Engine,
    dice: StdRng,
    ledger: Ledger,
    archives: Archives,
    flights: Vec<Flight>,
    agents: Vec<Bearer>,
    /// It may only read, and so has to ask.
    asker: Bearer,
}

fn setting<T: std::str::FromStr>(name: &str, default: T) -> T {
    env::var(name).map_or(default, |text| text.parse().ok().expect(name))
}

struct SaysSeed(u64, usize);

impl Drop for SaysSeed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The soak failed. To repeat it: ./x soak {} {}", self.0, self.1);
        }
    }
}

#[test]
fn no_answered_write_is_lost_and_nothing_happens_twice() {
    let (seed, operations) = (setting("NEUTRON_SEED", 1), setting("NEUTRON_OPERATIONS", 900_usize));
    let _says_seed = SaysSeed(seed, operations);
    let hands = operations.div_ceil(LARGEST_HAND).max(3);
    // An upgrade empties a heap and would hide a leak, so the kernel's and the proxy's end early.
    let (calm_from, mut soak, mut heaps) = (hands / 3, Soak::start(seed), Vec::new());
    for hand in 0..hands {
        let mut cards = deal(operations.div_ceil(hands), hand < calm_from);
        cards.shuffle(&mut soak.dice);
        for operation in cards {
            operation(&mut soak);
            if soak.flights.len() >= IN_FLIGHT {
                soak.land_all();
            }
        }
        soak.check_hand();
        heaps.push(soak.heaps());
        println!("hand {hand}: heaps {:?}, {:?}", heaps[hand], soak.ledger.counts);
    }
    soak.check_end();
    for (early, late) in heaps[calm_from].iter().zip(&heaps[hands - 1]) {
        // The kernel's peak moves by one module's buffer, with where an install finds room.
        assert!(*late <= early + early / 3, "a heap grew from {early} to {late} bytes");
    }
}

fn deal(size: usize, upgrades_core: bool) -> Vec<Operation> {
    let core: [Operation; 2] = [Soak::upgrade_kernel, Soak::upgrade_proxy];
    let rare = UPHEAVALS.into_iter().chain(core.into_iter().filter(|_| upgrades_core));
    let share =
        |(operation, of_1000): (Operation, usize)| vec![operation; (size * of_1000).div_ceil(1000)];
    rare.chain(TRAFFIC.into_iter().flat_map(share)).collect()
}

impl Soak {
    fn start(seed: u64) -> Self {
        let mainnet = Mainnet { nodes: setting("NEUTRON_NODES", 34), ..Mainnet::default() };
        let chaos = Chaos { seed, fault_rate: FAULT_RATE };
        let instance =
            Instance::start_at(Some(chaos), Some(mainnet), SystemTime::UNIX_EPOCH + START);
        sending::set_up(&instance);
        instance.pic.add_cycles(instance.kernel, instance.scaled(10 * TRILLION));
        insist(|| instance.try_install(&Draft::probe()));
        let agents = (0..4).map(|number| instance.token(&format!("agent{number}"), SCRIPTS));
        let (agents, asker) = (agents.collect(), instance.token("asker", &[Scope::Read]));
        let engine = Engine::on(instance);
        engine.fill(1);
        let (dice, archives) = (StdRng::seed_from_u64(seed), Archives::pack());
        let ledger = Ledger { people: 1, ..Ledger::default() };
        Self { engine, dice, ledger, archives, flights: Vec::new(), agents, asker }
    }

    fn instance(&self) -> &Instance {
        &self.engine.rig
    }
}
