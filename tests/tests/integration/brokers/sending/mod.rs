//! The Revenue Engine's letters, through the kernel to a double of Resend, and what comes back.

mod chaos;
mod leaving;
pub mod resend;
mod returning;
mod rewinding;

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    sync::LazyLock,
    time::Duration,
};

use neutron_protocol::{
    Code,
    admin::Configuration,
    connection::{Connection, NewCredential, Secret},
    http::Request,
};
use neutron_tests::{
    TRILLION,
    connectors::Server,
    draft::Draft,
    instance::{Instance, Template, insist},
    outcalls::{Answer, Outcall},
};
use resend::{Fault, Resend};
use serde_json::{Value, json};

use super::{
    delivering::{signed, unsigned},
    rig::{KEY, Rig, WEBHOOK_SECRET},
};

pub const DOMAIN: &str = "mail.firm.test";
/// Only a public name gives letters a link. Nothing is sent to it.
const GATEWAY: &str = "gateway.test";
pub const TIMER: Duration = Duration::from_secs(11);

static TEMPLATE: LazyLock<Template> = LazyLock::new(|| Template::new(set_up));

/// The campaign `c`, with a provider connected.
pub struct Engine {
    pub rig: Rig,
    pub resend: RefCell<Resend>,
    /// One more server, by the start of its URLs.
    pub other: Option<(&'static str, RefCell<Box<dyn Server>>)>,
    calls: Cell<usize>,
}

pub fn address(number: usize) -> String {
    format!("p{number}@leads.test")
}

pub fn set_up(instance: &Instance) {
    let gateways = Some(vec![format!("https://{GATEWAY}")]);
    let settings = Configuration { gateways, ..Configuration::default() };
    insist(|| instance.admin::<()>("configure", (&settings,)));
    insist(|| {
        instance.pic.add_cycles(instance.kernel, instance.scaled(2 * TRILLION));
        instance.try_install(&Draft::revenue())
    });
    connect(instance);
}

fn connect(instance: &Instance) {
    let credential = NewCredential {
        key: Some(Secret::new(KEY)),
        webhook_secret: Some(Secret::new(WEBHOOK_SECRET)),
        ..NewCredential::of("revenue".parse().unwrap(), "resend")
    };
    insist(|| instance.admin::<Connection>("connection_add", (&credential,)));
    instance.pass(TIMER);
}

impl Engine {
    /// With a queued letter to each of `people`. The letter to `address(n)` has the id `n + 1`.
    pub fn start(people: usize) -> Self {
        let engine = Self::on(TEMPLATE.start());
        // At the start of a UTC day, so that no cap is renewed in mid-test.
        let day = 24 * 3600 * 1000;
        engine.wait(Duration::from_millis(day - engine.rig.now() % day));
        engine.fill(people);
        engine
    }

    /// The same, on a clock that can still join the wall clock.
    pub fn start_now(people: usize) -> Self {
        let engine = Self::on(TEMPLATE.start());
        engine.fill(people);
        // A lookup that nobody answered would keep the kernel from stopping.
        engine.wait(TIMER);
        engine
    }

    pub fn on(instance: Instance) -> Self {
        Self { rig: Rig(instance), resend: RefCell::default(), other: None, calls: Cell::default() }
    }

    pub fn fill(&self, people: usize) {
        let sender = format!("sales@{DOMAIN}");
        self.crm("domains.add", json!({"domain": DOMAIN}));
        self.crm("domains.update", json!({"domain": DOMAIN, "daily_cap": 1000}));
        self.crm("identities.create", json!({"address": sender, "display_name": "Sales"}));
        self.crm("campaigns.create", json!({"name": "c"}));
        let steps = json!([
            {"subject": "Stock counts", "body_text": "Hi {{first_name}}, shall we talk?"},
            {"subject": "Again", "body_text": "Still there?", "offset_days": 2},
        ]);
        self.crm("campaigns.sequence_put", json!({"id": "c", "steps": steps}));
        let setup = json!({"id": "c", "postal_address": "1 Road", "identity_pool": [sender]});
        self.crm("campaigns.setup_put", setup);
        self.crm("campaigns.activate", json!({"id": "c"}));
        self.enrol(0..people);
    }

    /// Imports these people, checks their addresses, and queues a letter to each.
    pub fn enrol(&self, people: Range<usize>) {
        let rows: String = people.clone().map(|it| format!("{},Ann,IE\n", address(it))).collect();
        let csv = format!("Email,First Name,Country\n{rows}");
        for dry_run in [true, false] {
            self.call("people_import", json!({"campaign": "c", "csv": csv, "dry_run": dry_run}));
        }
        for _ in 0..people.len().div_ceil(10) {
            self.crm("people.verify", json!({"campaign": "c"}));
        }
        self.crm("campaigns.enrol", json!({"id": "c"}));
    }

    #[track_caller]
    pub fn crm(&self, tool: &str, arguments: Value) -> Value {
        self.call(&format!("crm.{tool}"), arguments)
    }

    /// As the owner. A call that a fault hits is repeated under its idempotency key.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let key = self.calls.replace(self.calls.get() + 1).to_string();
        let rig = &self.rig;
        let call = || rig.finish(rig.submit(rig.owner, tool, arguments.clone(), Some(&key)));
        serde_json::from_str(&insist(call).json).unwrap()
    }

    pub fn letters(&self, status: &str) -> Vec<Value> {
        let mut page = self.crm("sends.list", json!({"status": status, "limit": 1000}));
        assert!(page["next"].is_null());
        serde_json::from_value(page["sends"].take()).unwrap()
    }

    fn letter(&self, id: usize) -> Value {
        self.crm("inbox.draft_get", json!({"id": id}))
    }

    fn person_of(&self, letter: usize) -> Value {
        self.crm("people.get", json!({"id": self.letter(letter)["person_id"]}))
    }

    pub fn approve_all(&self) {
        for some in self.letters("queued").chunks(200) {
            let read = some.iter().map(|it| json!({"id": it["id"], "revision": it["revision"]}));
            let decided = self.crm("sends.approve_many", json!({"ids": Vec::from_iter(read)}));
            assert!(!decided.to_string().contains("false"), "{decided}");
        }
    }

    /// Moves the clock, and answers what is then asked.
    pub fn wait(&self, time: Duration) {
        self.rig.pic.advance_time(time);
        self.rig.serve_outcalls(|outcall| self.answer(outcall));
    }

    pub fn answer(&self, outcall: &Outcall) -> Answer {
        match self.other.as_ref().filter(|(url, _)| outcall.url.starts_with(url)) {
            Some((_, server)) => server.borrow_mut()(outcall),
            None => self.resend.borrow_mut().answer(outcall),
        }
    }

    fn send_all(&self) {
        self.approve_all();
        self.wait(TIMER);
    }

    fn fail_next(&self, fault: Fault) {
        self.resend.borrow_mut().faults.push_back(Some(fault));
    }

    pub fn mails(&self) -> usize {
        self.resend.borrow().mails.len()
    }

    fn signed(&self, id: &str, body: &Value) -> Request {
        let request = signed(WEBHOOK_SECRET, id, self.rig.now() / 1000, &body.to_string());
        Request { url: "/hooks/revenue/resend".into(), ..request }
    }

    /// Resend tells of the mail with this number, in a message of its own.
    #[track_caller]
    fn tell(&self, kind: &str, number: usize, data: Value) {
        let id = format!("msg_{}", self.calls.replace(self.calls.get() + 1));
        let event = self.resend.borrow().event(kind, number, data);
        assert_eq!(self.rig.status_of(self.signed(&id, &event)), 200);
    }

    /// The path of the link in the mail with this number.
    fn link(&self, number: usize) -> String {
        let header = self.resend.borrow().mails[number]["headers"]["List-Unsubscribe"].clone();
        let link = header.as_str().unwrap().trim_matches(['<', '>']);
        link.strip_prefix(&format!("https://{}.{GATEWAY}", self.rig.kernel)).unwrap().into()
    }

    fn click(&self, path: &str) -> u16 {
        self.rig.status_of(unsigned(path, "List-Unsubscribe=One-Click"))
    }

    fn suppressed(&self) -> Vec<Value> {
        let list = self.crm("suppressions.list", json!({}));
        list["suppressions"].as_array().unwrap().iter().map(|it| it["value"].clone()).collect()
    }

    fn refusal(&self, tool: &str, arguments: Value) -> Code {
        self.rig.call(self.rig.owner, &format!("crm.{tool}"), arguments).unwrap_err()
    }
}
