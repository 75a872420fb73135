//! What must hold once everything in flight has ended.

use std::collections::BTreeSet;

use neutron_protocol::{
    admin::{Funding, Status},
    approval::{Approval, State},
    audit::{Outcome, RowPage, RowQuery},
    call::Credential,
};
use neutron_tests::TRILLION;
use serde_json::{Value, json};

use super::Soak;
use crate::brokers::sending::TIMER;

/// For one caller.
const SEATS: usize = 16;

impl Soak {
    pub fn check_hand(&mut self) {
        self.land_all();
        self.engine.wait(TIMER);
        let notes = self.notes();
        self.ledger.settle(notes);
        self.check_locks();

        // Starting afresh keeps the notes within their limit, and needs the installer's lock.
        self.instance().admin::<()>("app_remove", ("notes",)).unwrap();
        assert!((0..5).any(|_| self.install(|it| &it.notes).is_ok()));
    }

    fn notes(&self) -> Vec<(String, u64)> {
        let (mut notes, mut cursor) = (Vec::new(), Value::Null);
        loop {
            let mut page = self.engine.call("notes_search", json!({"cursor": cursor}));
            let read =
                |it: &Value| (it["title"].as_str().unwrap().into(), it["id"].as_u64().unwrap());
            notes.extend(page["matches"].as_array().unwrap().iter().map(read));
            cursor = page["next"].take();
            if cursor.is_null() {
                return notes;
            }
        }
    }

    fn check_locks(&self) {
        let instance = self.instance();
        let running = RowQuery { outcome: Some(Outcome::Running), ..RowQuery::default() };
        let page: RowPage = instance.query(instance.owner, "audit_rows", (running,)).unwrap();
        assert_eq!(page.rows, []);
        let approvals: Vec<Approval> =
            instance.query(instance.owner, "approval_list", (None::<Credential>,)).unwrap();
        assert!(approvals.iter().all(|approval| approval.state != State::Running));

        // A balance is noted under a lock, which the kernel's own round may hold for a moment.
        let funding = || instance.admin::<Status>("status", ()).unwrap().funding;
        let before = funding();
        before.iter().for_each(|line| _ = instance.pic.add_cycles(line.canister, 10 * TRILLION));
        // Only the call that reads the proxy's can meet a fault.
        let is_noted = |(new, old): (&Funding, &Funding)| {
            new.balance > old.balance + 5 * TRILLION || new.name == "mcp"
        };
        let all_noted = |_| funding().iter().zip(&before).all(is_noted);
        assert!((0..3).any(all_noted), "a funding lock stays held");

        for agent in &self.agents {
            let call = |_| instance.submit(instance.holding(agent), "count", json!({}), None);
            for message in Vec::from_iter((0..SEATS).map(call)) {
                match instance.finish(message) {
                    Ok(count) => assert_eq!(count.json, "0", "a trapped write was kept"),
                    Err(no) => assert!(!no.message.contains("in flight"), "a slot is held: {no}"),
                }
            }
        }
    }

    /// Of the kernel, the proxy, the runner and the probe.
    pub fn heaps(&self) -> [u64; 4] {
        let it = self.instance();
        let probe = it.app("probe").canister.unwrap();
        let controlled = [
            (it.kernel, it.owner),
            (it.proxy, it.owner),
            (it.runner, it.kernel),
            (probe, it.kernel),
        ];
        controlled.map(|(canister, controller)| {
            let status = it.pic.canister_status(canister, Some(controller)).unwrap();
            status.memory_metrics.wasm_memory_size.0.try_into().unwrap()
        })
    }

    pub fn check_end(&mut self) {
        for pause in 0.. {
            self.relay();
            let outbox = self.engine.crm("sends.outbox", json!({}));
            if [&outbox["waiting"], &outbox["sending"]] == [0, 0] {
                break;
            }
            assert!(pause < 200, "the outbox does not empty: {outbox}");
            self.engine.wait(30 * TIMER);
        }
        let engine = &self.engine;
        let overview = engine.crm("campaigns.overview", json!({"id": "c"}));
        let people = overview["verdicts"].as_object().unwrap().values().filter_map(Value::as_u64);
        assert_eq!(people.sum::<u64>(), self.ledger.people as u64);

        let read = |mail: &Value| (mail["to"].to_string(), mail["subject"].to_string());
        let mut mails = Vec::from_iter(engine.resend.borrow().mails.iter().map(read));
        mails.extend(self.ledger.relayed.iter().cloned());
        assert_eq!(BTreeSet::from_iter(&mails).len(), mails.len(), "a letter left twice");
        let [sent, unknown] =
            ["sent", "unknown"].map(|status| overview["letters"][status].as_u64().unwrap_or(0));
        assert!((sent..=sent + unknown).contains(&(mails.len() as u64)), "{overview}");
        assert!(sent + unknown >= self.ledger.people as u64, "{overview}");

        let head = self.instance().verify_audit();
        println!("{} mails, {unknown} in doubt; {} audit entries", mails.len(), head.next);
        #[rustfmt::skip]
        let met = [
            "notes kept", "approved", "app_failed", "script_failed", "low_cycles", "upgrades",
            "undone", "colleague wrote", "refreshed", "outside writes", "relayed",
        ];
        for what in met {
            assert!(self.ledger.counts.contains_key(what), "the run never met {what}");
        }
    }
}
