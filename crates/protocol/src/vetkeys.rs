//! Key slots: namespaces in which the network derives keys for an app's frames.

use candid::{CandidType, Principal};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{AppId, Digest, call::Frame, time::Millis, word::words};

words! {
    pub enum MasterKey {
        Production = "key_1",
        Local = "test_key_1",
    }
}

words! {
    pub enum SlotStatus else Disabled {
        Enabled = "enabled",
        Disabled = "disabled",
        /// An upgrade dropped it from the manifest.
        ManifestSuspended = "manifest_suspended",
    }
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct KeyGeneration {
    pub generation: u64,
    pub key_name: MasterKey,
    /// Absent until the public key has been fetched.
    pub public_fingerprint: Option<ByteBuf>,
}

#[derive(CandidType, Clone, Debug, Deserialize, Serialize)]
pub struct KeySlot {
    pub app: AppId,
    pub slot: String,
    /// Never given out twice.
    pub uid: u64,
    pub purpose: String,
    /// The one owner who may change it. Anyone who has the app may derive.
    pub key_holder: Principal,
    pub status: SlotStatus,
    pub current: KeyGeneration,
    pub previous: Option<KeyGeneration>,
    pub created_at_ms: Millis,
    pub updated_at_ms: Millis,
    pub last_used_at_ms: Option<Millis>,
    pub derivations: u64,
    pub cycles: u128,
}

#[derive(CandidType, Clone, Copy, Debug, Deserialize)]
pub enum KeyAction {
    #[serde(rename = "reserve")]
    Reserve,
    #[serde(rename = "enable")]
    Enable,
    #[serde(rename = "disable")]
    Disable,
    #[serde(rename = "rotate")]
    Rotate,
    #[serde(rename = "retire_generation")]
    RetireGeneration(u64),
    #[serde(rename = "transfer")]
    Transfer(Principal),
    #[serde(rename = "retire_slot")]
    RetireSlot,
}

impl KeyAction {
    pub const fn verb(self) -> &'static str {
        match self {
            Self::Reserve => "reserve",
            Self::Enable => "enable",
            Self::Disable => "disable",
            Self::Rotate => "rotate",
            Self::RetireGeneration(_) => "retire_generation",
            Self::Transfer(_) => "transfer",
            Self::RetireSlot => "retire_slot",
        }
    }
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct KeyName {
    pub app: AppId,
    pub slot: String,
    pub generation: u64,
}

/// All that anyone needs to encrypt to one generation of a slot.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct PublicKey {
    pub canister: Principal,
    pub slot: String,
    pub generation: u64,
    pub key_name: MasterKey,
    pub public_key: ByteBuf,
    pub public_fingerprint: ByteBuf,
    pub derivation_input: ByteBuf,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Derivation {
    pub frame: Frame,
    pub slot: String,
    pub expected_slot_uid: u64,
    pub generation: u64,
    pub transport_public_key: ByteBuf,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct DerivedKey {
    pub encrypted_key: ByteBuf,
    pub public: PublicKey,
}

/// What tells one generation of one slot from every other, on any instance.
pub struct Namespace<'a> {
    pub kernel: Principal,
    pub app: &'a AppId,
    pub installation: u64,
    pub slot: &'a str,
    pub nonce: &'a [u8; 32],
    pub generation: u64,
}

impl Namespace<'_> {
    pub fn context(&self) -> Digest {
        let parts = [
            sized(b"neutron.vetkeys.slot-context.v1"),
            sized(self.kernel.as_slice()),
            sized(self.app.as_str().as_bytes()),
            self.installation.to_be_bytes().into(),
            sized(self.slot.as_bytes()),
            sized(self.nonce),
            self.generation.to_be_bytes().into(),
        ];
        Digest::of(parts.concat())
    }

    pub fn derivation_input(&self) -> Digest {
        Digest::of([&sized(b"neutron.vetkeys.slot-identity.v1"), &self.context().0[..]].concat())
    }
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_vector_matches() {
        let namespace = Namespace {
            kernel: "ryjl3-tyaaa-aaaaa-aaaba-cai".parse().unwrap(),
            app: &"mail".parse().unwrap(),
            installation: 1,
            slot: "mailbox",
            nonce: &std::array::from_fn(|at| at as u8),
            generation: 1,
        };
        assert_eq!(
            [namespace.context(), namespace.derivation_input()].map(|it| it.to_string()),
            [
                "af3420cdf743038a893a3a82c99448bf2c9e2057a09228c0abd8b51749ffd52c",
                "ef107a401ce7f48d0331c828964b823956c9de3d14420987ddadfb6e28f5f9cc"
            ]
        );
    }
}
