//! What sending a letter costs, and what the scheduler costs with nothing to send.

use std::{
    fmt, fs,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use neutron_protocol::broker::{Kind, ResourceName};
use neutron_tests::{draft::Draft, instance::Instance, mail::wait_for};
use serde::Serialize;
use serde_json::json;

use crate::outside::{Cost, Outside};

pub const LETTERS: u64 = 200;
pub const SENDER: &str = "sales@mail.firm.test";
const SENTENCE: &str = "A stock count with our scanner takes one evening, and no shelf is closed. ";
const IDLE_DAYS: u64 = 4;

#[derive(Serialize)]
pub struct Letters {
    each_letter: Cost,
    idle_cycles_a_day: u64,
}

pub fn measure() -> Letters {
    Letters { each_letter: sending(), idle_cycles_a_day: idling(true) - idling(false) }
}

/// From its approval to the provider's answer.
fn sending() -> Cost {
    let created = json!({"id": "49a3999c-0ce1-4ea6-ab68-afcd6dc2e794"});
    let letters = Arc::new(AtomicU64::default());
    let posted = letters.clone();
    let outside = Outside::serving("revenue", "api.resend.com", move |body| {
        // The app also reads the list of received mail, with no body.
        posted.fetch_add((!body.is_empty()).into(), Relaxed);
        created.to_string()
    });
    let key = outside.bench.folder.path().join("key");
    fs::write(&key, "re_for_the_double").unwrap();
    let mut connect = outside.bench.neutron(&["connection", "add", "revenue", "resend"]);
    assert!(connect.stdin(fs::File::open(key).unwrap()).output().unwrap().status.success());
    outside.as_owner("crm.domains.add", json!({"domain": "mail.firm.test"}));
    outside.as_owner("crm.identities.create", json!({"address": SENDER, "display_name": "Sales"}));
    cost_of_sending(&outside, || letters.load(Relaxed))
}

/// By whichever way is connected. `arrived` counts the letters at its other end.
pub fn cost_of_sending(outside: &Outside, arrived: impl Fn() -> u64) -> Cost {
    outside.import(LETTERS, 1);
    outside.verify(LETTERS);
    let crm = |tool: &str, arguments| outside.as_owner(&format!("crm.{tool}"), arguments);
    crm("domains.update", json!({"domain": "mail.firm.test", "daily_cap": LETTERS}));
    let step = json!({"subject": "Stock counts", "body_text": SENTENCE.repeat(8)});
    crm("campaigns.sequence_put", json!({"id": "leads", "steps": [step]}));
    let setup = json!({"id": "leads", "postal_address": "1 Road", "identity_pool": [SENDER]});
    crm("campaigns.setup_put", setup);
    crm("campaigns.activate", json!({"id": "leads"}));
    crm("campaigns.enrol", json!({"id": "leads"}));
    // The address check's lookup is no part of this.
    outside.cost(1, || ());

    let ids = Vec::from_iter((1..=LETTERS).map(|id| json!({"id": id, "revision": 1})));
    let cost = outside.cost(LETTERS, || {
        crm("sends.approve_many", json!({"ids": ids}));
        wait_for("the letters arrive", || arrived() >= LETTERS);
    });
    let sent = crm("sends.list", json!({"status": "sent", "limit": LETTERS}));
    let sent = sent["sends"].as_array().unwrap().len() as u64;
    assert_eq!([sent, arrived()], [LETTERS; 2]);
    cost
}

/// What the kernel and the app lose in a day, rent included.
fn idling(is_task_on: bool) -> u64 {
    let instance = Instance::start_with(None);
    let app = instance.install(&Draft::revenue());
    let task = ResourceName { app: app.id, kind: Kind::ScheduledTasks, id: "sending".into() };
    instance.admin::<()>("resource_switch", (task, is_task_on)).unwrap();
    let hour = || instance.pass(Duration::from_secs(3600));
    let balance =
        || [instance.kernel, app.canister.unwrap()].map(|it| instance.pic.cycle_balance(it));
    hour();
    let before: u128 = balance().iter().sum();
    (0..24 * IDLE_DAYS).for_each(|_| hour());
    (before - balance().iter().sum::<u128>()) as u64 / IDLE_DAYS
}

impl fmt::Display for Letters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{LETTERS} letters, approved at once\n{}", self.each_letter)?;
        let idle = self.idle_cycles_a_day as f64 / 1e9;
        write!(f, "  with nothing due, the scheduler costs {idle:.2} B cycles a day")
    }
}
