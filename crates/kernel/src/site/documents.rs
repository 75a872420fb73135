//! The documents that tell pages about the instance.

use std::collections::BTreeMap;

use neutron_protocol::{
    Digest,
    origin::{DOMAINS_PATH, Nonce},
    runtime_config::{self, RuntimeConfig, Target},
};
use serde_json::json;

use super::{HEADERS, Site, file_of};
use crate::apps::App;

pub const GATEWAYS: &str = "/system/gateways.json";

impl Site {
    pub(super) fn publish_documents(&self) {
        let (canister, gateways) = (self.base.platform.id(), self.base.gateways());
        // A local config must name an update source, and the kernel is one that publishes nothing.
        let target = match gateways[0].starts_with("http://") {
            true => Target::PocketIc { update_source: canister },
            false => Target::Ic { update_source: None },
        };
        let deployment =
            Nonce::from(Digest::of(format!("{canister} {}", env!("CARGO_PKG_VERSION"))));
        let origin = |app: App| (app.id, self.apps.releases.get(app.release).provenance);
        let apps: BTreeMap<_, _> = self.apps.all().into_iter().map(origin).collect();
        let [domain, _] = self.base.domains();
        for (path, text) in [
            (DOMAINS_PATH, domain.unwrap_or_default()),
            ("/pkg/id.json", json!({"id": canister}).to_string()),
            ("/pkg/connection-providers.json", neutron_broker::provider::support()),
            (runtime_config::PATH, RuntimeConfig { target, canister, deployment }.write()),
            (GATEWAYS, json!({"format": 1, "gateways": gateways}).to_string()),
            ("/system/install-provenance.json", json!({"format": 1, "apps": apps}).to_string()),
        ] {
            self.tree.borrow_mut().insert(path, file_of(path, HEADERS, text.into_bytes().into()));
        }
    }
}
