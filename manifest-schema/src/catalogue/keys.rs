//! Randomness, signatures and encryption keys from the network.

use serde_json::{Value, json};

use super::{
    API, ID, Kind, PURPOSE, WHY, by_id, each, sole_resource,
    wording::{bytes, claim},
};
use crate::{
    json::Json,
    shape::{
        Shape::{self, Object, Text, Words},
        integer, list, required,
    },
};

pub const RANDOMNESS: Kind = Kind {
    id: "randomness",
    about: "Random bytes from the network.",
    shape: Object(&[API]),
    needs_background: false,
    resources: |config| sole_resource(config.clone()),
    describe: |_| vec!["Gets random numbers from the network.".into()],
};

pub const CHAIN_KEY_SIGNING: Kind = Kind {
    id: "chain_key_signing",
    about: "Signatures by keys that the network holds for the app.",
    shape: Object(&[API, required("slots", &list(1..=4, &["id"], &SIGNING_SLOT), "The keys.")]),
    needs_background: false,
    resources: |config| by_id(&config["slots"], |it| json!({ "slot": it.without(&["purpose"]) })),
    describe: |config| each(&config["slots"], describe_signing),
};

const SIGNING_SLOT: Shape = Object(&[
    ID,
    required("algorithm", &ALGORITHM, "The signature scheme."),
    PURPOSE,
    required("max_assertion_bytes", &integer(1..=4_096), "The longest statement that it signs."),
]);
const ALGORITHM: Shape = Words(&["ecdsa_secp256k1", "schnorr_bip340secp256k1", "schnorr_ed25519"]);

fn describe_signing(slot: &Value) -> String {
    format!(
        "Signs statements of up to {} with its own key {} ({}), on your cycles. {}",
        bytes(&slot["max_assertion_bytes"]),
        slot["id"].text(),
        slot["algorithm"].text(),
        claim(&slot["purpose"]),
    )
}

pub const VETKEYS: Kind = Kind {
    id: "vetkeys",
    about: "Encryption keys that the network derives for the app's pages.",
    shape: Object(&[
        API,
        required("description", &Text(280), WHY),
        required("slots", &list(1..=4, &["id"], &VETKEY_SLOT), "The keys."),
    ]),
    needs_background: false,
    resources: |config| by_id(&config["slots"], |slot| json!({ "slot": slot["id"] })),
    describe: |config| {
        let mut sentences = each(&config["slots"], describe_vetkey);
        sentences.insert(0, format!("Uses encryption keys. {}", claim(&config["description"])));
        sentences
    },
};

const VETKEY_SLOT: Shape = Object(&[ID, required("purpose", &Text(280), WHY)]);

fn describe_vetkey(slot: &Value) -> String {
    let (id, claim) = (slot["id"].text(), claim(&slot["purpose"]));
    format!("Gets its own encryption key {id} in your browser, on your cycles. {claim}")
}
