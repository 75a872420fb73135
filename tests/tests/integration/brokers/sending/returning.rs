//! Events, replies and opt-outs.

use neutron_protocol::http::Request;
use serde_json::{Value, json};

use super::{
    DOMAIN, Engine, TIMER, address,
    resend::{Fault, message_id_of},
};
use crate::{HOUR, brokers::delivering::unsigned};

fn hard_bounce() -> Value {
    json!({"bounce": {"type": "Permanent", "subType": "General", "message": "No such user."}})
}

impl Engine {
    fn with_sent(people: usize) -> Self {
        let engine = Self::start(people);
        engine.send_all();
        assert_eq!(engine.mails(), people);
        engine
    }

    fn touches_of(&self, letter: usize) -> Vec<Value> {
        let person = json!({"id": self.letter(letter)["person_id"]});
        serde_json::from_value(self.crm("people.touches", person)["touches"].take()).unwrap()
    }

    fn domain(&self) -> Value {
        self.crm("domains.list", json!({}))["domains"][0].take()
    }
}

#[test]
fn only_a_signed_and_fresh_delivery_earns_verified() {
    let engine = Engine::with_sent(1);
    let delivered = engine.resend.borrow().event("delivered", 0, json!({}));
    let stale = engine.signed("msg_old", &delivered);
    engine.wait(HOUR);
    let bare = unsigned("/hooks/revenue/resend", &delivered.to_string());
    assert_eq!([stale, bare].map(|request| engine.rig.status_of(request)), [401, 401]);
    let mut foreign = delivered;
    foreign["data"]["tags"]["neutron_letter"] = format!("1-{}", "0".repeat(32)).into();
    foreign["data"]["email_id"] = "another".into();
    assert_eq!(engine.rig.status_of(engine.signed("msg_foreign", &foreign)), 200);
    assert_eq!(engine.person_of(1)["verdict"], "PROBABLE");

    engine.tell("delivered", 0, json!({}));
    assert_eq!(engine.person_of(1)["verdict"], "VERIFIED");
}

#[test]
fn events_have_the_same_effect_in_any_order_and_however_often() {
    let engine = Engine::with_sent(2);
    let orders = [["sent", "delivered", "bounced"], ["bounced", "delivered", "sent"]];
    for (number, kinds) in orders.into_iter().enumerate() {
        kinds.iter().chain(&kinds).for_each(|kind| engine.tell(kind, number, hard_bounce()));
        assert_eq!(engine.letter(number + 1)["transit"]["fate"], "hard_bounce");
        assert_eq!(engine.person_of(number + 1)["verdict"], "INVALID");
        let touches = engine.touches_of(number + 1);
        let directions = Vec::from_iter(touches.iter().map(|it| &it["direction"]));
        assert_eq!(directions, ["outbound", "bounce"]);
    }
    assert_eq!(engine.suppressed(), [address(0), address(1)]);
}

#[test]
fn an_event_settles_a_letter_whose_answer_was_lost() {
    let engine = Engine::start(1);
    engine.fail_next(Fault::SentThenSilent);
    engine.send_all();
    assert_eq!(engine.letter(1)["status"], "sending");
    engine.tell("delivered", 0, json!({}));
    engine.wait(HOUR);
    assert_eq!(engine.letter(1)["status"], "sent");
    assert_eq!((engine.resend.borrow().requests, engine.touches_of(1).len()), (1, 1));
}

#[test]
fn bad_rates_pause_the_domain_until_a_person_resumes_it() {
    let engine = Engine::start(5);
    (1..=4).for_each(|id| _ = engine.crm("sends.approve", json!({"id": id})));
    engine.wait(TIMER);
    (0..2).for_each(|number| engine.tell("bounced", number, hard_bounce()));
    assert_ne!(engine.domain()["state"], "paused");
    engine.crm("sends.approve", json!({"id": 5}));
    engine.tell("bounced", 2, hard_bounce());
    engine.wait(HOUR);
    let because = "hard bounces were 3 of 4 letters in 7 days, and the limit is 4%";
    assert_eq!(engine.domain()["paused_because"], because);
    assert_eq!(engine.letter(5)["delay"]["reason"], "domain_paused");
    assert_eq!(engine.mails(), 4);

    engine.crm("domains.resume", json!({"domain": DOMAIN}));
    engine.wait(TIMER);
    assert_eq!(engine.mails(), 5);
    engine.tell("complained", 3, json!({}));
    assert!(engine.domain()["paused_because"].is_string());
    assert!(engine.suppressed().contains(&address(3).into()));
}

#[test]
fn a_reply_is_fetched_and_read_and_stops_the_sequence() {
    let engine = Engine::with_sent(1);
    let arrive = |message: &str, id: &str, from: &str| {
        let data = json!({"email_id": id, "from": from, "subject": "Re: Stock counts"});
        let event = json!({"type": "email.received", "data": data});
        assert_eq!(engine.rig.status_of(engine.signed(message, &event)), 200);
    };
    arrive("msg_a", "in-1", &address(0));
    arrive("msg_b", "in-1", &address(0));
    arrive("msg_c", "in-2", "stranger@elsewhere.test");
    // Its text cannot be had at first.
    engine.wait(TIMER);
    assert_eq!(engine.touches_of(1)[1]["label"], "TO_TRIAGE");

    let text = "Yes, I am interested. Can we book a call?";
    let mail = json!({"object": "email", "id": "in-1", "text": text, "html": null, "headers": {}});
    engine.resend.borrow_mut().received.insert("in-1".into(), mail);
    engine.wait(HOUR);
    let touches = engine.touches_of(1);
    assert_eq!(touches.len(), 2);
    assert_eq!([&touches[1]["label"], &touches[1]["body_text"]], ["INTERESTED", text]);
    assert_eq!(engine.person_of(1)["state"], "QUALIFIED");
    engine.wait(72 * HOUR);
    assert!(engine.letters("queued").is_empty());
}

#[test]
fn one_click_unsubscribes_and_a_get_only_asks() {
    let engine = Engine::with_sent(2);
    let path = &*engine.link(1);

    let page = engine.rig.deliver(Request { method: "GET".into(), ..unsigned(path, "") });
    assert_eq!(page.status_code, 200);
    assert!(String::from_utf8_lossy(&page.body).contains("<button"));
    let click = |path: &str| engine.click(path);
    assert_eq!(click(&path.replace("token=2-", "token=1-")), 404);
    assert!(engine.suppressed().is_empty());

    assert_eq!([path; 2].map(click), [200; 2]);
    assert_eq!(engine.suppressed(), [address(1)]);
    engine.wait(72 * HOUR);
    let follow_ups = engine.letters("queued");
    assert_eq!(Vec::from_iter(follow_ups.iter().map(|it| &it["to"])), [&address(0)]);
}

#[test]
fn junk_that_uses_up_the_routes_hour_blocks_no_link() {
    let engine = Engine::with_sent(1);
    let path = engine.link(0);
    let junk = |number| engine.click(&format!("{path}{number}"));
    assert_eq!((0..).map(junk).position(|status| status != 404), Some(600));
    assert_eq!([junk(600), engine.click(&path)], [429, 200]);
    assert_eq!(engine.suppressed(), [address(0)]);
}

#[test]
fn a_stop_from_an_alias_whose_event_never_came_is_heard_before_the_next_letter() {
    let engine = Engine::with_sent(1);
    (0..9).for_each(|_| engine.wait(6 * HOUR));
    let mail = json!({"id": "in-1", "from": "ann@home.test", "subject": "Re: Stock counts",
        "text": "stop", "headers": {"In-Reply-To": message_id_of(0)}});
    engine.resend.borrow_mut().received.insert("in-1".into(), mail);
    engine.rig.pic.advance_time(HOUR / 60);
    engine.send_all();
    assert_eq!(engine.suppressed(), ["ann@home.test", &address(0)]);
    assert_eq!((engine.mails(), engine.letter(2)["status"].take()), (1, json!("withdrawn")));
}
