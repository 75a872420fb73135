//! What an owner must not miss in a plan, without the limits that its exact sentences give.

use serde_json::Value;

use super::{
    Kind, each,
    wording::{claim, http_methods},
};
use crate::json::Json;

/// The ways in which an entry lets something leave the instance.
pub fn leaving(kind: &Kind, config: &Value) -> Vec<String> {
    match kind.id {
        "https_outcalls" => each(&config["endpoints"], |it| {
            format!("Contacts {}, and can send what it holds there.", it["url_prefix"].text())
        }),
        "provider_calls" => each(&config["endpoints"], |it| {
            let (provider, path) = (it["provider"].text(), it["path"].text());
            let (methods, claim) = (http_methods(&it["methods"]), claim(&it["purpose"]));
            format!("Uses your {provider} account ({methods} {path}). {claim}")
        }),
        "backend_calls" => {
            let cycles =
                if config["max_cycles_per_day"] == 0 { "" } else { ", and sends them your cycles" };
            let claim = claim(&config["description"]);
            vec![format!("Calls other canisters in your Neutron's name{cycles}. {claim}")]
        }
        "connections" | "ethereum_provider" | "providers" => (kind.describe)(config),
        "tile_endpoints" | "tray_endpoint" | "background_endpoint" => {
            vec!["Its pages can contact any website from your browser, as any web page can.".into()]
        }
        _ => Vec::new(),
    }
}

/// The ways in which an entry lets strangers reach the app.
pub fn public(kind: &Kind, config: &Value) -> Vec<String> {
    match kind.id {
        "webhooks" => each(&config["routes"], |route| {
            let (id, claim) = (route["id"].text(), claim(&route["purpose"]));
            match route["provider"].as_str() {
                Some(provider) => {
                    format!(
                        "It has a public web address, “{id}”, for messages that {provider} has signed. {claim}"
                    )
                }
                None => {
                    format!("Anyone on the internet can post to its web address “{id}”. {claim}")
                }
            }
        }),
        "public_ingress" | "http_routes" | "certified_assets" | "certified_read_routes" => {
            (kind.describe)(config)
        }
        _ => Vec::new(),
    }
}
