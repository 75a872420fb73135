//! Everything at once, in a seeded order, while messages are shuffled and lost.
//!
//! `./x soak` sets `NEUTRON_SEED` and `NEUTRON_OPERATIONS`, and `NEUTRON_NODES` sizes the subnet.
//! The run is dealt in hands, and after
//! each the instance must agree with the [`ledger`] of what its callers were told.

mod checks;
mod ledger;
mod outside;
mod team;
mod traffic;
mod upheavals;

use std::{
    env,
    time::{Duration, SystemTime},
};

use localnet::{Chaos, Mainnet};
use neutron_protocol::{
    admin::MintRequest,
    identity::{Bearer, Scope},
};
use neutron_tests::{
    TRILLION,
    draft::Draft,
    instance::{Instance, insist},
};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::Value;

use self::{
    ledger::Ledger, outside::Payments, team::Colleague, traffic::Flight, upheavals::Archives,
};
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
const TRAFFIC: [(Operation, usize); 19] = [
    (Soak::read, 310),
    (Soak::write, 180),
    (Soak::write_over_mcp, 120),
    (Soak::crash, 80),
    (Soak::run, 50),
    (Soak::ask, 40),
    (Soak::decide, 40),
    (Soak::retry, 40),
    (Soak::call_as_guest, 30),
    (Soak::write_and_undo, 20),
    (Soak::write_as_colleague, 20),
    (Soak::write_signed_in, 20),
    (Soak::mint_or_revoke, 15),
    (Soak::wait, 11),
    (Soak::sign_in_or_refresh, 6),
    (Soak::write_outside, 6),
    (Soak::invite_or_remove, 4),
    (Soak::relay, 4),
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
    colleague: Option<Colleague>,
    /// What the token endpoint last gave.
    signed_in: Option<Value>,
    payments: Payments,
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
    let over_budget = soak.ledger.counts.get("over_budget").copied().unwrap_or(0);
    assert!(over_budget * 20 < operations, "{over_budget} calls only met a spent budget");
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
        let agent = |number| {
            let (name, scopes) =
                (format!("agent{number}"), Some(SCRIPTS.iter().copied().collect()));
            let daily_budget = Some(instance.scaled(5 * TRILLION) as u64);
            instance.mint(MintRequest { name, scopes, daily_budget, ..MintRequest::default() })
        };
        let (agents, asker) =
            ((0..4).map(agent).collect(), instance.token("asker", &[Scope::Read]));
        let mut engine = Engine::on(instance);
        engine.fill(1);
        outside::add_mailbox(&engine);
        let payments = outside::add_shop(&mut engine);
        let (dice, archives) = (StdRng::seed_from_u64(seed), Archives::pack());
        let ledger = Ledger { people: 1, ..Ledger::default() };
        let (flights, colleague, signed_in) = Default::default();
        Self {
            engine,
            dice,
            ledger,
            archives,
            flights,
            agents,
            asker,
            colleague,
            signed_in,
            payments,
        }
    }

    fn instance(&self) -> &Instance {
        &self.engine.rig
    }
}
