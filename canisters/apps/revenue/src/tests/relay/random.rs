//! Two relays serve one mailbox, over a network that loses, repeats and delays their calls.

use std::{collections::BTreeSet, thread};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

const PEOPLE: usize = 25;
const MOVES: usize = 250;

struct Game {
    rng: StdRng,
    /// Each relay's ticket and parcel.
    hands: [Option<(String, Value)>; 2],
    /// Every call that was made. Any may arrive again, and nobody hears that answer.
    calls: Vec<Value>,
    arrived: BTreeSet<String>,
}

impl Game {
    fn call(&mut self, mut arguments: Value) -> Option<Value> {
        arguments["address"] = MAILBOX.into();
        self.calls.push(arguments.clone());
        let answer = self.rng.random_bool(0.85).then(|| relayed("sync", arguments));
        answer.filter(|_| self.rng.random_bool(0.85))
    }

    fn report(&mut self, ticket: &str, outcome: Value) {
        self.call(json!({"attempts": [{"ticket": ticket, "outcome": outcome}]}));
    }

    fn ask(&mut self, relay: usize) {
        let ticket = format!("t{}", fresh());
        match self.call(json!({"take": {"ticket": ticket, "rewound_at_ms": 0}})) {
            Some(answer) if answer["letter"].is_null() => {}
            Some(mut answer) => self.hands[relay] = Some((ticket, answer["letter"].take())),
            None => self.report(&ticket, "untried".into()),
        }
    }

    fn attempt(&mut self, ticket: &str, parcel: &Value) {
        let (sent, doubt) = (json!({"sent": parcel["message_id"]}), json!({"in_doubt": "Cut"}));
        let ends = [
            (6, true, sent),
            (1, true, doubt.clone()),
            (1, false, doubt),
            (3, false, json!("untried")),
            (2, false, json!({"postponed": "451"})),
            (1, false, json!({"refused": {"kind": "other", "cause": "554"}})),
        ];
        let (_, arrives, outcome) = ends.choose_weighted(&mut self.rng, |it| it.0).unwrap().clone();
        let to = text(&parcel["to"]);
        assert!(!arrives || self.arrived.insert(to.into()), "{to} got it twice");
        self.report(ticket, outcome);
    }

    fn step(&mut self) {
        let relay = self.rng.random_range(0..2);
        match self.rng.random_range(0..10) {
            0 => after(self.rng.random_range(0..10 * MINUTE)),
            1 | 2 => _ = self.calls.choose(&mut self.rng).map(|it| relayed("sync", it.clone())),
            _ => match self.hands[relay].take() {
                Some((ticket, parcel)) => self.attempt(&ticket, &parcel),
                None => self.ask(relay),
            },
        }
    }
}

/// Gives the statuses in which the letters ended.
fn play(seed: u64) -> Vec<String> {
    start_unhindered(&[MAILBOX]);
    approve_for(PEOPLE);
    let (hands, calls, arrived) = Default::default();
    let mut game = Game { rng: StdRng::seed_from_u64(seed), hands, calls, arrived };
    (0..MOVES).for_each(|_| game.step());
    after(HOUR);
    for parcel in deliver(MAILBOX) {
        assert!(game.arrived.insert(text(&parcel["to"]).into()), "seed {seed}: {parcel}");
    }

    let letters = all("sends.list", json!({}), "sends");
    assert_eq!(letters.len(), PEOPLE);
    for letter in &letters {
        let (status, has_arrived) =
            (text(&letter["status"]), game.arrived.contains(text(&letter["to"])));
        let truth = if has_arrived { "sent" } else { "failed" };
        assert!([truth, "unknown"].contains(&status), "seed {seed}: {letter}");
        assert_eq!(person(&letter["person_id"])["touches"], u32::from(status == "sent"));
    }
    letters.iter().map(|it| text(&it["status"]).into()).collect()
}

/// `NEUTRON_SEED` moves the seeds on.
#[test]
fn no_letter_arrives_twice_and_none_is_lost_from_sight() {
    let first = std::env::var("NEUTRON_SEED").map_or(1, |seed| seed.parse().unwrap());
    let games = [0, 1, 2, 3].map(|seed| thread::spawn(move || play(first + seed)));
    let statuses = BTreeSet::from_iter(games.into_iter().flat_map(|game| game.join().unwrap()));
    assert_eq!(Vec::from_iter(statuses), ["failed", "sent", "unknown"]);
}
