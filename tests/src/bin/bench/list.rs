//! What `tools/list` costs beside a read, with 3 apps and with 50.

use std::{fmt, time::Duration};

use neutron_protocol::{admin::Status, identity::Scope};
use neutron_tests::{
    TRILLION,
    draft::Draft,
    instance::Instance,
    mcp::{rpc, tool_call},
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::gate;

const REPEATS: u64 = 20;

#[derive(Serialize)]
pub struct List([Cycles; 2]);

/// Of all canisters together.
#[derive(Serialize)]
struct Cycles {
    apps: usize,
    /// The first after the apps were installed, which asks each of them.
    first_list: u64,
    /// The next. With 3 apps it asks the Revenue Engine again, which called the kernel as it started.
    next_list: u64,
    /// Each follows a write.
    list: u64,
    read: u64,
}

impl List {
    pub fn over_a_read(&self) -> f64 {
        self.0.iter().map(|it| it.list as f64 / it.read as f64).fold(0.0, f64::max)
    }
}

pub fn measure() -> List {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, 5 * TRILLION);
    [Draft::revenue(), Draft::work()].iter().for_each(|app| _ = instance.install(app));
    let few = cycles(&instance, 3);
    gate::add_apps(&instance, 3);
    List([few, cycles(&instance, gate::APPS)])
}

fn cycles(instance: &Instance, apps: usize) -> Cycles {
    let bearer = instance.token(&format!("agent{apps}"), Scope::ALL);
    let Status { funding, .. } = instance.admin("status", ()).unwrap();
    let spent = || -> u64 {
        let meters = funding.iter().map(|line| instance.meter(line.canister));
        meters.map(|meter| meter.message_fees as u64 + meter.instructions).sum()
    };
    let cost = |body: &Value| {
        let before = spent();
        let (_, answer) = instance.finish_mcp(instance.submit_mcp(&bearer, body).unwrap());
        let result = &answer["result"];
        assert!(
            result.is_object() && result["isError"] != true && result["_meta"].is_null(),
            "{answer}"
        );
        spent() - before
    };
    let list = rpc("tools/list", json!({}));
    let (first_list, next_list) = (cost(&list), cost(&list));
    instance.pass(Duration::from_secs(11 * 60));
    cost(&list);
    let mean = |body: &Value| {
        let after_a_write = |_| {
            instance.run("notes_create", json!({"title": "Groceries"}));
            cost(body)
        };
        (0..REPEATS).map(after_a_write).sum::<u64>() / REPEATS
    };
    Cycles {
        apps,
        first_list,
        next_list,
        list: mean(&list),
        read: mean(&tool_call("notes_get", json!({"id": 1}))),
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|Cycles { apps, first_list, next_list, list, read }| {
            let [first, next, list, read] = [first_list, next_list, list, read].map(|it| *it as f64 / 1e6);
            write!(f, "\n  {apps} apps: {list:.1} M cycles, the first {first:.1} M, the next {next:.1} M, and a read {read:.1} M")
        })
    }
}
