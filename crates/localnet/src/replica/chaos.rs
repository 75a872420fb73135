//! The seeded mode: any order of messages that the specification allows, and any loss.

use std::collections::{BTreeMap, VecDeque};

use candid::Principal;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::message::{Message, Origin, Request};

/// Makes the scheduler hostile, reproducibly.
#[derive(Clone, Copy, Debug)]
pub struct Chaos {
    pub seed: u64,
    /// The chance in `0..=1` that a canister-to-canister call is hit by reject code 2 or 6.
    /// `0.0` only shuffles.
    pub fault_rate: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// Code 2, and the callee never runs.
    Refused,
    /// Code 6, and the callee never runs.
    RequestLost,
    /// Code 6, and the callee runs.
    ResponseLost,
}

pub struct Dice {
    rng: StdRng,
    fault_rate: f64,
}

/// Messages in one lane keep their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lane {
    Requests { from: Principal, to: Principal },
    Alone(usize),
}

impl Dice {
    pub fn new(Chaos { seed, fault_rate }: Chaos) -> Self {
        Self { rng: StdRng::seed_from_u64(seed), fault_rate }
    }

    pub fn toss(&mut self) -> bool {
        self.rng.random()
    }

    /// Reorders `batch`, and returns a tail of it that is to wait.
    pub fn shuffle_and_delay(&mut self, batch: &mut VecDeque<Message>) -> VecDeque<Message> {
        let mut lanes = BTreeMap::<Lane, VecDeque<Message>>::new();
        let mut turns = Vec::new();
        for (position, message) in batch.drain(..).enumerate() {
            let lane = match &message {
                Message::Request(Request {
                    origin: Origin::Canister { sender, .. },
                    callee,
                    ..
                }) => Lane::Requests { from: *sender, to: *callee },
                _ => Lane::Alone(position),
            };
            lanes.entry(lane).or_default().push_back(message);
            turns.push(lane);
        }
        turns.shuffle(&mut self.rng);
        batch.extend(turns.iter().filter_map(|lane| lanes.get_mut(lane)?.pop_front()));
        match batch.len() {
            0 => VecDeque::new(),
            count => batch.split_off(self.rng.random_range(1..=count)),
        }
    }

    pub fn fault(&mut self, is_bounded: bool) -> Option<Fault> {
        use Fault::*;
        let faults: &[_] =
            if is_bounded { &[Refused, RequestLost, ResponseLost] } else { &[Refused] };
        let is_hit = self.rng.random::<f64>() < self.fault_rate;
        faults.choose(&mut self.rng).copied().filter(|_| is_hit)
    }
}
