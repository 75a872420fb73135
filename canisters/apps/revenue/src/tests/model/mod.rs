//! Random calls, mail, faults and rewinds, after each of which the rules must still hold.

mod calls;
mod readers;
mod world;

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use self::{
    calls::{any, random_call},
    readers::Readers,
    world::{Records, World},
};
use super::{provider::*, *};

/// The first sends by hand, and the second through the provider.
const CAMPAIGNS: [&str; 2] = ["c", "d"];
const SPINE: [&str; 6] = ["FOUND", "ENROLLED", "CONTACTED", "REPLIED", "QUALIFIED", "WON"];
const DEAL: [&str; 6] = ["QUALIFIED", "MEETING", "PROPOSAL", "NEGOTIATION", "WON", "LOST"];
const LABELS: [&str; 5] = ["INTERESTED", "QUESTION", "UNSUBSCRIBE", "OUT_OF_OFFICE", "TO_TRIAGE"];
const HOLDS: [&str; 4] = ["suppressed", "address_unverified", "consent_missing", "no_identity"];
const WAIVER: &str = "the review policy";
const OPT_OUT: &str = "Please unsubscribe me.";
const REPLIES: [&str; 3] = ["Hm.", AWAY, OPT_OUT];

struct Game {
    rng: StdRng,
    world: World,
    readers: Readers,
    backup: Backup,
    /// The letters that a person has sent, and not yet marked.
    unmarked: Vec<Value>,
    seen: BTreeSet<String>,
}

impl Game {
    fn new(seed: u64) -> Self {
        start();
        activate("d");
        let steps =
            json!([{"subject": "One", "body_text": "A"}, {"subject": "Two", "body_text": "B"}]);
        ok("campaigns.sequence_put", json!({"id": "d", "steps": steps}));
        connect("d");
        Self {
            rng: StdRng::seed_from_u64(seed),
            world: World::read(),
            readers: Readers::default(),
            backup: Backup::take(),
            unmarked: Vec::new(),
            seen: BTreeSet::new(),
        }
    }

    fn note(&mut self, what: &str) {
        println!("{what}");
        self.seen.insert(what.into());
    }

    /// Checks what holds after anything at all, and gives the world as it was.
    fn look(&mut self) -> World {
        let before = std::mem::replace(&mut self.world, World::read());
        self.world.check_records();
        self.world.check_nobody_is_stranded();
        let letters = self.world.letters.values();
        let states =
            letters.flat_map(|it| [&it["status"], &it["hold"]["reason"], &it["approved_by"]]);
        let states = states.chain(self.world.people.values().map(|it| &it["state"]));
        self.seen.extend(states.map(|it| text(it).to_owned()));
        before
    }

    fn check_move(&mut self, had_wire: bool, is_rejection: bool) {
        let before = self.look();
        self.world.check_approvals_given(&before, had_wire);
        self.world.check_approvals_stand(&before, is_rejection);
        self.world.check_nothing_goes_back(&before);
    }

    fn call_a_tool(&mut self) {
        let (tool, mut arguments) = random_call(&mut self.rng, &self.world);
        let had_wire = self.rng.random_bool(0.6);
        let caller = if had_wire { owner() } else { agent() };
        println!("{} calls {tool} {arguments}", caller.name);
        if tool == "people_import" {
            call(&caller, tool, arguments.clone()).unwrap();
            arguments["dry_run"] = false.into();
        }
        let Ok(result) = call(&caller, tool, arguments.clone()) else { return };
        let person = result["person_id"].as_u64().or(arguments["id"].as_u64());
        let opts_out = tool == "people.erase"
            || result["label"] == "UNSUBSCRIBE"
            || arguments["basis"] == "withdrawn";
        if let Some(person) = person.filter(|_| opts_out) {
            self.readers.opt_out(text(&self.world.people[&person]["email"]), Webhook::Heard);
        }
        self.check_move(had_wire, tool == "sends.reject");
    }

    /// They know which they have sent, and which the provider has, and say so when they get to it.
    fn work_by_hand(&mut self) {
        let letter = any(&mut self.rng, &self.world.letters, &["approved"]);
        let id = json!({"id": letter["id"]});
        if !self.unmarked.contains(&id) && call(&owner(), "sends.message", id.clone()).is_ok() {
            println!("downloads {id}");
            self.readers.get_by_hand(&letter);
            self.unmarked.push(id);
        }
        for id in self.unmarked.extract_if(.., |_| self.rng.random_bool(0.7)) {
            let refusal = call(&owner(), "sends.mark_sent", id).err();
            assert!(refusal.as_ref().is_none_or(|it| it.code == Code::NotFound), "{refusal:?}");
        }
        for letter in self.world.letters.values().filter(|it| it["status"] == "unknown") {
            wired(
                "sends.resolve",
                json!({"id": letter["id"], "sent": self.readers.has_had(letter)}),
            );
        }
        self.check_move(true, false);
    }

    fn hear_from_a_reader(&mut self) {
        let Some(letter) = sent().choose(&mut self.rng).cloned() else { return };
        let webhook = *[Webhook::Heard, Webhook::Lost].choose(&mut self.rng).unwrap();
        let words = *REPLIES.choose(&mut self.rng).unwrap();
        let act =
            *["click", "reply", "reply", "delivered", "complained"].choose(&mut self.rng).unwrap();
        self.note(act);
        println!("{} {words} {webhook:?}", letter.to());
        match act {
            "click" => assert_eq!(click(letter.token().unwrap()), 200),
            "reply" => _ = receive(letter.to(), Some(letter.message_id()), words, webhook),
            kind => report(&letter, kind, Webhook::Heard),
        }
        match act {
            "reply" if words == OPT_OUT => self.readers.opt_out(letter.to(), webhook),
            "click" | "complained" => self.readers.opt_out(letter.to(), Webhook::Heard),
            _ => {}
        }
        // After a blind restore, the provider's word may be the first that a letter was approved.
        self.check_move(!["click", "reply"].contains(&act), false);
    }

    fn rewind(&mut self, is_whole: bool) {
        self.note(if is_whole { "rolled back" } else { "restored blind" });
        self.backup.restore(is_whole);
        let before = self.look();
        if is_whole {
            return self.world.check_approvals_outlive(&before);
        }
        self.unmarked.clear();
        self.readers.forget_since(self.backup.taken_at());
    }

    fn confirm_opt_outs(&mut self) {
        if ok("sends.outbox", json!({}))["opt_outs_unconfirmed"] == true {
            for address in self.readers.opted_out.keys() {
                ok("suppressions.add", json!({"value": address}));
            }
            wired("suppressions.confirm", json!({}));
            self.readers.is_unconfirmed = false;
            self.check_move(true, false);
        }
    }

    fn pass_time(&mut self, time: u64) {
        wait(time);
        self.readers.read_the_providers();
        self.check_move(false, false);
    }

    fn play_a_turn(&mut self) {
        match self.rng.random_range(0..100) {
            0..66 => self.call_a_tool(),
            66..78 => self.work_by_hand(),
            78..83 => self.hear_from_a_reader(),
            83..88 => {
                let fault = [Fault::Unanswered, Fault::Lost, Fault::Refused].choose(&mut self.rng);
                provider(|it| it.fault = fault.copied());
            }
            88..90 => {
                self.note("new key");
                provider(|it| it.key_since = Some(now() + 1));
            }
            90..93 => self.backup = Backup::take(),
            93..96 => {
                let is_whole = self.rng.random_bool(0.8);
                self.rewind(is_whole);
            }
            _ => self.confirm_opt_outs(),
        }
        let time = self.rng.random_range(MINUTE..DAY / 4);
        self.pass_time(time);
    }

    /// With every delay lifted, what is approved leaves. Then every link works.
    fn finish(&mut self) {
        self.confirm_opt_outs();
        provider(|it| it.fault = None);
        for (id, domain) in CAMPAIGNS.into_iter().zip(["mail.example", "firm.test"]) {
            wired("domains.update", json!({"domain": domain, "daily_cap": 1000}));
            wired("domains.resume", json!({"domain": domain}));
            wired("campaigns.setup_put", json!({"id": id, "clear": ["send_window", "budget"]}));
            // Without an active identity it has no approved letter.
            call(&owner(), "campaigns.activate", json!({"id": id})).ok();
        }
        self.check_move(true, false);
        let approved = all("sends.list", json!({"status": "approved"}), "sends");
        for time in [DAY, 16 * MINUTE] {
            self.pass_time(time);
        }
        for letter in approved.iter().filter(|it| standing(&it["id"]) == "approved") {
            ok("sends.message", json!({"id": letter["id"]}));
        }
        for letter in sent() {
            assert_eq!(click(letter.token().unwrap()), 200);
        }
        self.look();
        assert!(sent().iter().all(|letter| self.world.suppresses(letter.to())));
    }
}

/// Gives all that came to pass.
fn play(seed: u64) -> BTreeSet<String> {
    let mut game = Game::new(seed);
    for turn in 0..400 {
        print!("seed {seed}, turn {turn}: ");
        game.play_a_turn();
    }
    game.finish();
    game.seen
}

/// `NEUTRON_SEED` moves the four seeds on.
#[test]
fn the_rules_survive_any_calls_faults_and_rewinds() {
    let first = std::env::var("NEUTRON_SEED").map_or(1, |seed| seed.parse().unwrap());
    let games = [0, 1, 2, 3].map(|seed| std::thread::spawn(move || play(first + seed)));
    let seen: BTreeSet<String> = games.into_iter().flat_map(|game| game.join().unwrap()).collect();
    let letters = ["draft", "queued", "approved", "sending", "sent", "failed", "withdrawn"];
    let others = ["rejected", "suppressed", "consent_missing", WAIVER];
    let events = ["click", "reply", "new key", "rolled back", "restored blind"];
    let missed = SPINE.iter().chain(&letters).chain(&others).chain(&events);
    let missed = Vec::from_iter(missed.filter(|it| !seen.contains(**it)));
    assert!(missed.is_empty(), "the games never came to {missed:?}");
}
