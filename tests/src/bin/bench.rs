//! What one MCP call costs in each canister, and how quickly `neutron dev` starts.

use std::{
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use candid::Principal;
use localnet::{Meter, Network, NetworkConfig};
use neutron_protocol::identity::Bearer;
use neutron_tests::{
    cli::{Dev, json_of, neutron, stdout_of},
    mcp::{Gateway, send, tool_call},
    module_cache,
};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

/// Enough to include the balance check that the kernel makes every hundredth call.
const CALLS: u32 = 100;
const LAYERS: [&str; 3] = ["proxy", "kernel", "app"];

#[derive(Serialize)]
struct Report {
    read: Cost,
    write: Cost,
    dev: Startup,
}

/// Means over `CALLS` calls.
#[derive(Serialize)]
struct Cost {
    layers: Vec<Layer>,
    total: Layer,
    cycles_over_fees: f64,
}

#[derive(Serialize)]
struct Layer {
    name: &'static str,
    messages: f64,
    instructions: u64,
    /// The part of `instructions` that is charged for touching memory pages.
    page_instructions: u64,
    /// What the platform charges for the same messages when they run no instruction.
    fees: u64,
    cycles: u64,
}

#[derive(Serialize)]
struct Startup {
    ready_uncompiled_seconds: f64,
    ready_seconds: f64,
    restart_seconds: f64,
    idle_megabytes: u64,
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let dev = measure_startup();
    let bench = Bench::open(folder.path());
    let note = json!({"title": "Groceries", "body": "Milk, rye bread and coffee."});
    let write = bench.measure("notes_create", &note);
    let report = Report { read: bench.measure("notes_get", &json!({"id": 50})), write, dev };
    if std::env::args().any(|argument| argument == "--json") {
        println!("{}", json!(report));
    } else {
        print(&report);
    }
}

fn measure_startup() -> Startup {
    let [cache, first, second] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let start = |folder: &Path| {
        let began = Instant::now();
        let dev = Dev::spawn(
            neutron(folder, &["dev", "--port", "0"]).env("XDG_CACHE_HOME", cache.path()),
        );
        (dev, began.elapsed().as_secs_f64())
    };
    let (_, ready_uncompiled_seconds) = start(first.path());
    let (dev, ready_seconds) = start(second.path());
    std::thread::sleep(Duration::from_secs(3));
    let resident =
        stdout_of(Command::new("ps").args(["-o", "rss=", "-p", &dev.process_id().to_string()]));
    drop(dev);
    Startup {
        ready_uncompiled_seconds,
        ready_seconds,
        restart_seconds: start(second.path()).1,
        idle_megabytes: resident.trim().parse::<u64>().unwrap() * 1024 / 1_000_000,
    }
}

struct Bench {
    network: Network,
    runtime: Runtime,
    gateway: Gateway,
    bearer: Bearer,
    canisters: [Principal; 3],
}

impl Bench {
    /// Lets `neutron dev` build an instance, then opens it in this process, where the meters are.
    fn open(folder: &Path) -> Self {
        let dev = Dev::start(folder);
        let apps = json_of(&mut neutron(folder, &["app", "list"]));
        let canisters =
            [dev.field("proxy"), dev.field("kernel"), apps[0]["canister"].as_str().unwrap()]
                .map(|id| id.parse().unwrap());
        let bearer = dev.bearer();
        drop(dev);
        let runtime = Runtime::new().unwrap();
        let dir = Some(folder.join(".neutron/replica"));
        let config =
            NetworkConfig { dir, module_cache: module_cache(), ..NetworkConfig::default() };
        let network = runtime.block_on(Network::start(config)).unwrap();
        let gateway = Gateway::new(&format!("http://127.0.0.1:{}", network.port()), canisters[0]);
        Self { network, runtime, gateway, bearer, canisters }
    }

    fn measure(&self, tool: &str, arguments: &Value) -> Cost {
        let call = || {
            let request =
                self.gateway.post_mcp(&self.bearer).header("mcp-protocol-version", "2025-11-25");
            let answer = send(request.json(&tool_call(tool, arguments.clone())));
            assert!(answer.json["result"]["structuredContent"].is_object(), "{}", answer.json);
        };
        let meters = || self.canisters.map(|id| self.runtime.block_on(self.network.meter(id)));
        // A first call grows memories that later ones reuse.
        call();
        let before = meters();
        (0..CALLS).for_each(|_| call());
        let after = meters();
        let layers = (0..LAYERS.len())
            .map(|at| Layer::between(LAYERS[at], &before[at..=at], &after[at..=at]));
        let total = Layer::between("total", &before, &after);
        Cost {
            layers: layers.collect(),
            cycles_over_fees: total.cycles as f64 / total.fees as f64,
            total,
        }
    }
}

impl Layer {
    fn between(name: &'static str, before: &[Meter], after: &[Meter]) -> Self {
        let mean = |reading: fn(&Meter) -> f64| {
            let sum = |meters: &[Meter]| meters.iter().map(reading).sum::<f64>();
            (sum(after) - sum(before)) / f64::from(CALLS)
        };
        let instructions = mean(|meter| meter.instructions as f64) as u64;
        let fees = mean(|meter| meter.message_fees as f64) as u64;
        Self {
            name,
            messages: mean(|meter| meter.executions as f64),
            instructions,
            page_instructions: mean(|meter| meter.page_instructions as f64) as u64,
            fees,
            cycles: fees + instructions,
        }
    }
}

fn print(Report { read, write, dev }: &Report) {
    for (title, cost) in [("MCP read (notes_get)", read), ("MCP write (notes_create)", write)] {
        println!("{title}, in millions, mean of {CALLS}");
        println!("  layer   messages  instructions  of which pages  platform fees  cycles");
        for layer in cost.layers.iter().chain([&cost.total]) {
            let [instructions, pages, fees, cycles] =
                [layer.instructions, layer.page_instructions, layer.fees, layer.cycles]
                    .map(|n| n as f64 / 1e6);
            let (name, messages) = (layer.name, layer.messages);
            println!(
                "  {name:<6}{messages:>10.2}{instructions:>14.2}{pages:>16.2}{fees:>15.2}{cycles:>8.2}"
            );
        }
        println!("  {:.2} times the platform's fees\n", cost.cycles_over_fees);
    }
    println!(
        "neutron dev: ready in {:.1} s ({:.1} s if it must compile the modules, {:.1} s on a restart), \
         then idles at {} MB",
        dev.ready_seconds, dev.ready_uncompiled_seconds, dev.restart_seconds, dev.idle_megabytes,
    );
}
