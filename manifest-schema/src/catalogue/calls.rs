//! Calls from the backend to other canisters, and from the kernel's clock to the backend.

use std::iter;

use serde_json::Value;

use super::{
    API, ID, Kind, WHY, by_id, each, sole_resource,
    wording::{claim, count, cycles, interval, listed},
};
use crate::{
    json::{Json, pairs},
    patterns::{CANISTER, SYMBOL, is_plain},
    report::Report,
    shape::{
        Order, Pattern,
        Shape::{self, Array, Boolean, Object, Ruled, Spelled, Text, Words},
        integer, list, optional, required, set, span,
    },
};

pub const MOST_CYCLES_PER_CALL: u64 = 10_u64.pow(14);
const MOST_CYCLES_PER_DAY: u64 = 10_u64.pow(15);

pub const BACKEND_CALLS: Kind = Kind {
    id: "backend_calls",
    about: "Calls from the backend to canisters that are reserved for the app.",
    shape: Ruled(&CALLS, check_calls),
    needs_background: false,
    resources: |config| sole_resource(config.without(&["description", "install_reservations"])),
    describe: |config| {
        let reservations = each(&config["install_reservations"], describe_reservation);
        iter::once(describe_calls(config)).chain(reservations).collect()
    },
};

const CALLS: Shape = Object(&[
    API,
    required("description", &Text(280), WHY),
    required("reservation_scopes", &set(1..=3, &SCOPE), "The kinds of reservation it may ask for."),
    optional("install_reservations", &RESERVATIONS, "The reservations made on install."),
    required("max_concurrency", &integer(1..=20), "The most calls in flight."),
    required("max_cycles_per_call", &integer(0..=MOST_CYCLES_PER_CALL), "Cycles sent with a call."),
    required("max_cycles_per_day", &integer(0..=MOST_CYCLES_PER_DAY), "Cycles sent in a day."),
]);
const SCOPE: Shape = Words(&["exact", "method", "principal"]);
const RESERVATIONS: Shape =
    Array(&RESERVATION, span(1..=64), Order::Joined(&["kind", "principal", "method"]));
const RESERVATION: Shape = Object(&[
    required("kind", &SCOPE, "A canister's method, a method anywhere, or a whole canister."),
    optional("principal", &CANISTER, "The canister, unless the kind is method."),
    optional("method", &FOREIGN_METHOD, "The method, unless the kind is principal."),
]);
const FOREIGN_METHOD: Shape = Spelled(&Pattern {
    wants: "letters, digits and `_`",
    length: span(1..=192),
    accepts: |method| is_plain(method, "_"),
    regex: "[A-Za-z0-9_]+",
});

fn check_calls<'a>(config: &'a Value, report: &mut Report<'a>) {
    report.in_order(config, "max_cycles_per_call", "max_cycles_per_day");
    for reservation in config["install_reservations"].items() {
        let kind @ ("exact" | "method" | "principal") = reservation["kind"].text() else {
            continue;
        };
        if !config["reservation_scopes"].lists(kind) {
            let message = format_args!("`{kind}` is not among the `reservation_scopes`");
            report.fault(&reservation["kind"], message, "add it there");
        }
        for part in ["principal", "method"] {
            let whose = format!("an `exact` or `{part}` reservation");
            report.only_for(reservation, part, kind == "exact" || kind == part, &whose);
        }
    }
}

fn describe_calls(config: &Value) -> String {
    let scopes = config["reservation_scopes"].texts().map(|scope| match scope {
        "exact" => "one function of a canister",
        "method" => "one function of every canister",
        _ => "every function of a canister",
    });
    format!(
        "Calls other canisters in your Neutron's name, where you allow it, and may ask for {}. It \
         makes up to {} at a time, and sends up to {} with a call and {} a day. {}",
        listed(scopes),
        count(&config["max_concurrency"], "call"),
        cycles(&config["max_cycles_per_call"]),
        cycles(&config["max_cycles_per_day"]),
        claim(&config["description"]),
    )
}

fn describe_reservation(reservation: &Value) -> String {
    let function = reservation["method"].as_str().map(|name| format!("the function {name}"));
    let canister = reservation["principal"].as_str().map(|id| format!("the canister {id}"));
    format!(
        "From the moment it is installed, may call {} of {}.",
        function.as_deref().unwrap_or("any function"),
        canister.as_deref().unwrap_or("any canister"),
    )
}

pub const SCHEDULED_TASKS: Kind = Kind {
    id: "scheduled_tasks",
    about: "Internal functions that the kernel runs at intervals.",
    shape: Object(&[API, required("tasks", &TASKS, "The tasks.")]),
    needs_background: false,
    resources: |config| by_id(&config["tasks"], Value::clone),
    describe: |config| each(&config["tasks"], describe_task),
};

const TASKS: Shape = Ruled(&list(1..=2, &["id"], &TASK), check_tasks);
const TASK: Shape = Object(&[
    ID,
    required("method", &SYMBOL, "The internal function to run."),
    required("interval_seconds", &integer(10..=2_592_000), "The time between runs."),
    required("run_on_start", &Boolean, "Whether it also runs as soon as the app starts."),
    required("max_backend_calls", &integer(0..=100), "The most calls to canisters in one run."),
]);

fn check_tasks<'a>(tasks: &'a Value, report: &mut Report<'a>) {
    for (earlier, task) in pairs(tasks.items()) {
        if task["method"].is_string() && task["method"] == earlier["method"] {
            report.fault(&task["method"], "two tasks run this function", "give each its own");
        }
    }
}

fn describe_task(task: &Value) -> String {
    let calls = match &task["max_backend_calls"] {
        most if most == 0 => String::new(),
        most => format!(", with up to {} to other canisters each time", count(most, "call")),
    };
    format!(
        "Runs its task {} every {}{}, even while you are away{calls}.",
        task["id"].text(),
        interval(&task["interval_seconds"]),
        if task["run_on_start"] == true { " and when it starts" } else { "" },
    )
}
