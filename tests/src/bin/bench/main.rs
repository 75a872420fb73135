//! Every figure of `docs/performance.md`.

mod browser;
mod calls;
mod connectors;
mod counts;
mod gate;
mod hooks;
mod keys;
mod letters;
mod list;
mod lookups;
mod outside;
mod packages;
mod relay;
mod revenue;
mod rounds;
mod runs;
mod startup;
mod status;
mod store;
mod week;

use std::{cell::LazyCell, fmt::Display, process::Command};

use candid::Principal;
use localnet::{Internet, Meter, Network, NetworkConfig};
use neutron_author::module_cache;
use neutron_protocol::{admin::Status, identity::Bearer};
use neutron_tests::{
    cli::{Dev, json_of, neutron},
    mcp::Gateway,
};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

const PARTS: [&str; 22] = [
    "dev",
    "hooks",
    "browser",
    "screens",
    "calls",
    "packages",
    "runs",
    "keys",
    "revenue",
    "status",
    "store",
    "migration",
    "gate",
    "list",
    "week",
    "lookups",
    "letters",
    "relay",
    "connectors",
    "rounds",
    "counts",
    "idle",
];

fn main() {
    let mut wanted: Vec<String> = std::env::args().skip(1).collect();
    let [as_json, check, record] = ["--json", "--check", "--record"]
        .map(|flag| wanted.extract_if(.., |word| word == flag).count() > 0);
    assert!(wanted.iter().all(|part| PARTS.contains(&part.as_str())), "the parts are {PARTS:?}");
    let wants = |part: &str| wanted.is_empty() || wanted.iter().any(|word| word == part);
    let mut report = Report { json: as_json.then(Map::new) };

    if wants("dev") {
        report.add("dev", &startup::measure());
    }
    if wants("hooks") {
        report.add("hooks", &hooks::measure());
    }
    if wants("browser") {
        report.add("browser", &browser::measure("bench.ts"));
    }
    if wants("screens") {
        report.add("screens", &browser::measure("bench-screens.ts"));
    }
    let bench = LazyCell::new(Bench::open);
    if wants("calls") || wants("packages") {
        let note = json!({"title": "Groceries", "body": "Milk, rye bread and coffee."});
        report.add("write", &calls::measure(&bench, "notes_create", &note));
        let read = calls::measure(&bench, "notes_get", &json!({"id": 50}));
        report.add("read", &read);
        report.add("call_vs_fee_floor", &read.cycles_over_fees);
        if wants("packages") {
            report.add("packages", &packages::measure(&bench, read.app_instructions()));
        }
    }
    if wants("runs") {
        report.add("runs", &runs::measure(&bench));
    }
    if wants("keys") {
        report.add("keys", &keys::measure());
    }
    if wants("revenue") {
        let revenue = revenue::measure(&bench);
        report.add("revenue", &revenue);
        report.add("status_growth", &revenue.status_growth());
        report.add("tools_list_bytes", &revenue.tools_list_bytes);
    }
    if wants("status") {
        let status = status::measure();
        report.add("status", &status);
        report.add("status_vs_six_cycles", &status.cycles_ratio());
        report.add("status_vs_six_bytes", &status.bytes_ratio());
    }
    if wants("store") {
        let store = store::measure();
        report.add("store", &store);
        report.add("search_growth", &store.search_growth());
    }
    if wants("migration") {
        report.add("migration", &store::migrate());
    }
    if wants("gate") {
        let gate = gate::measure();
        report.add("gate", &gate);
        report.add("gate_growth", &gate.growth());
    }
    if wants("list") {
        let list = list::measure();
        report.add("list", &list);
        report.add("list_vs_call", &list.over_a_read());
    }
    if wants("week") {
        let week = week::measure();
        report.add("week", &week);
        report.add("week_calls", &week.calls);
        report.add("week_bytes", &week.bytes);
    }
    if wants("lookups") {
        report.add("lookups", &lookups::measure());
    }
    if wants("letters") {
        report.add("letters", &letters::measure());
    }
    if wants("relay") {
        report.add("relay", &relay::measure());
    }
    if wants("connectors") {
        let connectors = connectors::measure();
        report.add("connectors", &connectors);
        report.add("guarded_vs_fee_floor", &connectors.one.call.cycles_over_fees);
        report.add("connectors_growth", &connectors.growth());
    }
    if wants("rounds") {
        report.add("rounds", &rounds::measure());
    }
    if wants("counts") {
        let counts = counts::measure();
        report.add("counts", &counts);
        if record {
            counts.record();
        } else if check {
            counts.check();
        }
    }
    if wants("idle") {
        report.add("idle", &counts::idle());
    }
    report.json.into_iter().for_each(|json| println!("{}", Value::Object(json)));
}

/// Text is printed as it is measured, and JSON at the end.
struct Report {
    json: Option<Map<String, Value>>,
}

impl Report {
    fn add(&mut self, name: &str, figures: &(impl Display + Serialize)) {
        match &mut self.json {
            Some(json) => json.extend([(name.to_owned(), json!(figures))]),
            None => println!("[{name}] {figures}\n"),
        }
    }
}

struct Bench {
    network: Network,
    runtime: Runtime,
    gateway: Gateway,
    bearer: Bearer,
    /// The proxy, the kernel and `notes`.
    canisters: [Principal; 3],
    folder: TempDir,
}

impl Bench {
    fn open() -> Self {
        Self::open_with(&[])
    }

    /// Lets `neutron dev` build an instance, then opens it in this process, where the meters are.
    /// Outcalls to each of `hosts` go to that loopback port, and all others fail.
    fn open_with(hosts: &[(&str, u16)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dev = Dev::start(folder.path());
        let apps = json_of(&mut neutron(folder.path(), &["app", "list"]));
        let notes = apps.as_array().unwrap().iter().find(|app| app["id"] == "notes").unwrap();
        let canisters =
            [dev.field("proxy"), dev.field("kernel"), notes["canister"].as_str().unwrap()]
                .map(|id| id.parse().unwrap());
        let bearer = dev.bearer();
        drop(dev);
        let runtime = Runtime::new().unwrap();
        let dir = Some(folder.path().join(".neutron/replica"));
        let double = |(host, port): &(&str, u16)| format!("{host}=http://127.0.0.1:{port}").parse();
        let doubles = hosts.iter().map(double).map(Result::unwrap).collect();
        let internet = Internet { online: false, doubles };
        let config =
            NetworkConfig { dir, internet, module_cache: module_cache(), ..Default::default() };
        let network = runtime.block_on(Network::start(config)).unwrap();
        let gateway = Gateway::new(&format!("http://127.0.0.1:{}", network.port()), canisters[0]);
        Self { network, runtime, gateway, bearer, canisters, folder }
    }

    fn all_canisters(&self) -> Vec<Principal> {
        let Status { funding, .. } =
            serde_json::from_value(json_of(&mut self.neutron(&["status"]))).unwrap();
        funding.iter().map(|line| line.canister).collect()
    }

    fn meter(&self, canister: Principal) -> Meter {
        self.runtime.block_on(self.network.meter(canister))
    }

    fn neutron(&self, arguments: &[&str]) -> Command {
        let mut command = neutron(self.folder.path(), arguments);
        command.args(["--network", self.gateway.origin(), "--identity", ".neutron/owner.pem"]);
        command.args(["--kernel", &self.canisters[1].to_text()]);
        command
    }
}
