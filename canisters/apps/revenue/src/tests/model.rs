//! Random calls, after each of which the rules must still hold.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

const CAMPAIGNS: [&str; 2] = ["c", "d"];
const SPINE: [&str; 6] = ["FOUND", "ENROLLED", "CONTACTED", "REPLIED", "QUALIFIED", "WON"];
const DEAL: [&str; 6] = ["QUALIFIED", "MEETING", "PROPOSAL", "NEGOTIATION", "WON", "LOST"];
const LABELS: [&str; 5] = ["INTERESTED", "QUESTION", "UNSUBSCRIBE", "OUT_OF_OFFICE", "TO_TRIAGE"];

type Records = BTreeMap<u64, Value>;

/// Every record, read without the counts and lists that are being tested.
#[derive(Default)]
struct World {
    people: Records,
    letters: Records,
    touches: Records,
    deals: Records,
    suppressed: Vec<String>,
}

fn records<T: crate::store::Record>() -> Records {
    let all = crate::store::all::<T>().into_iter().map(|record| json!(record));
    all.map(|record| (record["id"].as_u64().unwrap(), record)).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn rank(order: [&str; 6], record: &Value) -> usize {
    order.iter().position(|state| record["state"] == *state).unwrap()
}

fn recount<'a>(states: impl Iterator<Item = &'a str>) -> Value {
    let mut counts = BTreeMap::<&str, u64>::new();
    states
        .filter(|state| !state.is_empty())
        .for_each(|state| *counts.entry(state).or_default() += 1);
    json!(counts)
}

impl World {
    fn read() -> Self {
        use crate::domain::{
            deal::Deal, letter::Letter, person::Person, suppression::Suppression, touch::Touch,
        };
        Self {
            people: records::<Person>(),
            letters: records::<Letter>(),
            touches: records::<Touch>(),
            deals: records::<Deal>(),
            suppressed: crate::store::all()
                .into_iter()
                .map(|it: Suppression| it.subject.value)
                .collect(),
        }
    }

    fn suppresses(&self, address: &str) -> bool {
        let hash = neutron_sdk::Digest::of(address).to_string();
        let covers = |it: &String| {
            [address, &hash].contains(&&**it)
                || ["@", "."].iter().any(|mark| address.ends_with(&format!("{mark}{it}")))
        };
        self.suppressed.iter().any(covers)
    }

    fn check_step(&self, before: &Self, had_wire: bool) {
        for (id, letter) in &self.letters {
            let old = before.letters.get(id).unwrap_or(&Value::Null);
            let may_leave = ["approved", "sent"].contains(&text(&letter["status"]));
            let is_new = ["status", "subject", "body_text", "footer", "from"]
                .iter()
                .any(|it| old[it] != letter[it]);
            assert!(had_wire || !(may_leave && is_new), "without wire: {old} became {letter}");
            assert!(
                !(may_leave && is_new && before.suppresses(text(&letter["to"]))),
                "suppressed: {letter}"
            );
            assert!(old["status"] != "sent" || old == letter);
            assert_eq!(letter["status"] == "held", letter["hold"].is_object());
            let touches = self.touches.values().filter(|touch| touch["letter_id"] == *id).count();
            assert_eq!(touches, usize::from(letter["status"] == "sent"));
        }
        for (id, person) in &self.people {
            assert_ne!(person["verdict"], "VERIFIED");
            assert!(
                before.people.get(id).is_none_or(|old| rank(SPINE, old) <= rank(SPINE, person))
            );
        }
        for (old, deal) in
            self.deals.iter().filter_map(|(id, deal)| Some((before.deals.get(id)?, deal)))
        {
            assert!(rank(DEAL, old) <= rank(DEAL, deal) && (rank(DEAL, old) < 4 || old == deal));
        }
    }

    fn check_counts(&self, campaign: &str) {
        let of = |records: &'_ Records| -> Vec<Value> {
            records.values().filter(|it| it["campaign"] == campaign).cloned().collect()
        };
        let count = |records: &Records, path: &str| {
            recount(of(records).iter().filter_map(|it| it.pointer(path)).map(text))
        };
        let mut furthest = BTreeMap::new();
        for person in of(&self.people) {
            let stage = furthest.entry(text(&person["company"]).to_lowercase()).or_insert(0);
            *stage = rank(SPINE, &person).max(*stage);
        }
        let kept = ok("campaigns.overview", json!({"id": campaign}));
        assert_eq!(kept["prospects"], recount(furthest.values().map(|stage| SPINE[*stage])));
        assert_eq!(kept["verdicts"], count(&self.people, "/verdict"));
        assert_eq!(kept["letters"], count(&self.letters, "/status"));
        assert_eq!(kept["held"], count(&self.letters, "/hold/reason"));
        assert_eq!(kept["replies"], count(&self.touches, "/label"));
        assert_eq!(kept["deals"], count(&self.deals, "/state"));
        assert_eq!(
            ok("campaigns.pipeline", json!({"id": campaign}))["people"],
            count(&self.people, "/state")
        );
        let held = all("sends.list", json!({"campaign": campaign, "status": "held"}), "sends");
        assert_eq!(recount(held.iter().map(|it| text(&it["hold"]["reason"]))), kept["held"]);
        let inbox = ok("inbox.list", json!({"campaign": campaign, "limit": 1000}));
        let open =
            inbox["threads"].as_array().unwrap().iter().filter(|it| it["unanswered"] == true);
        assert_eq!(inbox["unanswered"], recount(open.map(|it| text(&it["label"]))));
    }
}

fn random_call(rng: &mut StdRng, world: &World) -> (&'static str, Value) {
    let mut any = |records: &Records, statuses: &[&str]| {
        let fits = |it: &&Value| statuses.is_empty() || statuses.contains(&text(&it["status"]));
        records
            .values()
            .filter(fits)
            .collect::<Vec<_>>()
            .choose(rng)
            .map_or(json!(0), |it| it["id"].clone())
    };
    let (person, touch, deal) =
        (any(&world.people, &[]), any(&world.touches, &[]), any(&world.deals, &[]));
    let [letter, waiting, approved] =
        [&[][..], &["draft", "queued"], &["approved"]].map(|it| any(&world.letters, it));
    let mut one = |options: &[&'static str]| *options.choose(rng).unwrap();
    let (id, label, state, stage) = (one(&CAMPAIGNS), one(&LABELS), one(&SPINE), one(&DEAL));
    let (policy, basis) = (
        one(&["every_letter", "every_letter", "none"]),
        one(&["opt_in", "legitimate_interest", "withdrawn"]),
    );
    let (words, country) = (
        one(&["Hm.", "Hi {{first_name}}", "Please unsubscribe me."]),
        one(&["IE", "IE", "IE", "DE"]),
    );
    let (n, rarely) = (rng.random_range(0..12), rng.random_bool(0.25));
    let to =
        world.letters.get(&approved.as_u64().unwrap()).map_or("a@b.example", |it| text(&it["to"]));
    let rows: String = (n..n + 3)
        .map(|n| format!("p{n}@mail.d{}.example,P,Firm {},{country}\n", n % 5, n % 4))
        .collect();
    let domain = format!("d{}.example", n % 5);
    let calls = [
        (
            4,
            "people_import",
            json!({"campaign": id, "csv": format!("email,first name,company,country\n{rows}")}),
        ),
        (4, "people.verify", json!({"campaign": id})),
        (4, "campaigns.enrol", json!({"id": id})),
        (9, "sends.approve", json!({"id": waiting})),
        (
            2,
            "sends.approve_many",
            json!({"ids": [{"id": waiting, "revision": 1}, {"id": letter, "revision": 2}]}),
        ),
        (2, "inbox.draft_send", json!({"id": letter})),
        (6, "sends.mark_sent", json!({"id": if rarely { &letter } else { &approved }})),
        (1, "sends.reject", json!({"id": letter})),
        (
            4,
            "inbox.draft_create",
            json!({"person_id": person, "subject": "Hello", "body_text": words}),
        ),
        (2, "inbox.draft_update", json!({"id": approved, "body_text": words})),
        (1, "inbox.draft_delete", json!({"id": waiting})),
        (
            2,
            "people.touch",
            json!({"id": person, "channel": "email", "direction": "inbound", "body_text": words}),
        ),
        (1, "people.touch", json!({"id": person, "channel": "phone", "direction": "outbound"})),
        (2, "inbox.touch_label", json!({"id": touch, "label": label})),
        (1, "people.state", json!({"id": person, "to": state, "reason": "By hand"})),
        (1, "people.consent", json!({"id": person, "basis": basis, "evidence": "A form"})),
        (1, "people.bounce", json!({"id": person, "hard": rarely})),
        (1, "people.erase", json!({"id": person})),
        (1, "people.import_delete", json!({"batch": n})),
        (2, "deals.advance", json!({"id": deal, "state": stage})),
        (1, "suppressions.add", json!({"value": if rarely { &domain } else { to }})),
        (3, "suppressions.lift", json!({"scope": "domain", "value": domain})),
        (
            1,
            "campaigns.sequence_put",
            json!({"id": id, "steps": vec![json!({"subject": "S", "body_text": words}); n % 3 + 1]}),
        ),
        (
            1,
            "campaigns.setup_put",
            json!({"id": id, "review_policy": policy, "confirm_no_human_review": true}),
        ),
        (1, if rarely { "campaigns.pause" } else { "campaigns.activate" }, json!({"id": id})),
        (
            1,
            if rarely { "domains.pause" } else { "domains.resume" },
            json!({"domain": "mail.example"}),
        ),
        (1, "domains.update", json!({"domain": "mail.example", "daily_cap": n + 1})),
        (1, "identities.update", json!({"address": SENDER, "active": !rarely, "signature": words})),
    ];
    let (_, tool, arguments) = calls.choose_weighted(rng, |call| call.0).unwrap().clone();
    (tool, arguments)
}

/// Gives the states that were seen.
fn play(seed: u64) -> BTreeSet<String> {
    let (mut rng, mut world, mut seen) =
        (StdRng::seed_from_u64(seed), World::default(), BTreeSet::new());
    start();
    activate("d");
    for step in 0..400 {
        testing::set_now(now() + rng.random_range(0..DAY / 4));
        let (tool, mut arguments) = random_call(&mut rng, &world);
        let had_wire = rng.random_bool(0.5);
        let caller = if had_wire { owner() } else { agent() };
        println!("seed {seed}, step {step}: {} calls {tool} {arguments}", caller.name);
        if tool == "people_import" {
            call(&caller, tool, arguments.clone()).unwrap();
            arguments["dry_run"] = false.into();
        }
        if call(&caller, tool, arguments).is_ok() {
            let before = std::mem::replace(&mut world, World::read());
            world.check_step(&before, had_wire);
            CAMPAIGNS.iter().for_each(|campaign| world.check_counts(campaign));
            let states =
                world.letters.values().flat_map(|it| [&it["status"], &it["hold"]["reason"]]);
            seen.extend(
                states
                    .chain(world.people.values().map(|it| &it["state"]))
                    .map(|it| text(it).to_owned()),
            );
        }
    }
    seen
}

#[test]
fn the_rules_survive_any_calls() {
    let games = [1, 2, 3, 4].map(|seed| std::thread::spawn(move || play(seed)));
    let seen: BTreeSet<String> = games.into_iter().flat_map(|game| game.join().unwrap()).collect();
    let letters =
        ["draft", "queued", "approved", "sent", "rejected", "suppressed", "consent_missing"];
    assert!(SPINE.iter().chain(&letters).all(|state| seen.contains(*state)), "only {seen:?}");
}
