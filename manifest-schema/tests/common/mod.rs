#![allow(dead_code, reason = "each test file uses a part")]

use neutron_manifest::{Context, Fault, Manifest};
use serde_json::{Value, json};

pub const TYPICAL: &str = include_str!("../../examples/typical.json");

pub fn vectors() -> Vec<Value> {
    serde_json::from_str(include_str!("../vectors/manifests.json")).unwrap()
}

/// Every manifest that the vectors accept, and those with Neutron's own kinds.
pub fn valid_manifests() -> Vec<(Value, Context)> {
    let accepted = vectors().into_iter().filter(|case| case["expect"].get("ok").is_some());
    let manifests = accepted.filter_map(|case| match case["fn"].as_str().unwrap() {
        "source" | "plan" | "registrations" => Some((case["input"].clone(), Context::Source)),
        "package" => Some((case["input"].clone(), Context::Package)),
        _ => None,
    });
    let own = [mailer(), serde_json::from_str(TYPICAL).unwrap()];
    let manifests: Vec<_> = manifests.chain(own.map(|it| (it, Context::Source))).collect();
    assert_eq!(manifests.len(), 86);
    manifests
}

/// The smallest manifest, with `members` added or replaced.
pub fn app(members: Value) -> Value {
    let mut manifest = json!({ "format": 3, "id": "notes", "name": "Notes", "version": 100 });
    manifest.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    manifest
}

pub fn mailer() -> Value {
    app(json!({
        "func": { "on_event": { "type": "internal" } },
        "capabilities": {
            "webhooks": { "api": 1, "routes": [{
                "id": "events", "purpose": "Records bounces", "handler": "on_event",
                "provider": "resend", "max_request_bytes": 65536, "max_response_bytes": 256,
                "max_calls_per_hour": 3000, "forward_headers": [],
            }] },
            "provider_calls": { "api": 1, "endpoints": [{
                "id": "send", "provider": "resend", "purpose": "Sends approved letters",
                "path": "/emails", "methods": ["post", "get"], "request_headers": ["content-type"],
                "max_request_bytes": 65536, "max_response_bytes": 4096, "max_calls_per_day": 2000,
            }] },
            "randomness": { "api": 1 },
        },
    }))
}

pub fn with(mut value: Value, pointer: &str, new: Value) -> Value {
    *value.pointer_mut(pointer).unwrap() = new;
    value
}

pub fn parse(manifest: &Value) -> Manifest {
    Manifest::parse(manifest.to_string().as_bytes(), Context::Source).unwrap()
}

pub fn faults(text: impl AsRef<[u8]>) -> Vec<Fault> {
    Manifest::parse(text.as_ref(), Context::Source).unwrap_err().into_iter().collect()
}

#[track_caller]
pub fn only_fault(text: impl AsRef<[u8]>) -> Fault {
    let mut faults = faults(text);
    assert_eq!(faults.len(), 1, "{faults:#?}");
    faults.remove(0)
}

/// The JSON pointer of `value` and of everything in it.
pub fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(i, it)| (i.to_string(), it)).collect()
        }
        Value::Object(members) => members.iter().map(|(name, it)| (name.clone(), it)).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(step, child)| {
        pointers(child).into_iter().map(move |rest| format!("/{step}{rest}"))
    });
    std::iter::once(String::new()).chain(below).collect()
}
