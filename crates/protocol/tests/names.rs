mod vectors;

use neutron_protocol::{
    AppId, Digest, Version,
    digest::canonical_json,
    names::ingress_resource_id,
    origin,
    runtime_config::{RuntimeConfig, Target},
};
use serde_json::{Value, from_value, json};
use vectors::{Outcome, text};

/// Only `neutron-tools` has these, and its tests hold it to the same file.
const IN_THE_BROWSER: [&str; 10] = [
    "background_url",
    "canister_id_from_url",
    "canister_origin",
    "ingress_name",
    "method_name",
    "parent_origin",
    "stem",
    "tile_context",
    "tile_url",
    "tray_url",
];

#[test]
fn the_conformance_vectors_hold() {
    let mut cases: Vec<Value> = serde_json::from_str(include_str!("vectors/names.json")).unwrap();
    // The kernel writes a runtime config, and never reads one.
    let is_unwritten = |it: &Value| it["fn"] == "runtime_config" && it["expect"]["ok"].is_null();
    cases.retain(|case| !IN_THE_BROWSER.contains(&text(&case["fn"])) && !is_unwritten(case));
    vectors::check(&json!(cases).to_string(), run);
}

fn run(function: &str, input: &Value) -> Outcome {
    let part = |name: &str| text(&input[name]);
    let app = || part("app_id").parse::<AppId>();
    Ok(match function {
        "app_id_valid" => json!(AppId::is_well_formed(text(input))),
        "version_parse" => json!(text(input).parse::<Version>()?),
        "version_format" => json!(from_value::<Version>(input.clone())?.to_string()),
        "archive_filename" => {
            json!(from_value::<Version>(input["version"].clone())?.archive_name(&app()?))
        }
        "compare" => json!(rank(&input[0], input).cmp(&rank(&input[1], input)) as i8),
        "sort" => {
            let mut keys = input.as_array().unwrap().clone();
            keys.sort_by_key(|key| rank(key, input));
            json!(keys)
        }
        "sha256" => json!(Digest::of(text(input))),
        "ingress_resource_id" => json!(ingress_resource_id(part("protocol"), part("id"))?),
        "app_prefix" => json!(origin::app_prefix(&text(input).parse()?)),
        "nonce_prefix" => json!(origin::nonce_prefix(&text(input).parse()?)),
        "runtime_config" => {
            let origin = input["update_source_origin"].as_str();
            let source = origin.and_then(|it| it.split(['/', '.']).nth(2)?.parse().ok());
            let target = match part("target") {
                "ic" => Target::Ic { update_source: source },
                _ => Target::PocketIc { update_source: source.unwrap() },
            };
            let (canister, deployment) =
                (part("canister_id").parse()?, part("deployment_id").parse()?);
            json!(RuntimeConfig { target, canister, deployment }.write())
        }
        other => panic!("no function for {other}"),
    })
}

/// Where canonical JSON puts `key` among `keys`.
fn rank(key: &Value, keys: &Value) -> usize {
    let mut object = keys.as_array().unwrap().iter().map(|key| (text(key), 0)).collect();
    canonical_json(&mut object).find(&format!("{key}:")).unwrap()
}
