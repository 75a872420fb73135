//! `neutron mail`, between a local instance and real mail servers.

mod at_most_once;
mod journey;
mod reading;
mod signing_in;

use std::{fs, process::Command};

use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    mail::{MailHost, PASSWORD, Relay, WORLD, header, wait_for},
};
use serde_json::{Value, json};
use tempfile::TempDir;

const ANN: &str = "ann@firm.test";
/// The configuration folder whose relay `neutron dev` runs.
const BESIDE_DEV: &str = "config";
/// One whose relay runs only when a test starts it.
const ELSEWHERE: &str = "elsewhere";

struct Team {
    dev: Dev,
    host: MailHost,
    folder: TempDir,
}

impl Team {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { dev: Dev::start(folder.path()), host: MailHost::start(), folder }
    }

    fn neutron(&self, arguments: &[&str]) -> Command {
        neutron(self.folder.path(), arguments)
    }

    fn mail(&self, machine: &str, arguments: &[&str]) -> Command {
        let mut command = self.neutron(&["mail"]);
        command.args(arguments).env("XDG_CONFIG_HOME", self.folder.path().join(machine));
        command
    }

    fn relay(&self, machine: &str) -> Relay {
        Relay::spawn(self.mail(machine, &["run"]))
    }

    #[track_caller]
    fn owner(&self, tool: &str, arguments: Value) -> Value {
        let tool = format!("crm.{tool}");
        json_of(&mut self.neutron(&["call", "--yes", &tool, &arguments.to_string()]))
    }

    #[track_caller]
    fn agent(&self, tool: &str, arguments: Value) -> Value {
        let mut result =
            self.dev.gateway().call(&self.dev.bearer(), &format!("crm.{tool}"), arguments);
        assert_ne!(result["isError"], true, "{result}");
        result["structuredContent"].take()
    }

    /// The campaign `c`, which sends as Ann without a pause. Each row's first letter is queued.
    fn campaign(&self, steps: Value, rows: &[impl AsRef<str>]) {
        self.owner("domains.update", json!({"domain": "firm.test", "daily_cap": 1000}));
        let pace = json!({"address": ANN, "warm": true, "daily_cap": 1000, "gap_seconds": 0});
        self.owner("fleet.mailbox_put", pace);
        self.agent("campaigns.create", json!({"name": "c"}));
        let setup = json!({"id": "c", "postal_address": "1 Road", "identity_pool": [ANN]});
        self.owner("campaigns.setup_put", setup);
        let lines = String::from_iter(rows.iter().map(|it| format!("{},IE\n", it.as_ref())));
        fs::write(self.folder.path().join("leads.csv"), format!("Email,City,Country\n{lines}"))
            .unwrap();
        stdout_of(&mut self.neutron(&["import", "leads.csv", "--campaign", "c", "--yes"]));
        self.agent("campaigns.sequence_put", json!({"id": "c", "steps": steps}));
        while self.agent("people.verify", json!({"campaign": "c"}))["remaining"] != 0 {}
        self.owner("campaigns.activate", json!({"id": "c"}));
        while self.agent("campaigns.enrol", json!({"id": "c"}))["more"] == true {}
    }

    fn letters(&self, status: &str) -> Vec<Value> {
        let mut page = self.owner("sends.list", json!({"status": status, "limit": 1000}));
        assert!(page["next"].is_null());
        serde_json::from_value(page["sends"].take()).unwrap()
    }

    fn approve_all(&self) {
        for some in self.letters("queued").chunks(200) {
            let read = some.iter().map(|it| json!({"id": it["id"], "revision": it["revision"]}));
            self.owner("sends.approve_many", json!({"ids": Vec::from_iter(read)}));
        }
    }

    fn person(&self, address: &str) -> Value {
        self.owner("people.list", json!({"q": address}))["people"][0].clone()
    }

    fn touches(&self, address: &str, direction: &str) -> Vec<Value> {
        let page = self.owner("people.touches", json!({"id": self.person(address)["id"]}));
        let touches = page["touches"].as_array().unwrap();
        touches.iter().filter(|it| it["direction"] == direction).cloned().collect()
    }

    fn mailbox(&self) -> Value {
        self.owner("fleet.mailboxes", json!({}))["mailboxes"][0].clone()
    }

    fn received_by(&self, address: &str) -> Vec<String> {
        let mut mails = self.host.mails(WORLD);
        mails.retain(|it| header(it, "To").unwrap().contains(address));
        mails
    }
}

fn one_step() -> Value {
    json!([{"subject": "Stock counts", "body_text": "Shall we talk? ".repeat(40)}])
}

/// `rest` is any more headers, an empty line, and the text.
fn mail_from(from: &str, id: &str, rest: &str) -> String {
    format!(
        "From: {from}\nTo: {ANN}\nSubject: Re: Stock counts\nMessage-ID: <{id}@leads.test>\n{rest}\n"
    )
}
