//! Authenticates a request: its expiry, its sender's signature and any chain of delegations.

use std::collections::BTreeSet;

use candid::Principal;
use ic_transport_types::{
    DelegationPermissions, Envelope, EnvelopeContent, RequestId, SignedDelegation,
};
use k256::ecdsa::signature::Verifier;
use k256::pkcs8::{DecodePublicKey, SubjectPublicKeyInfoRef};

use super::Refusal;
use crate::keys::Keys;
use crate::limits;

const MAX_NONCE_BYTES: usize = 32;
const MAX_DELEGATIONS: usize = 20;
const MAX_TARGETS: usize = 1_000;

const ED25519: &str = "1.3.101.112";
const ECDSA: &str = "1.2.840.10045.2.1";
const WEBAUTHN: &str = "1.3.6.1.4.1.56387.1.1";
const CANISTER_SIGNATURE: &str = "1.3.6.1.4.1.56387.1.2";

/// Who sent a request, and how far their delegations let it reach.
pub struct Authority {
    pub sender: Principal,
    pub request_id: RequestId,
    /// One list for each delegation that has one. A canister must be on them all.
    targets: Vec<Vec<Principal>>,
    queries_only: bool,
}

impl Authority {
    pub fn permit_target(&self, canister: Principal) -> Result<(), Refusal> {
        if self.targets.iter().all(|targets| targets.contains(&canister)) {
            return Ok(());
        }
        Err(Refusal::forbidden(format_args!(
            "canister {canister} is not a target of the delegation"
        )))
    }

    pub fn permit_update(&self) -> Result<(), Refusal> {
        if self.queries_only {
            Err(Refusal::forbidden("the delegation permits only queries"))
        } else {
            Ok(())
        }
    }
}

pub fn authenticate(envelope: &Envelope, now: u64, keys: &Keys) -> Result<Authority, Refusal> {
    let content = &*envelope.content;
    check_content(content, now)?;
    let (sender, request_id) = (*content.sender(), content.to_request_id());
    let mut authority = Authority { sender, request_id, targets: Vec::new(), queries_only: false };

    let is_anonymous = sender == Principal::anonymous();
    let (mut key, signature, chain) =
        match (&envelope.sender_pubkey, &envelope.sender_sig, &envelope.sender_delegation) {
            (None, None, None) if is_anonymous => return Ok(authority),
            (Some(key), Some(signature), chain)
                if sender == Principal::self_authenticating(key) =>
            {
                (key, signature, chain.as_deref().unwrap_or_default())
            }
            _ => {
                return Err(Refusal::bad_request(
                    "the request is not signed with its sender's key",
                ));
            }
        };
    ensure(chain.len() <= MAX_DELEGATIONS, "the chain of delegations is too long")?;
    let mut seen = BTreeSet::from([key]);
    for SignedDelegation { delegation, signature } in chain {
        let targets = delegation.targets.as_ref();
        ensure(delegation.expiration >= now, "a delegation has expired")?;
        ensure(seen.insert(&delegation.pubkey), "the chain of delegations has a cycle")?;
        ensure(targets.map_or(0, Vec::len) <= MAX_TARGETS, "a delegation has too many targets")?;
        verify(key, &delegation.signable(), signature, keys)?;
        authority.targets.extend(targets.cloned());
        authority.queries_only |=
            matches!(delegation.permissions, Some(DelegationPermissions::Queries));
        key = &delegation.pubkey;
    }
    verify(key, &request_id.signable(), signature, keys)?;
    Ok(authority)
}

fn check_content(content: &EnvelopeContent, now: u64) -> Result<(), Refusal> {
    use EnvelopeContent::{Call, Query};
    if let Call { nonce, sender_info, .. } | Query { nonce, sender_info, .. } = content {
        ensure(nonce.as_ref().map_or(0, Vec::len) <= MAX_NONCE_BYTES, "the nonce is too long")?;
        ensure(sender_info.is_none(), "sender_info is not implemented")?;
    }
    let is_anonymous_read =
        *content.sender() == Principal::anonymous() && !matches!(content, Call { .. });
    let (expiry, latest) = (content.ingress_expiry(), now + limits::INGRESS_EXPIRY);
    // Agents look for the start of this sentence, and then set their clocks by the replica's.
    let reason = format!("Invalid request expiry: {expiry} is not between {now} and {latest}");
    ensure(is_anonymous_read || (now..=latest).contains(&expiry), &reason)
}

fn verify(key: &[u8], message: &[u8], signature: &[u8], keys: &Keys) -> Result<(), Refusal> {
    let info = SubjectPublicKeyInfoRef::try_from(key)
        .map_err(|_| Refusal::bad_request("a key is not DER"))?;
    let is_valid = match info.algorithm.oid.to_string().as_str() {
        ED25519 => ic_ed25519::PublicKey::deserialize_rfc8410_der(key)
            .is_ok_and(|key| key.verify_signature(message, signature).is_ok()),
        ECDSA if let Ok(key) = k256::ecdsa::VerifyingKey::from_public_key_der(key) => {
            k256::ecdsa::Signature::from_slice(signature)
                .and_then(|it| key.verify(message, &it))
                .is_ok()
        }
        ECDSA if let Ok(key) = p256::ecdsa::VerifyingKey::from_public_key_der(key) => {
            p256::ecdsa::Signature::from_slice(signature)
                .and_then(|it| key.verify(message, &it))
                .is_ok()
        }
        ECDSA => {
            return Err(Refusal::bad_request("an ECDSA key is on neither secp256k1 nor P-256"));
        }
        CANISTER_SIGNATURE => ic_signature_verification::verify_canister_sig(
            message,
            signature,
            key,
            keys.raw_root_key(),
        )
        .is_ok(),
        WEBAUTHN => return Err(Refusal::not_implemented("WebAuthn")),
        other => {
            return Err(Refusal::not_implemented(format_args!("the signature scheme {other}")));
        }
    };
    ensure(is_valid, "a signature is not valid")
}

fn ensure(holds: bool, reason: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::bad_request(reason)) }
}
