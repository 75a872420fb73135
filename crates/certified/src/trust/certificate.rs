//! A certificate's signature, delegation and age.

use std::{fmt::Display, time::Duration};

use candid::Principal;
use ic_certificate_verification::VerifyCertificate;
use ic_certification::{Certificate, HashTree, LookupResult, SubtreeLookupResult};
use neutron_protocol::{Code, Refusal};

use super::{Trust, brief};

const CLOCK_TOLERANCE: Duration = Duration::from_secs(5 * 60);

impl Trust {
    /// The state tree that a subnet which hosts the canister has just signed.
    pub(super) fn signed_state(&self, certificate: &[u8]) -> Result<HashTree, Refusal> {
        let mut certificate: Certificate = serde_cbor::from_slice(certificate).map_err(invalid)?;
        let mut granted = None;
        if let Some(delegation) = &mut certificate.delegation {
            // The verifier's own parser recurses and allocates without bound, so it is given only
            // CBOR that we wrote.
            let grant: Certificate =
                serde_cbor::from_slice(&delegation.certificate).map_err(invalid)?;
            delegation.certificate = serde_cbor::to_vec(&grant).map_err(invalid)?;
            granted = Some((grant.tree, delegation.subnet_id.clone()));
        }
        let (canister, now) = (self.canister, Duration::from_millis(self.now_ms).as_nanos());
        certificate
            .verify(canister.as_slice(), &self.root_key, &now, &CLOCK_TOLERANCE.as_nanos())
            .map_err(invalid)?;
        // The verifier passes a delegation whose ranges are all pruned, which anyone can do to one.
        if granted.is_some_and(|(grant, subnet)| !hosts(&grant, &subnet, canister)) {
            return Err(invalid(format!("its delegation does not cover {canister}")));
        }
        Ok(certificate.tree)
    }
}

/// A subnet's canister ranges are in shards, or in one older leaf.
fn hosts(grant: &HashTree, subnet: &[u8], canister: Principal) -> bool {
    let covers = |lookup: LookupResult<'_>| {
        let LookupResult::Found(ranges) = lookup else { return false };
        serde_cbor::from_slice::<Vec<(Principal, Principal)>>(ranges)
            .is_ok_and(|ranges| ranges.iter().any(|&(low, high)| (low..=high).contains(&canister)))
    };
    match grant.lookup_subtree([&b"canister_ranges"[..], subnet]) {
        SubtreeLookupResult::Found(shards) => {
            shards.list_paths().iter().any(|shard| covers(shards.lookup_path(shard)))
        }
        _ => covers(grant.lookup_path([b"subnet", subnet, b"canister_ranges"])),
    }
}

fn invalid(why: impl Display) -> Refusal {
    Code::InvalidCertificate.because(format!("the certificate is not valid: {}", brief(why)))
}
