//! Calls, runs, approvals, revocations and upgrades in a seeded order, with calls and replies lost.

use std::{collections::BTreeMap, time::Duration};

use neutron_kernel::Result;
use neutron_protocol::{
    Code, Digest, approval::State, audit::Outcome, call::CallResult, dispatch::Dispatch,
    identity::CallerKind,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::{
    network::CONTROLLER as OWNER,
    policy::{approving, asking},
    world::{Fate, Heard, World, install, owner, request, script, token},
};

const TURNS: u64 = 600;

/// A write of a token's, which its arguments tell from all others.
struct Write {
    token: String,
    arguments: String,
    heard: Heard<Result<CallResult>>,
    /// Its token was revoked before any answer came.
    is_cut_off: bool,
}

struct Game {
    world: World,
    dice: StdRng,
    /// The newest few are live.
    tokens: u64,
    writes: Vec<Write>,
    approvals_asked: u64,
}

impl Game {
    fn turn(&mut self, number: u64) {
        let name = format!("t{}", self.tokens - self.dice.random_range(0..self.tokens.min(4)));
        let (world, arguments) = (&mut self.world, json!({"turn": number}));
        match self.dice.random_range(0..100) {
            roll @ 0..20 => {
                let request = match roll {
                    0..6 => request(&name, "run", &script("bump", &arguments)),
                    6..8 => request(&name, "run", &script("send", &arguments)),
                    8..10 => request(&name, "send", &arguments),
                    _ => request(&name, "bump", &arguments),
                };
                let heard = world.begin(async |it| it.calls.call(OWNER, request).await);
                self.writes.push(Write {
                    token: name,
                    arguments: arguments.to_string(),
                    heard,
                    is_cut_off: false,
                });
            }
            20..24 => {
                let request = asking(&name, &arguments);
                let asked = world.begin(async |it| it.calls.request_approval(OWNER, request).await);
                self.approvals_asked += u64::from(asked.take().unwrap().is_ok());
            }
            24..30 => {
                let id = self.approvals_asked.saturating_sub(self.dice.random_range(0..2));
                world.begin(async move |it| it.calls.decide(OWNER, approving(id)).await);
            }
            30..32 => {
                let waiting = self
                    .writes
                    .iter_mut()
                    .filter(|it| it.token == name && it.heard.borrow().is_none());
                waiting.for_each(|write| write.is_cut_off = true);
                world.begin(async move |it| it.revoke(&owner(it), &name).await);
            }
            32..35 => self.mint(),
            35 => _ = world.begin(async move |it| install(it, 100 + number).await),
            36 => world.upgrade_kernel(),
            37..42 => {
                world.network.time.update(|now| now + Duration::from_secs(5));
                world.ring();
            }
            _ if world.in_flight() > 0 => {
                let fate = match self.dice.random_range(0..20) {
                    0 => Fate::NeverArrives,
                    1 => Fate::ReplyIsLost,
                    _ => Fate::Answered,
                };
                world.deliver(self.dice.random_range(0..world.in_flight()), fate);
            }
            _ => {}
        }
    }

    fn mint(&mut self) {
        self.tokens += 1;
        let request = token(&format!("t{}", self.tokens));
        self.world.begin(async |it| it.mint(&owner(it), request).await);
    }

    /// The arguments of each write in flight, and the token whose call or run it is.
    fn leaving(&self) -> BTreeMap<String, String> {
        let in_flight = self.world.network.in_flight.borrow();
        let writes = in_flight.iter().filter(|it| it.method.ends_with("tools_update"));
        let calls =
            writes.flat_map(|it| candid::decode_one::<Dispatch>(&it.arguments).unwrap().calls);
        calls
            .filter(|it| it.caller.kind != CallerKind::Owner)
            .map(|it| (it.arguments, it.caller.name))
            .collect()
    }

    fn play(&mut self) {
        for number in 1..=TURNS {
            let before = self.leaving();
            self.turn(number);
            let live = self.world.kernel.access.tokens(&owner(&self.world.kernel));
            for (_, name) in self.leaving().iter().filter(|(it, _)| !before.contains_key(*it)) {
                assert!(live.iter().any(|it| it.name == *name), "the revoked {name} wrote");
            }
        }
        self.world.pass(Duration::from_secs(3600));
    }

    fn check(&mut self) {
        let (rows, written) = (self.world.rows(), &self.world.written);
        let times = |arguments: &str| written.iter().filter(|it| it.arguments == arguments).count();
        for Write { arguments, heard, is_cut_off, .. } in &self.writes {
            let unsure = [Code::OutcomeUnknown, Code::RevokedAfterDispatch, Code::ScriptFailed];
            match heard.take() {
                Some(Ok(_)) => assert!(times(arguments) == 1 && !is_cut_off, "{arguments}"),
                Some(Err(no)) if !unsure.contains(&no.code) => {
                    assert_eq!(times(arguments), 0, "{no}")
                }
                _ => {}
            }
        }

        let approvals = &self.world.kernel.calls.approvals;
        let reader = owner(&self.world.kernel);
        let details =
            approvals.list(&reader).into_iter().map(|it| approvals.get(&reader, it.id).unwrap());
        let states = BTreeMap::from_iter(details.map(|it| (it.arguments, it.approval.state)));
        let steps = rows
            .iter()
            .flat_map(|row| row.writes.iter().map(|it| (it.arguments_sha256, it.outcome)));
        let logged = Vec::from_iter(
            rows.iter().map(|it| (it.subject.arguments_sha256, it.outcome)).chain(steps),
        );
        for write in written {
            let (arguments, hash) = (&write.arguments, Some(Digest::of(&write.arguments)));
            assert_eq!(times(arguments), 1, "{arguments} was written twice");
            assert!(
                [Outcome::Ok, Outcome::Unknown].iter().any(|it| logged.contains(&(hash, *it))),
                "{arguments}"
            );
            let is_approved = matches!(states.get(arguments), Some(State::Done | State::Unknown));
            assert_eq!(write.tool == "send", is_approved, "{arguments}");
        }
        assert!(states.iter().all(|(it, state)| *state != State::Done || times(it) == 1));
        assert!(written.len() > 10, "the game reached the app only {} times", written.len());

        // Nothing stays held.
        assert!(rows.iter().all(|row| row.outcome != Outcome::Running));
        assert!(states.values().all(|state| *state != State::Running));
        self.world.run(async |it| install(it, 9999).await).unwrap();
        self.world.mint(token("last"));
        for _ in 0..16 {
            let request = request("last", "run", &script("bump", &json!({})));
            assert!(
                self.world.begin(async |it| it.calls.call(OWNER, request).await).take().is_none()
            );
        }
    }
}

/// `NEUTRON_SEED` moves the seeds on.
#[test]
fn no_order_of_events_loses_repeats_or_hides_a_write() {
    let first = std::env::var("NEUTRON_SEED").map_or(1, |seed| seed.parse().unwrap());
    for seed in first..first + 10 {
        println!("seed {seed}");
        let (world, dice) = (World::new(), StdRng::seed_from_u64(seed));
        let mut game = Game { world, dice, tokens: 0, writes: Vec::new(), approvals_asked: 0 };
        (0..3).for_each(|_| game.mint());
        game.world.settle();
        game.play();
        game.check();
    }
}
