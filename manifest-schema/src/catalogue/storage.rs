//! Key-value stores that the kernel keeps.

use serde_json::Value;

use super::{
    API, ID, Kind, PURPOSE, by_id, each,
    wording::{bytes, claim, count},
};
use crate::{
    json::Json,
    report::Report,
    shape::{
        Shape::{self, Object, Ruled},
        integer, list, required,
    },
};

const LIMITS: [&str; 4] = ["max_entries", "max_key_bytes", "max_value_bytes", "max_bytes"];

pub const STABLE_STORE: Kind = Kind {
    id: "stable_store",
    about: "Key-value stores that the kernel keeps for the app.",
    shape: Object(&[API, required("stores", &STORES, "The stores.")]),
    needs_background: false,
    resources: |config| by_id(&config["stores"], |store| store.only(&LIMITS)),
    describe: |config| each(&config["stores"], describe),
};

const STORES: Shape = Ruled(&list(1..=8, &["id"], &STORE), check);
const STORE: Shape = Object(&[
    ID,
    PURPOSE,
    required("schema_version", &integer(1..=65_535), "The app's own number for its format."),
    required("max_entries", &integer(1..=4_096), "The most entries; 8,192 over all stores."),
    required("max_key_bytes", &integer(1..=256), "The longest key."),
    required("max_value_bytes", &integer(1..=262_144), "The longest value."),
    required("max_bytes", &integer(2..=16 << 20), "The store's size; 32 MiB over all stores."),
]);

fn check<'a>(stores: &'a Value, report: &mut Report<'a>) {
    report.sum_at_most(stores, &["max_entries"], 8_192);
    report.sum_at_most(stores, &["max_bytes"], 32 << 20);
    for store in stores.items() {
        let entry =
            store["max_key_bytes"].number().saturating_add(store["max_value_bytes"].number());
        if store["max_bytes"].as_u64().is_some_and(|size| size < entry) {
            let message = "the store cannot hold its longest key and value";
            report.fault(&store["max_bytes"], message, format_args!("write {entry} or more"));
        }
    }
}

fn describe(store: &Value) -> String {
    format!(
        "Keeps up to {} in its store {}: {} at most, each of up to {} under a name of up to {}. {}",
        bytes(&store["max_bytes"]),
        store["id"].text(),
        count(&store["max_entries"], "record"),
        bytes(&store["max_value_bytes"]),
        bytes(&store["max_key_bytes"]),
        claim(&store["purpose"]),
    )
}
