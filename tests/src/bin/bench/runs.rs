//! What a run costs the runner, and what it leaves behind.

use std::fmt;

use neutron_tests::{cli::json_of, instance::Instance};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Bench, calls::CALLS};

const RUNAWAYS: &[&str] = &[
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "coroutine.wrap(function() while true do pcall(string.rep, 'x', 100) end end)()",
    "local s = ('('):rep(1e6) while true do pcall(string.find, s, '%b()') end",
    "local a, b = ('x'):rep(4e6), ('x'):rep(4e6) while true do local _ = a == b end",
    "while true do pcall(table.move, {}, 1, 1e15, 2) end",
    r"local s = ('\0'):rep(8e6) for i = 1, 1.9e6 do end while s <= s and s <= s do end",
    "local s = (' '):rep(5e6) while true do string.packsize(s) end",
    "local s, t = ('a'):rep(2e6), ('a'):rep(1e6) .. 'b' while true do s:find(t, 1, true) end",
];
const SERIES: u32 = 2000;

#[derive(Serialize)]
pub struct Runs {
    return_1_instructions: u64,
    /// Executions in the runner, the kernel and the app, beyond those of `return 1`.
    six_reads_messages: [u64; 3],
    longest_runaway_instructions: u64,
    heap_bytes_after_200: u64,
    heap_bytes_after_2000: u64,
}

pub fn measure(bench: &Bench) -> Runs {
    let runner = json_of(&mut bench.neutron(&["status"]))["funding"][2]["canister"].take();
    let [_, kernel, notes] = bench.canisters;
    let canisters = [runner.as_str().unwrap().parse().unwrap(), kernel, notes];
    let minted =
        json_of(&mut bench.neutron(&["token", "mint", "scripts", "--scopes", "read,scripts"]));
    let bearer = neutron_protocol::identity::Bearer::presented(minted["token"].as_str().unwrap());
    let run = |script: &str| {
        let before = canisters.map(|id| bench.meter(id));
        let result: Value = bench.gateway.call(&bearer, "run", json!({"script": script}));
        assert_eq!(result["isError"] == true, RUNAWAYS.contains(&script), "{script}: {result}");
        let after = canisters.map(|id| bench.meter(id));
        let messages = [0, 1, 2].map(|at| after[at].executions - before[at].executions);
        (after[0].instructions - before[0].instructions, messages)
    };

    bench.gateway.call(&bench.bearer, "notes_create", json!({"title": "Groceries"}));
    // The first run brings the runner the directory of tools.
    run("return 1");
    let (_, plain) = run("return 1");
    let (_, batched) =
        run(r#"local r = {"GET", "/api/notes/1"} return require("_lib").batch{r, r, r, r, r, r}"#);
    let [heap_bytes_after_200, heap_bytes_after_2000] = heap_over_a_series();
    Runs {
        return_1_instructions: (0..CALLS).map(|_| run("return 1").0).sum::<u64>()
            / u64::from(CALLS),
        six_reads_messages: [0, 1, 2].map(|at| batched[at] - plain[at]),
        longest_runaway_instructions: RUNAWAYS.iter().map(|script| run(script).0).max().unwrap(),
        heap_bytes_after_200,
        heap_bytes_after_2000,
    }
}

/// Each run is suspended once, since a trap before that takes its VM back by itself.
fn heap_over_a_series() -> [u64; 2] {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, 5 * neutron_tests::TRILLION);
    let heap_after = |runs: u32| {
        for traps in (0..runs).map(|number| number % 10 == 0) {
            let end = if traps { "local s = 'x' while true do s = s .. s end" } else { "return 1" };
            let script = format!(
                r#"local t = ("x"):rep(1e5) require("_lib").client:tool("notes_search") {end}"#
            );
            assert_eq!(instance.script(instance.owner, &script).is_err(), traps);
        }
        let status = instance.pic.canister_status(instance.runner, Some(instance.kernel)).unwrap();
        status.memory_metrics.wasm_memory_size.0.try_into().unwrap()
    };
    [heap_after(SERIES / 10), heap_after(SERIES - SERIES / 10)]
}

impl fmt::Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [runner, kernel, app] = self.six_reads_messages;
        writeln!(
            f,
            "`return 1`: {:.2} M instructions in the runner\n\
             Six reads in one batch add executions: runner {runner}, kernel {kernel}, app {app}\n\
             The longest of {} runaway scripts: {:.2} B instructions\n\
             The runner's heap: {} bytes after 200 runs, {} after {SERIES}, a tenth of them trapped",
            self.return_1_instructions as f64 / 1e6,
            RUNAWAYS.len(),
            self.longest_runaway_instructions as f64 / 1e9,
            self.heap_bytes_after_200,
            self.heap_bytes_after_2000,
        )
    }
}
