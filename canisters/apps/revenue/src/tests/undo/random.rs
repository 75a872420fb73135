//! An agent does anything that its token allows, and an owner takes it all back.

use std::thread;

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{
    calls::{PAUSED_MAILBOX, PROTECTIVE, SPARE_SENDER, random_call},
    *,
};
use crate::{
    domain::person::Person,
    storage::{Region, Settings},
};

const CALLS: usize = 250;

struct Game {
    rng: StdRng,
    since: u64,
}

impl Game {
    /// With some of everything, made before the agent's mischief.
    fn new(seed: u64) -> Self {
        start();
        activate("d");
        wired("identities.create", json!({"address": SPARE_SENDER, "display_name": "Sam"}));
        wired("campaigns.setup_put", json!({"id": "c", "identity_pool": [SENDER, SPARE_SENDER]}));
        wired("fleet.mailbox_put", json!({"address": PAUSED_MAILBOX}));
        let [ann, _, _] = ["ann", "bob", "cy"].map(contacted);
        (0..5).for_each(|n| _ = enrolled(&format!("p{n}@d{n}.test")));
        let reply =
            json!({"id": ann, "channel": "email", "direction": "inbound", "label": "INTERESTED"});
        wired("people.touch", reply);
        let mut game = Self { rng: StdRng::seed_from_u64(seed), since: 0 };
        for _ in 0..30 {
            game.call(&owner());
        }
        // Or its pause could not be made without the agent's other calls.
        call(&owner(), "campaigns.unarchive", json!({"id": "c"})).ok();
        Self { since: now() + 1, ..game }
    }

    /// Gives the call, unless it was refused.
    fn call(&mut self, caller: &Caller) -> Option<(&'static str, Value)> {
        let (tool, mut arguments) = random_call(&mut self.rng);
        testing::set_now(now() + 1000);
        if tool == "people_import" {
            call(caller, tool, arguments.clone()).ok()?;
            arguments["dry_run"] = false.into();
        }
        call(caller, tool, arguments.clone()).ok()?;
        println!("{}: {} calls {tool} {arguments}", testing::last_row(), caller.name);
        Some((tool, arguments))
    }

    /// Gives the tools of each call that stays.
    fn undo_the_agent(&self) -> Vec<Vec<String>> {
        let filter = Filter {
            actor: Some(agent().actor()),
            since_ms: Some(self.since),
            ..Filter::default()
        };
        let before = testing::contents();
        testing::undo(filter.clone(), true);
        assert_same(&testing::contents(), &before);
        let staying = testing::undo(filter, false).into_iter().filter(|it| it.obstacle.is_some());
        staying.inspect(|it| println!("{}: {:?}", it.row, it.obstacle)).map(|it| it.tools).collect()
    }
}

/// `NEUTRON_SEED` moves the four seeds on.
fn play<T: Send + 'static>(game: fn(Game) -> T) -> [T; 4] {
    let first = std::env::var("NEUTRON_SEED").map_or(1, |seed| seed.parse().unwrap());
    let games = [0, 1, 2, 3].map(|seed| thread::spawn(move || game(Game::new(first + seed))));
    games.map(|game| game.join().unwrap())
}

#[test]
fn all_that_an_agent_did_goes_back_but_what_protects() {
    let called = play(|mut game| {
        let start = testing::image();
        let made = (0..CALLS).filter_map(|_| game.call(&agent()).map(|call| (now(), call)));
        let made = Vec::from_iter(made);
        for tools in game.undo_the_agent() {
            assert!(PROTECTIVE.contains(&tools[0].trim_start_matches("crm.")), "{tools:?} stays");
        }
        let undone = data();

        // The same start, with the protective acts alone.
        testing::put_back(&start);
        for (at, (tool, arguments)) in made.iter().filter(|it| PROTECTIVE.contains(&it.1.0)) {
            testing::set_now(*at);
            ok(tool, arguments.clone());
        }
        assert_same(&undone, &data());
        Vec::from_iter(made.into_iter().map(|(_, (tool, ..))| tool))
    });

    start();
    let called = BTreeSet::from_iter(called.concat());
    let mut missed = testing::descriptors();
    missed.retain(|it| !it.annotations.read_only && !it.annotations.needs_person());
    missed.retain(|it| !called.contains(it.name.trim_start_matches("crm.")));
    assert_eq!(Vec::from_iter(missed.iter().map(|it| &it.name)), [""; 0], "never succeeded");
}

/// What a caller decides, by its record and field. The rest the app derives.
fn decisions() -> BTreeMap<(u8, String, String), Value> {
    let is_decided = |memory, field: &str| match memory {
        Letter::MEMORY => field == "wording",
        Person::MEMORY => {
            ["email", "consent", "reason", "enrolled_at_ms", "restarted_at_ms"].contains(&field)
        }
        Settings::MEMORY => field == "fleets",
        _ => {
            let derived = [Region::Prospects, Region::Threads, Region::Credits].map(|it| it as u8);
            !derived.contains(&memory) && field != "report"
        }
    };
    let mut decisions = BTreeMap::new();
    for ((memory, key), record) in data() {
        let fields = record.as_object().into_iter().flatten().filter(|it| is_decided(memory, it.0));
        decisions.extend(
            fields.map(|(field, value)| ((memory, key.clone(), field.clone()), value.clone())),
        );
    }
    decisions
}

#[test]
fn nothing_that_a_person_wrote_meanwhile_is_lost() {
    play(|mut game| {
        let (mut written, mut agents_calls) = (BTreeMap::new(), 0);
        for _ in 0..CALLS {
            if game.rng.random_bool(0.75) {
                agents_calls += game.call(&agent()).into_iter().count();
                continue;
            }
            let before = decisions();
            game.call(&owner());
            let after = decisions();
            let changed =
                before.keys().chain(after.keys()).filter(|it| before.get(it) != after.get(it));
            written.extend(changed.map(|place| (place.clone(), after.get(place).cloned())));
        }
        let (before, staying) = (decisions(), game.undo_the_agent().len());
        let after = decisions();
        assert!(0 < staying && staying < agents_calls && before != after);
        // What the agent wrote over is back, unless that call had to stay.
        for (place, value) in
            written.iter().filter(|(place, _)| before.get(place) != after.get(place))
        {
            assert_ne!(before.get(place), value.as_ref(), "{place:?} is lost");
        }
    });
}
