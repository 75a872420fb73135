//! Every kind of plan entry. A kind keeps its shape, its own rules, the resources that the owner
//! can switch off, and its wording in one place.

mod assets;
mod browser;
mod calls;
mod derived;
pub mod headlines;
mod http_routes;
mod ingress;
mod keys;
mod outcalls;
mod own_providers;
mod providers;
mod storage;
mod wording;

use serde_json::{Map, Value};

pub use self::{
    browser::{EPHEMERAL_FRAME, OPAQUE_FRAME, PERSISTENT_FRAME, PREAPPROVED_IN_PLAN},
    derived::DERIVED,
    providers::SUPPORT,
};
use crate::{
    json::Json,
    patterns::RESOURCE_ID,
    report::Report,
    shape::{
        Member,
        Shape::{self, Object, Ruled, Text},
        integer, optional, required,
    },
};

pub struct Kind {
    pub id: &'static str,
    /// For app authors.
    pub about: &'static str,
    pub shape: Shape,
    pub needs_background: bool,
    pub resources: fn(&Value) -> Vec<Resource>,
    /// For the owner: a sentence for each resource in a config.
    pub describe: fn(&Value) -> Vec<String>,
}

/// A resource's id, and what it authorises, without any display text.
pub type Resource = (String, Value);

/// In plan order. A new kind goes last, which leaves every other fingerprint as it is.
pub static DECLARED: [Kind; 20] = [
    calls::BACKEND_CALLS,
    keys::RANDOMNESS,
    keys::CHAIN_KEY_SIGNING,
    storage::STABLE_STORE,
    outcalls::HTTPS_OUTCALLS,
    keys::VETKEYS,
    calls::SCHEDULED_TASKS,
    browser::PREAPPROVED_SELF_CALLS,
    browser::AGENT_ENTRYPOINTS,
    browser::BACKGROUND_UI_REQUESTS,
    browser::ETHEREUM_PROVIDER,
    providers::CONNECTIONS,
    browser::PERSISTENT_BROWSER_STORAGE,
    browser::DEDICATED_RESIDENT_ORIGIN,
    ingress::PUBLIC_INGRESS,
    http_routes::HTTP_ROUTES,
    assets::CERTIFIED_ASSETS,
    providers::PROVIDER_CALLS,
    providers::WEBHOOKS,
    own_providers::PROVIDERS,
];

pub const CAPABILITIES: Shape = Ruled(&Object(&DECLARATIONS), check_not_empty);

static DECLARATIONS: [Member; DECLARED.len()] = {
    let mut members = [API; DECLARED.len()];
    let mut at = 0;
    while at < members.len() {
        let kind = &DECLARED[at];
        members[at] = optional(kind.id, &kind.shape, kind.about);
        at += 1;
    }
    members
};

/// What `backend.capabilities` can select.
pub const INTERFACES: Shape = Ruled(&Object(&SELECTIONS), check_not_empty);

const SELECTIONS: [Member; 8] = [
    optional("deferred_timers", &Object(&[API]), "Timers. They need no declaration."),
    optional("backend_calls", &Object(&[API]), "Calls to other canisters."),
    optional("randomness", &Object(&[API]), "Random bytes."),
    optional("chain_key_signing", &Object(&[API]), "Signatures."),
    optional("stable_store", &Object(&[API]), "Key-value stores."),
    optional("https_outcalls", &Object(&[API]), "HTTPS requests."),
    optional("vetkeys_public", &Object(&[API]), "The public keys of the vetkeys slots."),
    optional("certified_assets", &Object(&[API_2]), "Public, certified files."),
];

/// The capability that an app must declare to select `interface`.
pub fn declaration_behind(interface: &str) -> Option<&'static str> {
    match SELECTIONS.iter().find(|selection| selection.name == interface)?.name {
        "deferred_timers" => None,
        "vetkeys_public" => Some("vetkeys"),
        name => Some(name),
    }
}

const API: Member = required("api", &integer(1..=1), "The interface's version, which is 1.");
const API_2: Member = required("api", &integer(2..=2), "The interface's version, which is 2.");
const ID: Member = required("id", &RESOURCE_ID, "Names it within the app.");
const PURPOSE: Member = required("purpose", &Text(160), WHY);
const WHY: &str = "Why the app needs it. The owner reads this.";

fn check_not_empty<'a>(capabilities: &'a Value, report: &mut Report<'a>) {
    if capabilities.as_object().is_some_and(Map::is_empty) {
        report.fault(capabilities, "this is empty", "name a capability, or leave it out");
    }
}

fn no_resources(_: &Value) -> Vec<Resource> {
    Vec::new()
}

fn sole_resource(authority: Value) -> Vec<Resource> {
    vec![("default".into(), authority)]
}

/// A resource for each item of `list`, under the item's `id`.
fn by_id(list: &Value, authority: fn(&Value) -> Value) -> Vec<Resource> {
    each(list, |item| (item["id"].text().into(), authority(item)))
}

fn each<T>(list: &Value, of: impl Fn(&Value) -> T) -> Vec<T> {
    list.items().iter().map(of).collect()
}
