//! The entries that follow from the rest of a manifest, in plan order.
//!
//! Their shapes bound a plan that comes from elsewhere. What they leave unchecked is settled by
//! deriving the entry again.

use neutron_protocol::{Version, text::one_line};
use serde_json::Value;

use super::{
    Kind, by_id, each, no_resources,
    wording::{http_methods, listed},
};
use crate::{
    json::Json,
    layout::{CALLED_FUNCTIONS, COUNTER, FUNCTION_TYPE},
    manifest::checked,
    patterns::{ALIAS, APP_ID, SYMBOL, SYMBOL_PATTERN, TILE_ID, is_plain, is_relative_path},
    shape::{
        Member, Order, Pattern,
        Shape::{self, Array, Object, Spelled, Unchecked},
        UNBOUNDED, list, optional, required, sequence, set, span,
    },
};

pub static DERIVED: [Kind; 10] = [
    derived("stable_memory", STABLE_MEMORY, |config| {
        each(&config["resources"], |root| format!("Keeps its own data in {}.", name(&root["id"])))
    }),
    derived("memory_lifecycle", MEMORY_LIFECYCLE, describe_lifecycle),
    derived("app_calls", APP_CALLS, |config| each(&config["dependencies"], describe_dependency)),
    derived("backend_environment", ENVIRONMENT, |config| {
        let interfaces = each(&config["interfaces"], |it| it["id"].text().replace('_', " "));
        vec![format!("Gives its backend access to {}.", listed(interfaces))]
    }),
    Kind {
        resources: |config| by_id(&config["mounts"], Value::clone),
        ..derived("certified_read_routes", READ_ROUTES, |config| {
            each(&config["mounts"], describe_read_route)
        })
    },
    derived("function_resources", FUNCTION_RESOURCES, |config| {
        each(&config["functions"], describe_function)
    }),
    derived("app_exports", APP_EXPORTS, |config| {
        each(&config["methods"], |it| {
            format!("Lets apps that depend on it use its function {}.", name(&it["method"]))
        })
    }),
    derived("tile_endpoints", TILES, |config| {
        each(&config["endpoints"], |tile| {
            format!("Shows a page in its tile {}.", name(&tile["id"]))
        })
    }),
    derived("background_endpoint", Object(&[PATH, field("frame_security", &Unchecked)]), |_| {
        vec!["Runs a page unseen for as long as your Neutron is open in a browser.".into()]
    }),
    derived("tray_endpoint", Object(&[PATH]), |_| vec!["Puts an icon in your tray.".into()]),
];

const fn derived(id: &'static str, shape: Shape, describe: fn(&Value) -> Vec<String>) -> Kind {
    Kind { id, about: "", shape, needs_background: false, resources: no_resources, describe }
}

const fn field(name: &'static str, shape: &'static Shape) -> Member {
    required(name, shape, "")
}

// A plan's ids and paths may be longer than a manifest's.
const ROOT_ID: Shape = Spelled(&Pattern {
    length: span(1..=UNBOUNDED),
    accepts: |id| is_plain(id, "_") && !id.starts_with(|first: char| first.is_ascii_digit()),
    ..SYMBOL_PATTERN
});
const TILE: Member = field("id", &Spelled(&Pattern { length: span(1..=UNBOUNDED), ..TILE_ID }));
const PATH: Member = field("path", &Spelled(&RELATIVE_PATH));
const RELATIVE_PATH: Pattern = Pattern {
    wants: "a relative path",
    length: span(1..=UNBOUNDED),
    accepts: is_relative_path,
    regex: r"[^\\]+",
};

const STABLE_MEMORY: Shape = Object(&[field("resources", &list(1..=64, &["id"], &ROOT))]);
const ROOT: Shape = Object(&[field("id", &ROOT_ID), field("version", &COUNTER)]);

const MEMORY_LIFECYCLE: Shape = Object(&[
    field("retirements", &list(1..=64, &["id"], &Object(&[field("id", &ROOT_ID)]))),
    field("consumptions", &list(0..=256, &["memory", "from", "to"], &CONSUMPTION)),
]);
const CONSUMPTION: Shape = Object(&[
    field("memory", &ROOT_ID),
    field("from", &COUNTER),
    field("to", &COUNTER),
    field("retired_resources", &sequence(1..=16, &ROOT_ID)),
]);

const APP_CALLS: Shape = Object(&[field("dependencies", &list(1..=32, &["alias"], &DEPENDENCY))]);
const DEPENDENCY: Shape = Object(&[
    field("alias", &Spelled(&ALIAS)),
    field("app", &APP_ID),
    field("min_version", &Shape::Version),
    field("methods", &CALLED_FUNCTIONS),
]);

const ENVIRONMENT: Shape = Object(&[field("interfaces", &list(1..=8, &["id"], &INTERFACE))]);
const INTERFACE: Shape = Object(&[field("id", &SYMBOL), field("api", &COUNTER)]);

const READ_ROUTES: Shape = Object(&[field("mounts", &list(1..=16, &["id"], &READ_ROUTE))]);
const READ_ROUTE: Shape = Object(&[
    field("id", &SYMBOL),
    field("surface", &Unchecked),
    field("authority_mode", &Unchecked),
    field("methods", &set(1..=2, &SYMBOL)),
    field("mode", &Unchecked),
    field("store", &Unchecked),
    field("max_request_bytes", &Unchecked),
]);

const FUNCTION_RESOURCES: Shape =
    Object(&[field("functions", &list(1..=256, &["method"], &FUNCTION))]);
const FUNCTION: Shape = Object(&[
    field("method", &SYMBOL),
    field("mode", &FUNCTION_TYPE),
    field("resources", &Array(&RESOURCE, span(1..=16), Order::Written(&["kind", "id"]))),
]);
const RESOURCE: Shape = Object(&[
    field("kind", &SYMBOL),
    optional("id", &ROOT_ID, ""),
    optional("interfaces", &Unchecked, ""),
]);

const APP_EXPORTS: Shape = Object(&[field("methods", &list(1..=256, &["method"], &EXPORT))]);
const EXPORT: Shape = Object(&[field("method", &SYMBOL), field("mode", &Unchecked)]);

const TILES: Shape = Object(&[field("endpoints", &list(1..=32, &["id"], &Object(&[TILE, PATH])))]);

fn name(id: &Value) -> String {
    one_line(id.text(), 128)
}

fn describe_lifecycle(config: &Value) -> Vec<String> {
    let retired =
        |root: &Value| format!("Gives up the data that it kept in {}.", name(&root["id"]));
    let mut sentences = each(&config["retirements"], retired);
    sentences.extend(each(&config["consumptions"], |step| {
        format!(
            "Moves the data of {} into {}, when that goes from format {} to {}.",
            listed(each(&step["retired_resources"], name)),
            name(&step["memory"]),
            step["from"],
            step["to"],
        )
    }));
    sentences
}

fn describe_dependency(dependency: &Value) -> String {
    format!(
        "Needs the app {}, version {} or later, and uses its {}.",
        dependency["app"].text(),
        checked::<Version>(&dependency["min_version"]),
        listed(dependency["methods"].texts()),
    )
}

fn describe_read_route(mount: &Value) -> String {
    let (id, methods) = (mount["id"].text(), http_methods(&mount["methods"]));
    format!("Lets anyone on the internet read the files at its address {id} ({methods}).")
}

fn describe_function(function: &Value) -> String {
    let given = each(&function["resources"], |resource| match resource["kind"].text() {
        "caller" => "the identity of its caller".into(),
        "canister_principal" => "your Neutron's address".into(),
        "actor_self" => "full control of your Neutron".into(),
        "stable_memory" => format!("the data in {}", name(&resource["id"])),
        "task_capabilities" => "a way to call other canisters".into(),
        _ => "the cycles that its caller pays".into(),
    });
    format!("Gives its function {} {}.", name(&function["method"]), listed(given))
}
