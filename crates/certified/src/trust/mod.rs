//! Checking what another canister certifies, from bytes that anyone may have made up.

mod certificate;
mod response;

use std::fmt::Display;

use candid::Principal;
use ic_certification::{HashTree, LookupResult};
use neutron_protocol::{Code, Digest, Refusal, text::one_line};

const CERTIFICATE_BYTES: usize = 64 << 10;
const WITNESS_BYTES: usize = 1 << 20;

/// Whose word counts, and when.
#[derive(Clone, Debug)]
pub struct Trust {
    pub canister: Principal,
    /// The network's, in DER.
    pub root_key: Vec<u8>,
    pub now_ms: u64,
}

impl Trust {
    /// The digest that the canister certifies for the resource at `path`. `None` is a proven
    /// absence.
    pub fn resource_digest(
        &self,
        path: &str,
        certificate: &[u8],
        witness: &[u8],
    ) -> Result<Option<Digest>, Refusal> {
        self.resource_leaf(path, certificate, witness)?.as_deref().map(digest_in).transpose()
    }

    pub(crate) fn resource_leaf(
        &self,
        path: &str,
        certificate: &[u8],
        witness: &[u8],
    ) -> Result<Option<Vec<u8>>, Refusal> {
        self.check_settings(path)?;
        match self.certified_tree(certificate, witness)?.lookup_path(["http_assets", path]) {
            LookupResult::Found(leaf) => Ok(Some(leaf.to_vec())),
            LookupResult::Absent => Ok(None),
            LookupResult::Unknown | LookupResult::Error => Err(Code::UncertifiedPath
                .because(format!("the witness shows neither {path} nor its absence"))),
        }
    }

    pub(crate) fn check_settings(&self, path: &str) -> Result<(), Refusal> {
        if self.root_key.is_empty() {
            return Err(Code::InvalidConfiguration.because("the root key is empty"));
        }
        if !path.starts_with('/') || path.contains(['?', '#', '\0']) {
            return Err(Code::InvalidConfiguration
                .because("a resource's path starts with / and holds no ?, # or NUL"));
        }
        Ok(())
    }

    /// The witness, once it is known to be a view of what the canister certifies now.
    fn certified_tree(&self, certificate: &[u8], witness: &[u8]) -> Result<HashTree, Refusal> {
        within("the certificate", certificate.len(), CERTIFICATE_BYTES)?;
        within("the witness", witness.len(), WITNESS_BYTES)?;
        let state = self.signed_state(certificate)?;
        // `serde_cbor` stops at 128 levels, which bounds every later walk of the tree.
        let tree: HashTree = serde_cbor::from_slice(witness).map_err(|error| {
            Code::InvalidWitness
                .because(format!("the witness is not a hash tree: {}", brief(error)))
        })?;
        let certified_data = [b"canister", self.canister.as_slice(), b"certified_data"];
        if state.lookup_path(certified_data) != LookupResult::Found(&tree.digest()) {
            return Err(Code::CertifiedDataMismatch
                .because(format!("the witness is not what {} certifies", self.canister)));
        }
        Ok(tree)
    }
}

pub(crate) fn digest_in(leaf: &[u8]) -> Result<Digest, Refusal> {
    let digest = leaf.try_into().map(Digest);
    digest.map_err(|_| Code::InvalidWitness.because("the certified leaf is not a SHA-256 digest"))
}

pub(crate) fn within(what: &str, bytes: usize, limit: usize) -> Result<(), Refusal> {
    if bytes > limit {
        return Err(Code::SizeLimit.because(format!("{what} is larger than {limit} bytes")));
    }
    Ok(())
}

/// A parser's error may quote the whole of its input.
pub(crate) fn brief(error: impl Display) -> String {
    one_line(&error.to_string(), 200)
}
