//! From a plan back to the smallest manifest that could have produced it.

use serde_json::{Value, json};

use super::{Plan, is_declared};
use crate::json::Json;

impl Plan {
    /// It has what the rules between parts look at, and lacks names, titles and modules.
    pub(super) fn implied_manifest(&self) -> Value {
        let mut manifest = json!({ "id": self.app, "version": self.version });
        for entry in &self.entries {
            if is_declared(entry.kind) {
                manifest["capabilities"][entry.kind.id] = entry.config.clone();
            }
            imply(entry.kind.id, &entry.config, &mut manifest);
        }
        manifest
    }
}

fn imply(id: &str, config: &Value, manifest: &mut Value) {
    let each = |member: &str| config[member].items().iter();
    match id {
        "scheduled_tasks" => each("tasks").for_each(|it| internal(manifest, &it["method"])),
        "http_routes" => each("mounts").for_each(|it| internal(manifest, &it["handler"])),
        "webhooks" => each("routes").for_each(|it| internal(manifest, &it["handler"])),
        "public_ingress" => {
            each("routes").for_each(|it| declare(manifest, &it["handler"], it["mode"].text()));
        }
        "preapproved_self_calls" => {
            each("methods").for_each(|it| declare(manifest, &it["method"], it["mode"].text()));
            let names = each("methods").map(|it| it["method"].clone());
            manifest["capabilities"][id]["methods"] = names.collect();
        }
        "function_resources" => each("functions").for_each(|it| {
            declare(manifest, &it["method"], it["mode"].text());
            let arguments = it["resources"].items().iter().map(argument);
            manifest["func"][it["method"].text()]["arg"] = arguments.collect();
        }),
        "app_exports" => each("methods").for_each(|it| {
            internal(manifest, &it["method"]);
            manifest["func"][it["method"].text()]["expose"] = "apps".into();
        }),
        "stable_memory" => each("resources").for_each(|it| {
            let root = &mut manifest["memory"][it["id"].text()];
            root["version"] = it["version"].clone();
            root["schemas"][it["version"].to_string()] = json!({});
        }),
        "memory_lifecycle" => {
            each("retirements")
                .for_each(|it| manifest["memory"][it["id"].text()]["retired"] = true.into());
            each("consumptions")
                .for_each(|it| migrate(&mut manifest["memory"][it["memory"].text()], it));
        }
        "app_calls" => each("dependencies").for_each(|it| {
            let dependency = &mut manifest["dependencies"][it["alias"].text()];
            *dependency = it.only(&["app", "min_version"]);
            dependency["functions"] = it["methods"].clone();
        }),
        "backend_environment" => each("interfaces").for_each(|it| {
            manifest["backend"]["capabilities"][it["id"].text()] = it.only(&["api"]);
        }),
        "tile_endpoints" => manifest["tiles"] = config["endpoints"].clone(),
        "background_endpoint" => manifest["background"] = config.only(&["path"]),
        "tray_endpoint" => manifest["tray"] = config.clone(),
        _ => {}
    }
}

/// Where entries disagree about a function the last wins, and the rules then refuse the others.
fn declare(manifest: &mut Value, name: &Value, mode: &str) {
    let function = &mut manifest["func"][name.text()];
    function["type"] = mode.into();
    function["async"] = false.into();
}

fn internal(manifest: &mut Value, name: &Value) {
    declare(manifest, name, "internal");
}

fn argument(resource: &Value) -> String {
    match resource["kind"].text() {
        "stable_memory" => format!("memory_{}", resource["id"].text()),
        "actor_self" => "this".into(),
        kind => kind.into(),
    }
}

fn migrate(root: &mut Value, consumption: &Value) {
    let mut migration = consumption.only(&["from", "to"]);
    migration["consume"] = consumption["retired_resources"].clone();
    for end in ["from", "to"] {
        root["schemas"][consumption[end].to_string()] = json!({});
    }
    match &mut root["migrations"] {
        Value::Array(migrations) => migrations.push(migration),
        none => *none = json!([migration]),
    }
}
