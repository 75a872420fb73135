//! The backend's functions, and the capabilities that name them.

use serde_json::Value;

use super::is_kernel;
use crate::{
    json::Json,
    report::{Report, quoted, suggest},
};

const INTERNAL: &str = r#"`"type": "internal"`"#;

pub fn type_of(function: &Value) -> &str {
    function["type"].as_str().unwrap_or("update")
}

fn is_internal(function: &Value) -> bool {
    type_of(function) == "internal"
}

/// Whether only the kernel calls it, and with nothing but the request.
fn is_private_handler(function: &Value) -> bool {
    is_internal(function) && !function.has("expose") && function["arg"].items().is_empty()
}

pub fn check<'a>(manifest: &'a Value, report: &mut Report<'a>) {
    for (name, function) in manifest["func"].members() {
        if !is_internal(function) && function.has("expose") {
            let message = "only an internal function can be exposed to apps";
            report.key_fault(&function["expose"], message, format_args!("give it {INTERNAL}"));
        }
        if !is_kernel(manifest) || is_internal(function) {
            report.forbid(function, "allow", "is only for the kernel's queries and updates");
        }
        for argument in function["arg"].items() {
            if let Some(need) = unmet_need(manifest, name, function, argument.text()) {
                let message = format!("this function cannot take {}", quoted(argument.text()));
                report.fault(argument, message, need);
            }
        }
    }
    check_references(manifest, report);
}

/// What `argument` lacks, if the function `name` may not take it.
fn unmet_need(
    manifest: &Value,
    name: &str,
    function: &Value,
    argument: &str,
) -> Option<&'static str> {
    let (declared, is_public) = (&manifest["capabilities"], !is_internal(function));
    let (is_met, need) = match argument {
        "canister_principal" => return None,
        "caller" => (is_public, "use it in a query or update"),
        "this" => {
            (is_public && is_kernel(manifest), "leave it to the kernel's queries and updates")
        }
        "task_capabilities" => {
            let tasks = declared["scheduled_tasks"]["tasks"].items();
            let is_task = tasks.iter().any(|task| task["method"] == name);
            (
                !is_public && is_task && declared.has("backend_calls"),
                "use it in a scheduled task's internal function, and declare `backend_calls`",
            )
        }
        "public_ingress_cycles" => {
            let routes = declared["public_ingress"]["routes"].items();
            let mut routes = routes.iter().filter(|route| route["handler"] == name).peekable();
            let is_paid = routes.peek().is_some()
                && routes.all(|route| route["mode"] == "update" && route["caller"] == "canister");
            (
                is_paid && function["type"] == "update" && function["async"] == false,
                "write `\"type\": \"update\"` and `\"async\": false`, and route only canisters' \
                 updates to it",
            )
        }
        _ => match argument.strip_prefix("memory_").map(|id| &manifest["memory"][id]) {
            Some(root) => (
                is_public && root.is_object() && root["retired"] != true,
                "name a root in `memory` that is not retired, in a query or update",
            ),
            None => (
                false,
                "write `caller`, `canister_principal`, `memory_<id>`, `task_capabilities` or \
                 `public_ingress_cycles`",
            ),
        },
    };
    (!is_met).then_some(need)
}

fn check_references<'a>(manifest: &'a Value, report: &mut Report<'a>) {
    let (functions, declared) = (&manifest["func"], &manifest["capabilities"]);
    let mut refer = |name: &'a Value, suits: &dyn Fn(&Value) -> bool, wanted: &str| {
        let Some(written) = name.as_str() else { return };
        match functions.get(written) {
            Some(function) if suits(function) => {}
            Some(_) => {
                let message = format!("the function {} cannot be used here", quoted(written));
                report.fault(name, message, format_args!("name one with {wanted}"));
            }
            None => {
                let nearest = report.nearest(written, functions.members().map(|(name, _)| name));
                let fix = suggest(nearest, format_args!("declare it there, with {wanted}"));
                report.fault(name, format!("{} is not in `func`", quoted(written)), fix);
            }
        }
    };
    for task in declared["scheduled_tasks"]["tasks"].items() {
        refer(&task["method"], &is_internal, INTERNAL);
    }
    for method in declared["preapproved_self_calls"]["methods"].items() {
        let suits = |it: &Value| !is_internal(it) && !it["arg"].lists("public_ingress_cycles");
        refer(method, &suits, "the type `query` or `update`, and no `public_ingress_cycles`");
    }
    for route in declared["public_ingress"]["routes"].items() {
        let is_synchronous = |it: &Value| !it.has("async") || it["async"] == false;
        let suits = |it: &Value| route["mode"] == type_of(it) && is_synchronous(it);
        refer(&route["handler"], &suits, "the route's `mode` as its type, and no `async`");
    }
    for mount in declared["http_routes"]["mounts"].items() {
        let suits = |it: &Value| is_private_handler(it) && it["async"] == false;
        let wanted = r#"`"type": "internal"`, `"async": false`, and no `expose` or `arg`"#;
        refer(&mount["handler"], &suits, wanted);
    }
    for route in declared["webhooks"]["routes"].items() {
        let wanted = r#"`"type": "internal"`, and no `expose` or `arg`"#;
        refer(&route["handler"], &is_private_handler, wanted);
    }
}
