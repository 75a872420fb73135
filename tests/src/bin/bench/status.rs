//! `campaign_status`, beside the six cheapest calls that touch on the same figures, the overview aside.

use std::fmt;

use neutron_tests::{
    cli::json_of,
    mcp::{send, tool_call},
    project_path,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Bench, revenue::leads};

const PEOPLE: usize = 1000;

#[derive(Serialize)]
pub struct Status {
    procedure: Cost,
    six_calls: Cost,
}

#[derive(Default, Serialize)]
struct Cost {
    cycles: u128,
    bytes: usize,
}

impl Status {
    pub fn cycles_ratio(&self) -> f64 {
        self.procedure.cycles as f64 / self.six_calls.cycles as f64
    }

    pub fn bytes_ratio(&self) -> f64 {
        self.procedure.bytes as f64 / self.six_calls.bytes as f64
    }
}

/// The demo's campaign, which has some of everything, filled up with imported people.
pub fn measure() -> Status {
    let bench = Bench::open();
    json_of(bench.neutron(&["run", "--yes"]).arg(project_path("crates/cli/src/demo/revenue.lua")));
    let call = |tool, arguments| {
        bench.gateway.call(&bench.bearer, tool, arguments)["structuredContent"].take()
    };
    let people = || {
        let status = call("campaign_status", json!({"campaign": "demo"}));
        status["people"].as_object().unwrap().values().filter_map(Value::as_u64).sum::<u64>()
            as usize
    };
    let csv = leads(people()..PEOPLE);
    for dry_run in [true, false] {
        call("people_import", json!({"campaign": "demo", "csv": csv, "dry_run": dry_run}));
    }
    assert_eq!(people(), PEOPLE);

    let canisters = bench.all_canisters();
    let spent = || -> u128 {
        let meters = canisters.iter().map(|id| bench.meter(*id));
        meters.map(|meter| meter.message_fees + u128::from(meter.instructions)).sum()
    };
    let cost = |calls: &[(&str, Value)]| {
        let (before, mut bytes) = (spent(), 0);
        for (tool, arguments) in calls {
            let request =
                bench.gateway.post_mcp(&bench.bearer).json(&tool_call(tool, arguments.clone()));
            let answer = send(request).json;
            assert!(answer["result"]["structuredContent"].is_object(), "{answer}");
            bytes += answer.to_string().len();
        }
        Cost { cycles: spent() - before, bytes }
    };
    let six = [
        ("crm.campaigns.pipeline", json!({"id": "demo"})),
        ("crm.people.list", json!({"campaign": "demo", "limit": 1})),
        ("crm.sends.pending", json!({"campaign": "demo", "limit": 1})),
        ("crm.campaigns.replies", json!({"id": "demo", "since": "2000-01-01"})),
        ("crm.costs.get", json!({})),
        ("crm.campaigns.results", json!({"id": "demo"})),
    ];
    Status {
        procedure: cost(&[("campaign_status", json!({"campaign": "demo"}))]),
        six_calls: cost(&six),
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, cost) in [("campaign_status", &self.procedure), ("six calls", &self.six_calls)] {
            write!(
                f,
                "\n  {name:<17}{:>8.1} M cycles{:>9} bytes",
                cost.cycles as f64 / 1e6,
                cost.bytes
            )?;
        }
        Ok(())
    }
}
