//! The document that tells browser code which network it is on.

use candid::Principal;
use serde::Serialize;

use crate::origin::Nonce;

pub const PATH: &str = "/system/runtime-config.json";
const LOCAL_IDENTITY_CANISTER: &str = "uqzsh-gqaaa-aaaaq-qaada-cai";

/// What a deployment chooses. The document's other members follow from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeConfig {
    pub target: Target,
    pub canister: Principal,
    pub deployment: Nonce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Ic { update_source: Option<Principal> },
    PocketIc { update_source: Principal },
}

/// The members, in written order.
#[derive(Serialize)]
struct Document {
    format: u8,
    target: &'static str,
    gateway: &'static str,
    identity_provider: String,
    canister_id: String,
    deployment_id: Nonce,
    root_key_policy: &'static str,
    allow_loopback_http: bool,
    isolated_frame_origin_template: String,
    update_source_origin: Option<String>,
}

impl RuntimeConfig {
    pub fn write(&self) -> String {
        let (is_local, update_source) = match self.target {
            Target::Ic { update_source } => (false, update_source),
            Target::PocketIc { update_source } => (true, Some(update_source)),
        };
        let origin = |label: String| match is_local {
            true => format!("http://{label}.localhost:8000"),
            false => format!("https://{label}.icp0.io"),
        };
        let canister = self.canister;
        let document = Document {
            format: 2,
            target: if is_local { "pocketic" } else { "ic" },
            gateway: if is_local { "http://localhost:8000" } else { "https://icp-api.io" },
            identity_provider: match is_local {
                true => origin(format!("ii-{canister}--{LOCAL_IDENTITY_CANISTER}")) + "/",
                false => "https://id.ai".into(),
            },
            canister_id: canister.to_text(),
            deployment_id: self.deployment.clone(),
            root_key_policy: if is_local { "fetch" } else { "mainnet" },
            allow_loopback_http: is_local,
            isolated_frame_origin_template: origin(format!("{{prefix}}--{canister}")),
            update_source_origin: update_source.map(|source| origin(source.to_text())),
        };
        serde_json::to_string(&document).expect("the document has text keys")
    }
}
