//! The subnet's signing keys, and the names derived from them.

use std::collections::BTreeSet;

use candid::Principal;
use ic_certification::{Certificate, HashTree};
use ic_transport_types::NodeSignature;
use serde::{Deserialize, Serialize};

use crate::encoding::{sha256, to_cbor};

const BLS_DER_PREFIX: &[u8] = b"\x30\x81\x82\x30\x1d\
    \x06\x0d\x2b\x06\x01\x04\x01\x82\xdc\x7c\x05\x03\x01\x02\x01\
    \x06\x0c\x2b\x06\x01\x04\x01\x82\xdc\x7c\x05\x03\x02\x01\x03\x61\x00";

/// A threshold key that some subnet holds. Journals depend on the order of the variants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MasterKey {
    Production,
    Test,
    Dfx,
}

impl MasterKey {
    pub const ALL: [Self; 3] = [Self::Production, Self::Test, Self::Dfx];

    pub fn name(self) -> &'static str {
        match self {
            Self::Production => "key_1",
            Self::Test => "test_key_1",
            Self::Dfx => "dfx_test_key",
        }
    }

    /// The cycles for one signature or derivation, which depend on the size of the key's subnet.
    pub fn price(self) -> u128 {
        match self {
            Self::Production => 26_153_846_153,
            Self::Test | Self::Dfx => 10_000_000_000,
        }
    }
}

pub struct Keys {
    masters: BTreeSet<MasterKey>,
    root: ic_verify_bls_signature::PrivateKey,
    node: ic_ed25519::PrivateKey,
    /// DER.
    pub root_key: Vec<u8>,
    /// DER.
    pub node_key: Vec<u8>,
    pub subnet_id: Principal,
    pub node_id: Principal,
}

impl Keys {
    pub fn new(seed: &[u8; 32], masters: BTreeSet<MasterKey>) -> Self {
        let mut scalar = sha256(&[b"root", &seed[..]].concat());
        scalar[0] &= 0x3f;
        let root = ic_verify_bls_signature::PrivateKey::deserialize(&scalar)
            .expect("254 bits are below the group order");
        let node = ic_ed25519::PrivateKey::generate_from_seed(seed);
        let root_key = [BLS_DER_PREFIX, &root.public_key().serialize()].concat();
        let node_key = node.public_key().serialize_rfc8410_der();
        Self {
            subnet_id: Principal::self_authenticating(&root_key),
            node_id: Principal::self_authenticating(&node_key),
            masters,
            root,
            node,
            root_key,
            node_key,
        }
    }

    pub fn master_key(&self, name: &[u8]) -> Option<MasterKey> {
        self.masters.iter().copied().find(|key| key.name().as_bytes() == name)
    }

    pub fn raw_root_key(&self) -> &[u8] {
        &self.root_key[BLS_DER_PREFIX.len()..]
    }

    /// Signs a witness of the state tree, giving a certificate in CBOR.
    pub fn certify(&self, tree: HashTree) -> Vec<u8> {
        let message = [b"\x0dic-state-root", &tree.digest()[..]].concat();
        let signature = self.root.sign(&message).serialize().to_vec();
        to_cbor(&Certificate { tree, signature, delegation: None })
    }

    pub fn sign_as_node(&self, message: &[u8], timestamp: u64) -> NodeSignature {
        let signature = self.node.sign_message(message).to_vec();
        NodeSignature { timestamp, signature, identity: self.node_id }
    }
}
