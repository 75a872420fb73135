mod vectors;

use candid::Principal;
use neutron_protocol::{
    AppId, Code, Digest, Refusal, Version,
    digest::canonical_json,
    names::ingress_resource_id,
    origin::{self, Dedicated, Frames, Gateway, Tile, TileContext},
    runtime_config::RuntimeConfig,
};
use serde_json::{Value, from_value, json};
use vectors::{Outcome, text};

#[test]
fn the_conformance_vectors_hold() {
    vectors::check(include_str!("vectors/names.json"), run);
}

fn run(function: &str, input: &Value) -> Outcome {
    let part = |name: &str| text(&input[name]);
    let app = || part("app_id").parse::<AppId>();
    let canister = || Principal::from_text(part("canister_id"));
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
        "method_name" => json!(app()?.checked_physical_name(part("method"))?),
        "ingress_name" => json!(app()?.ingress_name(part("protocol"), part("mode").parse()?)?),
        "ingress_resource_id" => json!(ingress_resource_id(part("protocol"), part("id"))?),
        "stem" => json!(app()?.stem(input["local_id"].as_str())?),
        "app_prefix" => json!(origin::app_prefix(&text(input).parse()?)),
        "nonce_prefix" => json!(origin::nonce_prefix(&text(input).parse()?)),
        "canister_origin" if input["raw"] == true => json!(origin::raw_origin(canister()?)),
        "canister_origin" => json!(gateway(input)?.canister_origin(canister()?)),
        "tile_url" | "tray_url" | "background_url" => {
            let (gateway, app, unprefixed) =
                (&gateway(input)?, &app()?, input["unprefixed"] == true);
            let frames = Frames { gateway, canister: canister()?, app, unprefixed };
            json!(frame_url(function, frames, input)?)
        }
        "canister_id_from_url" => json!(origin::canister_id_from_url(text(input))),
        "parent_origin" => json!(origin::parent_origin(text(input))),
        "tile_context" => json!(TileContext::from_url(text(input))),
        "runtime_config" => json!(RuntimeConfig::parse(input.to_string().as_bytes())?.write()),
        other => panic!("no function for {other}"),
    })
}

/// Where canonical JSON puts `key` among `keys`.
fn rank(key: &Value, keys: &Value) -> usize {
    let mut object = keys.as_array().unwrap().iter().map(|key| (text(key), 0)).collect();
    canonical_json(&mut object).find(&format!("{key}:")).unwrap()
}

fn gateway(input: &Value) -> Result<Gateway, Refusal> {
    match (input["local"] == true, input["local_host"].as_str()) {
        (false, _) => Ok(Gateway::Mainnet),
        (true, None) => Ok(Gateway::default_local()),
        (true, Some(url)) => Gateway::local(url),
    }
}

fn frame_url(function: &str, frames: Frames, input: &Value) -> Result<String, Refusal> {
    let part = |name: &str| input[name].as_str().unwrap_or_default();
    match function {
        "tile_url" => frames.tile(Tile {
            path: input["path"].as_str(),
            tile: part("tile_id"),
            instance: part("instance_id"),
            workspace: input["workspace"].as_u64().unwrap_or(0).try_into().unwrap(),
        }),
        "tray_url" => frames.tray(part("path"), part("instance_id")),
        _ => {
            let dedicated = input.get("resident_binding").map(|binding| {
                Dedicated::parse(
                    text(&binding["installation_uid"]),
                    text(&binding["mode"]),
                    text(&binding["browser_origin_nonce"]),
                    text(&binding["browser_origin_authority_epoch"]),
                )
            });
            frames.background(part("path"), dedicated.transpose()?.as_ref())
        }
    }
}

#[test]
fn a_prefixed_label_has_at_most_63_characters() {
    let canister = Principal::from_text("ul6jh-daaaa-aaaal-qaaiq-cai").unwrap();
    let origin = |length| Gateway::Mainnet.prefixed_origin(&"a".repeat(length), canister);
    assert!(origin(34).is_ok());
    assert_eq!(origin(35).unwrap_err().code, Code::InvalidUrl);
}
