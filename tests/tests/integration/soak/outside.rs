//! What leaves and cannot be taken back: writes to an outside server, and letters by the relay.

use std::{cell::RefCell, collections::BTreeSet, rc::Rc, time::Duration};

use neutron_protocol::{
    Code,
    rule::{NewRule, Rule, Verdict},
};
use neutron_tests::{
    TRILLION,
    connectors::modern,
    draft::Draft,
    instance::insist,
    mail::header,
    outcalls::{Outcall, timed_out},
};
use rand::RngExt;
use serde_json::{Value, json};

use super::Soak;
use crate::brokers::sending::{DOMAIN, Engine};

const SHOP: &str = "https://shop.example/mcp";
const WRITE: &str = "shop_tool_1";

/// The amount of each write that has reached the server.
pub type Payments = Rc<RefCell<BTreeSet<u64>>>;

/// The server takes every tenth write, and does not answer it.
pub fn add_shop(engine: &mut Engine) -> Payments {
    let (payments, mut server) = (Payments::default(), modern(2));
    let taken = payments.clone();
    let shop = move |outcall: &Outcall| {
        let message: Value = serde_json::from_slice(&outcall.body).unwrap();
        let amount = message["params"]["arguments"]["amount"].as_u64();
        assert!(amount.is_none_or(|it| taken.borrow_mut().insert(it)), "{amount:?} left twice");
        if amount.is_some_and(|it| it % 10 == 0) { timed_out() } else { server(outcall) }
    };
    engine.other = Some((SHOP, RefCell::new(Box::new(shop))));

    let rig = &engine.rig;
    insist(|| {
        rig.pic.add_cycles(rig.kernel, rig.scaled(2 * TRILLION));
        rig.try_install(&Draft::connectors())
    });
    rig.add_server("shop", SHOP, None);
    let sync = || {
        let sync = json!({"server": "shop", "sync": true});
        let shown =
            rig.call_serving(rig.owner, "connectors.get", sync, None, |it: &_| engine.answer(it));
        shown.ok().filter(|it| it["tools"][1].is_object())
    };
    let shown = (0..10).find_map(|_| sync()).unwrap();
    let tools =
        json!([{"digest": shown["tools"][1]["digest"], "choice": shown["tools"][1]["suggested"]}]);
    engine.call("connectors.review", json!({"server": "shop", "tools": tools}));
    // Its answer may have been lost, and the news of the tool with it.
    (0..10).find(|_| rig.tool_names(rig.owner).contains(&WRITE.into())).unwrap();
    let allow = NewRule { tool: WRITE.into(), verdict: Verdict::Allow, when: None };
    rig.admin::<Option<Rule>>("rule_set", (allow,)).unwrap();
    payments
}

fn mailbox() -> String {
    format!("sam@{DOMAIN}")
}

/// Every other person is then written to from it.
pub fn add_mailbox(engine: &Engine) {
    engine.crm("fleet.mailbox_connect", json!({"address": mailbox(), "display_name": "Sam"}));
    let pace = json!({"address": mailbox(), "warm": true, "daily_cap": 1000, "gap_seconds": 0});
    engine.crm("fleet.mailbox_put", pace);
    let pool = [format!("sales@{DOMAIN}"), mailbox()];
    engine.crm("campaigns.setup_put", json!({"id": "c", "identity_pool": pool}));
}

impl Soak {
    /// One with no clear answer is repeated under its key.
    pub fn write_outside(&mut self) {
        let (agent, key) = (self.agent(), self.ledger.new_title());
        let (engine, amount) = (&self.engine, key.parse::<u64>().unwrap());
        let write = || {
            let (agent, arguments) = (engine.rig.holding(&agent), json!({"amount": amount}));
            let serve = |outcall: &_| engine.answer(outcall);
            engine
                .rig
                .call_serving(agent, WRITE, arguments, Some(&key), serve)
                .map_err(|no| no.code)
        };
        let first = write();
        let is_in_doubt = matches!(first, Err(Code::OutcomeUnknown));
        let heard = if is_in_doubt { write() } else { first };
        engine.wait(Duration::ZERO);
        let has_left = self.payments.borrow().contains(&amount);
        assert!(has_left == heard.is_ok() || has_left && is_in_doubt, "{amount}: {heard:?}");
        self.ledger.count(if heard.is_ok() {
            "outside writes"
        } else {
            "outside writes unanswered"
        });
        self.land_all();
    }

    /// It plays the relay, which now and then dies with a letter sent and not reported.
    pub fn relay(&mut self) {
        let (engine, address) = (&self.engine, mailbox());
        let rewound_at_ms = engine.crm("relay.orders", json!({}))["rewound_at_ms"].take();
        let health = json!({"address": address, "read_under": rewound_at_ms});
        engine.crm("relay.heard", json!({"mailboxes": [health]}));
        loop {
            let ticket = self.ledger.new_title();
            let take = json!({"address": address, "take": {"ticket": ticket, "rewound_at_ms": rewound_at_ms}});
            let report = |outcome: Value| {
                let attempts = [json!({"ticket": ticket, "outcome": outcome})];
                engine.crm("relay.sync", json!({"address": address, "attempts": attempts}));
            };
            let Ok(synced) = engine.rig.call(engine.rig.owner, "crm.relay.sync", take) else {
                return report("untried".into());
            };
            let Some(message) = synced["letter"]["message"].as_str() else { return };
            let [to, subject] = ["To", "Subject"].map(|it| header(message, it).unwrap().to_owned());
            self.ledger.relayed.push((to, subject));
            self.ledger.count("relayed");
            if self.dice.random_ratio(1, 10) {
                return;
            }
            report(json!({"sent": synced["letter"]["message_id"]}));
        }
    }
}
