//! The audit log's head, as one leaf beside the HTTP responses.

use ic_certification::{Certificate, Hash, HashTree, LookupResult, fork, labeled, pruned};

const LABEL: &str = "audit";

/// The sibling that [`certified_data`](crate::certified_data) takes.
pub fn root_hash(leaf: &[u8]) -> Hash {
    tree(leaf).digest()
}

/// The CBOR witness that [`proves_audit_head`] checks.
pub fn witness(leaf: &[u8], http_root: Hash) -> Vec<u8> {
    serde_cbor::to_vec(&fork(tree(leaf), pruned(http_root))).expect("a hash tree always encodes")
}

/// Whether `witness` ties `head` to the certified data of `canister` in `certificate`. The
/// certificate's signature and age are the caller's to check.
pub fn proves_audit_head(certificate: &[u8], canister: &[u8], witness: &[u8], head: &[u8]) -> bool {
    let certificate = serde_cbor::from_slice::<Certificate>(certificate);
    let (Ok(certificate), Ok(witness)) = (certificate, serde_cbor::from_slice::<HashTree>(witness))
    else {
        return false;
    };
    let certified_data = certificate.tree.lookup_path([b"canister", canister, b"certified_data"]);
    certified_data == LookupResult::Found(&witness.digest())
        && witness.lookup_path([LABEL]) == LookupResult::Found(head)
}

fn tree(leaf: &[u8]) -> HashTree {
    labeled(LABEL, ic_certification::leaf(leaf))
}
