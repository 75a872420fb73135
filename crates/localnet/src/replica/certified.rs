//! The system state tree, and certificates that reveal parts of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use candid::Principal;
use ic_certification::{HashTree, NestedTree, merge_hash_trees};

use super::{CANISTER_RANGE, Canister, History, Progress, Record, Replica, RequestId};
use crate::encoding::{Hash, to_cbor};
use crate::keys::Keys;
use crate::wasm::LazyCertificate;

/// Kept up to date piece by piece, so that a certificate costs little however much is in it.
pub struct StateTree {
    tree: NestedTree<Vec<u8>, Vec<u8>>,
    canisters: BTreeMap<Principal, Published>,
}

/// What the tree now says about a canister.
#[derive(PartialEq)]
struct Published {
    certified_data: Vec<u8>,
    controllers: Vec<Principal>,
    module_hash: Option<Hash>,
}

impl StateTree {
    pub fn new(keys: &Keys, nodes: u32, history: &History) -> Self {
        let mut this = Self { tree: NestedTree::default(), canisters: BTreeMap::new() };
        let (subnet, node) = (keys.subnet_id.as_slice(), keys.node_id.as_slice());
        let ranges = to_cbor(&[CANISTER_RANGE]);
        this.set(&[b"subnet", subnet, b"public_key"], &keys.root_key);
        this.set(&[b"subnet", subnet, b"type"], b"application");
        this.set(&[b"subnet", subnet, b"canister_ranges"], &ranges);
        this.set(&[b"subnet", subnet, b"node", node, b"public_key"], &keys.node_key);
        // The others are only there to be counted.
        for other in (1..nodes).map(|number| Principal::self_authenticating(number.to_be_bytes())) {
            this.set(
                &[b"subnet", subnet, b"node", other.as_slice(), b"public_key"],
                &keys.node_key,
            );
        }
        this.set(&[b"canister_ranges", subnet, CANISTER_RANGE.0.as_slice()], &ranges);
        for (id, record) in history.iter() {
            this.set_request(id, record);
        }
        this
    }

    pub fn set_request(&mut self, id: &RequestId, record: &Record) {
        let mut set = |name: &[u8], value: &[u8]| self.set(&[b"request_status", id, name], value);
        match &record.progress {
            Progress::Processing => set(b"status", b"processing"),
            Progress::Done(_) => set(b"status", b"done"),
            Progress::Answered(Ok(reply), _) => {
                set(b"status", b"replied");
                set(b"reply", reply);
            }
            Progress::Answered(Err(reject), _) => {
                set(b"status", b"rejected");
                set(b"reject_code", &[reject.code()]);
                set(b"reject_message", reject.message.as_bytes());
                set(b"error_code", reject.error.to_string().as_bytes());
            }
        }
    }

    pub fn remove_request(&mut self, id: &RequestId) {
        self.tree.delete(&owned(&[b"request_status", id]));
    }

    fn publish(&mut self, canisters: &BTreeMap<Principal, Canister>) {
        for (id, _) in self.canisters.extract_if(.., |id, _| !canisters.contains_key(id)) {
            self.tree.delete(&owned(&[b"canister", id.as_slice()]));
        }
        canisters.values().for_each(|canister| self.publish_canister(canister));
    }

    fn publish_canister(&mut self, canister: &Canister) {
        let now = Published {
            certified_data: canister.memory.certified_data.clone(),
            controllers: canister.settings.controller_list(),
            module_hash: canister.code.as_ref().map(|code| code.hash),
        };
        let (id, before) = (canister.id.as_slice(), self.canisters.get(&canister.id));
        if before == Some(&now) {
            return;
        }
        if before.is_none_or(|before| before.module_hash != now.module_hash) {
            self.tree.delete(&owned(&[b"canister", id]));
            if let Some(code) = &canister.code {
                self.set(&[b"canister", id, b"module_hash"], &code.hash);
                for (name, section) in &code.metadata {
                    self.set(&[b"canister", id, b"metadata", name.as_bytes()], &section.content);
                }
            }
        }
        self.set(&[b"canister", id, b"certified_data"], &now.certified_data);
        self.set(&[b"canister", id, b"controllers"], &to_cbor(&now.controllers));
        self.canisters.insert(canister.id, now);
    }

    fn set(&mut self, path: &[&[u8]], value: &[u8]) {
        self.tree.insert(&owned(path), value.to_vec());
    }
}

fn owned(path: &[&[u8]]) -> Vec<Vec<u8>> {
    path.iter().map(|label| label.to_vec()).collect()
}

impl Replica {
    /// The state tree pruned to the time and these paths, or to the proof that they are absent.
    pub fn witness<'a>(&mut self, paths: impl IntoIterator<Item = &'a [&'a [u8]]>) -> HashTree {
        let mut time = Vec::new();
        leb128::write::unsigned(&mut time, self.state.time).expect("a vector takes any write");
        self.tree.set(&[b"time"], &time);
        self.tree.publish(&self.state.canisters);
        let witness = |path: &[&[u8]]| self.tree.tree.witness(&owned(path));
        paths.into_iter().map(witness).fold(witness(&[b"time"]), merge_hash_trees)
    }

    pub(super) fn data_certificate(&mut self, canister: Principal) -> LazyCertificate {
        let witness = self.witness([&[b"canister", canister.as_slice(), b"certified_data"][..]]);
        let keys = Arc::clone(&self.keys);
        LazyCertificate::new(Box::new(move || keys.certify(witness)))
    }
}
