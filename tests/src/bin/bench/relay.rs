//! The mail relay, against real servers on loopback.

use std::{
    fmt, thread,
    time::{Duration, Instant},
};

use neutron_tests::{
    cli::{json_of, resident_bytes},
    mail::{MailHost, Relay, WORLD, wait_for},
};
use serde::Serialize;
use serde_json::json;

use crate::{
    letters::{LETTERS, SENDER, cost_of_sending},
    outside::{Cost, Outside},
};

const MAILBOXES: usize = 50;
const REPLIES: u64 = 10;
const IDLE: Duration = Duration::from_secs(60);

#[derive(Serialize)]
pub struct Relaying {
    each_letter: Cost,
    slowest_reply_ms: u128,
    idle_updates: usize,
    resident_bytes: u64,
}

pub fn measure() -> Relaying {
    let (outside, host) = (Outside::open("unused.test", &json!({})), MailHost::start());
    let mail = |command| {
        let mut neutron = outside.bench.neutron(&["mail", command]);
        neutron.env("XDG_CONFIG_HOME", outside.bench.folder.path());
        neutron
    };
    host.connect(mail("add"), SENDER);
    let pace = json!({"address": SENDER, "warm": true, "daily_cap": LETTERS, "gap_seconds": 0});
    outside.as_owner("crm.fleet.mailbox_put", pace);
    let relay = Relay::spawn(mail("run"));
    let each_letter = cost_of_sending(&outside, || host.mails(WORLD).len() as u64);

    (1..MAILBOXES).for_each(|it| host.connect(mail("add"), &format!("s{it}@mail.firm.test")));
    wait_for("all are being read", || host.sessions() >= MAILBOXES);
    let reply = |number| {
        // So that they fall at different moments of the relay's round.
        thread::sleep(Duration::from_millis(number * 300));
        let began = Instant::now();
        host.deliver(SENDER, format!("From: person.{number}@firm-0.test\n\nWhat does it cost?\n"));
        wait_for("the reply shows", || {
            let inbox = outside.as_owner("crm.inbox.list", json!({}));
            inbox["threads"].as_array().unwrap().len() as u64 > number
        });
        began.elapsed().as_millis()
    };
    let slowest_reply_ms = (0..REPLIES).map(reply).max().unwrap();

    let newest = || json_of(&mut outside.bench.neutron(&["audit", "--limit", "100"]));
    let before = newest();
    thread::sleep(IDLE);
    let is_new = |row: &&serde_json::Value| !before.as_array().unwrap().contains(row);
    let idle_updates = newest().as_array().unwrap().iter().filter(is_new).count();
    Relaying {
        each_letter,
        slowest_reply_ms,
        idle_updates,
        resident_bytes: resident_bytes(relay.0.id()),
    }
}

impl fmt::Display for Relaying {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { each_letter, slowest_reply_ms, idle_updates, resident_bytes } = self;
        writeln!(f, "{LETTERS} letters, approved at once\n{each_letter}")?;
        writeln!(
            f,
            "  with {MAILBOXES} mailboxes: {:.0} MB resident",
            *resident_bytes as f64 / 1e6
        )?;
        writeln!(f, "  the slowest of {REPLIES} replies showed after {slowest_reply_ms} ms")?;
        write!(f, "  {idle_updates} update calls in {} idle seconds", IDLE.as_secs())
    }
}
