//! From a valid manifest to its plan.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Entry, Plan, kinds};
use crate::{
    catalogue::{EPHEMERAL_FRAME, OPAQUE_FRAME, PERSISTENT_FRAME},
    json::Json,
    layout::DEFAULT_PAGE,
    manifest::checked,
    rules::{is_kernel, type_of},
};

impl Plan {
    pub(crate) fn of(manifest: &Value) -> Self {
        let entries = kinds().filter_map(|kind| Some(Entry::new(kind, config(kind.id, manifest)?)));
        let (app, version) = (checked(&manifest["id"]), checked(&manifest["version"]));
        Self { app, version, entries: entries.collect() }
    }
}

/// The config of the entry `id`, not yet sorted, if the plan has that entry.
fn config(id: &str, manifest: &Value) -> Option<Value> {
    let (declared, functions) = (&manifest["capabilities"], &manifest["func"]);
    match id {
        "preapproved_self_calls" => {
            let with_mode = |name| json!({ "method": name, "mode": type_of(&functions[name]) });
            let methods: Value = declared.get(id)?["methods"].texts().map(with_mode).collect();
            Some(json!({ "api": 1, "methods": methods }))
        }
        "stable_memory" => {
            let active = manifest["memory"].members().filter(|(_, root)| root["retired"] != true);
            listing(
                "resources",
                active.map(|(id, it)| json!({ "id": id, "version": it["version"] })),
            )
        }
        "memory_lifecycle" => memory_lifecycle(&manifest["memory"]),
        "app_calls" => listing("dependencies", manifest["dependencies"].members().map(app_call)),
        "backend_environment" => {
            let selected = manifest["backend"]["capabilities"].members();
            listing("interfaces", selected.map(|(id, it)| json!({ "id": id, "api": it["api"] })))
        }
        "certified_read_routes" => {
            let collections = declared["certified_assets"]["collections"].items().iter();
            let mounts: BTreeMap<_, _> = collections.map(|it| (it["mount"].text(), it)).collect();
            listing("mounts", mounts.into_values().map(read_route))
        }
        "function_resources" => listing("functions", functions.members().filter_map(resources)),
        "app_exports" => {
            let exposed = functions.members().filter(|(_, function)| function.has("expose"));
            listing("methods", exposed.map(|(name, _)| json!({ "method": name, "mode": "update" })))
        }
        "tile_endpoints" if is_kernel(manifest) => None,
        "tile_endpoints" => {
            listing("endpoints", manifest["tiles"].items().iter().map(tile_endpoint))
        }
        "background_endpoint" => {
            let path = &manifest.get("background")?["path"];
            Some(json!({ "path": path, "frame_security": frame_security(declared) }))
        }
        "tray_endpoint" => Some(manifest.get("tray")?.only(&["path"])),
        _ => declared.get(id).cloned(),
    }
}

/// A config of one array, unless there is nothing to list.
fn listing(member: &str, items: impl Iterator<Item = Value>) -> Option<Value> {
    let items: Vec<Value> = items.collect();
    (!items.is_empty()).then(|| Value::from_iter([(member, items)]))
}

fn memory_lifecycle(memory: &Value) -> Option<Value> {
    let retired = memory.members().filter(|(_, root)| root["retired"] == true);
    let mut config = listing("retirements", retired.map(|(id, _)| json!({ "id": id })))?;
    let consumptions = memory.members().flat_map(|(id, root)| {
        let steps =
            root["migrations"].items().iter().filter(|it| !it["consume"].items().is_empty());
        steps.map(move |it| {
            let (from, to, consumed) = (&it["from"], &it["to"], &it["consume"]);
            json!({ "memory": id, "from": from, "to": to, "retired_resources": consumed })
        })
    });
    config["consumptions"] = consumptions.collect();
    Some(config)
}

fn app_call((alias, dependency): (&str, &Value)) -> Value {
    json!({
        "alias": alias,
        "app": dependency["app"],
        "min_version": dependency["min_version"],
        "methods": dependency["functions"],
    })
}

fn read_route(collection: &Value) -> Value {
    let (authority_mode, methods) = match collection["kind"].text() {
        "publication" => ("exact_neutron_host_v1", json!(["GET", "HEAD"])),
        _ => ("canister_gateway_v1", json!(["GET"])),
    };
    json!({
        "id": collection["mount"],
        "surface": "shared_app_path",
        "authority_mode": authority_mode,
        "methods": methods,
        "mode": "certified_store",
        "store": "certified_assets",
        "max_request_bytes": 0,
    })
}

fn resources((name, function): (&str, &Value)) -> Option<Value> {
    let resource = |argument: &str| match (argument, argument.strip_prefix("memory_")) {
        (_, Some(id)) => json!({ "kind": "stable_memory", "id": id }),
        ("this", _) => json!({ "kind": "actor_self" }),
        ("task_capabilities", _) => {
            json!({ "kind": argument, "interfaces": [{ "id": "backend_calls", "api": 1 }] })
        }
        _ => json!({ "kind": argument }),
    };
    let mut item = listing("resources", function["arg"].texts().map(resource))?;
    item["method"] = name.into();
    item["mode"] = type_of(function).into();
    Some(item)
}

fn tile_endpoint(tile: &Value) -> Value {
    json!({ "id": tile["id"], "path": tile["path"].as_str().unwrap_or(DEFAULT_PAGE) })
}

fn frame_security(declared: &Value) -> &'static str {
    if declared.has("persistent_browser_storage") {
        PERSISTENT_FRAME
    } else if declared.has("dedicated_resident_origin") {
        EPHEMERAL_FRAME
    } else {
        OPAQUE_FRAME
    }
}
