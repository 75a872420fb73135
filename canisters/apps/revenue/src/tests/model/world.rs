//! The app's records, and the rules that must hold among them.

use std::collections::BTreeMap;

use neutron_sdk::store;

use super::*;
use crate::domain::{
    deal::Deal, letter::Letter, person::Person, suppression::Suppression, touch::Touch,
};

pub type Records = BTreeMap<u64, Value>;

/// Every record, read without the counts and lists that are being tested.
#[derive(Default)]
pub struct World {
    pub people: Records,
    pub letters: Records,
    pub touches: Records,
    pub deals: Records,
    suppressed: Vec<String>,
    /// Each with its sequence, by id.
    campaigns: BTreeMap<&'static str, Value>,
}

fn records<T: store::Record>() -> Records {
    let all = store::all::<T>().into_iter().map(|record| json!(record));
    all.map(|record| (record["id"].as_u64().unwrap(), record)).collect()
}

fn id_of(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

fn step_id(letter: &Value) -> &Value {
    letter.get("step_id").unwrap_or(&letter["step"])
}

fn is_cleared(letter: &Value) -> bool {
    ["approved", "sending", "unknown", "sent"].contains(&text(&letter["status"]))
}

fn says_the_same(one: &Value, other: &Value) -> bool {
    ["to", "from", "subject", "body_text", "footer"].iter().all(|part| one[part] == other[part])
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
    pub fn read() -> Self {
        let suppressed = store::all().into_iter().map(|it: Suppression| it.subject.value).collect();
        Self {
            people: records::<Person>(),
            letters: records::<Letter>(),
            touches: records::<Touch>(),
            deals: records::<Deal>(),
            suppressed,
            campaigns: CAMPAIGNS.map(|id| (id, ok("campaigns.get", json!({"id": id})))).into(),
        }
    }

    pub fn steps(&self, campaign: &str) -> &[Value] {
        self.campaigns[campaign]["steps"].as_array().unwrap()
    }

    fn is_unreviewed(&self, letter: &Value) -> bool {
        self.campaigns[text(&letter["campaign"])]["setup"]["review_policy"] == "none"
    }

    pub fn suppresses(&self, address: &str) -> bool {
        let hash = neutron_sdk::Digest::of(address).to_string();
        let covers = |it: &String| {
            [address, &hash].contains(&&**it)
                || ["@", "."].iter().any(|mark| address.ends_with(&format!("{mark}{it}")))
        };
        self.suppressed.iter().any(covers)
    }

    /// Only a person, or the waiver that one gave, clears words to leave.
    pub fn check_approvals_given(&self, before: &Self, had_wire: bool) {
        for (id, letter) in self.letters.iter().filter(|(_, it)| is_cleared(it)) {
            let old = before.letters.get(id).unwrap_or(&Value::Null);
            let was_cleared = is_cleared(old) || old["approved_by"].is_string();
            if !(was_cleared && says_the_same(old, letter)) {
                let is_waived = letter["approved_by"] == WAIVER && self.is_unreviewed(letter);
                assert!(had_wire || is_waived && letter["wording"].is_null(), "{old} → {letter}");
            }
        }
    }

    /// An approval goes only with a change to the words, to whether they may leave, or to the step.
    pub fn check_approvals_stand(&self, before: &Self, is_given_up: bool) {
        for (id, old) in before.letters.iter().filter(|(_, it)| it["status"] == "approved") {
            let Some(letter) = self.letters.get(id).filter(|it| says_the_same(old, it)) else {
                continue;
            };
            let (person, step) = (&self.people[&id_of(&letter["person_id"])], step_id(letter));
            let is_explained = match text(&letter["status"]) {
                "queued" => old["approved_by"] == WAIVER && !self.is_unreviewed(letter),
                "held" => HOLDS.contains(&text(&letter["hold"]["reason"])),
                "withdrawn" => {
                    person["stopped"].is_object()
                        || person["away_until_ms"].as_u64() > Some(now())
                        || self.steps(text(&letter["campaign"])).iter().all(|it| it["id"] != *step)
                        // An earlier step has turned out to have left.
                        || person["steps_sent"] != before.people[&id_of(&old["person_id"])]["steps_sent"]
                }
                "rejected" => is_given_up,
                _ => true,
            };
            assert!(is_explained, "{old} → {letter}");
        }
    }

    /// Across a whole rewind, no letter that a person approved is back in the queue as it was.
    pub fn check_approvals_outlive(&self, before: &Self) {
        let is_persons = |it: &&Value| it["status"] == "approved" && it["approved_by"] != WAIVER;
        for old in before.letters.values().filter(is_persons) {
            let letter = self.letters.get(&id_of(&old["id"])).filter(|it| says_the_same(old, it));
            assert!(letter.is_none_or(|it| it["status"] != "queued"), "{old} → {letter:?}");
        }
    }

    /// Everyone in a sequence has a step due, a step's letter under way, or has had the last.
    pub fn check_nobody_is_stranded(&self) {
        let running = |it: &&Value| it["enrolled"] == true && it["stopped"].is_null();
        for person in self.people.values().filter(running) {
            let last = self.steps(text(&person["campaign"])).last().unwrap();
            let has_next = |letter: &Value| match text(&letter["status"]) {
                "sent" => {
                    *step_id(letter) == last["id"] || letter["body_text"] == last["body_text"]
                }
                "failed" | "rejected" | "withdrawn" => false,
                _ => !letter["step"].is_null(),
            };
            let mut own = self.letters.values().filter(|it| it["person_id"] == person["id"]);
            assert!(person["due_at_ms"].is_u64() || own.any(has_next), "stranded: {person}");
        }
    }

    pub fn check_records(&self) {
        for (id, letter) in &self.letters {
            assert!(letter["status"] != "approved" || !self.suppresses(text(&letter["to"])));
            assert_eq!(letter["status"] == "held", letter["hold"].is_object());
            let is_its = |it: &&Value| it["letter_id"] == *id && it["direction"] == "outbound";
            let touches = self.touches.values().filter(is_its).count();
            assert_eq!(touches, usize::from(letter["status"] == "sent"), "{letter}");
        }
        CAMPAIGNS.iter().for_each(|campaign| self.check_counts(campaign));
    }

    pub fn check_nothing_goes_back(&self, before: &Self) {
        for (id, old) in before.letters.iter().filter(|(_, it)| it["status"] == "sent") {
            let is_kept = |it: &Value| it["status"] == "sent" && says_the_same(old, it);
            assert!(self.letters.get(id).is_none_or(is_kept));
        }
        for (id, person) in &self.people {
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
