//! Every figure of `docs/performance.md`.

mod calls;
mod packages;
mod runs;
mod startup;

use std::process::Command;

use candid::Principal;
use localnet::{Meter, Network, NetworkConfig};
use neutron_author::module_cache;
use neutron_protocol::identity::Bearer;
use neutron_tests::{
    cli::{Dev, json_of, neutron},
    mcp::Gateway,
};
use serde_json::json;
use tempfile::TempDir;
use tokio::runtime::Runtime;

fn main() {
    let dev = startup::measure();
    let bench = Bench::open();
    let note = json!({"title": "Groceries", "body": "Milk, rye bread and coffee."});
    let write = calls::measure(&bench, "notes_create", &note);
    let read = calls::measure(&bench, "notes_get", &json!({"id": 50}));
    let runs = runs::measure(&bench);
    let packages = packages::measure(&bench, read.app_instructions());
    if std::env::args().any(|argument| argument == "--json") {
        println!(
            "{}",
            json!({"read": read, "write": write, "runs": runs, "packages": packages, "dev": dev})
        );
    } else {
        println!("MCP read (notes_get), {read}\n\nMCP write (notes_create), {write}\n");
        println!("{runs}\n{packages}\n{dev}");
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
    /// Lets `neutron dev` build an instance, then opens it in this process, where the meters are.
    fn open() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dev = Dev::start(folder.path());
        let apps = json_of(&mut neutron(folder.path(), &["app", "list"]));
        let canisters =
            [dev.field("proxy"), dev.field("kernel"), apps[0]["canister"].as_str().unwrap()]
                .map(|id| id.parse().unwrap());
        let bearer = dev.bearer();
        drop(dev);
        let runtime = Runtime::new().unwrap();
        let dir = Some(folder.path().join(".neutron/replica"));
        let config =
            NetworkConfig { dir, module_cache: module_cache(), ..NetworkConfig::default() };
        let network = runtime.block_on(Network::start(config)).unwrap();
        let gateway = Gateway::new(&format!("http://127.0.0.1:{}", network.port()), canisters[0]);
        Self { network, runtime, gateway, bearer, canisters, folder }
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
