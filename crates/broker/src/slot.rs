//! A key slot and its lifecycle. No private key is ever here: the network derives it on demand.

use std::{collections::BTreeMap, mem};

use candid::Principal;
use ic_bls12_381::G1Affine;
use neutron_protocol::{
    Code, Digest, Refusal,
    vetkeys::{KeyGeneration, KeySlot, MasterKey, Namespace, PublicKey, SlotStatus},
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Clone, Deserialize, Serialize)]
pub struct Slot {
    pub summary: KeySlot,
    installation: u64,
    nonce: [u8; 32],
    public_keys: BTreeMap<u64, ByteBuf>,
}

pub fn generation(generation: u64, key_name: MasterKey) -> KeyGeneration {
    KeyGeneration { generation, key_name, public_fingerprint: None }
}

impl Slot {
    pub fn new(summary: KeySlot, installation: u64, nonce: [u8; 32]) -> Self {
        Self { summary, installation, nonce, public_keys: BTreeMap::new() }
    }

    pub fn check_enabled(&self) -> Result<(), Refusal> {
        match self.summary.status {
            SlotStatus::Enabled => Ok(()),
            SlotStatus::Disabled => {
                Err(Code::Disabled.because("this key slot is disabled: its holder can enable it"))
            }
            SlotStatus::ManifestSuspended => Err(suspended()),
        }
    }

    /// A generation whose keys may be had now.
    pub fn usable(&self, number: u64) -> Result<&KeyGeneration, Refusal> {
        self.check_enabled()?;
        let mut kept = self.summary.previous.iter().chain([&self.summary.current]);
        kept.find(|it| it.generation == number).ok_or_else(|| {
            Code::GenerationUnavailable.because(format!("the slot has no generation {number}"))
        })
    }

    pub fn rotate(&mut self, key_name: MasterKey) -> Result<(), Refusal> {
        self.check_enabled()?;
        let KeySlot { current, previous, .. } = &mut self.summary;
        if previous.is_some() {
            return Err(Code::GenerationUnavailable
                .because("a slot keeps two generations: retire the previous one first"));
        }
        let next = generation(current.generation + 1, key_name);
        *previous = Some(mem::replace(current, next));
        Ok(())
    }

    pub fn retire(&mut self, number: u64) -> Result<(), Refusal> {
        self.summary.previous.take_if(|previous| previous.generation == number).ok_or_else(
            || Code::GenerationUnavailable.because("only the previous generation can be retired"),
        )?;
        self.public_keys.remove(&number);
        Ok(())
    }

    pub fn namespace(&self, kernel: Principal, generation: u64) -> Namespace<'_> {
        let Self { summary: KeySlot { app, slot, .. }, installation, nonce, .. } = self;
        Namespace { kernel, app, installation: *installation, slot, nonce, generation }
    }

    pub fn keep_public_key(&mut self, number: u64, key: Vec<u8>) {
        let KeySlot { current, previous, .. } = &mut self.summary;
        if let Some(kept) = previous.iter_mut().chain([current]).find(|it| it.generation == number)
        {
            kept.public_fingerprint = Some(ByteBuf::from(Digest::of(&key).0));
            self.public_keys.insert(number, key.into());
        }
    }

    /// Absent until it has been fetched.
    pub fn public_key(&self, kernel: Principal, number: u64) -> Result<Option<PublicKey>, Refusal> {
        let key_name = self.usable(number)?.key_name;
        Ok(self.public_keys.get(&number).map(|key| PublicKey {
            canister: kernel,
            slot: self.summary.slot.clone(),
            generation: number,
            key_name,
            public_key: key.clone(),
            public_fingerprint: ByteBuf::from(Digest::of(key).0),
            derivation_input: ByteBuf::from(self.namespace(kernel, number).derivation_input().0),
        }))
    }
}

pub fn suspended() -> Refusal {
    Code::ManifestSuspended.because(
        "an upgrade dropped this key slot: once the manifest has it again, its holder can enable it",
    )
}

/// The identity is a point too, and a key encrypted to it is not encrypted.
pub fn check_transport_key(bytes: &[u8]) -> Result<(), Refusal> {
    let point = bytes.try_into().ok().and_then(|it| G1Affine::from_compressed(it).into_option());
    if point.is_none_or(|point| point.is_identity().into()) {
        return Err(Code::InvalidArguments.because("a transport key is a 48-byte point of G1"));
    }
    Ok(())
}

/// Anyone can read what is encrypted to it.
pub fn public_transport_key() -> [u8; 48] {
    G1Affine::generator().to_compressed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transport_key_is_a_point_other_than_the_identity() {
        check_transport_key(&public_transport_key()).unwrap();
        for bad in [&G1Affine::identity().to_compressed()[..], &[0xAB; 48], &[0; 48], &[1; 47]] {
            assert_eq!(check_transport_key(bad).unwrap_err().code, Code::InvalidArguments);
        }
    }
}
