//! The document that tells browser code which network it is on.

use std::fmt::Display;

use candid::Principal;
use serde::{Deserialize, Serialize};

use crate::{
    Code, Refusal,
    limits::KIB,
    names::exact_principal,
    origin::{Gateway, Nonce, canister_id_from_url, is_canister_like},
};

pub const PATH: &str = "/system/runtime-config.json";
const LONGEST: usize = 4 * KIB;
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
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: u8,
    target: String,
    gateway: String,
    identity_provider: String,
    canister_id: String,
    deployment_id: Nonce,
    root_key_policy: String,
    allow_loopback_http: bool,
    isolated_frame_origin_template: String,
    /// Naming the reader makes this required, though it may be null.
    #[serde(deserialize_with = "Option::deserialize")]
    update_source_origin: Option<String>,
}

impl RuntimeConfig {
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        if bytes.len() > LONGEST {
            return Err(invalid(format!("it is larger than {LONGEST} bytes")));
        }
        let given: Document = serde_json::from_slice(bytes).map_err(invalid)?;
        let source = given.update_source_origin.as_deref().and_then(canister_id_from_url);
        let target = match (given.target.as_str(), source.as_deref().and_then(canister)) {
            ("ic", update_source) => Target::Ic { update_source },
            ("pocketic", Some(update_source)) => Target::PocketIc { update_source },
            _ => {
                return Err(invalid(
                    "its target is neither ic, nor pocketic with an update source",
                ));
            }
        };
        let canister =
            canister(&given.canister_id).ok_or_else(|| invalid("it names no canister"))?;
        let config = Self { target, canister, deployment: given.deployment_id.clone() };

        let [given, due] = [given, config.document()].map(|document| serde_json::json!(document));
        match due.as_object().into_iter().flatten().find(|(key, due)| given[key] != **due) {
            Some((key, due)) => Err(invalid(format!("`{key}` should be {due}"))),
            None => Ok(config),
        }
    }

    pub fn write(&self) -> String {
        serde_json::to_string(&self.document()).expect("the document has text keys")
    }

    fn document(&self) -> Document {
        let canister = self.canister;
        let (target, gateway, root_key_policy, update_source) = match self.target {
            Target::Ic { update_source } => ("ic", Gateway::Mainnet, "mainnet", update_source),
            Target::PocketIc { update_source } => {
                ("pocketic", Gateway::default_local(), "fetch", Some(update_source))
            }
        };
        let is_local = gateway != Gateway::Mainnet;
        Document {
            format: 2,
            target: target.into(),
            gateway: gateway.api_origin(),
            identity_provider: match is_local {
                true => {
                    gateway.labelled(&format!("ii-{canister}--{LOCAL_IDENTITY_CANISTER}")) + "/"
                }
                false => "https://id.ai".into(),
            },
            canister_id: canister.to_text(),
            deployment_id: self.deployment.clone(),
            root_key_policy: root_key_policy.into(),
            allow_loopback_http: is_local,
            isolated_frame_origin_template: gateway.labelled(&format!("{{prefix}}--{canister}")),
            update_source_origin: update_source.map(|source| gateway.canister_origin(source)),
        }
    }
}

fn canister(text: &str) -> Option<Principal> {
    exact_principal(text).filter(|_| is_canister_like(text))
}

fn invalid(why: impl Display) -> Refusal {
    Code::InvalidConfiguration.because(format!("the runtime config is wrong ({why}): deploy again"))
}
